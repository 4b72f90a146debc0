# Each target sets up what it needs in $(VENV). PYTHON picks the interpreter for a new one.
VENV ?= .venv
NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 12))'
PYTHON ?= $(shell for p in python3 python3.15 python3.14 python3.13 python3.12; do $$p $(NEW_ENOUGH) 2>/dev/null && echo $$p && break; done)
export PATH := $(abspath $(VENV))/bin:$(PATH)
BIN = $(VENV)/bin

.PHONY: demo test lint export docs bench

demo: $(VENV)/base.ok
	@$(BIN)/python scripts/demo.py

test: $(VENV)/dev.ok
	$(BIN)/nbdev-test
	$(BIN)/python -m pytest -q -n auto

lint: $(VENV)/dev.ok
	$(BIN)/ruff check .
	$(BIN)/mypy

export: $(VENV)/dev.ok
	$(BIN)/nbdev-export

# Needs quarto on the PATH.
docs: export
	$(BIN)/nbdev-readme
	@# The README is read in the repository, where the site's links lead nowhere.
	sed -E -e 's|\[([^]]*)\]\(\./[a-z_/]*\.html[^)]*\)|\1|g' -e 's|\]\((guide/[a-z_]*\.ipynb)|](nbs/\1|g' -e 's|\]\(guide/trace.png|](nbs/guide/trace.png|' README.md > README.tmp && mv README.tmp README.md
	$(BIN)/nbdev-docs

bench: $(VENV)/bench.ok
	$(BIN)/python -m compileall -q tracetools
	$(BIN)/python bench/tracer.py
	$(BIN)/python bench/tracer.py 10
	$(BIN)/python bench/why.py
	$(BIN)/python bench/wide.py
	$(BIN)/python bench/search.py
	$(BIN)/python bench/search.py memory 100000000
	$(BIN)/python bench/fronts.py
	$(BIN)/python bench/data.py
	$(BIN)/python bench/pages.py

$(BIN)/python:
	@$(or $(PYTHON),false) $(NEW_ENOUGH) 2>/dev/null || { echo 'tracetools needs Python 3.12 or later: install one, then run make again with PYTHON=/path/to/it' >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

extras.dev = [test,dev]
extras.bench = [test,bench]
.PRECIOUS: $(VENV)/%.ok
$(VENV)/%.ok: settings.ini pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.$(extras.$*)'
	@touch $@
