# From a character matrix to a rooted consensus with Bremer and bootstrap support, and its tables.
#   make MATRIX=matrix.nex OUTGROUP=outgroup
MATRIX ?= matrix.nex
OUTGROUP ?= outgroup
REPLICATES ?= 1000
# Assumptions beyond those in the file, such as: --ordered 1-12 --exclude 40
OPTIONS ?=

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
.DELETE_ON_ERROR:

all: supported.svg fit.tsv synapomorphies.tsv

shortest.nwk: $(MATRIX)
	pars-search $(OPTIONS) --keep 1000 --outgroup '$(OUTGROUP)' $< -o $@

replicates.nwk: $(MATRIX)
	pars-search $(OPTIONS) --bootstrap $(REPLICATES) $< -o $@

bremer.nwk: $(MATRIX)
	pars-search $(OPTIONS) --to bremer --outgroup '$(OUTGROUP)' $< -o $@

supported.nwk: replicates.nwk bremer.nwk
	pars-consensus --onto bremer.nwk --append $< -o $@

supported.svg: supported.nwk
	pars-draw $< -o $@

fit.tsv: shortest.nwk
	pars-fitch $(OPTIONS) -a $(MATRIX) --to stats $< -o $@

synapomorphies.tsv: shortest.nwk
	pars-fitch $(OPTIONS) -a $(MATRIX) --to synapomorphies $< -o $@

.PHONY: all
