PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000

.PHONY: demo test lint bench

demo: .venv/.product
	$(BIN)/openlatch demo --port $(PORT)

test: .venv/.tools
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemigrations --check --dry-run

bench: .venv/.tools
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/python -m tests.benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "OpenLatch needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.tools: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.product
