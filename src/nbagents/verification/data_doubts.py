"""What the data lacks, though every figure from it is right."""

from collections.abc import Iterator

from nbagents.language.formatting import format_period
from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState
from nbagents.semantics import column_roles as roles


def data_doubts(state: RunState, ledger: Ledger) -> Iterator[Finding]:
    yield from _gaps_that_matter(state, ledger)
    yield from _amounts_left_out(state, ledger)


def _gaps_that_matter(state: RunState, ledger: Ledger) -> Iterator[Finding]:
    """Without a stated period, the standard analysis still compares its last with the one before."""
    if not ((period := ledger.period) and (ledger.uses_period or state.mode == "standard")):
        return
    compared = [period, period.previous, *([period.year_ago] if ledger.uses_period else [])]
    for gap in ledger.gaps:
        hit = next((each for each in compared if gap.first <= each.end and each.start <= gap.last), None)
        if hit and gap.confirmation not in period.confirmed_gaps:
            message = (
                f"{gap.table} has no rows from {gap.first} to {gap.last}, far longer than is usual for it, "
                f"so the figures for {format_period(hit, 'en')} may be too low. Add the rows, "
                f"or if there were none, refresh the run with --confirm {gap.confirmation}."
            )
            yield Finding(kind="period_in_doubt", subject=hit.label, message=message)


def _amounts_left_out(state: RunState, ledger: Ledger) -> Iterator[Finding]:
    """The standard analysis passes over a column whose reading is in doubt, even if it is the money."""
    for table in state.tables if state.mode == "standard" else ():
        used = {name for e in ledger.entries.values() for name in e.verdict.sources.get(table.name, ())}
        columns = {column.name: column for column in table.columns if column.name not in used}
        has_measures = bool(used & state.semantics.of(table.name).measures.keys())
        for decision in table.decisions:
            if decision.unsettled and (column := columns.get(decision.column or "")):
                is_number = column.type in ("integer", "number") and not roles.is_code(column, table)
                if column.unit or roles.says(column, "money") or (is_number and not has_measures):
                    message = f"The report leaves out {column.name}. {table.doubt(decision)}"
                    yield Finding(kind="unsettled_reading", subject=column.name, message=message)
