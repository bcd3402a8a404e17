"""Which of a table's rows are totals, results, summaries or balances, and what the user is told of them."""

from collections.abc import Mapping

import numpy as np

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.text_columns import TypedColumn
from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.finding.balance_rows import find_balances
from nbagents.sources.files.finding.result_rows import find_results
from nbagents.sources.files.finding.row_figures import RowFigures, Suspects
from nbagents.sources.files.finding.subtotals import find_subtotals
from nbagents.sources.files.finding.summary_rows import find_summary
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.files.finding.totals import find_totals
from nbagents.sources.reading_notes import Phrase, excerpt, note, phrase, rows_named

_HEAD, _TAIL = 300, 60


def find_non_records(
    layout: TableLayout, free: BoolArray, typed: Mapping[int, TypedColumn], choice: str
) -> tuple[Suspects, list[Decision]]:
    """The rows to set aside, and those in doubt. All are `free`. `choice` is the `totals` option."""
    whole = RowFigures(layout.sheet, np.flatnonzero(layout.keep), typed, layout.kinds)
    if choice == "keep" or not whole.numbers:
        return Suspects(), []
    results = [row for row in find_results(whole) if free[row]]
    if results:  # They would keep the subtotals below them from adding up.
        layout.keep[results] = False
        whole = whole.of(np.flatnonzero(layout.keep))
    head, tail = whole.of(whole.rows[:_HEAD]), whole.of(whole.rows[-_TAIL:])
    totals, labels = find_totals(layout, free, typed, head, tail)
    sums = list(totals.proved)
    if not any(labels[row] for row in sums[:-1]):
        subtotals, are_headings = find_subtotals(head, tail, whole)
        sums += subtotals
        layout.headings = [row for row in subtotals if free[row] and are_headings]
    rest = whole.of(
        np.setdiff1d(
            whole.rows, [row for row in {*sums, *totals.doubtful} if labels.get(row)], assume_unique=True
        )
    )
    balances = find_balances(rest.of(rest.rows[:_HEAD]), rest.of(rest.rows[-_TAIL:]), rest, layout.keep)
    summary = find_summary(tail, whole, {*sums, *balances.proved})

    def named(rows: list[int]) -> Phrase:
        label = labels.get(rows[0]) or whole.of(np.array(rows[:1])).label(0)
        return (
            phrase("with_remark", main=rows_named(rows), remark=excerpt(label)) if label else rows_named(rows)
        )

    aside: set[int] = set()
    seen: set[int] = set()
    decisions = []
    findings = [
        ("balances.confirmed", balances.proved, True),
        ("totals.confirmed", sums, True),
        ("totals.results", results, True),
        ("summaries.confirmed", summary.proved, True),
        ("balances.unconfirmed", balances.doubtful, False),
        ("totals.unconfirmed", [row for row in totals.doubtful if labels[row]], False),
        ("totals.unlabelled", totals.doubtful, False),
        ("summaries.unconfirmed", summary.doubtful, False),
    ]
    for key, found, is_proved in findings:
        if not (rows := sorted({row for row in found if free[row]} - seen)):
            continue
        seen.update(rows)
        if is_proved or choice == "drop":
            aside.update(rows)
            decisions.append(note(key if is_proved else "totals.dropped", rows=named(rows)))
            decisions[-1].choices = ["totals=keep"] if is_proved else []
        else:
            decisions.append(
                note(key, "totals=drop", "totals=confirmed", rows=named(rows), unsettled=not choice)
            )
    return Suspects(sorted(aside), sorted(seen - aside)), decisions
