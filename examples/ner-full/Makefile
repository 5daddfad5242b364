# Rebuilds the bundled `ner-full`.
#
#     make -f examples/ner-full/Makefile WORK=/somewhere/with/6GB
#
# XLM-R and a compact model learn from the labelled sentences. Together they label ten million
# words, and a compact student learns from both kinds of label. It needs the neural extra and the
# corpora. If it is stopped, the same command goes on from there.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
IDTOOLS_DATA ?= $(HERE)../../../shared/data
WORK ?= build/ner-full
MODEL ?= $(HERE)../../idtools/models/ner-full

NER := $(IDTOOLS_DATA)/ner
HELD_OUT := $(addprefix $(NER)/, news-10/dev.jsonl.gz news-10/test.jsonl.gz \
    news-10/dev-other.jsonl.gz nergrit/valid_preprocess.txt nergrit/test_preprocess.txt \
    alfina-gold/goldstandard-0811.txt idner-news-2k/dev.txt idner-news-2k/test.txt)
CONVERT := id-convert $(addprefix --exclude ,$(HELD_OUT))
PYTHON := PYTHONPATH=$(HERE)..:$$PYTHONPATH python3
TRAIN := id-train -v --dev $(NER)/news-10/dev.jsonl.gz
LABELLED := $(addprefix $(WORK)/, news-10.conll labels-1.conll labels-2.conll varied.conll)
ENCYCLOPEDIC := $(WORK)/written.conll $(WORK)/nergrit.conll

SHELL := bash
.SHELLFLAGS := -o pipefail -c
.DELETE_ON_ERROR:
.PHONY: student word-list

student: $(WORK)/teacher-2/manifest.json $(WORK)/screen/manifest.json $(ENCYCLOPEDIC)
	$(TRAIN) -o $(MODEL) --recipe $(HERE)student.toml --teacher $(WORK)/teacher-2 \
	    --screen $(WORK)/screen --screen-confidence 0.995 --unlabelled $(WORK)/text.conll \
	    $(LABELLED) $(ENCYCLOPEDIC)

$(WORK)/teacher-1/manifest.json: $(WORK)/news-10.conll
	$(TRAIN) -o $(@D) --epochs 2 --batch-size 1024 --set case_rate=0.1 --set swap_rate=0.1 \
	    --set punctuation_rate=0.1 $<

$(WORK)/teacher-2/manifest.json: $(WORK)/teacher-1/manifest.json $(WORK)/labels-1.conll
	$(TRAIN) -o $(@D) --init $(<D) --scheme bioes --epochs 1 --batch-size 1536 \
	    --set warmup_share=0.05 --set first_freeze=0.1 --set case_rate=0.05 --set swap_rate=0.05 \
	    --set punctuation_rate=0.1 $(WORK)/news-10.conll $(WORK)/labels-1.conll

$(WORK)/screen/manifest.json: $(LABELLED)
	$(TRAIN) -o $(@D) --recipe $(HERE)screen.toml $^

$(WORK)/nergrit.conll: $(WORK)/teacher-2/manifest.json
	$(CONVERT) --map PERSON=PER,PLACE=LOC,ORGANISATION=ORG $(NER)/nergrit/train_preprocess.txt | \
	    id-tag -m $(<D) | $(PYTHON) $(HERE)adapt_nergrit.py > $@

$(WORK)/news-10.conll:
	mkdir -p $(@D)
	$(CONVERT) $(NER)/news-10/train.jsonl.gz -o $@

# Each record of these is one sentence.
$(WORK)/%.conll: $(WORK)/text.conll
	$(CONVERT) --from jsonl --lines $(WORK)/$*.jsonl -o $@

$(WORK)/text.conll:
	mkdir -p $(@D)
	$(PYTHON) $(HERE)prepare.py $(IDTOOLS_DATA) $(@D) $(HELD_OUT)

# The tokenizer's known words. After a change to them, rebuild the model in a new WORK.
word-list:
	mkdir -p $(WORK)
	$(PYTHON) $(HERE)word_list.py $(IDTOOLS_DATA) $(HELD_OUT) > $(WORK)/indonesian.words
	mv $(WORK)/indonesian.words $(HERE)../../idtools/presets/
