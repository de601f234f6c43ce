# A laboratory's daily run: quality control, mask, fill, clusters and changes.
#   make COLLECTION='batches/*.fasta' MASK=mask.bed THRESHOLDS=2,5
#
#   clusters.tsv      each sample's clusters; the only state, so back it up
#   changes/DAY.tsv   what happened to the clusters that day
#   quality.tsv       how complete each sample is, those that failed included
#   edges.tsv         the spanning tree, for summaries and pictures
#
# Results are made in .work, which becomes .ready in one step, and then they are moved into place.
# So a run that is killed has either changed nothing, or is finished by the next one.

# The whole collection: one alignment, or FASTA or MAPLE files to be read end to end.
COLLECTION ?= collection.fasta
THRESHOLDS ?= 2,5
# The least that can be filled. Raise it to your own standard.
QUALITY ?= --min-called 0.5
# BED or VCF.
MASK ?=
# How to read the collection, such as: --reference genome.fasta
OPTIONS ?=
# How to count differences, such as: --ambiguous missing
COUNTING ?=
DAY := $(shell date +%F)

SHELL := bash -e -o pipefail -O nullglob
READ = cat $(COLLECTION) < /dev/null | pars-seq $(OPTIONS) $(if $(MASK),--mask $(MASK))
# Passed on as VCF, a collection would lose the bases that the reference gave it.
WHOLE = $(if $(findstring --reference,$(OPTIONS)),--to maple)
CUT = pars-cut --threshold $(THRESHOLDS) --previous .work/clusters.tsv .work/edges.tsv
CHANGES = changes/$(DAY).tsv
PUBLISH = if [ -d .ready ]; then mkdir -p changes; \
	for file in .ready/changes/*.tsv .ready/*.tsv; do mv "$$file" "$${file/.ready/.}"; done; \
	rm -r .ready; fi

# It always runs, since the times of files do not show that a sample was withdrawn.
.PHONY: today
today:
	@$(PUBLISH)
	@if [ -d changes ] && [ ! -e clusters.tsv ]; then \
		echo 'clusters.tsv is lost; restore it, or remove changes/ to start afresh' >&2; exit 1; fi
	@rm -rf .work; mkdir -p .work/changes
	@if [ -e clusters.tsv ]; then cp -p clusters.tsv .work; \
		else echo id,$(THRESHOLDS) | sed 's/,/,threshold_/g' > .work/clusters.tsv; fi
	$(READ) -q --to stats -o .work/quality.tsv
	$(READ) $(QUALITY) $(WHOLE) | pars-mst --incomplete fill $(COUNTING) --to edges -o .work/edges.tsv
	$(CUT) -q --to changes -o .work/$(CHANGES)
	@# A later run on the same day adds its rows to the day's.
	@if [ -e $(CHANGES) ]; then mv .work/$(CHANGES) .work/later; cp -p $(CHANGES) .work/changes; \
		tail -n +2 .work/later >> .work/$(CHANGES); fi
	$(CUT) -o .work/clusters.tsv
	@mv .work .ready
	@$(PUBLISH)
