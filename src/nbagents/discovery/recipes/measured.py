"""A measure, with all that a recipe needs to know to use it."""

from typing import Any, Literal, Self

from babel.numbers import is_currency
from pydantic import BaseModel

from nbagents.discovery.recipes.level_series import LevelSeries
from nbagents.discovery.recipes.literals import slug, sql, sql_column
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.scan.joining import column_at, from_sql, people_of, routes, time_of
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath, Condition, Insight, Measure
from nbagents.records.semantics import Label, Link
from nbagents.records.tables import Table
from nbagents.semantics.column_roles import says, words_in
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.version_names import ACTUAL, version_of
from nbagents.sources.files.column_types.currencies import is_minor_unit
from nbagents.sources.line_names import end_of_line, leading_lines
from nbagents.verification.period_view import VIEW, view_sql

_NOUNS = (
    "account application appointment asset booking call case claim client contract customer deal employee "
    "event expense flight hotel incident invoice item job lead listing loan member message order passenger "
    "patient payment product project purchase quote request reservation respondent review ride sale session "
    "shipment store student subscriber subscription task ticket transaction trip user visit"
)
"""Ids such as sys_id name nothing that a reader would know."""
Statistic = Literal["mean", "total", "count"]


class Measured(BaseModel):
    measure: Measure
    how: Literal["count", "sum", "level", "mean"]
    """The figure that a set of rows gives. It may be the mean of a measure that otherwise adds up."""
    links: list[Link] = []
    """The last join on the way to each table that the rows reach."""
    among: list[Condition] = []
    """Only these rows count."""
    share_with: Condition | None = None
    """Makes the figure the percentage of rows that meet this."""
    only: Label | None = None
    """For amounts in several currencies or units, the one that figures are given in."""
    moment: ColumnPath | None = None
    """For a level, the column that tells its moments apart."""
    series: LevelSeries | None = None
    """For a level, its members, if the semantics name them."""
    is_per_week: bool = False
    """A period's total is divided by the weeks in it."""
    has_flows: bool = False
    """Some of its lines are balances and others are movements, so no one rule adds up all of them."""
    sign: str = ""
    """The column that says which way each amount goes."""
    negative: list[Label] = []
    """Its labels whose amounts count against the total."""
    can_cancel: bool = False
    noun: str = ""
    """What the rows are, in English, if a column such as order_id has a value of its own for each."""
    is_one_period: bool = False
    """Its column is named after a period, and not after what it holds."""
    is_of_people: bool = False
    """Its table has a row for each person, or for each person and period."""
    person: str = ""
    """The column that tells those people apart, unless the rows do."""

    @classmethod
    def alone(cls, measure: Measure, statistic: Statistic | None) -> Self:
        """Enough to put it in words."""
        if measure.kind == "rows":
            return cls(measure=measure, how="count")
        if statistic == "count":
            return cls(measure=Measure(kind="rows", name="rows", table=measure.table), how="count")
        if measure.add == "mean" or statistic == "mean":
            return cls(measure=measure, how="mean")
        return cls(measure=measure, how="level" if measure.add == "last" else "sum")

    @classmethod
    def of(
        cls,
        counted: CountedTables,
        measure: Measure,
        statistic: Statistic | None = None,
        among: list[Condition] | None = None,
    ) -> Self:
        """Without a `statistic`, its numbers combine as the semantics say."""
        found = cls.alone(measure, statistic)
        measure, found.among = found.measure, among or []
        found.links = [route[-1] for route in routes(counted, measure.table).values() if route]
        found.noun = _noun(counted.backend.tables[measure.table])
        if people := people_of(counted, measure.table):
            found.is_of_people, found.person = True, people.key
        if found.how == "level" and _is_flow(counted, measure, found.among):
            found.how = "sum"
        if found.how == "level":
            found.moment = None if people and people.have_one_row else time_of(counted, measure)
            found.how = "level" if found.moment else "sum"
            found.series = LevelSeries.of(counted, measure, found.moment) if found.moment else None
        if measure.kind == "column":
            meaning, column = counted.semantics.of(measure.table), column_at(counted, measure.columns[0])
            stated = meaning.measures.get(column.name)
            sign = stated.sign if stated and stated.negative else None
            found.sign = next((path.column for path in measure.columns if path.column == sign), "")
            found.negative = stated.negative if stated else []
            found.has_flows = bool(stated and stated.flows)
            found.can_cancel = bool(found.sign) or float(column.minimum or 0) < 0
            found.is_one_period = column.name in meaning.periods
        if measure.per:
            named = [condition for condition in found.among if condition.column == measure.per]
            found.among = [condition for condition in found.among if condition not in named]
            found.only = named[0].label if named else commonest(counted, measure.table, measure.per, 1)[0]
        return found

    def over(self, timeline: Timeline) -> Self:
        """A total by the week, where a period of five weeks would be set against one of four."""
        is_uneven = timeline.weeks_apart and self.how in ("sum", "count")
        return self.model_copy(update={"is_per_week": True}) if is_uneven else self

    @property
    def adds_up(self) -> bool:
        return self.how != "mean"

    @property
    def is_a_period_s_total(self) -> bool:
        """Whether its figure for several periods is given per period."""
        return self.how in ("sum", "count") and not self.is_per_week

    @property
    def has_true_zero(self) -> bool:
        """Whether a percentage of the figure means anything, as none of a temperature or a score does."""
        measure = self.measure
        if self.adds_up or self.unit == "%" or measure.kind in ("duration", "per_entity"):
            return True
        is_amount = any(says(path.column, "money", "price", "quantity") for path in measure.columns)
        return (measure.add != "mean" or is_amount or is_currency(self.unit)) and not self.can_cancel

    @property
    def field(self) -> str:
        """The column of a recorded table that holds the figure."""
        return "total" if self.adds_up else "average"

    @property
    def is_weighted(self) -> bool:
        return self.how == "mean" and bool(self.measure.weight)

    @property
    def unit(self) -> str:
        if self.measure.kind == "rate" or self.share_with:
            return "%"
        code = str(self.only).upper()
        if not is_currency(code):
            return self.measure.unit
        return f"{code} {self.measure.unit}" if is_minor_unit(self.measure.unit) else code

    @property
    def gap_unit(self) -> str:
        """Of the difference between two figures."""
        return "pp" if self.unit == "%" else self.unit

    @property
    def conditions(self) -> list[Condition]:
        """All that a row must meet to count."""
        per, only = self.measure.per, self.only
        return [*self.among, *([Condition(column=per, label=only)] if per and only is not None else [])]

    @property
    def stem(self) -> str:
        if self.share_with:
            return f"{slug(str(self.share_with.label), 'row')}_share"
        return slug(self.measure.name, "value") + ("_per_week" if self.is_per_week else "")

    @property
    def keep(self) -> dict[str, list[str]]:
        return {self.measure.table: self.measure.keep}

    def rows_of(self, counted: CountedTables, query: str) -> list[dict[str, Any]]:
        """Runs a query on the rows that its checks see."""
        query = f"SELECT * FROM ({query})"
        if counted.period and VIEW not in counted.backend.tables:
            query = counted.backend.dialect.with_views(query, {VIEW: view_sql(counted.period)})
        rows: list[dict[str, Any]] = counted.aggregate(query, self.keep).to_pylist()
        return rows


def _is_flow(counted: CountedTables, measure: Measure, among: list[Condition]) -> bool:
    """Whether these rows of a level are the movements between its balances."""
    stated = counted.semantics.of(measure.table).measures.get(measure.columns[0].column)
    return any(stated and c.column.column == stated.per and c.label in stated.flows for c in among)


def split_off_unit(insight: Insight) -> tuple[list[Condition], list[Condition]]:
    """A finding's condition on the currency or unit, if it has one, and then its others."""
    per = [condition for condition in insight.where if condition.column == insight.measure.per]
    return (
        ([], insight.where)
        if insight.statistic == "count"
        else (per, [c for c in insight.where if c not in per])
    )


def noun_of(column: str) -> str:
    """What a column such as customer_id or product names, in English, if that is a known thing."""
    first, *rest = words_in(column) or [""]
    first = {"opportunity": "deal", "quotation": "quote"}.get(first, first)
    return first if first in _NOUNS.split() and rest in ([], ["id"], ["no"], ["number"], ["name"]) else ""


def _noun(table: Table) -> str:
    for column in (column for column in table.columns if column.distinct == table.rows):
        words = words_in(column.name)
        words = [*words_in(table.name.removesuffix("s"))[-1:], "id"] if words == ["id"] else words
        if words[1:] in (["id"], ["no"], ["number"]) and (noun := noun_of(words[0])):
            return f"{noun}s"
    return ""


def commonest(counted: CountedTables, table: str, path: ColumnPath, most: int) -> list[Label]:
    """The currencies or units with most rows. Equals keep their order, as a statement's lines should.

    Actual figures lead, though their plan reaches further, and so does a closing balance.
    """
    column = sql_column(path)
    labels = column_at(counted, path).labels
    leading = [label for label in labels if version_of(label) == ACTUAL]
    leading += [label for label in (*leading_lines(labels), *labels) if end_of_line(label)]
    first = f"label = {sql(leading[0])} DESC, " if leading else ""
    found: list[Label] = counted.aggregate(
        f"SELECT label FROM (SELECT {column} AS label, row_number() OVER () AS place "
        f"{from_sql(counted, table, [path])}) WHERE label IS NOT NULL "
        f"GROUP BY 1 ORDER BY {first}count(*) DESC, min(place) LIMIT {most}"
    )["label"].to_pylist()
    if not found:
        raise InputError(f"{path.column} should name each row's currency or unit, and is empty.")
    return found
