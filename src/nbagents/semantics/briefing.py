"""What a model is told of the semantics, briefly, and whether a request sets them aside."""

import calendar
import re
from collections.abc import Callable, Collection, Sequence

from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.results import EVERYTHING
from nbagents.records.semantics import LEFT_OUT, ROW_RULES, Lifting, Semantics, Trap
from nbagents.records.tables import Table
from nbagents.semantics.label_roles import folded, labels_of, speaks_of
from nbagents.semantics.readings import trap_in_words
from nbagents.sources.reading_notes import in_words

MOST_TRAPS = 12
_NO_RULE = ("read.duplicates_keep", "read.all_rows", "read.no_missing", "read.no_not_before")


def meaning_in_brief(
    semantics: Semantics, traps: Sequence[Trap], *, is_as_asked: bool, loads: bool
) -> list[str]:
    """For those who plan, compute and write. Only one who `loads` the tables is told how."""
    lines = []
    for name, meaning in semantics.tables.items():
        keys, periods = meaning.one_row_is, meaning.periods
        facts = {
            "one row per": " and ".join(keys) if len(keys) > 1 else "",
            "the outcome is in": meaning.outcome,
            "one column per period, from": f"{periods[0]} to {periods[-1]}" if periods else "",
        }
        facts |= {f"{column} is in": measure.unit for column, measure in meaning.measures.items()}
        if told := "; ".join(f"{label} {fact}" for label, fact in facts.items() if fact):
            lines.append(f"{name}: {told}.")
    lifting: Lifting = "as_it_stands" if is_as_asked else ""
    lines += [f"{trap.table}: {trap_in_words(trap, liftings=[lifting])}" for trap in traps[:MOST_TRAPS]]
    has_rules = any(trap.key in ROW_RULES and trap.reading[0]["phrase"] not in _NO_RULE for trap in traps)
    if is_as_asked and traps:
        lines.append("The request spells out its calculation, so do just that, on all rows and values.")
    elif loads and has_rules:
        lines.append(
            "kit.load applies these rules. To study what they leave out, pass keep=[column] in each load."
        )
        lines += [
            f"For the left-out rows of {name}, that is keep=[{column!r}]."
            for name, meaning in semantics.tables.items()
            for column, labels in meaning.leave_out.items()
            if LEFT_OUT in labels
        ]
    elif has_rules:
        lines.append("A script can still study what these rules leave out.")
    lines += [
        f"“{name}” always means: {metric.means}{metric.unit and f' ({metric.unit})'}"
        for name, metric in semantics.metrics.items()
    ]
    if (month := semantics.calendar.year_starts) != 1:
        lines.append(f"Years and quarters start in {calendar.month_name[month]}.")
    return lines


def period_in_brief(period: ReportingPeriod, *, loads: bool) -> str:
    """Only one who `loads` the tables is told how to take it."""
    why = "which the user asked for" if period.is_stated else f"the last whole {period.grain}"
    told = (
        f"The reporting period is {period.label}, {why if period.is_whole else 'with only part of its data'}."
    )
    if not loads:
        return f"{told} It moves on with each refresh, so call it “the period”."
    return (
        f"{told} Take it, “this {period.grain}” and “the latest” from `p = kit.period()`, never typed: "
        "`p.contains(dates)`, `p.year_to_date(dates)` and `p.up_to_end(dates)` pick rows; `p.label` and "
        "`p.labels(dates)` are keys (a month's is a Period); `p.previous` and `p.year_ago` are periods too. "
        "In definitions and titles write {period}, {period.previous}, {period.year_ago}, {period.end}. "
        f"End histories with it{'' if period.is_stated else '; a figure that names no time uses all rows'}."
    )


def meaning_for_checks(
    semantics: Semantics, traps: Sequence[Trap], kept: Callable[[str], Collection[str]]
) -> list[str]:
    """For the Validator: no count or total, from which a check could copy its answer."""
    lines = [
        f"Already done in {trap.table}: {in_words(trap.reading[0])}"
        for trap in traps[:MOST_TRAPS]
        if trap.key in ROW_RULES and not is_lifted(trap, kept(trap.table))
    ]
    lines += [
        f"“{name}” is {metric.sql}. Use this very expression for it, whatever a definition says."
        for name, metric in semantics.metrics.items()
    ]
    return lines


def is_lifted(trap: Trap, kept: Collection[str]) -> bool:
    """Whether a step that keeps these columns' rows and values does without a trap's rule."""
    return trap.key in ROW_RULES and (EVERYTHING in kept or trap.column in kept)


def spells_out_calculation(question: str, tables: Sequence[Table]) -> bool:
    """Whether a question says what to do to which column, as "the mean of column X" does."""
    text = folded(question)
    numbers = [c.name for t in tables for c in t.columns if c.type in ("integer", "number")]
    if not speaks_of(question, labels_of("operation")):
        return False
    operations = "|".join(map(re.escape, labels_of("operation")))
    for name in (name for name in numbers if speaks_of(question, [name])):
        is_quoted = re.search(rf"""[`'"“‘„«「] ?{re.escape(name)} ?[`'"”’“»」]""", question, re.IGNORECASE)
        # Nobody says `order_total` in passing, as they do "amount".
        is_verbatim = "_" in name and name in question
        follows = re.search(rf"(?:{operations}) (?:of|von|de) (?:the )?{re.escape(folded(name))}", text)
        if is_quoted or speaks_of(question, labels_of("column")) or (is_verbatim and follows):
            return True
    return False
