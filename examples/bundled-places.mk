# Rebuilds what `id-tag --all-places` uses: `ner`, taught to tag a place's every mention.
#
#     make -f examples/bundled-places.mk WORK=/somewhere/with/5GB
#
# It lists the places that `ner` finds in news, marks their other mentions in the gold, and lets a
# teacher generalise from that. It shares a model and its news with best.mk.

include $(dir $(lastword $(MAKEFILE_LIST)))best.mk

MODEL ?= $(EXAMPLES)../idtools/models/ner-all-places
MARKED := --dev $(WORK)/places-dev.conll $(WORK)/places-train.conll
OTHER := $(IDTOOLS_DATA)/ner
HELD_OUT := $(GOLD)/dev.txt $(GOLD)/test.txt $(OTHER)/alfina-gold/goldstandard-0811.txt \
    $(OTHER)/nergrit/valid_preprocess.txt $(OTHER)/nergrit/test_preprocess.txt

.PHONY: all-places
.DEFAULT_GOAL := all-places

all-places: $(WORK)/places-teacher/manifest.json $(WORK)/places-text.conll
	$(TRAIN) -o $(MODEL) --init ner --epochs 8 --teacher $(<D) --unlabelled $(lastword $^) $(MARKED)

# The words of two corpora, without their labels: they name places that news seldom does.
$(WORK)/places-text.conll: $(WORK)/news-1-in-4.conll
	{ cat $<; gzip -cdf $(OTHER)/wikiann-id/train-id.tsv.gz $(OTHER)/nergrit/train_preprocess.txt; } | \
	    cut -f 1 | id-convert $(addprefix --exclude ,$(HELD_OUT)) -o $@

$(WORK)/places-teacher/manifest.json: $(WORK)/base-1/manifest.json $(filter $(WORK)/%,$(MARKED))
	$(TRAIN) -o $(@D) --init $(<D) --epochs 2 --learning-rate 4e-5 $(MARKED)

$(WORK)/places-%.conll: $(WORK)/places.txt
	id-match -g LOC=$< $(GOLD)/$*.txt | python3 $(EXAMPLES)overlay.py > $@

$(WORK)/places.txt: $(WORK)/news.conll
	id-tag $< | python3 $(EXAMPLES)place_names.py - > $@
