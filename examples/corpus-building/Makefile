# Taggers from gazetteers and raw news alone, and the thesis's study of re-annotation.
# docs/distant-supervision.md has the scores.
#
#     make -f examples/corpus-building/Makefile -j2 WORK=/somewhere/with/10GB loop table-4 table-5 re-annotation
#
# Needs the neural extra and the corpora. It shares its news, vectors and language models with
# examples/papers/Makefile, so give the two one WORK. If it is stopped, it goes on from there.

include $(dir $(lastword $(MAKEFILE_LIST)))../papers/Makefile

.PHONY: loop table-4 table-5 re-annotation
.DEFAULT_GOAL := loop

ALFINA := $(IDTOOLS_DATA)/ner/alfina-gold/goldstandard-0811.txt
LISTS := $(IDTOOLS_DATA)/gazetteers
listed = -g PER=$(LISTS)/$(1)/person.txt$(2) -g ORG=$(LISTS)/$(1)/organization.txt$(2) \
    -g LOC=$(LISTS)/$(1)/place.txt.gz --gazetteer-encoding $(LISTS)/$(1)=cp1252
DBPEDIA := $(call listed,dbpedia)
MDEE := $(call listed,mdee,.gz)
REGIONS := $(foreach level,provinces regencies districts,-g LOC=$(LISTS)/regions/$(level).csv)
EVERY_LIST := $(DBPEDIA) $(MDEE) $(REGIONS) --expand

NAMES := --map Person=PER,Place=LOC,Organisation=ORG,Location=LOC,Organization=ORG
scores = $(addprefix $(WORK)/,$(addsuffix .$(1),$(2)))

loop: $(call scores,alfina,matched round-1 round-2) \
    $(call scores,test,matched round-1 round-2 located)

loop table-4 table-5:
	@grep -H overall $^

$(WORK)/%.alfina: $(WORK)/%.model
	id-tag $(OPTIONS) -m $< $(ALFINA) | id-eval $(NAMES) --bootstrap -o $@

$(WORK)/%.test: $(WORK)/%.model
	id-tag $(OPTIONS) -m $< $(NER)/test.txt | id-eval --bootstrap -o $@

$(WORK)/%.dev: $(WORK)/%.model
	id-tag $(OPTIONS) -m $< $(NER)/dev.txt | id-eval -o $@

# ---- Fu's loop, with no person in it: match, train, list what the model finds, and match again.

NEWS := $(WORK)/news-1-in-24.conll

$(WORK)/matched.alfina: | $(WORK)
	id-match $(EVERY_LIST) $(ALFINA) | id-eval $(NAMES) -o $@

$(WORK)/matched.test: | $(WORK)
	id-match $(EVERY_LIST) $(NER)/test.txt | id-eval -o $@

$(WORK)/round-1.conll: $(NEWS)
	id-match $(EVERY_LIST) --unknown -o $@ $<

$(WORK)/found.names: $(WORK)/round-1.model $(WORK)/news-1-in-12.conll
	id-tag $(OPTIONS) -m $^ | id-convert --to gazetteer | awk -F '\t' 'NR == 1 || $$3 > 1' > $@

$(WORK)/round-2.conll: $(NEWS) $(WORK)/found.names
	id-match $(EVERY_LIST) -g $(WORK)/found.names --unknown -o $@ $<

# idner-news-2k tags a place only where it is used as a location. This is its guideline's rule.
$(WORK)/located.conll: $(WORK)/round-1.conll
	python3 $(EXAMPLES)/cross-lingual/located.py < $< > $@

$(call scores,model,round-1 round-2 located): $(WORK)/%.model: $(WORK)/%.conll
	$(TRAIN) -o $@ --encoder $(ENCODER) --epochs 1 $<

# ---- Ikhwantri's Table 4: transfer into silver data. `unknown` is ours.

silver-dee := $(DBPEDIA) --expand
silver-mdee := $(MDEE)
silver-gazz := $(MDEE) $(REGIONS) --expand
silver-unknown := $(silver-gazz) --unknown

$(WORK)/silver-%.conll: $(WORK)/news-1-in-48.conll
	id-match $(silver-$*) -o $@ $<

# The paper's letters: W learnt words, C a character CNN, G fixed vectors, and the language
# models: E English, I Indonesian, J English carried over to Indonesian.
W := --embed words
C := --embed char-cnn
G := $(VECTORS)
E := --embed bilm=$(WORK)/bilm-en
I := --embed bilm=$(WORK)/bilm-id
J := --embed bilm=$(WORK)/bilm-en-id
stack = $(LSTM) --set hidden=128 $(foreach letter,$(subst +, ,$(1)),$($(letter)))

4-crf := --arch crf --epochs 50
4-baseline := $(call stack,G+C)
4-auxiliary := $(4-baseline) --set lm_weight=0.1
4-pos := --init $(WORK)/indonesian-pos
4-english := --init $(WORK)/english-ner
4-bilm_en := $(call stack,G+C+E)
4-bilm_en_id := $(call stack,G+C+J)
4-bilm_id := $(call stack,G+C+I)
4-english_bilm := --init $(WORK)/english-W+C+E.model
NEURAL := baseline auxiliary pos english bilm_en bilm_en_id bilm_id english_bilm

table-4: $(call scores,alfina,$(foreach set,dee mdee gazz,4-crf-$(set)) \
    $(foreach row,$(NEURAL),$(foreach set,dee mdee gazz unknown,4-$(row)-$(set))))

part = $(word $(1),$(subst -, ,$(2)))

$(WORK)/4-%.model: $(WORK)/silver-$$(call part,2,$$*).conll $$(call needs,$$(4-$$(call part,1,$$*)))
	$(TRAIN) -o $@ --epochs 3 $(4-$(call part,1,$*)) $<

$(WORK)/english-%.model: $$(call needs,$$(call stack,$$*))
	id-convert --keep PER,ORG,LOC $(ENGLISH)/eng.train.gz | $(TRAIN) -o $@ $(call stack,$*) --epochs 3

# ---- Its Table 5: the embeddings, on 1,220 sentences. Its were corrected by a linguist; ours are silver.

STACKS := W+C+E W+C W+E C+E G G+C G+E G+C+E E G+C+I G+I I G+C+J G+J J
$(foreach letters,$(STACKS),$(eval 5-$(letters) := $(call stack,$(letters))))
5-pos-W+C := --init $(WORK)/indonesian-pos
5-english-W+C := --init $(WORK)/english-ner
5-english-C+E := --init $(WORK)/english-C+E.model
5-english-W+C+E := --init $(WORK)/english-W+C+E.model

table-5: $(call scores,alfina,$(addprefix 5-,$(STACKS) pos-W+C english-W+C english-C+E english-W+C+E))

$(WORK)/small.conll: $(WORK)/silver-unknown.conll
	awk 'BEGIN { RS = ""; ORS = "\n\n" } /\tB-/ && ++kept <= 1220' $< > $@

$(WORK)/5-%.model: $(WORK)/small.conll $$(call needs,$$(5-$$*))
	$(TRAIN) -o $@ --epochs 8 --batch-size 256 $(5-$*) $<

# ---- The thesis's Tables 5.2b and 6.1: the labels before re-annotation, on the tokens after it.

INLINE := $(addprefix $(IDTOOLS_DATA)/ner/syaifudin/,data_train.txt data_test.txt)
column-after := 3
column-before := 4

re-annotation: $(WORK)/changes.txt $(WORK)/cross-test.txt
	@cat $^

$(WORK)/both-%.conll: | $(WORK)
	id-convert $(NAMES) --keep PER,ORG,LOC --onto $(NER)/$*.txt -o $@ $(INLINE)

$(WORK)/changes.txt: $(foreach split,train dev test,$(WORK)/both-$(split).conll)
	id-convert $^ | id-check --agreement -o $@

$(WORK)/labels-%.model: $(WORK)/both-train.conll $(WORK)/both-dev.conll $(WORK)/id.bin
	$(TRAIN) -o $@ $(LSTM) $(VECTORS) --tag-column $(column-$*) --dev $(word 2,$^) $<

$(WORK)/cross-test.txt: $(WORK)/both-test.conll $(WORK)/labels-before.model $(WORK)/labels-after.model
	for trained in before after; do for gold in before:$(column-before) after:$(column-after); do \
	    echo "trained on the labels $$trained, scored on those $${gold%:*}"; \
	    id-tag -m $(WORK)/labels-$$trained.model $< | id-eval --gold-column $${gold#*:} || exit; \
	done; done > $@
