PYTHON ?= python3
BIN := .venv/bin
OLDEST := $(CURDIR)/.venv/transformers-4

ENCODER_TESTS := tests/test_align.py tests/test_models.py tests/test_stacked.py tests/test_stored.py \
    tests/test_train.py -k 'hugging or bare or albert or mlm or frozen_transformer or linked or stored'

# As the commands set it for themselves: the tests share the cores, and some run torch directly.
export GOMP_SPINCOUNT := 1000

.PHONY: test test-install test-transformers-4 lint man

test: .venv/dev-installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-install: .venv/dev-installed
	$(BIN)/pytest tests/installed.py

# `test` has the newest transformers. Here the tests of encoders run on the oldest, whose
# huggingface-hub lacks the pytest plugin that the newest announces.
test-transformers-4: .venv/dev-installed $(OLDEST)
	PYTHONPATH=$(OLDEST) $(BIN)/python -c 'import transformers as t; assert t.__version__[:4] == "4.57"'
	PYTHONPATH=$(OLDEST) PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(BIN)/pytest $(ENCODER_TESTS)

lint: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

man: .venv/dev-installed
	$(BIN)/python -m idtools.cli.manual man

.venv/dev-installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

$(OLDEST): | .venv/dev-installed
	$(BIN)/pip install --quiet --no-compile --no-deps --target $@ \
	    'transformers==4.57.*' 'huggingface-hub<1' 'tokenizers==0.22.*'
