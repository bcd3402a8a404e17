"""A model's scripts, checks and text take the period from the run, and so follow a refresh."""

import pandas as pd
import pytest
from docx import Document

import nbagents
from nbagents.errors import InputError
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.folder import RunFolder
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, role_of

SCRIPT = """
sales, p = kit.load("sales"), kit.period()
kit.record("revenue", sales.loc[p.contains(sales["Date"]), "Amount"].sum(), "Sum of Amount in {period}.")
past = sales[p.up_to_end(sales["Date"])]
by_month = past.groupby(p.labels(past["Date"]))["Amount"].sum().rename("revenue")
kit.record("by_month", by_month, "Sum of Amount by month, up to {period.end}.")
kit.record("before", sales.loc[p.previous.contains(sales["Date"]), "Qty"].sum(), "Qty in {period.previous}.")
kit.record("total", sales["Amount"].sum(), "Sum of Amount over all rows.")
kit.chart("months", "by_month", "Revenue up to {period}")
"""
IN_PYTHON = """
def check(load):
    sales, p = load("sales"), load("reporting_period").iloc[0]
    days = sales["Date"].dt.normalize()
    return {"before": sales.loc[days.between(p.previous_first_day, p.previous_last_day), "Qty"].sum()}
"""
TYPED = """SELECT sum("Amount") FROM sales WHERE "Date" >= '2025-02-01' AND "Date" < '2025-03-01'"""
TEXT = """# Sales in {{period}}

## Summary

Revenue in {{period}} came to {{revenue}}. \
In {{period.previous}} it was {{by_month[period.previous].revenue}}, \
from {{before}} units. All rows add up to {{total}}.

{{chart(months)}} Revenue by month.
"""


def sales(last):
    """A day brings as much as its month's number, late in the evening."""
    days = pd.date_range("2025-01-01 22:00", f"{last} 22:00")
    return {"sales": pd.DataFrame({"Date": days, "Amount": days.month, "Qty": 1})}


class MonthlyTeam(ScriptedTeam):
    def __init__(self):
        super().__init__()
        self.steps = [{"name": "month", "title": "Month", "task": "Report the period."}]
        self.scripts["Month"] = SCRIPT
        rows = 'FROM sales, reporting_period WHERE CAST("Date" AS DATE)'
        self.checks |= {
            "revenue": f'SELECT sum("Amount") {rows} BETWEEN first_day AND last_day',
            "by_month": f"""SELECT date_trunc('month', "Date"), sum(Amount) {rows} <= last_day GROUP BY 1""",
        }

    def planner(self, request):
        return call("submit_plan", title="Review", language="en", steps=self.steps, period="2025-02")

    def validator(self, request):
        checks = {name: {"sql": self.checks[name]} for name in ("revenue", "by_month", "total")}
        checks["before"] = {"python": IN_PYTHON}
        if "Send again" not in request.last:
            checks["revenue"] = {"sql": TYPED}
            checks["by_month"] = {"sql": """SELECT date_trunc('month', "Date"), 31 FROM sales LIMIT 1"""}
        return call("submit_checks", checks=[{"name": name, **check} for name, check in checks.items()])

    def reporter(self, request):
        return call("submit_report", markdown=TEXT)


@pytest.fixture(scope="module")
def february(tmp_path_factory):
    """The request names the month, and the data runs on past it."""
    with ScriptedServer(MonthlyTeam()) as server:
        options = {"api_base": server.api_base, "out": tmp_path_factory.mktemp("runs")}
        return nbagents.analyze("The February 2025 review", sales("2025-03-31"), **options), server.requests


def saved_text(run):
    return "\n".join(paragraph.text for paragraph in Document(run.folder / "report.docx").paragraphs)


def test_the_period_that_the_request_names_reaches_scripts_checks_and_text(february):
    run, _ = february
    assert (run.findings, run.values["revenue"], run.values["before"]) == ([], 56, 31)
    text, folder = saved_text(run), RunFolder(run.folder)
    assert "Sales in February 2025" in text
    assert "Sum of Amount in February 2025." in text
    assert "These figures also count rows after Feb 28, 2025: [4]." in text
    chart = load_ledger(folder, folder.load()).charts["months"]
    assert (chart.title, chart.title_parts) == (
        "Revenue up to February 2025",
        ["Revenue up to ", "period", ""],
    )


def test_a_check_that_does_without_the_view_is_sent_back(february):
    first, second = (request for request in february[1] if role_of(request) == "validator")
    assert "reporting_period" in first.text
    assert "2025-02" not in first.text
    assert second.last.count("Take the period from reporting_period") == 2


def test_another_period_makes_its_results_stale(february):
    folder = RunFolder(february[0].folder)
    state = folder.load()
    state.period = state.period.shifted(1)
    assert set(load_ledger(folder, state).counts()) == {"stale"}


def test_a_refresh_takes_the_last_whole_month_and_has_a_word_on_the_rest(february):
    run = nbagents.refresh(february[0].folder, sales("2025-05-06"))
    assert (run.findings, run.values["revenue"]) == ([], 120)
    text = saved_text(run)
    assert "Sales in April 2025" in text
    assert "In March 2025 it was 93" in text
    assert "This report is on April 2025, although the data runs on to May 6, 2025." in text


def test_a_span_without_the_month_before_withholds_the_comparison(february):
    run = nbagents.refresh(february[0].folder, sales("2025-01-31"))
    text = saved_text(run)
    assert "Revenue in January 2025 came to 31." in text
    assert "Passages withheld, and listed at the end: 1." in text


def test_a_refresh_follows_a_stated_period(february):
    run = nbagents.refresh(february[0].folder, sales("2025-05-06"), period="2025-05")
    assert (run.values["revenue"], [finding.kind for finding in run.findings]) == (30, ["period_in_doubt"])


def test_a_period_that_no_script_reads_is_never_ignored(stage):
    stage.team.steps = stage.team.steps[:1]
    run = stage.analyze(data=sales("2025-03-31"), period="2025-03")
    assert ["no script takes that" in finding.message for finding in run.findings] == [True]
    assert "reporting_period" not in stage.requests("validator")[0].text
    assert "The reporting period is 2025-03" in stage.requests("coder")[0].text
    with pytest.raises(InputError, match="None of this run's scripts reads the period"):
        nbagents.refresh(run.folder, sales("2025-04-30"), period="2025-04")
