# The most accurate tagger for idner-news-2k: an ensemble of three fine-tuned encoders, a BiLSTM over
# a frozen one, and the bundled model, which brings what it learnt from news. docs/results.md has its scores.
#
#     make -f examples/best.mk WORK=/somewhere/with/10GB
#
# Needs the neural extra and the corpora. If it is stopped, the same command goes on from there.

EXAMPLES := $(dir $(lastword $(MAKEFILE_LIST)))
IDTOOLS_DATA ?= $(EXAMPLES)../../shared/data
WORK ?= build/ner
# For example, --device cuda.
OPTIONS ?= --threads 1

GOLD := $(IDTOOLS_DATA)/ner/idner-news-2k
LABELLED := --dev $(GOLD)/dev.txt $(GOLD)/train.txt
TRAIN := id-train -v $(OPTIONS)
BEST := $(addprefix $(WORK)/,base-1 base-2 base-3 frozen-1)

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: best

best: $(BEST:=/manifest.json)
	id-tag $(addprefix -m ,$(BEST) ner) $(GOLD)/test.txt | id-eval --bootstrap

$(WORK)/base-%/manifest.json:
	$(TRAIN) -o $(@D) --seed $* $(LABELLED)

$(WORK)/frozen-1/manifest.json:
	$(TRAIN) -o $(@D) --recipe $(EXAMPLES)papers/frozen.toml \
	    --embed transformer=FacebookAI/xlm-roberta-base $(LABELLED)

$(WORK)/news.conll:
	mkdir -p $(@D)
	python3 $(EXAMPLES)news_text.py $(IDTOOLS_DATA) $(GOLD)/dev.txt $(GOLD)/test.txt | \
	    id-convert --exclude $(GOLD)/dev.txt --exclude $(GOLD)/test.txt -o $@

# Every Nth sentence.
$(WORK)/news-1-in-%.conll: $(WORK)/news.conll
	awk 'BEGIN { RS = ""; ORS = "\n\n" } NR % $* == 0' $< > $@
