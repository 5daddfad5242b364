# The papers' main tables, at sizes that two cores allow. docs/papers.md says what differs.
#
#     make -f examples/papers/Makefile -j2 WORK=/somewhere/with/15GB khairunnisa fu ikhwantri pisceldo
#
# Needs the neural extra and the corpora. Each row is a file, WORK/NAME.tsv, with a line for each run.
# If it is stopped, the same command goes on from there.

EXAMPLES := $(dir $(lastword $(MAKEFILE_LIST)))..
IDTOOLS_DATA ?= $(EXAMPLES)/../../shared/data
WORK ?= build/papers
SEEDS ?= 3
# Another where it downloads, such as indobenchmark/indobert-base-p1.
ENCODER ?= FacebookAI/xlm-roberta-base
# For example, --device cuda.
OPTIONS ?= --threads 1

NER := $(IDTOOLS_DATA)/ner/idner-news-2k
POS := $(IDTOOLS_DATA)/pos/idn-tagged-corpus
ENGLISH := $(IDTOOLS_DATA)/source/conll2003-en
MBERT := google-bert/bert-base-multilingual-cased
HELD_OUT := --exclude $(NER)/dev.txt --exclude $(NER)/test.txt
TRAIN := id-train -v $(OPTIONS)
PRETRAIN := id-pretrain -v $(OPTIONS)

.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: khairunnisa fu ikhwantri pisceldo

rows = $(addprefix $(WORK)/,$(addsuffix .tsv,$(1)))

# Khairunnisa et al. (2020), Table 5, and the thesis's Tables 6.2 and 6.6.
khairunnisa: $(call rows,fasttext flair fasttext-flair as-published frozen-encoder frozen-mbert \
    fine-tuned fine-tuned-mbert unmasked)
# Fu et al. (2021): the comparison of models, and the ablation.
fu: $(call rows,fu-bilstm-crf fu-neuralner fu-cnn-bilstm fu-cnn-bilstm-crf fasttext-flair hsa \
    hsa-no-character_global hsa-no-character_local hsa-no-word_global hsa-no-word_local adapted-encoder)
# Ikhwantri (2019), Table 5: transfer into a small gold set.
ikhwantri: $(call rows,$(addprefix transfer-,none auxiliary bilm-en bilm-id bilm-en-id english pos) \
    ikhwantri-as-published)
# Pisceldo et al. (2009), Table 5.
pisceldo: $(foreach model,window crf maxent,$(foreach fold,1 2 3 4 5,$(WORK)/pos-$(model)-$(fold).tsv)) \
    $(WORK)/pos-encoder-1.tsv

khairunnisa fu ikhwantri pisceldo:
	@grep -H mean $^

# ---- What each row is. It waits for the files under WORK that it names.

VECTORS := --embed vectors=$(WORK)/id.bin
LETTERS := --embed charlm=$(WORK)/charlm
ONCE := --seeds 1
LSTM := --arch bilstm-crf

fasttext := $(LSTM) $(VECTORS) $(ONCE)
flair := $(LSTM) $(LETTERS) $(ONCE)
fasttext-flair := $(LSTM) $(VECTORS) $(LETTERS)
frozen-encoder := --recipe $(EXAMPLES)/papers/frozen.toml --embed transformer=$(ENCODER)
frozen-mbert := --recipe $(EXAMPLES)/papers/frozen.toml --embed transformer=$(MBERT) $(ONCE)
fine-tuned := --encoder $(ENCODER)
fine-tuned-mbert := --encoder $(MBERT) --epochs 5 $(ONCE)
unmasked := --recipe fu-cnn-bilstm $(VECTORS) --set mask=false $(ONCE)
adapted-encoder := --recipe $(EXAMPLES)/papers/frozen.toml --embed transformer=$(WORK)/mlm $(ONCE)
as-published := --recipe khairunnisa $(VECTORS) $(LETTERS) $(ONCE)
hsa := --arch hsa $(VECTORS) $(LETTERS)
$(foreach path,character_global character_local word_global word_local,\
    $(eval hsa-no-$(path) := $(hsa) --set $(path)=false $(ONCE)))
$(foreach name,fu-bilstm-crf fu-neuralner fu-cnn-bilstm fu-cnn-bilstm-crf,\
    $(eval $(name) := --recipe $(name) $(VECTORS) $(ONCE)))

# The paper's W+C, with one smaller layer.
SMALL := $(LSTM) --set hidden=128 --embed words --embed char-cnn
CURVE := --fraction 0.1,1 --epochs 20 --batch-size 256
transfer-none := $(SMALL) $(CURVE)
transfer-auxiliary := $(SMALL) $(CURVE) --set lm_weight=0.1
$(foreach model,bilm-en bilm-id bilm-en-id,\
    $(eval transfer-$(model) := $(SMALL) $(CURVE) --embed bilm=$(WORK)/$(model)))
transfer-english := --init $(WORK)/english-ner $(CURVE)
transfer-pos := --init $(WORK)/indonesian-pos $(CURVE)
ikhwantri-as-published := --recipe ikhwantri $(VECTORS) --embed char-cnn \
    --embed bilm=$(WORK)/bilm-en-id $(ONCE)

window := --recipe pisceldo
crf := --arch crf
maxent := --arch maxent
encoder := --encoder $(ENCODER) --epochs 3 --no-augment

needs = $(filter $(WORK)/%,$(subst =, ,$(1)))
pos_model = $($(word 1,$(subst -, ,$(1))))
pos_file = $(POS)/$(2).0$(word 2,$(subst -, ,$(1))).tsv.gz

$(WORK)/pos-%.tsv: | $(WORK)
	$(TRAIN) -o $(basename $@) $(call pos_model,$*) --dev $(call pos_file,$*,dev) \
	    --test $(call pos_file,$*,test) $(call pos_file,$*,train) > $@

$(WORK)/%.tsv: $$(call needs,$$($$*)) | $(WORK)
	$(TRAIN) -o $(basename $@) --seeds $(SEEDS) $($*) --dev $(NER)/dev.txt --test $(NER)/test.txt \
	    $(NER)/train.txt > $@

# ---- What they are made from. No dev or test sentence of the NER benchmark is in any of it.

$(WORK):
	mkdir -p $@

$(WORK)/news.conll: | $(WORK)
	python3 $(EXAMPLES)/news_text.py $(IDTOOLS_DATA) $(NER)/dev.txt $(NER)/test.txt | \
	    id-convert $(HELD_OUT) -o $@

# Every Nth sentence.
$(WORK)/news-1-in-%.conll: $(WORK)/news.conll
	awk 'BEGIN { RS = ""; ORS = "\n\n" } NR % $* == 0' $< > $@

$(WORK)/english.conll: | $(WORK)
	id-tokenize -o $@ $(addprefix $(IDTOOLS_DATA)/parallel/,$(addsuffix .en.gz,ausaid bppt-eco \
	    bppt-int bppt-sci bppt-spo news-valid ted odb))

$(WORK)/id.bin: $(WORK)/news.conll
	$(PRETRAIN) vectors --epochs 10 -o $@ $<

$(WORK)/charlm: $(WORK)/news.conll
	$(PRETRAIN) charlm -o $@ $<

$(WORK)/bilm-en: $(WORK)/english.conll
	$(PRETRAIN) bilm -o $@ $<

$(WORK)/bilm-id: $(WORK)/news-1-in-3.conll
	$(PRETRAIN) bilm -o $@ $<

$(WORK)/bilm-en-id: $(WORK)/news-1-in-3.conll $(WORK)/bilm-en
	$(PRETRAIN) bilm --init $(WORK)/bilm-en -o $@ $<

$(WORK)/mlm: $(WORK)/news-1-in-100.conll
	$(PRETRAIN) mlm --encoder $(ENCODER) -o $@ $<

$(WORK)/english-ner: | $(WORK)
	id-convert --keep PER,ORG,LOC $(ENGLISH)/eng.train.gz | $(TRAIN) -o $@ $(SMALL) --epochs 8

$(WORK)/indonesian-pos: | $(WORK)
	id-convert $(HELD_OUT) $(POS)/train.01.tsv.gz | $(TRAIN) -o $@ $(SMALL) --head softmax --epochs 8
