PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench install docs

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/condorbot demo

test: install
	$(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps drain3 jsonpickle cachetools
	$(BIN)/python -m tests.benchmarks

docs: install
	$(BIN)/python -m knowledge.catalogue.page > docs/catalogue.md
