# make run                        the starter suite on the embedded model; no key needed
# make run MODEL=openai/gpt-5     the same on a hosted model; installs no torch
# make run ARGS="--turns 1"       more flags for `agentloop run`
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run demo test lint bench install constraints

run: $(VENV)/$(if $(MODEL),base,local).installed
	$(BIN)/agentloop run $(if $(MODEL),--model "$(MODEL)") $(ARGS)

install: $(VENV)/base.installed

test: $(VENV)/dev.installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("agentloop needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/base.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

$(VENV)/local.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "This downloads the embedded model (2.0 GB) and PyTorch (about 3 GB for Linux's CUDA build, 0.2 GB otherwise)."
	@echo "A hosted model needs neither: make run MODEL=openai/gpt-5"
	$(PIP) --editable ".[local]"
	@touch $@

$(VENV)/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[$*]"
	@touch $@

# Pins what the environment holds, by name and version only.
constraints:
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip | sed 's/+.*//' > constraints.txt
