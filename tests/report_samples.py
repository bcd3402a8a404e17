"""A small shop's ledger and report, built directly, for the tests of the report language."""

import shutil
from datetime import datetime
from unittest.mock import patch

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Chart, Field, Verdict
from nbagents.records.run_state import Delivery, RunState
from nbagents.records.tables import Column, Decision, FileOrigin, Table
from nbagents.report import publishing, verdict
from nbagents.report.composing import compose
from nbagents.workspace.folder import RunFolder

STEP = Step(number=1, title="Sales", state="done")
LANGUAGES = ["en", "de", "ko", "zh"]

REPORT = """\
# Where the shop can grow

## Summary

Sales came to **{{total}}** from {{orders}} orders. {{top_category}} leads, with
{{share(by_category[top_category].revenue, total)}} of the total.

- Sales grew by {{change(week2, week1)}} in the second week {{check(week2 > week1)}}.
- Winning back {{assume("recovery", 30, "%", "Share of the gap recovered")}} \
of the gap would add {{gap * recovery}}.

## Categories

{{chart(revenue)}} Revenue by category.

{{table(by_category, sort="-revenue")}} Revenue, orders and margin by category.

Tea brought {{by_category["Tea"].revenue}} and Fruit {{by_category["Fruit"].revenue}}.
Customers in their 30s prefer the 500ml size.

## Next steps

1. Stock the range for the weekend.
2. Test a bundle on {{peak_day}}.

Table: The two weeks.

| Week | Sales |
|---|---|
| First | {{week1}} |
| Second | {{week2}} |
"""


def scalar(name, value, unit="", kind="number"):
    return Calculation(name=name, definition=f"Definition of {name}", kind=kind, unit=unit, value=value)


def table(name, key, columns, rows, key_kind="label"):
    fields = [Field(name=key, kind=key_kind, is_key=True)]
    fields += [Field(name=column, kind="number", unit=unit) for column, unit in columns.items()]
    return Calculation(name=name, definition=f"Definition of {name}", kind="table", fields=fields, rows=rows)


def shop(*more, **statuses):
    calculations = [
        scalar("total", 16_431_923, "KRW"),
        scalar("orders", 836, "orders"),
        scalar("week1", 8_146_720, "KRW"),
        scalar("week2", 8_285_203, "KRW"),
        scalar("gap", 400_000, "KRW"),
        scalar("per_day", 1_173_708.79, "KRW/day"),
        scalar("days", 14, "days"),
        scalar("rate1", 41.4, "%"),
        scalar("rate2", 38.2, "%"),
        scalar("nothing", None, "KRW"),
        scalar("zero", 0, "KRW"),
        scalar("top_category", "Soup", kind="label"),
        scalar("peak_day", "2025-05-02", kind="date"),
        table(
            "by_category",
            "Category",
            {"revenue": "KRW", "orders": "orders", "margin": "%"},
            [["Tea", 5_000_000, 300, 12.0], ["Soup", 7_443_661, 336, 8.25], ["Fruit", 3_988_262, 200, None]],
        ),
        table("daily", "Date", {"revenue": "KRW"}, [["2025-05-01", 10], ["2025-05-02", 30]], "date"),
        *more,
    ]
    ledger = Ledger()
    for item in calculations:
        verdict = Verdict(status=statuses.get(item.name, "verified"), check=f"checks/01/{item.name}.sql")
        ledger.entries[item.name] = LedgerEntry(item.name, STEP, item, verdict, "code/01_sales.py")
    ledger.charts["revenue"] = Chart(
        name="revenue",
        path="charts/01/revenue.png",
        title="Revenue",
        description="Bar chart of revenue by Category",
        shows=["by_category"],
    )
    return ledger


def run_state(language="en", request="Where can we grow in the next 3 months?", labels=()):
    labels = ["30s", "500ml", "Best Buy", *labels]
    columns = [
        Column(name="Date", type="date", distinct=14, minimum="2025-05-01", maximum="2025-05-14"),
        Column(name="Group", type="text", labels=labels, distinct=len(labels)),
        Column(name="Q1_2024", type="integer", labels=["5", "7"], distinct=2),
    ]
    decisions = [Decision(text="Date was read as month/day/year.")]
    sales = Table(
        name="sales",
        origin=FileOrigin(file="sales.csv"),
        source="sales.csv",
        rows=836,
        columns=columns,
        digest="",
        decisions=decisions,
    )
    return RunState(created=datetime(2026, 1, 5), request=request, language=language, tables=[sales])


def composed(markdown, ledger=None, **state):
    return compose(markdown, ledger or shop(), run_state(**state))


def printed(markdown, ledger=None, **state):
    """The text of a passage that must be free of findings."""
    document = composed(markdown, ledger, **state)
    assert document.findings == []
    return document.summary_text().replace("\xa0", " ")


def publish(folder, state, ledger, template=None, judgements=()):
    """Publishes the folder's text on a ledger that was built directly."""
    state.auditor_findings, state.status = list(judgements), "finished"
    if template:
        shutil.copyfile(template, folder.template)

    def record(delivery):
        folder.save(state.model_copy(update={"delivery": delivery}))

    delivery = Delivery(text_file="report.md", documents={"docx": "", "html": ""})
    with patch.object(verdict, "load_ledger", return_value=ledger):
        return publishing.publish(folder, ledger, delivery, record)


def audit_report(folder, ledger):
    with patch.object(verdict, "load_ledger", return_value=ledger):
        return verdict.derive_verdict(folder, "always")


def run_folder(path, markdown=REPORT):
    for name in ("code", "checks/01", "charts/01"):
        (path / name).mkdir(parents=True, exist_ok=True)
    (path / "code/01_sales.py").write_text('total = sales["Amount"].sum()  # </template><b>\n')
    (path / "checks/01/total.sql").write_text("SELECT sum(Amount) FROM sales\n")
    figure = Figure(figsize=(6.3, 2))
    figure.add_artist(Rectangle((0.1, 0.1), 0.6, 0.6))
    figure.savefig(path / "charts/01/revenue.png", dpi=30)
    (path / "report.md").write_text(markdown, "utf-8")
    return RunFolder(path)
