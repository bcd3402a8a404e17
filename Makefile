PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := IPYKERNEL_6=$(abspath $(VENV))/ipykernel6 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup
SLOW_TESTS := tests/browser tests/campaigns tests/cli tests/databases tests/docs tests/replay/test_every_format.py \
	tests/team/test_context.py tests/team/test_personal_values_in_git.py tests/team/test_holding.py \
	tests/recipes/test_refreshed_analysis.py tests/recipes/test_measures_in_recipes.py \
	tests/recipes/test_standard_analysis.py tests/recipes/test_monthly_exports.py tests/team/test_verdict.py \
	tests/team/test_revising.py tests/recipes/test_ended_rows.py \
	tests/notebook/test_cell_runs.py tests/notebook/test_kernel.py tests/notebook/test_example_notebooks.py
CORE_TESTS := tests/sources/test_column_types.py tests/sources/test_variables.py tests/sources/test_layouts.py \
	tests/sources/test_masking.py tests/semantics/test_traps.py::test_a_trap_s_relatives \
	tests/semantics/test_traps.py::test_pandas_and_sql_count_the_same_rows tests/kit/test_pandas_defaults.py \
	"tests/databases/test_stored_values.py::test_null_is_not_empty_text_and_big_integers_are_whole[duckdb]" \
	tests/databases/test_stored_values.py::test_sqlite_columns_may_change_type_from_row_to_row \
	"tests/replay/test_every_format.py::test_every_cited_value_is_in_every_format[standard]" \
	tests/team/test_whole_run.py::test_a_request_becomes_a_verified_report_with_its_evidence \
	tests/team/test_refresh.py::test_new_data_gives_a_new_run_whose_labels_follow_it_with_no_model_call \
	"tests/team/test_stored_runs.py::test_a_run_of_format_1_opens_audits_and_refreshes_to_the_same_values[scripted]" \
	tests/notebook/test_kernel.py::test_a_kernel_table_becomes_a_usable_run_and_nothing_else_is_sent
CORE_TEST_TOOLS := "hypothesis==6.179.*" openpyxl playwright polars pytest pytest-xdist
EXAMPLE_REQUEST := Where can we grow, and what should we stop doing?

.PHONY: demo test test-core test-lowest test-slow test-with-spark lint lab bench campaigns

# With NBAGENTS_MODEL set this asks the model; without, it is the standard analysis.
demo: $(VENV)/.installed
	$(BIN)/deepinsight run --data example_notebooks/data --yes $(if $(NBAGENTS_MODEL),"$(EXAMPLE_REQUEST)")

test: $(VENV)/.installed-dev
	$(PYTEST) $(addprefix --ignore=,$(SLOW_TESTS))

# One of each main job, for trying another Python: make test-core PYTHON=python3.15 VENV=.venv-3.15
test-core: $(VENV)/.installed-dev
	$(PYTEST) $(CORE_TESTS)

# The same, on the oldest version of each library that pyproject.toml allows.
test-lowest: .venv-lowest/.installed
	.venv-lowest/bin/pytest -n 2 $(CORE_TESTS)

# In a real browser, which needs chromium on the PATH; on real database servers; whole commands and notebooks;
# the longest series of whole runs; and the campaigns' slices.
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

# Made afresh, since an installer keeps any version that fits. The tests' own tools have no floors.
.venv-lowest/.installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet uv
	.venv-lowest/bin/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable .
	.venv-lowest/bin/uv pip install --quiet --python .venv-lowest $(CORE_TEST_TOOLS)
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
