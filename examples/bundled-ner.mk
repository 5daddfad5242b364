# Rebuilds the bundled `ner`: fine-tune teachers on idner-news-2k, let them label news, and distil.
#
#     make -f examples/bundled-ner.mk WORK=/somewhere/with/5GB
#
# Needs the neural extra and the corpora. If it is stopped, the same command goes on from there.

EXAMPLES := $(dir $(lastword $(MAKEFILE_LIST)))
IDTOOLS_DATA ?= $(EXAMPLES)../../shared/data
WORK ?= build/bundled-ner
MODEL ?= $(EXAMPLES)../idtools/models/ner
GOLD := $(IDTOOLS_DATA)/ner/idner-news-2k
TEACHERS := $(WORK)/teacher-1 $(WORK)/teacher-2

.DELETE_ON_ERROR:
.PHONY: student

student: $(TEACHERS:=/manifest.json) $(WORK)/news.conll
	id-train -v -o $(MODEL) --arch compact $(addprefix --teacher ,$(TEACHERS)) \
	    --unlabelled $(WORK)/news.conll --dev $(GOLD)/dev.txt $(GOLD)/train.txt

$(WORK)/teacher-%/manifest.json:
	id-train -v -o $(@D) --seed $* --dev $(GOLD)/dev.txt $(GOLD)/train.txt

$(WORK)/news.conll: $(WORK)/all-news.conll
	id-convert --exclude $(GOLD)/dev.txt --exclude $(GOLD)/test.txt -o $@ $<

$(WORK)/all-news.conll:
	mkdir -p $(@D)
	python3 $(EXAMPLES)news_text.py $(IDTOOLS_DATA) $(GOLD)/dev.txt $(GOLD)/test.txt > $@
