PYTHON ?= python3
BIN := .venv/bin

.PHONY: test lint man

test: .venv/dev-installed
	$(BIN)/pytest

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
