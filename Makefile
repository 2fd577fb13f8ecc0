PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest

.PHONY: demo test lint gate docs picture benchmark lowest

demo: .venv/installed
	$(BIN)/balance run

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gate: .venv/installed
	$(BIN)/balance check configs/gate.toml --strict --out reports/gate

docs: .venv/installed
	$(BIN)/python -m docs.generate

picture: .venv/installed
	$(BIN)/balance run --out reports/colony
	chromium --headless --disable-background-networking --hide-scrollbars --window-size=1100,448 \
		--screenshot=reports/pictures/report.png reports/colony/report.html

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/run.py

# Both games and the readers of users' files, on the oldest version of each dependency that pyproject.toml allows.
lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct -r pyproject.toml pytest==8.2.0 hypothesis==6.100.0 nbtlib==2.0.4 psutil==5.9.8
	$(LOWEST)/bin/python -m pytest -q tests/promises/test_golden.py tests/core tests/run/test_table_files.py tests/stored tests/games/*/readers
	for game in colony kingdom; do $(LOWEST)/bin/python -m balance run $$game --runs 50 --out $(LOWEST)/$$game || exit; done

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "balance needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[dev]'
	@touch $@ .venv/installed
