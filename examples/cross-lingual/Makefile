# NER with no Indonesian labels: Tables 6.3 and 6.4 of Khairunnisa's thesis, and a combination.
# docs/cross-lingual.md has the results, and what differs from the thesis.
#
#     make -f examples/cross-lingual/Makefile -j2 WORK=/somewhere/with/60GB table-6.3 table-6.4 best
#
# Needs the neural extra, and sacrebleu for `bleu`. Corpora that IDTOOLS_DATA lacks are fetched.
# A model is WORK/DATA.KIND, and its scores are that name with .dev or .test. Dev is projected from
# English, so no Indonesian label is read until a .test file is made.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
IDTOOLS_DATA ?= $(HERE)../../../shared/data
WORK ?= build/cross-lingual
# For example, --device cuda.
OPTIONS ?= --threads 1
# The thesis has indobenchmark/indobert-base-p1 under Table 6.3's BiLSTM-CRF.
FROZEN ?= FacebookAI/xlm-roberta-base
# Helsinki-NLP/opus-mt-en-id is far better than the one trained here.
TRANSLATOR ?= $(WORK)/en-id
# The thesis has --method eflomal.
ALIGNER ?= $(OPTIONS)

DATA := $(IDTOOLS_DATA)
NER := $(DATA)/ner/idner-news-2k
HELD_OUT := --exclude $(NER)/dev.txt --exclude $(NER)/test.txt
TRAIN := id-train -v $(OPTIONS)
TYPES := id-convert --scheme bio --keep PER,ORG,LOC

.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: table-6.3 table-6.4 best bleu

scores = $(addprefix $(WORK)/,$(addsuffix .test,$(1)))
needs = $(filter $(WORK)/% $(DATA)/%,$(1))
parts = $(subst -, ,$(1))
# Every Nth sentence of some files.
every = awk 'BEGIN { RS = ""; ORS = "\n\n" } NR % $(1) == 0' $(2)

SOURCES := en en-es-nl-de en-es-nl en-es-de en-nl-de es-nl-de

table-6.3: $(call scores,$(foreach data,words-en vectors-en aligned protected parallel,\
    $(addprefix $(data).,frozen tuned mbert)) $(foreach text,idner news,\
    $(addprefix student-$(text).,tuned mbert)))
table-6.4: $(call scores,$(foreach own,$(SOURCES),words-$(own).frozen vote-$(own).frozen))
best: $(call scores,mixed.large distilled.frozen agreed.frozen located.frozen located.tuned \
    adapted.large)

table-6.3 table-6.4 best:
	@grep -H -i '^overall' $^

$(WORK)/%.dev: $(WORK)/% $(WORK)/dev.conll
	id-tag $(OPTIONS) -m $< $(WORK)/dev.conll | id-eval -o $@

$(WORK)/%.test: $(WORK)/% $(NER)/test.txt
	id-tag $(OPTIONS) -m $< $(NER)/test.txt | id-eval -o $@

# ---- The kinds of model.

frozen := --recipe $(HERE)frozen.toml --embed transformer=$(FROZEN)
tuned := --epochs 1
mbert := --epochs 1 --encoder google-bert/bert-base-multilingual-cased
large := --epochs 1 --encoder FacebookAI/xlm-roberta-large --learning-rate 2e-5
KINDS := frozen tuned mbert large
FIT = $(TRAIN) -o $@ $($(subst .,,$(suffix $@)))

define rules
# Direct transfer, which gives the teachers. Each is chosen on its own language.
$(WORK)/source-%.$(1): $(WORK)/source-%.conll $(WORK)/source-%-dev.conll
	$$(FIT) $(if $(filter frozen,$(1)),--set punctuation_rate=0) $$($$*-column) \
	    --dev $$(word 2,$$^) $$<

$(WORK)/student-%.$(1): $(WORK)/%.txt $(WORK)/source-en.$(1) $(WORK)/dev.conll
	$$(FIT) --dev $(WORK)/dev.conll --teacher $$(word 2,$$^) --unlabelled $$< < /dev/null

$(WORK)/vote-%.$(1): $$$$(foreach own,$$$$(call parts,$$$$*),$(WORK)/source-$$$$(own).frozen) \
    $(WORK)/news.txt $(WORK)/dev.conll
	$$(FIT) --dev $(WORK)/dev.conll --vote $$(addprefix --teacher ,$$(filter %.frozen,$$^)) \
	    --unlabelled $(WORK)/news.txt < /dev/null

$(WORK)/%.$(1): $(WORK)/%.conll $(WORK)/dev.conll
	$$(FIT) --dev $(WORK)/dev.conll --tag-column -1 $$<
endef
$(foreach kind,$(KINDS),$(eval $(call rules,$(kind))))

# ---- The source languages. GermEval's training set is not public here, so its test set stands in.

en := $(DATA)/source/conll2003-en/eng.train.gz
es := $(DATA)/source/conll2002/esp.train.gz
nl := $(DATA)/source/conll2002/ned.train.gz
de := $(DATA)/source/germeval2014/NER-de-test.tsv.gz
en-dev := $(DATA)/source/conll2003-en/eng.testa.gz
es-dev := $(DATA)/source/conll2002/esp.testa
nl-dev := $(DATA)/source/conll2002/ned.testa
de-dev := $(DATA)/source/germeval2014/NER-de-dev.tsv.gz
de-column := --tag-column 3
LANGUAGES := en es nl de

$(foreach own,$(LANGUAGES),$(WORK)/source-$(own).conll $(WORK)/source-$(own)-dev.conll): \
    $(WORK)/source-%.conll: $$($$*) | $(WORK)
	$(TYPES) -o $@ $<

# ---- Word by word.

muse = $(DATA)/dictionaries/muse.$(1).txt.gz
freedict = --dictionary $(DATA)/dictionaries/freedict-$(1)-ind.index
through_english = --pivot $(call muse,$(1)-en) $(call muse,en-id) \
    --pivot $(call muse,$(1)-en) $(lastword $(call freedict,eng))
en-words := --dictionary $(call muse,en-id) $(call freedict,eng)
es-words := $(call through_english,es)
nl-words := $(call freedict,nld) $(call through_english,nl)
de-words := $(call freedict,deu)

$(LANGUAGES:%=$(WORK)/words-%.conll): \
    $(WORK)/words-%.conll: $(WORK)/source-%.conll $$(call needs,$$($$*-words))
	id-translate $($*-words) $($*-column) -o $@ $<

# Of N languages, every Nth sentence: so each row trains on about as many words.
$(WORK)/words-%.conll: $$(foreach own,$$(call parts,$$*),$(WORK)/words-$$(own).conll)
	$(call every,$(words $^),$^) > $@

$(WORK)/vectors-en.conll: $(WORK)/source-en.conll $(WORK)/en-in-id.vec $(WORK)/id.bin
	id-translate --vectors $(wordlist 2,3,$^) -o $@ $<

$(WORK)/en-in-id.vec: $(WORK)/en.bin $(WORK)/id.bin $(call muse,en-id)
	id-pretrain map -v -o $@ --dictionary $(call muse,en-id) $(wordlist 1,2,$^)

$(WORK)/id.bin: $(WORK)/all-news.txt
	id-pretrain vectors --threads 1 --epochs 10 -o $@ $<

$(WORK)/en.bin: $(WORK)/all.en $(WORK)/source-en.conll
	id-pretrain vectors --threads 1 --epochs 10 -o $@ $^

# ---- Neural translation.

side = $(foreach own,$(2),$(DATA)/parallel/$(own).$(1).gz)
TED := $(if $(wildcard $(call side,en,ted)),ted)
PAIRS := bppt-eco bppt-int bppt-sci bppt-spo bbc ausaid smeru $(TED) odb

$(WORK)/all.en $(WORK)/all.id: $(WORK)/all.%: $$(call side,$$*,$(PAIRS)) | $(WORK)
	for file in $^; do gzip -dc $$file | awk 1 || exit; done > $@

$(WORK)/en-id: $(WORK)/all.en $(WORK)/all.id $(NER)/dev.txt $(NER)/test.txt \
    $(call side,en,news-test news-valid)
	id-pretrain translator -v $(OPTIONS) -o $@ --target $(WORK)/all.id \
	    $(addprefix --exclude ,$(wordlist 3,6,$^)) $<

bleu: $(call needs,$(TRANSLATOR)) $(call side,en,news-test) $(call side,id,news-test)
	id-translate $(OPTIONS) --model $(TRANSLATOR) --to text $(call side,en,news-test) | \
	    sacrebleu $(call side,id,news-test) --metrics bleu chrf

$(WORK)/aligned.conll: $(WORK)/source-en.conll $(call needs,$(TRANSLATOR))
	id-translate $(OPTIONS) --model $(TRANSLATOR) $< | id-project $(ALIGNER) -o $@

$(WORK)/protected.conll: $(WORK)/source-en.conll $(call needs,$(TRANSLATOR) $(en-words))
	id-translate $(OPTIONS) --model $(TRANSLATOR) --placeholders $(en-words) -o $@ $<

# ---- Parallel text.

$(WORK)/%.tagged: $(call side,en,%) | $(WORK)
	id-tokenize --lines $< | id-tag $(OPTIONS) -m dslim/bert-base-NER | $(TYPES) -o $@

$(WORK)/%.aligned: $(WORK)/%.tagged $(call side,id,%)
	id-align $(ALIGNER) --target $(word 2,$^) -o $@ $<

$(WORK)/dev.conll: $(WORK)/news-valid.aligned $(NER)/dev.txt $(NER)/test.txt
	id-project --drop-unmatched $< | id-convert $(HELD_OUT) -o $@

$(WORK)/projected.conll: $(patsubst %,$(WORK)/%.aligned,bbc bppt-eco bppt-int bppt-spo) $(WORK)/dev.conll
	id-project --drop-empty --drop-unmatched $(filter %.aligned,$^) | \
	    id-convert $(HELD_OUT) --exclude $(WORK)/dev.conll -o $@

$(WORK)/parallel.conll: $(WORK)/projected.conll
	$(call every,2,$<) > $@

# ---- Unlabelled text: the benchmark's training sentences without their tags, and news.

$(WORK)/idner.txt: $(NER)/train.txt $(NER)/dev.txt $(NER)/test.txt | $(WORK)
	id-convert $(HELD_OUT) $< | cut -d ' ' -f 1 > $@

$(WORK)/all-news.txt: $(patsubst %,$(DATA)/news/indosum/dev.0%.jsonl.gz,1 2 3 4 5) \
    $(NER)/dev.txt $(NER)/test.txt \
    $(call side,id,$(PAIRS) news-valid) | $(WORK)
	python3 $(HERE)../news_text.py $(DATA) $(NER)/dev.txt $(NER)/test.txt | \
	    id-convert $(HELD_OUT) -o $@

$(WORK)/news.txt: $(WORK)/idner.txt $(WORK)/all-news.txt
	{ cat $<; echo; awk 'BEGIN { RS = ""; ORS = "\n\n" } NR <= 60000 && NR % 10 == 0' \
	    $(WORK)/all-news.txt; } > $@

# ---- The combination: one large teacher from three methods' data, then a round on the news.

$(WORK)/mixed.conll: $(WORK)/parallel.conll $(WORK)/words-en-es-nl-de.conll $(WORK)/protected.conll
	{ cat $<; $(call every,5,$(wordlist 2,3,$^)); } > $@

VOTERS := mixed.large parallel.frozen words-en.frozen

$(WORK)/%.guesses: $(WORK)/% $(WORK)/news.txt
	id-tag $(OPTIONS) -m $< -o $@ $(WORK)/news.txt

$(WORK)/agreed.conll: $(VOTERS:%=$(WORK)/%.guesses)
	id-vote --min-agreeing 2 -o $@ $^

# The same, under the benchmark's own guideline for places.
$(WORK)/located.conll: $(WORK)/agreed.conll
	python3 $(HERE)located.py < $< > $@

$(WORK)/located-dev.conll: $(WORK)/dev.conll
	python3 $(HERE)located.py < $< > $@

$(WORK)/%.located-dev: $(WORK)/% $(WORK)/located-dev.conll
	id-tag $(OPTIONS) -m $< $(WORK)/located-dev.conll | id-eval -o $@

# The large teacher goes on to learn from that.
$(WORK)/adapted.large: $(WORK)/mixed.large $(WORK)/located.conll $(WORK)/located-dev.conll
	$(TRAIN) -o $@ --init $< --epochs 1 --learning-rate 2e-5 --fraction 0.5 \
	    --dev $(WORK)/located-dev.conll $(WORK)/located.conll

# Self-training: the large teacher's soft labels, where it is sure enough.
$(WORK)/distilled.frozen: $(WORK)/mixed.large $(WORK)/news.txt $(WORK)/dev.conll
	$(FIT) --dev $(WORK)/dev.conll --teacher $< --min-confidence 0.6 \
	    --unlabelled $(WORK)/news.txt < /dev/null

$(WORK):
	mkdir -p $@

$(DATA)/%:
	python3 $(HERE)fetch.py $(DATA) $*
