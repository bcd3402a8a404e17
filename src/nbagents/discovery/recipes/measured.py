"""A measure, with all that a recipe needs to know to use it."""

from typing import Literal, Self

from babel.numbers import is_currency
from pydantic import BaseModel

from nbagents.discovery.recipes.literals import slug, sql_column
from nbagents.discovery.scan.measures import column_at, from_sql, routes, time_of
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath, Condition, Measure
from nbagents.records.semantics import Label, Link
from nbagents.semantics.querying import CountedTables


class Measured(BaseModel):
    measure: Measure
    how: Literal["count", "sum", "level", "mean"]
    """The figure that a set of rows gives. It may be the mean of a measure that otherwise adds up."""
    links: list[Link] = []
    """The last join on the way to each table that the rows reach."""
    among: list[Condition] = []
    """Only these rows count."""
    only: Label | None = None
    """For amounts in several currencies or units, the one that figures are given in."""
    moment: ColumnPath | None = None
    """For a level, the column that tells its moments apart."""
    sign: str = ""
    """The column that says which way each amount goes."""
    can_cancel: bool = False
    is_one_period: bool = False
    """Its column is named after a period, and not after what it holds."""

    @classmethod
    def of(
        cls,
        counted: CountedTables,
        measure: Measure,
        statistic: Literal["mean", "total", "count"] | None = None,
        among: list[Condition] | None = None,
    ) -> Self:
        """Without a `statistic`, its numbers combine as the semantics say."""
        if statistic == "count":
            measure = Measure(kind="rows", name="rows", table=measure.table)
        links = [route[-1] for route in routes(counted, measure.table).values() if route]
        found = cls(measure=measure, how="count", links=links, among=among or [])
        if measure.kind == "rows":
            return found
        if measure.add == "mean" or statistic == "mean":
            found.how = "mean"
        else:
            found.moment = time_of(counted, measure) if measure.add == "last" else None
            found.how = "level" if found.moment else "sum"
        if measure.kind == "column":
            meaning, column = counted.semantics.of(measure.table), column_at(counted, measure.columns[0])
            stated = meaning.measures.get(column.name)
            found.sign = stated.sign if stated and stated.sign and stated.negative else ""
            found.can_cancel = bool(found.sign) or float(column.minimum or 0) < 0
            found.is_one_period = column.name in meaning.periods
        if measure.per:
            named = [condition for condition in found.among if condition.column == measure.per]
            found.among = [condition for condition in found.among if condition not in named]
            found.only = named[0].label if named else _commonest(counted, measure.table, measure.per)
        return found

    @property
    def adds_up(self) -> bool:
        return self.how != "mean"

    @property
    def field(self) -> str:
        """The column of a recorded table that holds the figure."""
        return "total" if self.adds_up else "average"

    @property
    def is_weighted(self) -> bool:
        return self.how == "mean" and bool(self.measure.weight)

    @property
    def unit(self) -> str:
        if self.measure.kind == "rate":
            return "%"
        code = str(self.only).upper()
        return code if is_currency(code) else self.measure.unit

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
        return slug(self.measure.name, "value")

    @property
    def keep(self) -> dict[str, list[str]]:
        return {self.measure.table: self.measure.keep}


def _commonest(counted: CountedTables, table: str, path: ColumnPath) -> Label:
    column = sql_column(path)
    found = counted.aggregate(
        f"SELECT {column} AS label {from_sql(counted, table, [path])} WHERE {column} IS NOT NULL "
        "GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1"
    )["label"].to_pylist()
    if not found:
        raise InputError(f"{path.column} should name each row's currency or unit, and is empty.")
    label: Label = found[0]
    return label
