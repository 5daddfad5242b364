# Rebuilds the bundled `pos`: train unlike teachers on UD Indonesian-GSD, let them label news, and distil.
#
#     make -f examples/bundled-pos.mk WORK=/somewhere/with/3GB
#
# Needs the neural extra and the corpora. If it is stopped, the same command goes on from there.

EXAMPLES := $(dir $(lastword $(MAKEFILE_LIST)))
IDTOOLS_DATA ?= $(EXAMPLES)../../shared/data
WORK ?= build/bundled-pos
MODEL ?= $(EXAMPLES)../idtools/models/pos
GOLD := $(IDTOOLS_DATA)/pos/ud-gsd-2.5
LABELLED := --dev $(GOLD)/dev.conllu.gz $(GOLD)/train.tsv.gz
TEACHERS := $(WORK)/teacher-transformer $(WORK)/teacher-lstm $(WORK)/teacher-crf

.DELETE_ON_ERROR:
.PHONY: student

student: $(TEACHERS:=/manifest.json) $(WORK)/news.conll
	id-train -v -o $(MODEL) --arch compact $(addprefix --teacher ,$(TEACHERS)) \
	    --epochs 12 --batch-size 2048 --set case_rate=0.1 --set forgetting=10 \
	    --unlabelled $(WORK)/news.conll $(LABELLED)

$(WORK)/teacher-transformer/manifest.json:
	id-train -v -o $(@D) --epochs 5 $(LABELLED)

$(WORK)/teacher-lstm/manifest.json:
	id-train -v -o $(@D) --arch bilstm-crf --set hidden=128 --epochs 8 $(LABELLED)

$(WORK)/teacher-crf/manifest.json:
	id-train -v -o $(@D) --arch crf $(LABELLED)

# Every third sentence.
$(WORK)/news.conll: $(WORK)/all-news.conll
	awk 'BEGIN { RS = ""; ORS = "\n\n" } NR % 3 == 0' $< | \
	    id-convert --exclude $(GOLD)/dev.conllu.gz --exclude $(GOLD)/test.conllu.gz -o $@

$(WORK)/all-news.conll:
	mkdir -p $(@D)
	python3 $(EXAMPLES)news_text.py $(IDTOOLS_DATA) $(GOLD)/dev.conllu.gz $(GOLD)/test.conllu.gz > $@
