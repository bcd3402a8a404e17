import pandas as pd
import pytest

from hand_made_run import HandMadeRun
from nbagents.workspace.helpers import save_helpers

pytestmark = pytest.mark.xdist_group("checks")

TOTAL = 'kit.record("total", sales.Amount.sum(), "Sum of Amount")'
TOTAL_SQL = 'SELECT sum("Amount") FROM sales'
BY_REGION = 'kit.record("by_region", sales.groupby("Region").Amount.agg(["sum", "size"]), "By Region")'
BIG = (
    'kit.derive("big", sales[sales.Amount > 2000].assign(price=sales.Amount / sales.Qty), "Amount over 2000")'
)
BIG_SQL = 'SELECT *, "Amount" / "Qty" AS price FROM sales WHERE "Amount" > 2000 ORDER BY "Qty" DESC'


@pytest.fixture
def run(tmp_path, runner):
    return HandMadeRun(tmp_path, runner)


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        ("sales.Amount.sum()", TOTAL_SQL + "; -- done", 'SELECT sum("Amount") + 1 FROM sales'),
        ("sales.Amount.std()", "SELECT stddev(Amount) FROM sales", "SELECT stddev_pop(Amount) FROM sales"),
        ("len(sales) / 6000", "SELECT count(*) / 6000 FROM sales", "SELECT count(*) * 9 / 6000 FROM sales"),
        ("sales.Region.max()", "SELECT max(Region) FROM sales", "SELECT lower(max(Region)) FROM sales"),
        ("sales.Date.max()", "SELECT max(Date)::DATE FROM sales", "SELECT max(Date)::DATE - 1 FROM sales"),
        ("sales.Qty.max() > 4", "SELECT max(Qty) > 4 FROM sales", "SELECT max(Qty) > 5 FROM sales"),
        (
            "sales.Qty[sales.Qty > 9].mean()",
            "SELECT Qty FROM sales WHERE Qty > 9",
            "SELECT min(Qty) FROM sales",
        ),
    ],
)
def test_a_value_is_verified_only_by_a_check_that_agrees(run, value, right, wrong):
    step = run.add(f'kit.record("x", {value}, "A definition")')
    assert run.check(step, x=right)["x"].status == "verified"
    assert run.check(step, x=wrong)["x"].status == "mismatch"


def test_tables_are_compared_by_key_and_a_mismatch_names_no_value(run):
    step = run.add(BY_REGION)
    shuffled = 'SELECT count(*) AS size, sum(Amount) AS "sum", Region FROM sales GROUP BY 3 ORDER BY 3 DESC'
    assert run.check(step, by_region=shuffled)["by_region"].status == "verified"
    filtered = "SELECT Region, sum(Amount), count(*) FROM sales WHERE Qty <> 2 GROUP BY 1"
    assert run.check(step, by_region=filtered)["by_region"].differing == [
        "South: sum, size",
        "West: only in the script",
    ]


def test_later_checks_use_the_rebuilt_derived_table_not_the_coders(run):
    first = run.add(BIG)
    second = run.add('kit.record("n", len(kit.load("big")), "Rows of big")', [1])
    assert run.check(first, big=BIG_SQL)["big"].status == "verified"
    assert run.check(second, n="SELECT count(*) FROM big")["n"].status == "verified"

    run.run(first, BIG.replace(">", ">="))
    run.run(second, 'kit.record("n", len(kit.load("big")), "Rows of big")')
    assert run.checker.verify(first)["big"].differing == ["the number of rows"]
    assert run.checker.verify(second)["n"].status == "mismatch"


def test_one_wrong_column_of_a_derived_table_is_named(run):
    step = run.add(BIG.replace("/ sales.Qty", "// sales.Qty"))
    assert run.check(step, big=BIG_SQL)["big"].differing == ["column price"]


def test_a_python_check_covers_statistics_and_feeds_sql(run):
    step = run.add(
        "from scipy import stats\nr, p = stats.pearsonr(sales.Amount, sales.Qty)\n"
        'kit.record("p", p, "p of Pearson"); kit.record("r", r, "Pearson")\n'
        'kit.record("r2", r * r, "r squared")'
    )
    script = (
        "from scipy import stats\ndef check(load):\n    rows = load('sales')\n"
        "    fit = stats.linregress(rows.Amount, rows.Qty)\n    return {'p': fit.pvalue, 'r': fit.rvalue}"
    )
    verdicts = run.check(step, p=script, r=script, r2="SELECT value * value FROM r")
    assert {verdict.status for verdict in verdicts.values()} == {"verified"}
    assert run.check(step, p=script.replace("fit.pvalue", "fit.pvalue / 2"))["p"].status == "mismatch"


def test_a_python_check_loads_an_assumption_but_not_that_alone(run):
    step = run.add(
        'kit.record("big", (sales.Amount > kit.assume("floor", 2400, "A floor")).sum(), "Above floor")'
    )
    script = "def check(load):\n    floor = load('floor').value[0]\n    return {'big': FIGURE}"
    counted = script.replace("FIGURE", "(load('sales').Amount > floor).sum()")
    assert run.check(step, big=counted)["big"].status == "verified"
    assert "constant" in run.check(step, big=script.replace("FIGURE", "floor / 1200"))["big"].reason


def test_a_python_check_is_blind_and_no_constant(run):
    step = run.add(TOTAL)
    records = str(run.folder.records(1))
    peeking = f"def check(load):\n    load('sales')\n    return {{'total': len(open({records!r}).read())}}"
    assert "Get tables from" in run.check(step, total=peeking)["total"].reason
    assert "constant" in run.check(step, total="def check(load): return {'total': 13580}")["total"].reason


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 13580",
        "SELECT 13580 FROM sales LIMIT 1",
        "SELECT max(13580) FROM sales",
        "SELECT count(*) * 0 + 13580 FROM sales",
        "WITH t AS (SELECT 13580 AS v FROM sales) SELECT max(v) FROM t",
        "WITH sales AS (SELECT 13580 AS v) SELECT v FROM sales",
        "SELECT value FROM total",
        f"{TOTAL_SQL}; {TOTAL_SQL}",
        "CREATE TABLE t AS SELECT * FROM sales",
        "COPY sales TO 'out.csv'",
        "SELECT count(*) FROM sales, read_text('RECORDS')",
        "SELECT count(*) FROM sales, 'RECORDS'",
        "SELECT sum(Amount) FROM sales) UNION ALL (SELECT 1",
    ],
)
def test_a_check_that_could_not_fail_or_reaches_outside_is_refused(run, sql):
    step = run.add(TOTAL)
    verdict = run.check(step, total=sql.replace("RECORDS", str(run.folder.records(1))))["total"]
    assert verdict.status == "stale"
    assert verdict.reason.startswith("The check can't run.")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM (SELECT 1 FROM sales GROUP BY Region)",
        "WITH sales AS (SELECT DISTINCT Region FROM sales) SELECT count(*) FROM sales",
        "SELECT (SELECT count(DISTINCT Region) FROM sales)",
        "SELECT sum(1) FROM sales WHERE Region = 'North'",
        "SELECT count(*) FROM range(3) r JOIN sales ON r.range = Qty",
        "SELECT count(*) FROM generate_series(4, 6) g(n) LEFT JOIN sales ON n = Qty",
        "FROM sales SELECT count() FILTER (Region = 'North')",
    ],
)
def test_ordinary_ways_of_writing_a_check_are_accepted(run, sql):
    step = run.add('kit.record("n", 3, "A count")')
    assert run.check(step, n=sql)["n"].status == "verified"


def test_a_check_has_a_time_limit(tmp_path, runner):
    run = HandMadeRun(tmp_path, runner, script_timeout=0.5)
    step = run.add(TOTAL)
    endless = "SELECT sum(hash(range, Amount)) FROM sales, range(1000000000000)"
    assert "ran for more than 0.5 s" in run.check(step, total=endless)["total"].reason


def test_any_change_makes_a_verdict_and_all_that_builds_on_it_stale(run):
    first = run.add(TOTAL)
    second = run.add('kit.record("half", kit.value("total") / 2, "Half of total")', [1])
    third = run.add(BY_REGION)
    run.check(first, total=TOTAL_SQL)
    run.check(second, half="SELECT value / 2 FROM total")
    run.check(third, by_region="SELECT Region, sum(Amount), count(*) FROM sales GROUP BY 1")
    assert set(run.statuses().values()) == {"verified"}

    for path, old, new in [
        (run.folder.script(first), "sum()", "sum() + 0"),
        (run.folder.records(1), "13580", "13581"),
        (run.folder.checks(1) / "total.sql", "sum", "max"),
    ]:
        original = path.read_text()
        path.write_text(original.replace(old, new))
        assert run.statuses() == {"total": "stale", "half": "stale", "by_region": "verified"}
        path.write_text(original)

    snapshot = run.folder.snapshot("sales")
    pd.read_parquet(snapshot).head(2).to_parquet(snapshot)
    assert set(run.statuses().values()) == {"stale"}


def test_only_the_helpers_that_a_script_reaches_bear_on_its_verdicts(run):
    save_helpers(
        run.folder, 1, "def inner(x):\n    return x.sum()\ndef outer(x, inner=inner):\n    return inner(x)"
    )
    step = run.add('from coder_analysis_utils import outer\nkit.record("total", outer(sales.Amount), "Sum")')
    run.check(step, total=TOTAL_SQL)
    save_helpers(run.folder, 2, '"""For the second step."""\ndef other(x):\n    return x')
    assert run.statuses() == {"total": "verified"}
    run.folder.helpers.write_text(run.folder.helpers.read_text().replace("x.sum()", "x.mean()"))
    assert run.statuses() == {"total": "stale"}


def test_a_changed_definition_is_unchecked_until_it_has_a_new_check(run):
    step = run.add(TOTAL)
    run.check(step, total=TOTAL_SQL)
    run.run(step, TOTAL.replace("Sum of Amount", "Sum of Amount, net"))
    assert run.checker.verify(step)["total"].status == "unchecked"
    assert run.ledger().entries["total"].verdict.check is None
    assert run.check(step, total=TOTAL_SQL)["total"].status == "verified"


def test_a_name_never_passes_to_another_steps_value(run):
    first, second = run.add(TOTAL), run.add(TOTAL.replace("Amount", "Qty"))
    run.check(first, total=TOTAL_SQL)
    run.check(second, total="SELECT sum(Qty) FROM sales")
    assert {name: e.calculation.value for name, e in run.ledger().entries.items()} == {
        "total": 13580,
        "total_2": 17,
    }
    run.run(first, BY_REGION)
    run.checker.verify(first)
    assert list(run.ledger().entries) == ["by_region", "total_2"]


def test_a_run_works_in_a_folder_whose_name_looks_like_a_pattern(tmp_path, runner):
    run = HandMadeRun(tmp_path / "it's [new]" / "year=2025", runner)
    assert run.check(run.add(BIG), big=BIG_SQL)["big"].status == "verified"


def test_an_engine_that_is_lent_again_holds_nothing_of_the_earlier_checks(run):
    step = run.add(f'{TOTAL}\n{BIG}\nkit.record("rows", len(sales), "Rows")')
    rows = "def check(load):\n    return {'rows': len(load('sales'))}"
    assert {v.status for v in run.check(step, total=TOTAL_SQL, big=BIG_SQL, rows=rows).values()} == {
        "verified"
    }
    with run.checker.engines.borrowed() as engine:
        assert engine.execute("SHOW TABLES") == []
        assert not list(engine.scratch.iterdir())
    with run.checker.engines.borrowed() as again, run.checker.engines.borrowed() as other:
        assert again is engine is not other
    run.checker.engines.close()
    assert not engine.scratch.exists()
