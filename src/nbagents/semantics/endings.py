"""Which of a table's rows have ended, by its semantics: a deal by its stage, and a member by leaving."""

from collections.abc import Sequence
from typing import NamedTuple

from nbagents.records.semantics import Label, TableMeaning
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.ending_signs import having_left, leaving_date
from nbagents.semantics.label_roles import as_written
from nbagents.semantics.querying import CountedTables


class Pipeline(NamedTuple):
    """The stages of a table of deals or quotes."""

    stage: Column
    won: list[Label]
    lost: list[Label]
    dropped: list[Label]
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


def pipeline_of(counted: CountedTables, table: Table) -> Pipeline | None:
    meaning = counted.semantics.of(table.name)
    stage = next((c for c in table.columns if meaning.won.get(c.name) and meaning.lost.get(c.name)), None)
    if stage is None:
        return None
    won, lost, dropped = (
        as_written(stage, ended.get(stage.name, [])) for ended in (meaning.won, meaning.lost, meaning.dropped)
    )
    closed_on = _column(table, meaning.closed_on)
    return Pipeline(stage, won, lost, dropped, closed_on, _column(table, meaning.won_on) or closed_on)


def leaving_of(counted: CountedTables, table: Table) -> Leaving | None:
    meaning = counted.semantics.of(table.name)
    status = next((column for column in table.columns if meaning.left.get(column.name)), None)
    date = _column(table, meaning.left_on)
    if date and date.name == meaning.time and table.name in counted.cutoff.tables:
        return None  # Those who left after the period have been cut from it.
    labels = as_written(status, meaning.left[status.name]) if status else []
    return Leaving(status, labels, date) if status or date else None


def labels_of_leavers(meaning: TableMeaning, status: Column) -> list[Label]:
    """In any table, also one with a row for each member and month."""
    return meaning.left.get(status.name, having_left(status))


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


def tells_who_had_left(table: Table, meaning: TableMeaning, status: str | None, used: list[str]) -> bool:
    """Whether a calculation goes by the leaving date, which on an earlier day overrules today's status."""
    if not any(column.name == status and labels_of_leavers(meaning, column) for column in table.columns):
        return False
    date = _column(table, meaning.left_on) or leaving_date(table, meaning.time)
    return date is not None and date.name in used


def is_ongoing_amount(name: str) -> bool:
    """A member's fee or pay, which stops when they leave, unlike all that they have ever paid."""
    is_regular = roles.says(name, "regular", "recurring", "salary")
    is_past = roles.says(name, "secondary", "to_date") or (roles.says(name, "total") and not is_regular)
    is_money = roles.says(name, "money", "price", "recurring", "salary", "dues")
    return is_money and not is_past and not roles.says(name, "quantity", "hours")


def _column(table: Table, name: str | None) -> Column | None:
    return next((column for column in table.columns if column.name == name), None)
