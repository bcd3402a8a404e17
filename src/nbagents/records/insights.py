"""What the scan measures, and what it finds."""

from typing import Literal

from pydantic import BaseModel

from nbagents.records.semantics import Adding, Label


class ColumnPath(BaseModel, frozen=True):
    """A column of a measure's table, or of one that the semantics' joins lead to from there."""

    table: str
    column: str


class Part(BaseModel):
    """The rows that have ended in some way, or the rest. Its measure's `value` does the choosing."""

    name: Literal["won", "decided", "open", "joined", "left", "current"]
    column: ColumnPath
    labels: list[Label] = []
    """Those of the ended rows. Without any, a row has ended if it has a value."""
    date: ColumnPath | None = None
    """When each row ended."""
    until: str = ""
    """The reporting period's last day, if no end after it counts."""

    @property
    def is_the_rest(self) -> bool:
        return self.name in ("open", "current")


class Measure(BaseModel):
    """A number for each row of a table, and how those numbers combine."""

    kind: Literal["rows", "column", "product", "margin", "duration", "rate", "per_entity", "metric"]
    """Says how to put it in words, from `columns` and `labels`.

    `per_entity` is the mean number of rows for each value of its column.
    """
    name: str
    """Unique among a run's measures, in snake_case."""
    table: str
    """The one whose rows are measured."""
    columns: list[ColumnPath] = []
    """The source columns behind it. A duration has its start first; rows per entity, the entity."""
    labels: list[Label] = []
    """For a rate, the values of its column that count."""
    value: str = "1"
    """Each row's number, in DuckDB's SQL over "table"."column" names. It holds only numbers, + - * /, and:
    `coalesce(x, y)`, `days_between(start, end)`, which has fractions, and `CASE WHEN test THEN x ELSE y END`.
    A test is `c IS NULL`, `c IN (...)`, a comparison, `after_period(c, 'its last day')`, or
    tests joined by AND and OR. A row whose number is missing doesn't count."""
    stated_name: str = ""
    """A metric's name as it was written."""
    means: str = ""
    """A stated metric's own words, where its `value` can't be put as a formula."""
    add: Adding = "sum"
    weight: str = ""
    """For a weighted mean, each row's weight, written as `value` is."""
    key: str = ""
    """For `once_per`, the column that has one number to a value."""
    per: ColumnPath | None = None
    """Numbers combine only within one value of this column, their currency or unit."""
    unit: str = ""
    keep: list[str] = []
    """The columns whose left-out rows it needs, as the rate of cancelled orders does."""
    is_outcome: bool = False
    """Whether it is the rate of its table's outcome."""
    part: Part | None = None
    row_order: Literal[-1, 0, 1] = 0
    """For a balance that each row moves: 1 if the last row is the latest, and -1 if the first is."""

    @property
    def own_time(self) -> ColumnPath | None:
        """The date on which its rows ended, if it is only of those."""
        part = self.part
        is_of_all = part and part.name == "left" and self.kind == "rate"
        return part.date if part and not (part.is_the_rest or is_of_all) else None


class Condition(BaseModel):
    """Rows with one label in a column, or with one word in its text."""

    column: ColumnPath
    label: Label
    is_word: bool = False


class Insight(BaseModel):
    """One thing that stands out beyond chance."""

    kind: Literal[
        "subgroup", "entity", "trend", "step", "burst", "seasonality", "word", "relation", "reversal"
    ]
    measure: Measure
    statistic: Literal["mean", "total", "count"] = "mean"
    """What stands out: the measure's mean, its total, or the number of rows."""
    where: list[Condition] = []
    """The rows that stand out; for a relation or a change over time, those among which it holds."""
    time: ColumnPath | None = None
    grain: Literal["hour", "weekday", "day", "week", "month", "quarter", "year"] | None = None
    """The periods compared, or for seasonality the part of the cycle."""
    start: str = ""
    """As ISO text, the first day of a step's or a burst's first period."""
    end: str = ""
    """The first day of a burst's last period."""
    peak: list[int] = []
    """For seasonality, the high part of the cycle: months from 1, weekdays from Monday as 1, or hours."""
    other: Measure | None = None
    """For a relation, the second measure."""
    turn: Literal["dip", "peak"] | None = None
    """For a relation that turns round, what the measure does at middling values of the other. `inside` is
    then the correlation above the turn, and `outside` that below it."""
    by: ColumnPath | None = None
    """For a reversal, the grouping that is compared."""
    within: ColumnPath | None = None
    """For a reversal, the grouping within which the comparison turns round."""
    inside: float = 0
    """The statistic where or when it stands out; for a relation, the rank correlation."""
    outside: float = 0
    """The same for the other rows, or for the time before.

    A count over time is per period. A trend compares the last third of its periods with the first third.
    A reversal has the mean of the label in `ahead` and that of the other rows, before any allowance.
    """
    medians: tuple[float, float] | None = None
    """Those of the same two sets of rows, if extreme values sway the means."""
    without_extremes: bool = False
    """Extreme values turn the means round, so `inside` and `outside` leave them out."""
    usual: float = 0
    """For a count without a time, the rows to expect: the median of the column's other labels, or with two
    conditions, what the second's share of the rows outside the first would give."""
    ahead: Label | None = None
    """For a reversal, the label of `by` that is higher within each group, though lower overall."""
    rows: int = 0
    size: float = 0
    """How much it matters, in the measure's own units."""
    p: float = 1
    """Corrected for all that was searched."""
    has_step_figures: bool = False
    """`inside` and `outside` come from its step's own check, on the data in which it was found."""

    @property
    def scale(self) -> int:
        """A rate is held as a fraction, and shown as a percentage."""
        return 100 if self.measure.kind == "rate" and self.statistic != "count" else 1


class NamedInsight(BaseModel):
    """A finding as a reader is told of it."""

    identity: str
    """Equal for the same finding on other data."""
    headline: str
    """In the report's language, and without figures, since nothing checks the scan's."""
    has_step: bool = False
    """Whether a step was planned from it, on this data."""
    insight: Insight | None = None
    """As it was last found, so that later data can be held against it."""


class Scan(BaseModel):
    """The outcome of a search for what stands out."""

    insights: list[Insight] = []
    """Best first."""
    background: list[Insight] = []
    """Worth a sentence, though nothing stands out, so noise can have these too. Their `p` is 1.

    An `entity` without `where` says that a few of a `per_entity` measure's entities have many of the rows:
    `inside` is the mean rows of the busiest tenth, and `outside` that of the rest. A `relation` says that a
    discount, its `other`, does not lift the quantity, its `measure`.
    """
    sampled: dict[str, int] = {}
    """The tables that were too big to search whole, each with the rows in its sample."""
    tests: int = 0
    left_out: list[str] = []
    """The columns, as TABLE.COLUMN, that were not searched, to keep the search bounded."""
    unjudged: list[ColumnPath] = []
    """The columns whose groups differ in every period, which may be only their size."""
    unfinished: list[Measure] = []
    """Those that a row gets only as it ends, and whose latest rows were therefore not searched over time."""
    running: ColumnPath | None = None
    """The headline's column, if it is a running total, whose changes are not searched."""
    named: list[NamedInsight] | None = None
    """`insights`, as they were worded when the run last delivered, and the earlier ones that still hold."""

    def is_unfinished(self, measure: Measure) -> bool:
        """An amount won with no date of its own is as unfinished as the stage is."""
        part = measure.part
        is_by_stage = part and part.name == "won" and not part.date and part.column in self.unfinished_columns
        return bool(is_by_stage) or measure in self.unfinished

    @property
    def unfinished_columns(self) -> list[ColumnPath]:
        return list(dict.fromkeys(measure.columns[0] for measure in self.unfinished))
