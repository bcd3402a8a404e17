"""What a report says of itself under its title."""

from datetime import date

from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.revisions import Revision
from nbagents.records.tables import DatabaseOrigin
from nbagents.report.caveats import opening_sentence
from nbagents.report.composing import compose
from nbagents.report.framing import ReportFrame
from report_samples import run_state, shop


def byline(state, ledger):
    blocks = ReportFrame(compose("# Review\n\nWe sold {{total}}.", ledger, state), ledger, state, []).blocks
    return [block.text for block in blocks if getattr(block, "style", "") == "byline"]


def test_a_revision_gives_its_version_and_no_request():
    state = run_state(request="Leave out freight.")
    state.revision = Revision(request="Review the month.", number=3)
    assert byline(state, shop()) == [
        "Jan 5, 2026 · Version 3 · sales.csv (836 rows)",
    ]


def test_the_period_is_named_only_if_the_run_uses_it():
    ledger = shop()
    ledger.period = ReportingPeriod.holding(date(2025, 5, 1), "month")
    assert "May" not in byline(run_state(), ledger)[0]
    ledger.uses_period = True
    assert "· Up to the end of May 2025 ·" in byline(run_state(), ledger)[0]
    ledger.entries["total"].calculation.definition = "Sales in {period}"
    assert "· Period: May 2025 ·" in byline(run_state(), ledger)[0]
    ledger.entries["total"].calculation.definition = "Sales up to {period.end}"
    assert "· Up to the end of May 2025 ·" in byline(run_state(), ledger)[0]
    ledger.period = ledger.period.model_copy(update={"is_stated": True})
    assert "· Period: May 2025 ·" in byline(run_state(), ledger)[0]


def test_a_database_is_named_once_and_without_its_address():
    state = run_state()
    origins = [DatabaseOrigin(database="shop", address="postgresql://ann@db/shop", name=n) for n in "ab"]
    state.tables = [state.tables[0].model_copy(update={"origin": origin}) for origin in origins]
    assert byline(state, shop())[0] == "Jan 5, 2026 · shop: a (836 rows) · b (836 rows)"


def test_a_definition_opens_with_one_sentence_though_the_next_starts_with_a_name():
    entry = shop().entries["total"]
    for rest in ("paid_orders by region.", "total: the sum of amount.", "Uses all rows."):
        entry.calculation.definition = f"Sales incl. tax. {rest}"
        assert opening_sentence(entry) == "Sales incl. tax."
