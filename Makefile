# Every target installs what it needs into .venv, from the pinned versions in requirements/.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --system-certs --python $(BIN)/python --compile-bytecode
PIN := $(BIN)/uv pip compile --quiet --system-certs --universal --python-version 3.11 \
	--no-header --no-annotate

# Stamps: RUNNABLE for the command line alone, INSTALLED for the app and the tests too.
RUNNABLE := $(VENV)/.runnable
INSTALLED := $(VENV)/.installed

# Without bytecode, every start takes seconds longer.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo install test lint docs pins

help:
	@echo "make demo      simulate a study, analyse it and write demo-results/report.html"
	@echo "make install   set up $(VENV) with the desktop app and the test tools"
	@echo "make test      run the tests"
	@echo "make lint      check style, types and the direction of imports"
	@echo "make docs      rewrite the tables of docs/options.md from the settings models"
	@echo "make pins      resolve requirements/*.txt after a change to pyproject.toml"

demo: $(RUNNABLE)
	$(BIN)/kairoseq demo
	@echo "(For the kairoseq command in this shell: source $(BIN)/activate)"

install: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/pytest $(PYTEST_ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(RUNNABLE)
	$(BIN)/python docs/option_tables.py

# Versions that still fit are kept; PIN_ARGS=--upgrade moves them all forward.
pins: $(BIN)/uv
	printf 'hatchling\neditables\nuv\n' | $(PIN) $(PIN_ARGS) - -o requirements/build.txt
	$(PIN) $(PIN_ARGS) pyproject.toml --all-extras -o requirements/dev.txt
	$(PIN) pyproject.toml --extra anndata -c requirements/dev.txt -o requirements/runtime.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and \
		"kairoseq needs Python 3.11 to 3.14. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c requirements/build.txt uv

$(RUNNABLE): pyproject.toml requirements/runtime.txt requirements/build.txt | $(BIN)/uv
	$(INSTALL) -r requirements/runtime.txt
	$(INSTALL) --no-deps --build-constraints requirements/build.txt --editable .
	$(BIN)/python -m compileall -q core gui
	@touch $@

$(INSTALLED): requirements/dev.txt $(RUNNABLE)
	$(INSTALL) -r requirements/dev.txt
	@touch $@

include $(wildcard packaging/*.mk)
