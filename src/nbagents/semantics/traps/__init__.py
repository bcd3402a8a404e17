"""The ways in which a table that is read rightly still misleads, and how each is recognised."""

from nbagents.semantics.traps import (
    adding_up,
    balances,
    cut_dates,
    documents,
    ended_rows,
    minor_units,
    missing_marks,
    mixed_amounts,
    reversals,
    unanswered,
    unearned,
    unwanted_rows,
    void_rows,
    weighted_means,
)

STAGES = (
    (
        unanswered.scale_codes,
        missing_marks.numbers,
        missing_marks.unfilled,
        missing_marks.dates,
        missing_marks.early_ends,
        unwanted_rows.duplicates,
    ),
    (ended_rows.deals,),
    (ended_rows.leavers,),
    (cut_dates.date_of_the_export,),
    (balances.balance_lines, balances.trial_balances),
    (unwanted_rows.aggregates, void_rows.void, void_rows.payouts),
    (void_rows.lines_of_void_rows, unanswered.idle_zeros),
    (
        adding_up.grain,
        adding_up.repeated,
        adding_up.line_totals,
        adding_up.levels,
        weighted_means.given_weights,
        weighted_means.rates,
        mixed_amounts.units,
        unearned.ended_subscriptions,
        unearned.unknown_stages,
        unearned.unlike_spans,
        mixed_amounts.directions,
        mixed_amounts.journals,
        minor_units.cents,
    ),
    (documents.overlapping_kinds,),
    (reversals.reversed_comparisons,),
)
"""Each stage sees the table as the stages before it left it."""
