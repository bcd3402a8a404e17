PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := IPYKERNEL_6=$(abspath $(VENV))/ipykernel6 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup
SLOW_TESTS := tests/browser tests/campaigns tests/cli tests/databases tests/docs tests/replay/test_every_format.py \
	tests/notebook/test_cell_runs.py tests/notebook/test_kernel.py tests/notebook/test_example_notebooks.py
EXAMPLE_REQUEST := Where can we grow, and what should we stop doing?

.PHONY: demo test test-slow test-with-spark lint lab bench campaigns

# With NBAGENTS_MODEL set this asks the model; without, it is the standard analysis.
demo: $(VENV)/.installed
	$(BIN)/deepinsight run --data example_notebooks/data --yes $(if $(NBAGENTS_MODEL),"$(EXAMPLE_REQUEST)")

test: $(VENV)/.installed-dev
	$(PYTEST) $(addprefix --ignore=,$(SLOW_TESTS))

# In a real browser, which needs chromium on the PATH; on real database servers; whole commands and notebooks;
# and the campaigns' slices.
test-slow: $(VENV)/.installed-dev
	$(PYTEST) $(SLOW_TESTS)

# `make test`, and tests/spark too, beside a local Spark Connect server. It needs Java 17 or later.
test-with-spark: .venv-spark/.installed
	.venv-spark/bin/python tests/spark/with_server.py $(MAKE) test

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: $(VENV)/.installed
	$(BIN)/jupyter lab example_notebooks/quick_start.ipynb

# In an environment of its own, since deepagents brings many packages.
bench: $(VENV)/.installed-dev
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet --editable ".[bench]"
	PYTHONPATH=tests .venv-bench/bin/python benchmarks/context.py $(if $(DATA),--data "$(DATA)")
	$(BIN)/python benchmarks/peers.py
	PYTHONPATH=tests $(BIN)/python benchmarks/interfaces.py

campaigns: $(VENV)/.installed-dev
	PYTHONPATH=tests $(BIN)/python benchmarks/faults.py
	PYTHONPATH=tests $(BIN)/python benchmarks/bad_luck.py
	PYTHONPATH=tests $(BIN)/python benchmarks/run_machine.py

# The server has its own environment, so that the tests use the client that the spark extra installs.
.venv-spark/.installed:
	$(PYTHON) -m venv .venv-spark
	.venv-spark/bin/python -m pip install --quiet "pyspark>=4.3,<4.4"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml labextension/prebuilt/package.json | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml labextension/prebuilt/package.json | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --target $(VENV)/ipykernel6 ipykernel==6.31.0 nest-asyncio
	touch $@ $(VENV)/.installed
