"""From a printed report and its evidence to the Edition that is kept of it."""

import json

from nbagents.records.editions import Edition, KeptResult
from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.run_state import RunState
from nbagents.records.tables import DatabaseOrigin
from nbagents.report.document import Document
from nbagents.sources.personal.value_patterns import without_private
from nbagents.workspace.storage import digest

MOST_UNSHOWN_ROWS = 100


def edition_of(document: Document, ledger: Ledger, state: RunState) -> Edition:
    """What is kept of a report to compare the next with. It has no baseline yet."""
    parameters = json.dumps(state.parameters, sort_keys=True)
    return Edition(
        created=state.created.date(),
        language=state.language,
        version=max(state.version.number, 2) if state.version else 1,
        data=digest(*(table.digest for table in state.tables), parameters),
        queries={
            table.name: digest(" ".join(table.origin.query.split()))
            for table in state.tables
            if isinstance(table.origin, DatabaseOrigin) and table.origin.query
        },
        period=state.period,
        is_of_period=ledger.uses_period,
        metrics=state.semantics.metrics,
        results={name: _kept(entry, name in document.cited, state) for name, entry in ledger.entries.items()},
        assumptions=document.assumptions,
        withheld=[without_private(passage) for passage in document.withheld],
        insights=state.scan.named if state.scan else None,
    )


def _kept(entry: LedgerEntry, is_cited: bool, state: RunState) -> KeptResult:
    calculation, verdict, recipe = entry.calculation, entry.verdict, entry.step.recipe
    is_prominent = is_cited or calculation.importance == "high"
    has_values = (
        verdict.is_usable
        and (is_prominent or len(calculation.rows) <= MOST_UNSHOWN_ROWS)
        and not _may_be_private(entry, state)
    )
    bare = calculation.model_copy(update={"value": None, "rows": [], "row_count": None})
    values = repr((calculation.value, calculation.rows))
    return KeptResult(
        calculation=calculation if has_values else bare,
        has_values=has_values,
        digest=digest(values) if verdict.is_usable and not has_values else "",
        status=verdict.status,
        recipe=digest(json.dumps(recipe.decisions, sort_keys=True)) if recipe else "",
        is_prominent=is_prominent,
    )


def _may_be_private(entry: LedgerEntry, state: RunState) -> bool:
    """Whether it may hold values of a private column. Only a check says which columns are behind it."""
    calculation, sources = entry.calculation, entry.verdict.sources
    columns = [(table.name, column) for table in state.tables for column in table.columns]
    private = [c for table, c in columns if c.personal and (not sources or c.name in sources.get(table, ()))]
    if not private or calculation.kind == "derived":
        return False
    public = {label for _, column in columns for label in column.labels}
    fields, rows = calculation.fields or [calculation.as_field], calculation.rows or [[calculation.value]]
    # A private column of digits may come out as a number, though not as one with few of them.
    has_digits = any(column.type != "text" for column in private)
    return any(
        str(cell) not in public
        if field.kind == "label" or (field.is_key and field.kind == "number")
        else has_digits and isinstance(cell, int | float) and cell >= 1000 and cell % 1 == 0
        for row in rows
        for field, cell in zip(fields, row, strict=False)
        if cell is not None
    )
