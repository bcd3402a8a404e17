"""A first reading of the tables, from their profile alone: time, measures, outcome and joins."""

import re
from collections.abc import Sequence

from nbagents.records.semantics import Adding, Link, MeasureMeaning, Semantics, TableMeaning
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.book_sides import debits_and_credits, opening_and_closing
from nbagents.semantics.ending_signs import is_named_as_a_status, stage_of
from nbagents.semantics.label_roles import among, holding
from nbagents.semantics.version_names import names_only_a_version, version_of

MOST_STATUSES = 10
_YEAR = r"(?:19|20)\d\d"
_PERIOD = re.compile(
    rf"""(?:fy\ ?)?{_YEAR}(?:[-/.\ ]?[qmhw]?\d\d?(?:[-/.]\d\d?)?)?(?:\ 00:00:00)?  # FY2024, 2024-03
    | [qh]\d(?:[-/\ ]?(?:\d\d)?\d\d)?  # Q1, Q1 24
    | \d\d?[-/.]{_YEAR} | (?:{_YEAR}[년年]\ ?)?\d\d?[월月] | {_YEAR}[년年]""",
    re.IGNORECASE | re.VERBOSE,
)


def outline(tables: Sequence[Table]) -> Semantics:
    looked_up = {join.table for table in tables for join in table.joins}
    return Semantics(
        tables={table.name: _outline(table, table.name in looked_up) for table in tables},
        joins=[
            Link(source=f"{table.name}.{join.column}", to=f"{join.table}.{join.key}")
            for table in tables
            for join in table.joins
        ],
    )


def _outline(table: Table, is_looked_up: bool) -> TableMeaning:
    periods = _periods(table)
    usable = [c for c in roles.measures(table) if (c.minimum, c.maximum) != (0, 0) and c not in periods]
    keys = {*table.primary_key, *(name for link in table.foreign_keys for name in link.columns)}
    usable = [column for column in usable if column.name not in keys]
    flags = [column for column in usable if roles.is_flag(column)]
    measures = {
        column.name: MeasureMeaning(add=_adding(column, table)) for column in usable if column not in flags
    }
    measures |= {
        column.name: MeasureMeaning(add="sum") for column in _budgeted(usable) if column not in flags
    }
    bands = roles.ageing_bands(table)
    measures |= {column.name: MeasureMeaning(add="sum") for column in bands}
    measures |= {column.name: MeasureMeaning(add="sum") for column in debits_and_credits(table)}
    if ends := opening_and_closing(list(measures)):  # A roll-forward is about where it ends.
        measures = {ends[1]: measures[ends[1]]} | measures
    if is_looked_up and roles.says(table.name, "product"):
        # A product's cost is incurred anew with each sale of it.
        measures = {
            name: MeasureMeaning(add="mean" if m.add == "mean" else None) for name, m in measures.items()
        }
    are_counts = all(c.type == "integer" or c.unit not in ("", "%") for c in periods)
    are_amounts = are_counts or roles.says(table.name, "money", "quantity")
    adds_up = are_amounts and not roles.says(table.name, "relative", "level")
    by_period = {column.name: MeasureMeaning(add="sum" if adds_up else None) for column in reversed(periods)}
    two_sided = [c for c in roles.settled(table) if c in flags or (c.type == "text" and c.distinct == 2)]
    outcomes = [column for column in two_sided if roles.says(column, "outcome")]
    answers = [c for c in two_sided if c in flags or among(c.labels, "affirmative")]
    if len(answers) == 1 and not measures:
        outcomes += answers
    outcomes += (c for c in two_sided if among(c.labels, "passed") and among(c.labels, "failed"))
    outcomes += filter(_tells_how_it_ended, roles.settled(table))
    ids = [c for c in table.columns if c.distinct == table.rows > 1 and roles.may_identify(c, table)]
    times = roles.times(table)
    if any(roles.says(column, "reported") and not column.missing for column in times):
        # The latest losses have yet to be reported.
        times.sort(key=lambda column: roles.says(column, "occurred"))
    if any(roles.says(column, "paying") and not column.missing for column in times):
        times.sort(key=lambda column: roles.says(column, "period"))  # Pay belongs to the day it is paid.
    if times[1:] and stage_of(table):  # An open deal's closing date is a guess.
        times.sort(
            key=lambda column: (
                roles.says(column, "closing_date", "planned") or column.missing > table.rows / 10
            )
        )
    return TableMeaning(
        one_row_is=table.primary_key
        or [column.name for column in sorted(ids, key=lambda c: not roles.is_named_id(c))[:1]],
        # The dates of open invoices only show their age.
        time=None if bands and ids else next((column.name for column in times), None),
        measures=by_period | measures,
        periods=[column.name for column in periods],
        outcome=outcomes[0].name if outcomes else None,
        personal={column.name: column.personal for column in table.columns if column.personal},
    )


def _tells_how_it_ended(column: Column) -> bool:
    """As a deal's stage does, or a customer's status."""
    is_status = column.type == "text" and column.distinct <= MOST_STATUSES and not column.personal
    has_leavers = among(column.labels, "ongoing") and any(roles.says(x, "churn") for x in column.labels)
    return is_status and is_named_as_a_status(column) and bool(has_leavers or holding(column.labels, "won"))


def _adding(column: Column, table: Table) -> Adding | None:
    if (
        roles.how_to_combine(column) == "sum"
        or roles.is_holding(column, table)
        or _is_time_off(column, table)
    ):
        return "sum"
    return "mean" if roles.says(column, "averaged") or column.unit == "%" else None


def _is_time_off(column: Column, table: Table) -> bool:
    """The days or hours of one absence, in a list of them."""
    is_bare = all(roles.says(w, "duration", "time_span", "absence") for w in roles.words_in(column.name))
    if not (is_bare and roles.says(column, "duration", "time_span")):
        return False
    kinds = (other for other in table.columns if roles.says(other, "row_kind", "reason"))
    return any(roles.says(name, "absence") for name in (table.name, *(kind.name for kind in kinds)))


def _budgeted(numbers: Sequence[Column]) -> list[Column]:
    """Actual, Budget and any Forecast beside them. They don't say what they are of, but a budget adds up."""
    bare = [c for c in numbers if names_only_a_version(c.name) and not re.search("[%/°]", c.unit)]
    has_actual = any(version_of(column.name).side == "actual" for column in bare)
    return bare if has_actual and any(version_of(column.name).side == "budget" for column in numbers) else []


def _periods(table: Table) -> list[Column]:
    """Three or more columns named after periods, or two named after years, oldest first."""
    found = [c for c in table.columns if c.type in ("integer", "number") and names_a_period(c.name)]
    years = [int(year[0]) for column in found if (year := re.search(_YEAR, column.name))]
    # Q1, Q2 and Q3 may be a survey's questions.
    are_questions = not years and len(found) != 4 and all(column.name[1:].isdigit() for column in found)
    if len(found) < (2 if years else 3) or are_questions:
        return []
    found = found[::-1] if years and years[0] > years[-1] else found
    while found and (found[-1].minimum, found[-1].maximum) == (0, 0):  # It has not been filled in.
        found.pop()
    return found


def names_a_period(name: str) -> bool:
    return bool(_PERIOD.fullmatch(name) or among([re.sub(r"[-/' ]?(\d\d)?\d\d$", "", name)], "month"))


def names_a_month(name: str) -> bool:
    return names_a_period(name) and not re.search(rf"(?i)^(fy ?)?{_YEAR}[년年]?$|[qhw]\d", name)
