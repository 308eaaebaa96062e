PYTHON ?= python3
VENV ?= .venv

.PHONY: demo test lint

demo: $(VENV)/installed
	$(VENV)/bin/kalbhav demo $(ARGS)

test: $(VENV)/installed
	$(VENV)/bin/pytest -n auto $(ARGS)

lint: $(VENV)/installed
	$(VENV)/bin/pip install --quiet --editable ".[lint]"
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable ".[test]"
	touch $@
