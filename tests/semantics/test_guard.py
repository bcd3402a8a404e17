"""A Coder and a Validator who agree on a misleading figure."""

import pandas as pd
import pytest

import trap_tables as traps
from nbagents.report.caveats import rows_left_out
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.folder import RunFolder
from trap_answers import FALLS, ROWS_THAT_COUNT, TOTAL
from trap_tables import plain


@pytest.mark.parametrize("trap", FALLS)
def test_a_calculation_against_the_meaning_goes_back_to_the_coder(analyst, trap):
    t, (wrong, right) = plain(getattr(traps, trap)), FALLS[trap]
    run = analyst.ask("What is the figure?", {"t": t}, wrong, right)
    assert "These go against what the data means" in analyst.told("coder")
    assert run["answer"] == pytest.approx(eval(right[0]))
    assert run.verdict().outcome == "pass"


@pytest.mark.parametrize(("method", "outcome"), [("skew", "pass"), ("mean", "needs_review")])
def test_in_python_only_an_average_of_a_rate_needs_its_weight(analyst, method, outcome):
    figure = f't["conversion_rate"].{method}()'
    check = f'def check(load):\n    t = load("t")  # The sum of all.\n    return {{"answer": {figure}}}'
    run = analyst.ask("What is the figure?", {"t": plain(traps.mean_of_rates)}, (figure, check))
    assert run.verdict().outcome == outcome, run.findings


def test_a_coder_who_insists_gets_no_figure_and_no_pass(analyst):
    run = analyst.ask("What is the total amount?", {"t": (t := plain(traps.currencies))}, TOTAL)
    assert run.verdict().exit_status == 3
    assert f"{t['amount'].sum():,}" not in repr(run)
    assert "It combines amount across values of currency" in repr(run)


@pytest.mark.parametrize(("trap", "rows"), ROWS_THAT_COUNT.items())
def test_rows_that_do_not_count_never_reach_a_script(analyst, trap, rows):
    t = plain(getattr(traps, trap))
    run = analyst.ask("What is the total amount?", {"t": t}, TOTAL)
    assert (run["answer"], run.verdict().outcome) == (t[eval(rows)]["amount"].sum(), "pass")
    said = {"sentinel": "is read as missing", "void_rows": f"would total {t['amount'].sum():,}"}
    assert said.get(trap, "Rows left out: ") in run.text()
    assert f"{t['amount'].sum():,}" not in analyst.told("validator")


def test_a_join_that_multiplies_rows(analyst):
    t = plain(traps.void_rows).drop(columns="status")
    parcels = pd.DataFrame({"order_id": [*t["order_id"], *t["order_id"][:30]], "carrier": "x"}).assign(
        n=range(230)
    )
    joined = 't.merge(kit.load("parcels"){})["amount"].sum()'
    run = analyst.ask(
        "What was shipped?",
        {"t": t, "parcels": parcels},
        (joined.format(""), "SELECT sum(amount) FROM t JOIN parcels USING (order_id)"),
        (
            joined.format('.drop_duplicates("order_id")'),
            "SELECT sum(amount) FROM t JOIN (SELECT DISTINCT order_id FROM parcels) USING (order_id)",
        ),
    )
    assert "A join repeats rows of t" in analyst.told("coder")
    assert (run["answer"], run.verdict().outcome) == (t["amount"].sum(), "pass")


def test_converting_at_a_rate_is_sound(analyst):
    t, rates = plain(traps.currencies), {"EUR": 1, "USD": 0.9, "JPY": 0.006}
    sql = "SELECT sum(amount * CASE currency WHEN 'EUR' THEN 1 WHEN 'USD' THEN 0.9 ELSE 0.006 END) FROM t"
    run = analyst.ask(
        "How much in euros?", {"t": t}, (f'(t["amount"] * t["currency"].map({rates})).sum()', sql)
    )
    assert run.verdict().outcome == "pass"


def test_a_script_that_looks_for_left_out_rows_is_told_how_to_keep_them(analyst):
    t, coder = plain(traps.void_rows), analyst.coder

    def keeping_once_told(request):
        analyst.keep = (
            ', keep=["status"]' if "To count or study them, pass keep=['status']" in request.text else ""
        )
        return coder(request)

    analyst.coder = keeping_once_told
    counting = ('(t["status"] == "cancelled").sum()', "SELECT count(*) FROM t WHERE status = 'cancelled'")
    run = analyst.ask("How many were cancelled?", {"t": t}, counting)
    assert run["answer"] == (t["status"] == "cancelled").sum() > 0
    folder = RunFolder(run.folder)
    assert rows_left_out(load_ledger(folder, folder.load())).endswith("are left out. Not so in answer.")


@pytest.mark.parametrize("trap", ["sentinel", "currencies"])
def test_the_mean_of_a_column_is_answered_as_asked_with_the_caveat(analyst, trap):
    t = plain(getattr(traps, trap))
    mean = ('t["amount"].mean()', "SELECT avg(amount) FROM t")
    run = analyst.ask("What is the mean of column amount?", {"t": t}, mean)
    assert (run["answer"], run.verdict().outcome) == (pytest.approx(t["amount"].mean()), "pass")
    assert "This figure takes the data as it stands." in run.summary()["answer"]


def test_a_metric_s_sql_is_its_check(analyst, tmp_path):
    t = plain(traps.void_rows).drop(columns="status").assign(freight=7)
    (tmp_path / "semantics.yaml").write_text(
        "metrics:\n  answer: {means: Amounts without freight, sql: sum(t.amount)}"
    )
    with_freight = ('(t["amount"] + t["freight"]).sum()', "SELECT sum(amount + freight) FROM t")
    assert analyst.ask("How much?", {"t": t}, with_freight).verdict().outcome == "needs_review"
    assert "must compute it with that very expression" in analyst.told("validator")
    assert "Amounts without freight" in analyst.told("coder") and "sum(t.amount)" not in analyst.told("coder")
    aliased = (TOTAL[0], "WITH rows AS (SELECT amount::DOUBLE AS v FROM t) SELECT sum(v) FROM rows")
    assert analyst.ask("How much?", {"t": t}, aliased).verdict().outcome == "pass"


def test_a_flow_adds_up_over_time_and_a_balance_does_not(analyst):
    months = pd.date_range("2025-01-01", periods=3, freq="MS")
    lines = {"Opening cash": [50, 60, 85], "Receipts": [10, 25, 7], "Closing cash": [60, 85, 92]}
    t = pd.DataFrame(lines).assign(month=months).melt("month", var_name="line", value_name="amount")
    wrong, right = (
        (f't[t["line"] == "{line}"]["amount"].sum()', f"SELECT sum(amount) FROM t WHERE line = '{line}'")
        for line in ("Closing cash", "Receipts")
    )
    run = analyst.ask("What is the figure?", {"t": t}, wrong, right)
    assert "a level, over time" in analyst.told("coder")
    assert (run["answer"], run.verdict().outcome) == (42, "pass")
