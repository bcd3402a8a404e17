import compileall
import shutil
import subprocess
import sys

import pytest

from hand_made_run import HandMadeRun
from nbagents.errors import InputError
from nbagents.workspace.helpers import helper_signatures, save_helpers

pytestmark = pytest.mark.xdist_group("kit")


@pytest.fixture
def run(tmp_path, runner):
    return HandMadeRun(tmp_path / "insights", runner)


@pytest.mark.parametrize(
    ("expression", "keys", "first_row"),
    [
        ('sales.groupby("Region").Amount.sum()', ["Region"], ["North", 7150]),
        ('sales.groupby("Region", as_index=False).Amount.sum()', ["Region"], ["North", 7150]),
        ("sales.Region.value_counts()", ["Region"], ["North", 3]),
        ('sales.groupby("Region").Region.count()', ["Region"], ["North", 3]),
        ('sales.groupby(["Region", "Qty"]).Amount.sum()', ["Region", "Qty"], ["North", 1, 1200]),
        ('sales.groupby("Region").agg({"Qty": ["min", "max"]})', ["Region"], ["North", 1, 5]),
        ('sales.groupby("Date").Qty.sum()', ["Date"], ["2025-03-01", 1]),
        ('sales.groupby(sales.Date.dt.to_period("M")).Qty.sum()', ["Date"], ["2025-03", 17]),
        ("sales.groupby(pd.cut(sales.Qty, [0, 2, 9])).Amount.size()", ["Qty"], ["(0, 2]", 3]),
        ('sales[["Amount", "Qty"]].sum()', ["key"], ["Amount", 13580]),
    ],
)
def test_tables_are_recorded_as_pandas_gives_them(run, expression, keys, first_row):
    run.add(f'kit.record("t", {expression}, "A table")')
    [table] = run.folder.output(1).calculations
    assert [key.name for key in table.keys] == keys
    assert table.rows[0] == first_row


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ('kit.record("../x", 1, "d")', "can't be a name"),
        ('kit.record("sales", 1, "d")', "is taken"),
        ('kit.record("x", 1, "d"); kit.record("x", 2, "d")', "is taken"),
        ('kit.record("x", 1, "")', "needs a definition"),
        ('kit.record("x", [[1, 2]], "d")', "a flat list"),
        ('kit.record("x", {"a": 1}, "d")', "not a dict"),
        ('kit.record("x", sales.Date.max() - sales.Date.min(), "d")', "number of days"),
        ('kit.record("x", sales[["Region", "Qty"]], "d")', "keys="),
        ('kit.record("x", pd.DataFrame({"n": range(2000)}), "d")', "kit.derive"),
        ('kit.load("orders")', "Tables: sales"),
    ],
)
def test_a_misuse_says_what_to_do(run, code, advice):
    assert advice in run.attempt(code)[1].error


def test_a_step_sees_only_the_steps_that_it_builds_on(run):
    run.add(
        'kit.derive("north", sales[sales.Region == "North"], "d"); kit.record("day", sales.Date.max(), "d")'
    )
    run.add('kit.record("n", (kit.load("north").Date == kit.value("day")).sum(), "d")', [1])
    assert run.folder.output(2).calculations[0].value == 1
    assert "No table or result is named 'north'" in run.attempt('kit.load("north")')[1].error


def test_a_script_runs_by_hand_from_anywhere_twice_and_after_a_move(run, tmp_path):
    save_helpers(run.folder, 1, "def total(rows):\n    return rows.Amount.sum()")
    step = run.add(
        'from coder_analysis_utils import total\nkit.record("total", total(sales), "Sum of Amount")'
    )
    run.check(step, total="SELECT sum(Amount) FROM sales")
    before = run.folder.records(1).read_text()
    moved = shutil.move(run.folder.path, tmp_path / "moved")
    run.folder = type(run.folder)(moved)
    run.folder.records(1).unlink()
    for place in (tmp_path, moved / "code"):
        subprocess.run([sys.executable, run.folder.script(step)], cwd=place, check=True)
        assert run.folder.records(1).read_text() == before
    assert run.statuses() == {"total": "verified"}


def test_no_step_changes_a_helper_under_another(run):
    save_helpers(
        run.folder, 1, 'import pandas as pd\ndef share(a, b=1):\n    """A of b."""\n    return a / b'
    )
    for code in (
        "def share(a): ...",
        "import numpy as pd",
        "def sum(a): ...",
        "rows = kit.load('sales')",
        "def (",
        "share, other = 1, 2",
        "pd.NA = 0",
    ):
        with pytest.raises(InputError):
            save_helpers(run.folder, 2, code)
    save_helpers(run.folder, 2, "import pandas as pd\ndef draft(): ...")
    save_helpers(run.folder, 2, "def final(): ...")
    assert [line.strip() for line in helper_signatures(run.folder, [1, 2])] == [
        "share(a, b=1) A of b.",
        "final()",
    ]


def test_a_scripts_own_modules_are_noted_however_they_are_imported(run):
    names = ["lib/aside.py", "package/__init__.py", "package/part.py", "plain.py"]
    for path in (run.folder.code / name for name in [*names, "unused.py"]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("RATE = 1")
    compileall.compile_dir(run.folder.code, quiet=1)
    run.add(
        "import sys; sys.path.append(sys.path[0] + '/lib')\nimport aside, package.part, plain\n"
        'kit.record("rate", aside.RATE, "The rate")'
    )
    assert run.folder.output(1).reads.files == names
