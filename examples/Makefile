# A day's most-mentioned names, from dumps whose names start with their date:
#
#     make -f examples/Makefile DAY=2027-01-02
#
# id-tag knows what is stale, so it is always asked. If a dump fails, no report is made.

EXAMPLES := $(dir $(lastword $(MAKEFILE_LIST)))
DAY ?= $(shell date +%F)
DUMPS ?= dumps
TAGGED ?= tagged

.DELETE_ON_ERROR:
.PHONY: tag

names-$(DAY).tsv: tag
	$(EXAMPLES)top-names.sh $(TAGGED)/$(DAY)*.jsonl > $@

tag:
	id-tag --out-dir $(TAGGED) $(DUMPS)/$(DAY)*
