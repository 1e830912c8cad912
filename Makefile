PYTHON ?= python3
BIN := .venv/bin
# The slow tests start PostgreSQL, Redis and an S3 server, and install the package.
TESTS ?= $(if $(filter true,$(CI)),,-m "not slow")
# One more than there are cores, because many tests wait for a server.
JOBS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
# Tests start hundreds of processes, each of which would otherwise compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install test lint bench pins

run: install
	@exec $(BIN)/crashboard serve $(ARGS)

install: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses $(JOBS) --dist loadfile --no-loadscope-reorder $(TESTS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/django-admin makemigrations --check --dry-run --settings tests.settings --pythonpath .

bench: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

COMPILE := $(BIN)/pip-compile --quiet --no-header --no-annotate --strip-extras --no-emit-options
pins: .venv/.installed-dev
	$(COMPILE) --output-file requirements.txt
	$(COMPILE) --output-file requirements-dev.txt --all-extras --constraint requirements.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Crashboard needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	@touch $@
