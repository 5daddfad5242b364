# A day's most-mentioned names, from dumps whose names start with their date:
#
#     make -f examples/Makefile DAY=2027-01-02
#
# id-tag knows what is stale, so it is always asked. If a dump fails, no report is made.

EXAMPLES := $(dir $(lastword $(MAKEFILE_LIST)))
DAY ?= $(shell date +%F)
DUMPS ?= dumps
TAGGED ?= tagged
FINISHED := $(filter-out %.part %.tmp,$(wildcard $(DUMPS)/$(DAY)*))

.DELETE_ON_ERROR:
.PHONY: tag

names-$(DAY).tsv: tag
	$(EXAMPLES)top-names.sh $(TAGGED)/$(DAY)*.jsonl > $@

tag:
	id-tag --to jsonl --out-dir $(TAGGED) $(FINISHED)
