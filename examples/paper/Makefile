# Oggier and Datta, "On parsimony and clustering" (doi 10.7717/peerj-cs.1339): four ways to a
# tree for 80 influenza sequences, their lengths, and how alike their clusters are.
# Copy this file into an empty folder and run make. For your own data, set ALIGNMENT.
ALIGNMENT ?= $(if $(PARSTOOLS_DATA),$(PARSTOOLS_DATA)/usflu.fasta,usflu.fasta)
DEPTHS ?= 2,3
# The paper counts every symbol, the gap too, as a state.
SYMBOLS ?= --literal
URL := https://raw.githubusercontent.com/thibautjombart/adegenet/master/inst/files/usflu.fasta
METHODS := method1 method2 method3 method4

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:

all: lengths.tsv fscores.tsv fscores.svg $(METHODS:=.svg)
	@cat lengths.tsv

usflu.fasta:
	curl --fail --silent --show-error --location $(URL) -o $@

# NNI from weighted linkage, which Biopython calls UPGMA.
method1.nwk: $(ALIGNMENT)
	pars-slink $(SYMBOLS) --linkage weighted $< | pars-search $(SYMBOLS) --start - --moves nni $< -o $@

# NNI from neighbour joining.
method2.nwk: $(ALIGNMENT)
	pars-nj $(SYMBOLS) $< | pars-search $(SYMBOLS) --start - --moves nni $< -o $@

# Algorithm 1: the minimum spanning tree as a cladogram.
method3.nwk: $(ALIGNMENT)
	pars-mst $(SYMBOLS) $< -o $@

# Algorithm 3: single linkage, with labels.
method4.nwk: $(ALIGNMENT)
	pars-slink $(SYMBOLS) $< -o $@

search.nwk: $(ALIGNMENT)
	pars-search $(SYMBOLS) $< -o $@

# Methods 3 and 4 fix their own ancestors.
method3.length method4.length: LABELS := --labelled
%.length: %.nwk
	pars-fitch $(SYMBOLS) $(LABELS) -a $(ALIGNMENT) $< -o $@

lengths.tsv: $(METHODS:=.length) search.length
	{ printf 'tree\tlength\tpublished\n'; \
	  paste <(printf '%s\n' $(METHODS) search) <(cat $^) <(printf '%s\n' 543 540 671 988 NA); } > $@

%.tsv: %.nwk
	pars-cut --depth $(DEPTHS) $< | sed '1s/depth/$*_depth/g' > $@

fscores.tsv: $(METHODS:=.tsv)
	pars-fscore --to matrix $^ -o $@

fscores.svg: fscores.tsv
	pars-draw $< -o $@

%.svg: %.nwk
	pars-draw $< -o $@

.PHONY: all
