# Needs Python 3.11 to 3.14, git and make. Everything else is installed into .venv, at pinned versions.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
SOURCES := src expectations assets pipelines
export DAGSTER_DISABLE_TELEMETRY := 1

.PHONY: demo install test lint docs ui benchmark lock

demo: .venv/.installed
	$(BIN)/inferledger demo

install: .venv/.installed

test: .venv/.developing
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.developing
	$(BIN)/python docs/generate.py

ui: .venv/.developing
	PATH="$(CURDIR)/$(BIN):$$PATH" dagster dev -w workspace.yaml

benchmark: .venv/.developing
	$(BIN)/python -m benchmarks $(ARGS)

lock:
	echo "# Pinned versions for make and CI. Refresh with: make lock" > constraints.txt.new
	uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 --no-header --no-annotate >> constraints.txt.new
	mv constraints.txt.new constraints.txt

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.installed: .venv/.created pyproject.toml constraints.txt
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) hatchling editables
	$(INSTALL) --no-build-isolation --editable .
	$(BIN)/python -m compileall -q $(SOURCES)
	@touch $@

.venv/.developing: .venv/.installed
	$(INSTALL) --no-build-isolation --editable '.[dev]'
	@touch $@
