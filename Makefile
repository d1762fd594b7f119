PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: setup demo lint test

setup: $(VENV)/.installed
	$(BIN)/python -c "from relex.models.vectors import prepare_vectors; prepare_vectors('spacy:en_core_web_lg')"

$(VENV)/.installed: setup.py constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/relex demo

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy relex pipelines
	$(BIN)/lint-imports

test: lint setup
	$(BIN)/pytest
