"""New data is held against what the run took its tables to mean."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nbagents
from nbagents.api.holding import examine_and_hold
from nbagents.api.new_data import reading_new_data
from nbagents.api.new_runs import new_run
from nbagents.api.unit_changes import UnitChange, change_metrics
from nbagents.cli import main
from nbagents.errors import DataInDoubt
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Reads, StepOutput
from nbagents.records.semantics import Metric
from nbagents.settings import Settings
from nbagents.team.meanings import Statements
from nbagents.workspace.scripts import save_script
from nbagents.workspace.storage import write_atomically
from report_reading import docx_text, files_of
from scripted_team import sales_frame

EXAMPLE = Path(__file__).resolve().parents[2] / "example_notebooks" / "data"


def orders(*months, rows=200):
    frames = []
    for month in months:
        random = np.random.default_rng(month)
        start = pd.Timestamp("2025-01-01") + pd.DateOffset(months=month - 1)
        columns = {
            "order_id": np.arange(rows) + 10_000 * month,
            "day": start + pd.to_timedelta(random.integers(0, start.days_in_month, rows), "D"),
            "customer_id": random.choice([f"C{n}" for n in range(20)], rows),
            "region": random.choice(["North", "South", "Northwest"], rows),
            "status": random.choice(["shipped", "open", "cancelled"], rows, p=[0.7, 0.2, 0.1]),
            "batch": random.choice([f"Week {4 * month + n}" for n in range(4)], rows),
            "amount": random.lognormal(4, 1, rows).round(2),
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


def customers():
    return pd.DataFrame({"customer_id": [f"C{n}" for n in range(20)], "segment": ["Home", "Office"] * 10})


def opened(data, out, script="", **options):
    """A run with one step that read every column, and that never has to run."""
    run = nbagents.api.open_run("", data, Settings(out=out, **options))
    folder, state = run.files, run.state
    state.plan.steps = [step := Step(number=1, name="all", title="All", task="")]
    save_script(folder, step, script)
    reads = Reads(tables={table.name: [column.name for column in table.columns] for table in state.tables})
    output = StepOutput(reads=reads, calculations=[Calculation(name="n", definition="Rows", kind="number")])
    write_atomically(folder.records(1), output.model_dump_json())
    folder.save(state)
    return folder


def held(folder, data, *options, keep=False):
    """The questions about new data. With `keep`, the next run."""
    given = {}
    for flag, value in map(shlex.split, options):
        given.setdefault(flag.removeprefix("--"), []).append(value)
    settings, out = Settings(**given), folder.path.parent
    with reading_new_data(folder, data, settings, out, {}) as new:
        try:
            with new.all_snapshots() as snapshots:
                examine_and_hold(Statements(new.state, settings, folder), snapshots, settings, folder)
        except DataInDoubt as doubt:
            assert not keep, doubt
            return doubt.questions
        if not keep:
            return []
        with new_run(out, new.state, new.snapshots, folder) as draft:
            pass
    return nbagents.Run(draft.final_path).files


@pytest.fixture(scope="module")
def quarter(tmp_path_factory):
    data = {"orders": orders(1, 2, 3), "customers": customers()}
    script = 'north = frame[frame.region == "Northwest"]'
    return opened(data, tmp_path_factory.mktemp("runs"), script, means=["status.leave_out=cancelled"])


def with_april(change):
    return pd.concat([orders(1, 2, 3), change(orders(4))])


SURPRISES = {
    "rule's label": (orders(4).replace("cancelled", "Canceled"), "'Canceled', which looks like 'cancelled'"),
    "in one month": (with_april(lambda d: d.replace("cancelled", "Canceled")), "'Canceled'"),
    "script's label": (orders(4).replace("Northwest", "North-West"), "'North-West', which looks like"),
    "recoded": (
        with_april(lambda d: d.replace({"North": "N", "South": "S", "Northwest": "NW"})),
        "nearly all",
    ),
    "cents": (with_april(lambda d: d.assign(amount=d.amount * 100)), "times larger"),
    "thousands": (orders(4).eval("amount = amount / 1000"), "times smaller"),
    "doubled": (with_april(lambda d: orders(4, rows=400)), "rows for each date in 2025-04"),
    "halved": (orders(4, rows=100), "rows for each date in 2025-04"),
    "history halved": (orders(1, 2, 3)[::2], "rows from 2025-01-01"),
    "emptied": (
        with_april(lambda d: d.assign(amount=None)),
        "amount, which the analysis uses, is empty in 175 of 175",
    ),
    "half emptied": (with_april(lambda d: d.assign(amount=d.amount[::2])), "is empty in 89 of 175"),
    "undated": (with_april(lambda d: d.assign(day=pd.NaT)), "day, which the analysis uses, is empty in 200"),
    "key": (orders(4).replace({"order_id": {40_001: 40_000}}), "order_id told the rows apart, and now 1 row"),
}


@pytest.mark.parametrize("name", SURPRISES)
def test_a_surprise_is_one_question_that_each_of_its_options_settles(quarter, name):
    frame, words = SURPRISES[name]
    [question] = held(quarter, {"orders": frame})
    assert words in question["text"]
    for choice in question["choices"]:
        assert held(quarter, {"orders": frame}, choice["option"]) == []


ORDINARY = {
    "a month longer": orders(1, 2, 3, 4),
    "a partial month": with_april(lambda d: d[d.day < "2025-04-07"]),
    "half a month": orders(4).query("day < '2025-04-15'"),
    "a peak": orders(4, rows=300).eval("amount = amount * 3"),
    "a new category": with_april(lambda d: d.replace("South", "Northeast")),
    "a few blanks": with_april(lambda d: d.assign(amount=d.amount[10:], region=d.region[::2])),
    "a vanished one": orders(4).query("region != 'Northwest'"),
    "another case in a rule": orders(4).replace("cancelled", "Cancelled"),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_month_is_let_be(quarter, name):
    assert held(quarter, {"orders": ORDINARY[name]}) == []


def test_a_column_renamed_in_a_new_file_is_a_question_and_never_passes_a_first_run(stage):
    Path("months").mkdir()
    for month in (1, 2):
        orders(month)[["day", "region", "amount"]].to_csv(f"months/orders_2025-0{month}.csv", index=False)
    folder = opened("months", stage.out)
    march = orders(3)[["day", "region", "amount"]].rename(columns={"amount": "net"})
    march.to_csv("months/orders_2025-03.csv", index=False)
    with pytest.raises(DataInDoubt) as asked:
        held(folder, "months")
    [question] = asked.value.questions
    assert "amount is not in orders_2025-03.csv" in question["text"] and "called net" in question["text"]
    assert held(folder, "months", question["option"]) == []
    with pytest.raises(DataInDoubt, match=r"has no column 'amount'.*called net"):
        held(folder, {"orders": march})
    findings = stage.analyze(None, "months").findings
    assert "The report leaves out amount." in " ".join(finding.message for finding in findings)


def test_a_table_that_no_longer_reaches_the_period_is_asked_about(tmp_path):
    def costs(*months):
        return orders(*months, rows=100)[["day", "amount"]]

    rare = costs(1, 2).iloc[[0, 100]]
    folder = opened({"orders": orders(1, 2), "costs": costs(1, 2), "claims": rare}, tmp_path)
    for short in (costs(1, 2), costs(1, 2, 3).query("day < '2025-03-10'")):
        data = {"orders": orders(1, 2, 3), "costs": short}
        [question] = held(folder, data)
        assert "doesn't cover 2025-03" in question["text"] and held(folder, data, question["option"]) == []
    assert held(folder, {"orders": orders(1, 2, 3), "costs": costs(1, 2, 3)}) == []


def test_a_peak_that_last_year_had_is_no_jump(tmp_path):
    year = pd.concat([orders(1, rows=500), orders(*range(2, 13))])
    folder = opened({"orders": year}, tmp_path)
    assert held(folder, {"orders": pd.concat([year, orders(13, rows=520)])}) == []


def test_a_lookup_table_that_gains_duplicate_keys_is_asked_about(quarter):
    twice = pd.concat([customers(), customers().head(2).assign(segment="Café")])
    [question] = held(quarter, {"customers": twice})
    assert "Each would multiply the rows of orders" in question["text"]
    assert question["option"] == "--confirm customers.key"


@pytest.mark.parametrize("is_cumulative", [True, False])
def test_twelve_months_of_the_example_data_ask_nothing(tmp_path, is_cumulative):
    every = pd.read_csv(EXAMPLE / "orders.csv")
    months = every.order_date.str[:7]
    first, *later = (every[months <= m if is_cumulative else months == m] for m in months.unique())
    folder = opened([{"orders": first}, EXAMPLE / "customers.csv"], tmp_path)
    for frame in later:
        folder = held(folder, {"orders": frame}, keep=True)
    assert (len(later), folder.load().period.option) == (12, "2025-12" if is_cumulative else "2026-01")


def test_an_excluded_column_that_comes_back_renamed_is_never_stored(stage):
    first = stage.analyze(data={"sales": sales_frame().assign(Salary="confidential")}, exclude=["Salary"])
    sales_frame().assign(Pay="confidential").to_csv("next.csv", index=False)
    result = CliRunner().invoke(main, ["refresh", str(first.folder), "--data", "next.csv", "--json"])
    [question] = json.loads(result.stdout)["questions"]
    assert (result.exit_code, question["option"]) == (2, "--exclude sales:Pay")
    assert list(stage.out.iterdir()) == [first.folder] and "confidential" not in result.output
    assert b"confidential" not in b"".join(
        files_of(first.refresh("next.csv", exclude="sales:Pay").folder).values()
    )
    assert held(first.files, {"sales": sales_frame().assign(Salary="x", Note="y")}) == []


@pytest.mark.parametrize("request_", ["Where can we grow?", None])
def test_dollars_after_euros_are_a_question_and_then_dollars(stage, request_):
    for name, sign in (("jan.csv", "€"), ("feb.csv", "$")):
        sales_frame().assign(Amount=lambda d, sign=sign: sign + d.Amount.astype(str)).to_csv(
            name, index=False
        )
    stage.team.passages["units"] += " Amounts are in euros."
    first = stage.analyze(request_, "sales=jan.csv")
    with pytest.raises(DataInDoubt, match=r"Amount was in EUR and is now in \$") as asked:
        first.refresh("feb.csv")
    fresh = first.refresh("feb.csv", means=shlex.split(asked.value.questions[0]["option"])[1])
    text = docx_text(fresh.report).rpartition("What changed")[0]
    assert ("$" in text, "EUR" in text, "euro" in text, fresh.findings) == (True, False, False, [])


def test_a_new_unit_reaches_only_the_metrics_of_that_very_column(quarter):
    state = quarter.load()
    columns = ["orders.amount", "orders.amount_net", "refunds.amount"]
    state.semantics.metrics = {name: Metric(means=name, sql=f"SUM({name})", unit="EUR") for name in columns}
    change_metrics(state, [UnitChange("orders", "amount", "EUR", "USD")])
    assert [metric.unit for metric in state.semantics.metrics.values()] == ["USD", "EUR", "EUR"]


def test_a_scan_for_a_period_leaves_out_later_rows():
    frame = orders(1, 2, 3, 4)
    frame.loc[(frame.day >= "2025-03-01") & (frame.region == "South"), "amount"] *= 50
    found = [nbagents.scan({"orders": frame}, period=period) for period in (None, "2025-02")]
    assert [any(each["where"].get("region") == "South" for each in some) for some in found] == [True, False]


def test_a_currency_column_that_changes_or_gains_a_currency_is_asked_about(tmp_path):
    folder = opened({"orders": orders(1).assign(currency="EUR")}, tmp_path)
    [changed] = held(folder, {"orders": orders(2).assign(currency="USD")})
    [mixed] = held(folder, {"orders": orders(2).assign(currency=["USD", "EUR"] * 100)})
    assert changed["option"] == "--means orders.amount.unit=USD" and "now in several" in mixed["text"]
