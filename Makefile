PYTHON ?= python3
BIN = .venv/bin

.PHONY: book test slow-test lint benchmark requirements

book: .venv/installed
	$(BIN)/riskbook build

test: .venv/installed
	$(BIN)/python -m pytest -n 2 -m "not slow and not browser"

slow-test: .venv/installed
	$(BIN)/python -m pytest -q -n 2 -m "slow and not browser"

lint: .venv/installed
	$(BIN)/ruff format --check src tests benchmarks scripts
	$(BIN)/ruff check src tests benchmarks scripts
	$(BIN)/python scripts/lint_chapters.py
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed
	$(BIN)/python -m benchmarks

# Pin what pyproject.toml asks for, for every platform.
requirements: .venv/installed
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file requirements.txt

.venv/installed: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	touch $@
