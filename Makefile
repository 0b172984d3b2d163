PYTHON ?= python3
BIN := .venv/bin
DEMO ?= runs/demo-$(shell date +%Y%m%d-%H%M%S)
DEMO := $(DEMO)

.PHONY: demo test

demo: .venv/installed
	$(BIN)/robosoccer train free-kick/joint --out $(DEMO)
	$(BIN)/robosoccer evaluate $(DEMO) --episodes 200 --workers 2
	$(BIN)/robosoccer watch $(DEMO) --episodes 2 --video $(DEMO)/demo.mp4

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist loadfile

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/installed

$(BIN)/python:
	$(PYTHON) -m venv .venv
