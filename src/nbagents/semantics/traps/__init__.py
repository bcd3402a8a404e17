"""The ways in which a table that is read rightly still misleads, and how each is recognised."""

from nbagents.semantics.traps import adding_up, missing_marks, mixed_amounts, reversals, unwanted_rows

STAGES = (
    (
        missing_marks.numbers,
        missing_marks.unfilled,
        missing_marks.dates,
        missing_marks.early_ends,
        unwanted_rows.duplicates,
    ),
    (unwanted_rows.aggregates, unwanted_rows.void),
    (
        adding_up.grain,
        adding_up.repeated,
        adding_up.levels,
        adding_up.rates,
        mixed_amounts.units,
        mixed_amounts.directions,
    ),
    (reversals.reversed_comparisons,),
)
"""Each stage sees the table as the stages before it left it."""
