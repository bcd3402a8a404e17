"""How a table shows that its rows have ended: a deal by its stage, a customer or employee by leaving."""

from collections.abc import Sequence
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

    status: Column | None
    labels: list[Label]
    """The leavers' statuses. Without a status, whoever has the date has left."""
    date: Column | None

    @property
    def marker(self) -> Column:
        return next(filter(None, [self.status, self.date]))


def pipeline_of(table: Table) -> Pipeline | None:
    names = [
        table.name,
        *(c.name for c in table.columns if roles.is_named_id(c) or roles.is_time(c) or "#" in c.name),
    ]
    is_of_quotes = any(roles.says(name, "offer") for name in names)
    if any(roles.says(column, "game") for column in table.columns):
        return None
    for stage in (c for c in roles.settled(table) if c.type == "text" and c.is_small):
        is_status = is_named_as_a_status(stage)
        winning, losing = ["won"], ["lost"]
        if is_status and (is_of_quotes or holding(stage.labels, "competitor")):
            winning, losing = ["won", "taken_up"], ["lost", "turned_down"]
        lost = holding(stage.labels, *losing)
        won = [label for label in holding(stage.labels, *winning) if label not in lost]
        # Otherwise they may be a match's results, or "Lost and found" and "Won ton".
        if (
            won
            and lost
            and (is_status or holding(won, "dropped") or any(roles.says(n, "offer", "deal") for n in names))
        ):
            dropped = [label for label in holding(stage.labels, "dropped") if label not in won + lost]
            dates = [column for column in _dates(table) if not roles.says(column, "planned", "intended")]
            closed_on = next((c for c in dates if roles.says(c, "closing_date")), None)
            won_on = next((c for c in dates if c.missing and roles.says(c, "winning_date")), closed_on)
            return Pipeline(stage, won, lost, dropped, closed_on, won_on)
    return None


def is_named_as_a_status(column: Column) -> bool:
    return roles.says(column, "status") or speaks_of(column.name, labels_of("stage"))


def leaving_of(counted: CountedTables, table: Table) -> Leaving | None:
    """None unless it has one row for each person, customer or subscription, and some have left."""
    status, labels = next(((c, found) for c in table.columns if (found := having_left(c))), (None, []))
    start = counted.semantics.of(table.name).time
    date = _leaving_date(table, start)
    is_plain = bool(status and date and among(status.labels, "ongoing") and roles.says(date, "leaving_date"))
    if not (status or date) or not _lists_members(counted, table, is_plain=is_plain):
        return None
    if date and date.name == start and table.name in counted.cutoff.tables:
        return None  # Those who left after the period have been cut from it.
    if status and date and status.type == "text":
        labels = _with_dated_statuses(counted, table, status, labels, date)
    return Leaving(status, labels, date)


def _with_dated_statuses(
    counted: CountedTables, table: Table, status: Column, labels: list[Label], date: Column
) -> list[Label]:
    """A firm's own word for leavers shows in their dates. Those who have only given notice leave later."""
    by, day = map(counted.backend.dialect.quote, (status.name, date.name))
    uncut = CountedTables(counted.backend, counted.semantics)
    seen = uncut.select(table.name, [by, f"count({day}) >= 0.9 * count(*)", f"max({day})"], f"GROUP BY {by}")
    latest = max((last for label, _, last in seen if label in labels and last), default=None)
    dated = (label for label, is_dated, last in seen if label and is_dated and latest and last <= latest)
    return [*labels, *sorted(set(dated) - set(labels))]


def ended_rows_sql(counted: CountedTables, marker: Column, labels: Sequence[Label]) -> str:
    """Those with one of the labels, or without labels, with any value."""
    dialect = counted.backend.dialect
    test = f"IN ({', '.join(map(dialect.literal, labels))})" if labels else "IS NOT NULL"
    return f"{dialect.quote(marker.name)} {test}"


def is_still_listed(
    counted: CountedTables, table: Table, amount: str, marker: Column, labels: Sequence[Label]
) -> bool:
    """Some systems set the amount of a leaver or a lost deal to zero."""
    test = f"{ended_rows_sql(counted, marker, labels)} AND {counted.backend.dialect.quote(amount)} <> 0"
    return bool(counted.select(table.name, ["1"], f"WHERE {test} LIMIT 1"))


def having_left(status: Column) -> list[Label]:
    """The labels of a status or a flag that mark those who have left."""
    # "Left handed" and "Active smoker" are other traits.
    name = " ".join(
        word for word in roles.words_in(status.name) if not roles.says(word, "flag_filler", "status")
    )
    for kind, answer, is_yes in (("departed", "affirmative", True), ("ongoing", "negative", False)):
        if among([name], kind) and roles.is_flag(status):
            return [is_yes if status.type == "boolean" else int(is_yes)]
        if among([name], kind) and (labels := among(status.labels, answer)):
            return [*labels]
    is_a_trait = holding(status.labels, "way_of_life") or holding([name], "way_of_life")
    if is_a_trait or not (among(status.labels, "ongoing", "lasting") and is_named_as_a_status(status)):
        return []
    return [*holding(status.labels, "departed", "departed_status")]


def tells_who_had_left(table: Table, start: str | None, status: str | None, used: list[str]) -> bool:
    """Whether a calculation goes by the leaving date, which on an earlier day overrules today's status."""
    if not any(column.name == status and having_left(column) for column in table.columns):
        return False
    date = _leaving_date(table, start)
    return date is not None and date.name in used


def is_ongoing_amount(name: str) -> bool:
    """A member's fee or pay, which stops when they leave, unlike all that they have ever paid."""
    is_regular = roles.says(name, "regular", "recurring", "salary")
    is_past = roles.says(name, "secondary", "to_date") or (roles.says(name, "total") and not is_regular)
    is_money = roles.says(name, "money", "price", "recurring", "salary", "dues")
    return is_money and not is_past and not roles.says(name, "quantity", "hours")


def _lists_members(counted: CountedTables, table: Table, *, is_plain: bool) -> bool:
    """If it `is_plain`, its status and its date say so, whatever its rows are called."""
    if people := people_in(table.name, counted.backend.tables, counted.semantics):
        return people.have_one_row
    key = counted.semantics.of(table.name).one_row_is
    # The last word decides: "Customer order ID" is of orders.
    nouns = [w for name in (table.name, *key) for w in roles.words_in(name) if not roles.is_named_id(w)]
    is_of_members = any(roles.says(noun, "member") for noun in nouns[-1:])
    return len(key) == 1 and (is_of_members or is_plain)


def _leaving_date(table: Table, start: str | None) -> Column | None:
    dates = [c for c in _dates(table) if c.missing and not roles.says(c, "planned", "intended", "trial")]
    dates = [c for c in dates if not roles.says(c, "start")]
    latest = next((str(c.maximum) for c in table.columns if c.name == start), "")
    named = [c for c in dates if roles.says(c, "leaving_date") or holding([c.name], "moving_out")]
    # An end that lies well ahead is a contract's term.
    ends = [c for c in dates if roles.says(c, "ending") and _months(str(c.maximum)) <= _months(latest) + 3]
    return next(iter([*named, *(c for c in ends if c.name != start)]), None)


def _months(day: str) -> int:
    return 12 * int(day[:4] or 0) + int(day[5:7] or 12)


def _dates(table: Table) -> list[Column]:
    return [c for c in roles.times(table) if c.type != "integer"]
