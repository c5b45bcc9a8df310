# Needs Python 3.11 or later, and no root. Everything is installed inside this folder.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test tools lint constraints clean

demo: .venv/with-demo
	$(BIN)/visavis demo

# For example: make test ARGS="tests/storage -x"
test: tools
	$(BIN)/python -m pytest $(ARGS)

tools: .venv/with-dev
	$(BIN)/python tests/tools.py

lint: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python proto/generate.py --check
	.tools/programs/bin/buf lint proto

# Pins what is installed now. To upgrade, empty constraints.txt and run `make clean` first.
constraints: .venv/with-dev
	$(BIN)/python -m pip freeze --exclude-editable --exclude uv --exclude setuptools > constraints.txt

clean:
	rm -rf .venv .tools dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("visavis needs Python 3.11 or later; name one with PYTHON=")'
	$(PYTHON) -m venv .venv

.venv/with-demo: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing visavis into .venv; this takes a minute or two."
	$(INSTALL) ".[demo]"
	@touch $@

.venv/with-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing visavis and its development tools into .venv; this takes a minute or two."
	$(INSTALL) ".[demo,dev]"
	@touch $@ .venv/with-demo
