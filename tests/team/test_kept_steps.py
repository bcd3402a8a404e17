"""A refresh runs what has changed, and only that."""

import shutil

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.team.run_context import RunContext
from nbagents.verification.checker import Checker
from nbagents.verification.hidden_inputs import python_has_hidden_inputs, sql_has_hidden_inputs
from replayed_report import DATA as EXAMPLE_DATA
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam, sales_frame

TOTALS, REGIONS, UNITS, SHARE = ALL = 1, 2, 3, 4


def stock_frame():
    return pd.DataFrame({"Item": ["bolt", "nut", "nail"], "Qty": [5, 7, 9]})


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Steps 1 and 2 read the sales, step 3 the stock, and step 4 the result of step 3 and a parameter."""
    team = ScriptedTeam()
    team.steps.append({"name": "share", "title": "Share", "task": "Scale the units.", "depends_on": [UNITS]})
    # A column that is reached by its place is in no record.
    team.scripts["Units"] = 'kit.record("units", kit.load("stock").iloc[:, 1].sum(), "Sum of Qty in stock")\n'
    team.scripts["Share"] = 'kit.record("twice", kit.value("units") * 2, "units times two")\n'
    team.scripts["Share"] += 'print(kit.parameter("goal"))\n'
    team.checks |= {"units": 'SELECT sum("Qty") FROM stock', "twice": "SELECT value * 2 FROM units"}
    with ScriptedServer(team) as server:
        data = {"sales": sales_frame(), "stock": stock_frame(), "goal": 3}
        out = tmp_path_factory.mktemp("kept")
        run = nbagents.analyze("Where can we grow?", data, api_base=server.api_base, out=out)
    assert run.findings == []
    return run


@pytest.fixture
def run(finished, tmp_path):
    return nbagents.Run(shutil.copytree(finished.folder, tmp_path / "run"))


@pytest.fixture
def work_of(monkeypatch):
    """Does something, and gives the steps whose scripts ran and those whose checks did."""
    scripts, checks = [], []

    def noting(method, steps):
        return lambda self, step, *more: steps.append(step.number) or method(self, step, *more)

    monkeypatch.setattr(RunContext, "run", noting(RunContext.run, scripts))
    monkeypatch.setattr(Checker, "verify", noting(Checker.verify, checks))

    def work_of(action):
        del scripts[:], checks[:]
        work_of.run = action()
        return sorted(scripts), sorted(checks)

    return work_of


def edit(run, pattern, old, new):
    [path] = run.folder.glob(pattern)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def value(run, step):
    return run.files.output(step).calculations[0].value


def test_with_nothing_changed_nothing_runs(run, work_of):
    text = run.text()
    assert work_of(run.refresh) == ([], [])
    assert (run.findings, run.text()) == ([], text)
    assert work_of(lambda: run.refresh({"sales": sales_frame(), "stock": stock_frame()})) == ([], [])
    assert work_of.run.findings == []


def test_one_new_table_runs_only_what_rests_on_it(run, work_of):
    stock = stock_frame().replace(9, 10)
    assert work_of(lambda: run.refresh({"stock": stock})) == ([UNITS, SHARE], [UNITS, SHARE])
    assert (value(work_of.run, SHARE), work_of.run.findings) == (44, [])
    assert work_of(lambda: run.refresh({"goal": 4})) == ([SHARE], [SHARE])


def test_new_semantics_run_the_steps_of_their_table(run, work_of):
    assert work_of(lambda: run.refresh(means=["stock.Item.leave_out=nut"]))[0] == [UNITS, SHARE]
    assert (value(run, SHARE), run.findings) == (28, [])


def test_an_edited_script_runs_and_its_readers_follow_only_if_its_result_moves(run, work_of):
    edit(run, "code/03_*", ".sum()", ".cumsum().max()")
    assert work_of(run.refresh)[0] == [UNITS]
    edit(run, "code/03_*", ".max()", ".min()")
    assert work_of(run.refresh) == ([UNITS, SHARE], [UNITS, SHARE])
    assert {finding.kind for finding in run.findings} >= {"mismatch"}


def test_an_edited_check_runs_with_those_that_build_on_it(run, work_of):
    edit(run, "checks/03/units.sql", "sum", "max")
    assert work_of(run.refresh) == ([], [UNITS, SHARE])
    assert {finding.subject for finding in run.findings if finding.kind == "mismatch"} == {"units", "twice"}


def test_what_a_step_made_is_made_again_if_it_is_lost_or_edited(run, work_of):
    edit(run, "results/01/records.json", "13580", "15380")
    (run.folder / "charts/02/regions.png").unlink()
    edit(run, "checks/04/verdicts.json", '"verified"', '"unchecked"')
    scripts, checks = work_of(run.refresh)
    assert (scripts, checks) == ([TOTALS, REGIONS], [TOTALS, REGIONS, SHARE])
    assert (value(run, TOTALS), run.findings) == (13580, [])


def test_a_table_that_is_read_after_the_last_record_counts(run):
    edit(run, "code/01_*", 'print("total", total)', 'assert kit.load("stock")["Qty"].max() < 10')
    assert run.refresh().findings == []
    assert "failed_step" in [f.kind for f in run.refresh({"stock": stock_frame().replace(9, 10)}).findings]


def test_a_script_that_reads_what_no_record_shows_always_runs(run, work_of):
    edit(run, "code/01_*", "print(", 'import pandas as pd\nprint(pd.Timestamp("today"), ')
    run.refresh()
    assert work_of(run.refresh) == ([TOTALS], [TOTALS])


@pytest.mark.parametrize("change", ["language", "installation", "allow_read"])
def test_other_surroundings_run_everything(run, work_of, monkeypatch, tmp_path, change):
    if change == "installation":
        (tmp_path / "libraries/pandas-99.0.dist-info").mkdir(parents=True)
        monkeypatch.syspath_prepend(tmp_path / "libraries")
    options = {"language": {"language": "en_DE"}, "allow_read": {"allow_read": [tmp_path]}}.get(change, {})
    assert work_of(lambda: run.refresh(**options)) == ([*ALL], [*ALL])


def test_an_edited_helper_or_import_breaks_the_seal_of_the_script_that_reaches_it(run, work_of):
    helpers = (
        "from math import floor as whole\n\ndef used(x):\n    return whole(x)\n\ndef spare():\n    return 1\n"
    )
    run.files.helpers.write_text(helpers)
    edit(
        run, "code/01_*", 'print("total", total)', "from coder_analysis_utils import used\nprint(used(total))"
    )
    run.refresh()
    edit(run, "code/coder_*", "return 1", "return 2")
    assert work_of(run.refresh) == ([], [])
    edit(run, "code/coder_*", "floor", "ceil")
    assert work_of(run.refresh)[0] == [TOTALS]


def test_the_standard_report_keeps_the_steps_that_new_data_does_not_reach(tmp_path, work_of):
    random = np.random.default_rng(0)
    shops = pd.DataFrame({"shop_id": [f"S{n}" for n in range(12)], "region": ["North", "South", "West"] * 4})
    sales = pd.DataFrame(
        {"shop_id": random.choice(shops["shop_id"], 200), "revenue": random.uniform(5, 50, 200).round(2)}
    )
    first = nbagents.analyze(data={"sales": sales, "shops": shops}, out=tmp_path)
    moved = shops.assign(region=shops["region"].shift(1, fill_value="West"))
    scripts, _ = work_of(lambda: first.refresh({"sales": sales, "shops": moved}))
    fresh = work_of.run
    steps = [step.number for step in fresh.files.load().plan.steps]
    assert scripts == [n for n in steps if "shops" in fresh.files.output(n).reads.tables]
    assert 0 < len(scripts) < len(steps) and fresh.findings == []


def test_the_standard_report_keeps_every_step_on_the_same_data(tmp_path, work_of):
    run = nbagents.analyze(data=EXAMPLE_DATA, out=tmp_path, yes=True)
    assert "trend" in [step.recipe.name for step in run.state.plan.steps]
    assert not any(work_of(lambda: nbagents.refresh(run)))


def test_the_standard_report_quotes_a_new_note_above_the_same_cells(tmp_path):
    def with_note(note):
        path = tmp_path / "stock.csv"
        path.write_text(f"{note}\n\n{stock_frame().to_csv(index=False)}")
        return path

    first = nbagents.analyze(data=with_note("These counts are provisional"), out=tmp_path)
    fresh = first.refresh(with_note("These counts are final"))
    results = (fresh.folder / "all_results.txt").read_text()
    assert "counts are final" in results and "provisional" not in results
    assert fresh.findings == []


@pytest.mark.parametrize(
    "code",
    [
        "import os",
        "from datetime import datetime\nnow = datetime.now\nnow()",
        "import my_rates",
        "from . import rates",
        "import duckdb",
        "from time import time",
        "from datetime import date\ndate.today()",
        "pd.Timestamp.now()",
        "np.datetime64('now')",
        "bills.query(\"due < 'today'\")",
        "bills.eval('due < @pd.Timestamp.now()')",
        "pd.read_parquet('../../data/sales.parquet')",
        "from pandas import read_csv as get",
        "from numpy import load",
        "np.load('x.npy')",
        "json.load(open('rates.json'))",
        "print(__file__)",
        "getattr(utils, name)()",
        "from coder_analysis_utils import *",
        "from nbagents.kit.running_step import current",
        "from nbagents import api",
        "def broken(:",
    ],
)
def test_hidden_inputs_are_noticed(code):
    assert python_has_hidden_inputs(code, "coder_analysis_utils")


def test_ordinary_code_has_no_hidden_inputs():
    assert not python_has_hidden_inputs(
        "from nbagents import kit\nimport scipy.stats\nfrom datetime import timedelta\n"
        "prices = kit.load('prices')\nkit.record('low', prices.open.min(), 'The lowest open until now')\n"
        "then, now = prices.close.iloc[[0, -1]]\nload_factor = now / then\nprint(load_factor)\n"
        "def check(load):\n    return {'rows': len(load('prices'))}"
    )
    assert not sql_has_hidden_inputs('SELECT avg(age), max("current_balance") FROM people')
    for clock in ("current_date", "now()", "today ()", "age(born)", "CURRENT_TIMESTAMP"):
        assert sql_has_hidden_inputs(f"SELECT {clock} FROM people")
