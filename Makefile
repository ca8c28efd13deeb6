# Each target sets up what it needs in a virtual environment. Choose another with: make test PYTHON=python3.13 VENV=.venv313
PYTHON ?= python3
VENV ?= .venv
SCALE ?= 1
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test test-slow lint benchmark

demo: $(VENV)/has-ichnos
	$(BIN)/ichnos demo

test: $(VENV)/has-test
	$(BIN)/python -m pytest -n 2 --dist loadfile -m "not slow"

test-slow: $(VENV)/has-test
	$(BIN)/python -m pytest -n 2 -m slow

# mypy and import-linter find the package only as one tree, so they read a built copy of it.
lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(BIN)/python -m pip install --quiet --no-deps --no-compile --target build/tree .
	cd build/tree && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p ichnos
	cd build/tree && $(abspath $(BIN))/lint-imports --no-cache ../../pyproject.toml
	rm -rf build

benchmark: $(VENV)/has-benchmark
	$(BIN)/python -m benchmarks --scale $(SCALE)

$(VENV)/has-ichnos: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/has-%: $(VENV)/has-ichnos
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
