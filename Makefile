PYTHON ?= python3
BIN := .venv/bin
DEMO ?= runs/demo-$(shell date +%Y%m%d-%H%M%S)
DEMO := $(DEMO)
PAPERS ?= runs/papers
WORKERS ?= 2

.PHONY: demo test free-kick-paper keepaway-paper

demo: .venv/installed
	$(BIN)/robosoccer train free-kick/joint --out $(DEMO)
	$(BIN)/robosoccer evaluate $(DEMO) --episodes 200 --workers 2
	$(BIN)/robosoccer watch $(DEMO) --episodes 2 --video $(DEMO)/demo.mp4

free-kick-paper: GAME := free-kick
free-kick-paper: EXPERIMENTS := teams strong-defence no-defender paper-episodes
keepaway-paper: GAME := classic-keepaway
keepaway-paper: EXPERIMENTS := teams authors readings benchmark tuned field-size minibatch optimizers freezing architecture \
	meta-state replay

free-kick-paper keepaway-paper: .venv/installed
	mkdir -p "$(PAPERS)/$(GAME)"
	for name in $(EXPERIMENTS); do \
		$(BIN)/robosoccer experiment $(GAME)/$$name --out "$(PAPERS)/$(GAME)/$$name" --reuse "$(PAPERS)/$(GAME)" \
			--workers $(WORKERS) || exit; \
	done
	$(BIN)/robosoccer report "$(PAPERS)/$(GAME)" --out "$(PAPERS)/$(GAME)-report"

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
