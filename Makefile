# make demo                       a recorded run of a real model; no key needed
# make run                        the starter suite on the embedded model, with 2 revisions; no key needed
# make run MODEL=openai/gpt-5.5   the same on a hosted model; installs no torch
# make run ARGS="--turns 1"       more flags for `agentloop run`
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Wheels only: without one, pip would start a long build that needs compilers, and fail far from the cause.
# When it is quiet, only its log names the pin.
INSTALL = echo "Installing into $(VENV), which takes a minute or two."; rm -f $(VENV)/pip.log; \
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --log $(VENV)/pip.log \
		--progress-bar off --constraint constraints.txt --only-binary :all: --editable "$(1)" \
	|| { sed -n 's/.*The user requested (constraint) //p' $(VENV)/pip.log | sort -u | while read pin; do \
		echo "$$pin has no wheel for $$($(BIN)/python -V) on this $$(uname -sm), and make builds nothing from source."; \
		echo "Use Python 3.11 to 3.14 (rm -r $(VENV); make PYTHON=python3.12 ...) or a newer system."; \
		echo "Or let pip choose other versions, in an environment of your own: pip install '$(1)'"; \
	done >&2; exit 1; }
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
# Inspect AI gets an environment of its own, so that it never becomes a dependency.
INSPECT := $(VENV)/inspect
LOWEST := $(VENV)/lowest

.PHONY: run demo install test test-lowest test-library test-embedded lint docs pictures bench soak constraints

run: $(VENV)/$(if $(MODEL),base,local).installed
	$(BIN)/agentloop run $(if $(MODEL),--model "$(MODEL)",--turns 2) $(ARGS)

demo: $(VENV)/base.installed
	$(BIN)/agentloop demo $(ARGS)

install: $(VENV)/base.installed

test: $(VENV)/dev.installed
	$(PYTEST) -m "not embedded and not library" $(ARGS)

test-library: $(VENV)/dev.installed
	$(PYTEST) -m library $(ARGS)

# Apart, because the model wants every core to itself.
test-embedded: $(VENV)/dev.installed $(VENV)/local.installed
	$(BIN)/python -c "from agentloop.models.embedded import stopping, weights; weights.download(stopping.Stop())"
	$(BIN)/pytest tests/models -m embedded $(ARGS)

# Every direct dependency at the lowest version that pyproject.toml allows, in an environment of its own.
test-lowest: | $(BIN)/python
	$(BIN)/python -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check uv pytest
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable . "langchain>=1"
	$(LOWEST)/bin/pytest tests/test_smoke.py

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/base.installed
	$(BIN)/typer agentloop.cli.app utils docs --name agentloop --title "Command reference" --output docs/cli.md
	$(BIN)/agentloop scenarios schema > scenarios/scenario.schema.json

pictures: $(VENV)/dev.installed
	$(BIN)/python docs/pictures.py

bench: $(VENV)/dev.installed $(INSPECT)/bin/inspect
	$(BIN)/python -m benchmarks.throughput --inspect $(INSPECT)/bin/inspect $(ARGS)

soak: $(VENV)/dev.installed
	$(BIN)/python -m benchmarks.soak $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("agentloop needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/base.installed: pyproject.toml constraints.txt | $(BIN)/python
	@$(call INSTALL,.)
	@touch $@

$(VENV)/local.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "This downloads the embedded model (2.0 GB) and PyTorch (about 3 GB for Linux's CUDA build, 0.2 GB otherwise)."
	@echo "A hosted model needs neither: make run MODEL=openai/gpt-5.5"
	@$(call INSTALL,.[local])
	@touch $@

$(VENV)/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	@$(call INSTALL,.[$*])
	@touch $@

$(INSPECT)/bin/inspect: | $(BIN)/python
	$(BIN)/python -m venv $(INSPECT)
	$(INSPECT)/bin/python -m pip install --quiet --disable-pip-version-check inspect-ai==0.3.298 \
		$$(grep -iE '^(openai|resvg.py|jinja2)==' constraints.txt)

# Pins what the environment holds, by name and version only.
constraints:
	$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip | sed 's/+.*//' > constraints.txt
