"""What pandas 2 and 3 compute differently by default, a script and its check compute in one way."""

import subprocess
import sys

import pandas as pd
import pytest

from hand_made_run import HandMadeRun
from nbagents.verification.result_cells import to_frame

pytestmark = pytest.mark.xdist_group("pandas_defaults")

SETUP = """
t = load("t")
t["band"] = pd.cut(t["size"], [0, 1, 2, 3, 9])
other = t["size"]
other.iloc[0] = 100
"""
CASES = {
    "copy_on_write": ('t["size"].sum()', 7),
    "text_keeps_gaps": ('t["kind"].astype(str).nunique()', 2),
    "numbers_as_text": ('t[["size"]].astype("str")["size"].count()', 3),
    "text_tests": ('len(t[~t["kind"].str.startswith("a")])', 2),
    "unused_bands": ('t.groupby("band").size().min()', 1),
    "unused_bands_of_a_series": ('t["size"].groupby(t["band"]).sum().min()', 1),
    "pivoted": ('len(t.pivot_table("size", "band", aggfunc="sum"))', 3),
    "pivoted_by_function": ('len(pd.pivot_table(t, "size", "band", aggfunc="sum"))', 3),
    "changes_over_a_gap": ('t["size"].pct_change().count()', 1),
    "stacked": ('len(t[["size"]].stack())', 4),
    "applied": ('t.groupby("kind").apply(lambda rows: "kind" in rows).sum()', 0),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory, runner):
    table = pd.DataFrame({"kind": ["a", None, "b", "a"], "size": [1.0, None, 2, 4], "place": [*"wxyz"]})
    return HandMadeRun(tmp_path_factory.mktemp("insights"), runner, {"sales": table, "t": table.copy()})


def test_scripts_and_checks_get_the_values_of_pandas_3(run):
    records = (f'kit.record("{name}", {code}, "A figure")' for name, (code, _) in CASES.items())
    step = run.add("\n".join(["load = kit.load", SETUP, *records]))
    recorded = {each.name: each.value for each in run.folder.output(step.number).calculations}
    assert recorded == {name: value for name, (_, value) in CASES.items()}

    results = ", ".join(f'"{name}": {code}' for name, (code, _) in CASES.items())
    body = f"{SETUP}return {{{results}}}".replace("\n", "\n    ")
    run.check(step, **dict.fromkeys(CASES, f"import pandas as pd\ndef check(load):{body}"))
    assert {run.statuses()[name] for name in CASES} == {"verified"}


def test_a_recorded_table_may_hold_any_year(run):
    days = 'pd.Series(["0202-03-01", None, "9999-12-31"]).to_numpy("datetime64[D]")'
    step = run.add(f'kit.record("ends", pd.DataFrame({{"k": [*"abc"], "day": {days}}}), "Ends", keys=["k"])')
    [table] = run.folder.output(step.number).calculations
    assert to_frame(table)["day"].dt.year.fillna(0).tolist() == [202, 0, 9999]


def test_a_script_that_is_run_in_a_kernel_leaves_its_pandas_alone(run):
    script = run.folder.script(run.add('kit.record("rows", len(sales), "Rows")'))
    code = f"""
import IPython, pandas as pd, runpy
groupby = pd.DataFrame.groupby
runpy.run_path({str(script)!r}, run_name="__main__")
assert pd.DataFrame.groupby is groupby"""
    subprocess.run([sys.executable, "-c", code], check=True)
