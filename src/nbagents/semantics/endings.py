"""How a table shows that its rows have ended: a deal by its stage, a customer or employee by leaving."""

from typing import NamedTuple

from nbagents.records.semantics import Label
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, holding, labels_of, speaks_of
from nbagents.semantics.people import people_in
from nbagents.semantics.querying import CountedTables


class Pipeline(NamedTuple):
    """The stages of a table of deals or quotes."""

    stage: Column
    won: list[str]
    lost: list[str]
    dropped: list[str]
    """Those that ended undecided. Any other stage is open."""
    closed_on: Column | None
    won_on: Column | None


class Leaving(NamedTuple):
    """How a table of customers, subscriptions or staff shows who has left."""

    marker: Column
    labels: list[Label]
    """Those of the leavers. Empty if the marker is the date, which only they have."""
    date: Column | None
    status: Column | None


def pipeline_of(table: Table) -> Pipeline | None:
    names = [table.name, *(c.name for c in table.columns if roles.is_named_id(c) or roles.is_time(c))]
    is_of_quotes = any(roles.says(name, "offer") for name in names)
    for stage in (c for c in roles.settled(table) if c.type == "text" and c.is_small):
        is_status = is_named_as_a_status(stage)
        kinds = 2 if is_of_quotes and is_status else 1
        lost = holding(stage.labels, *("lost", "turned_down")[:kinds])
        won = [label for label in holding(stage.labels, *("won", "taken_up")[:kinds]) if label not in lost]
        # Under another name, "Lost and found" and "Won ton" are no stages.
        if won and lost and (is_status or among(won, "won") or holding(won, "dropped")):
            dropped = [label for label in holding(stage.labels, "dropped") if label not in won + lost]
            dates = [column for column in _dates(table) if not roles.says(column, "planned", "intended")]
            closed_on = next((c for c in dates if roles.says(c, "closing_date")), None)
            won_on = next((c for c in dates if holding(roles.words_in(c.name), "won", "taken_up")), closed_on)
            return Pipeline(stage, won, lost, dropped, closed_on, won_on)
    return None


def is_named_as_a_status(column: Column) -> bool:
    return roles.says(column, "status") or speaks_of(column.name, labels_of("stage"))


def leaving_of(counted: CountedTables, table: Table) -> Leaving | None:
    """The date marks the leavers, unless a status names some who lack one."""
    if not _lists_members(counted, table):
        return None
    status, labels = next(((c, found) for c in table.columns if (found := having_left(c))), (None, []))
    start = counted.semantics.of(table.name).time
    date = _leaving_date(table, start)
    if date and date.name == start and table.name in counted.cutoff.tables:
        return None  # Those who left after the period have been cut from it.
    if not (status and date):
        return Leaving(marker, labels, date, status) if (marker := status or date) else None
    quote, literal = counted.backend.dialect.quote, counted.backend.dialect.literal
    undated = f"{quote(status.name)} IN ({', '.join(map(literal, labels))}) AND {quote(date.name)} IS NULL"
    if counted.select(table.name, ["1"], f"WHERE {undated} LIMIT 1"):
        return Leaving(status, labels, date, status)
    return Leaving(date, [], date, status)


def having_left(status: Column) -> list[Label]:
    """The labels of a status or a flag that mark those who have left."""
    name = " ".join(roles.words_in(status.name))
    for kind, answer, is_yes in (("departed", "affirmative", True), ("ongoing", "negative", False)):
        if holding([name], kind) and roles.is_flag(status):
            return [is_yes if status.type == "boolean" else int(is_yes)]
        if holding([name], kind) and (labels := among(status.labels, answer)):
            return [*labels]
    return [*holding(status.labels, "departed")] if among(status.labels, "ongoing", "lasting") else []


def tells_who_had_left(table: Table, start: str | None, status: str | None, used: list[str]) -> bool:
    """Whether a calculation goes by the leaving date, which on an earlier day overrules today's status."""
    if not any(column.name == status and having_left(column) for column in table.columns):
        return False
    date = _leaving_date(table, start)
    return date is not None and date.name in used


def is_ongoing_amount(name: str) -> bool:
    """A subscription or a salary, which stops when its holder leaves."""
    is_fee = roles.says(name, "regular") and roles.says(name, "money", "price")
    return (is_fee or roles.says(name, "recurring", "salary")) and not roles.says(name, "total", "secondary")


def _lists_members(counted: CountedTables, table: Table) -> bool:
    """Whether it has one row for each person, customer or subscription."""
    if people := people_in(table.name, counted.backend.tables, counted.semantics):
        return people.have_one_row
    key = counted.semantics.of(table.name).one_row_is
    # The last word decides: "Customer order ID" is of orders.
    nouns = [
        word for name in (table.name, *key) for word in roles.words_in(name) if not roles.is_named_id(word)
    ]
    return len(key) == 1 and any(roles.says(noun, "member") for noun in nouns[-1:])


def _leaving_date(table: Table, start: str | None) -> Column | None:
    dates = [c for c in _dates(table) if c.missing and not roles.says(c, "planned", "intended", "trial")]
    latest = next((str(c.maximum) for c in table.columns if c.name == start), "")
    named = [c for c in dates if roles.says(c, "leaving_date")]
    # An end that lies well ahead is a contract's term.
    ends = [c for c in dates if roles.says(c, "ending") and _months(str(c.maximum)) <= _months(latest) + 3]
    return next(iter([*named, *(c for c in ends if c.name != start)]), None)


def _months(day: str) -> int:
    return 12 * int(day[:4] or 0) + int(day[5:7] or 12)


def _dates(table: Table) -> list[Column]:
    return [c for c in roles.times(table) if c.type != "integer"]
