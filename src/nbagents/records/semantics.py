"""What the tables mean: the shape of semantics.yaml, and the traps that were found in the tables."""

import re
import shlex
from typing import Annotated, Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from nbagents.records.tables import PersonalKind

Label = bool | int | float | str
Adding = Literal["sum", "mean", "last", "once_per"]
BLANK = "(blank)"
"""As a label of a text column, it also stands for no value."""
LEFT_OUT = "(left out)"
"""As a label of a column that refers to another table, it stands for every row that is left out there."""
NOT_PERSONAL: Final = "none"
ROW_RULES = ("duplicates", "leave_out", "missing", "not_before")
"""The keys that change which rows and values scripts get."""
ENDINGS = ("won", "lost", "dropped", "left")
"""The keys that list the labels with which a row has ended."""


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", populate_by_name=True, serialize_by_alias=True)


class MeasureMeaning(_Section):
    """How the numbers of one column combine."""

    add: Adding | None = None
    """`last` is a level: it adds up across a moment's rows, and never over time. None if it isn't known."""
    key: str | None = None
    """For `once_per`, the column within whose values the number repeats."""
    weight: str | None = None
    """For `mean`, the column that it is a rate of."""
    per: str | None = None
    """The column that holds each row's currency or unit."""
    also_per: list[str] = []
    """Further columns across whose labels it doesn't add up, as a statement's lines beside its currencies."""
    flows: list[Label] = Field(default=[], repr=False)  # Stored seals rest on the repr.
    """For `last`, the labels in `per` that are movements between balances, and do add up over time."""
    sign: str | None = None
    """The column that says which way each amount goes."""
    negative: list[Label] = []
    """The labels in `sign` whose amounts count against the total."""
    missing: list[int | float] = []
    """Numbers that stand for no value."""
    unit: str | None = None
    compare_within: dict[str, str] = {}
    """Groupings that compare fairly only within another: {"crew": "job"}."""

    @property
    def kept_apart_by(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.per, *self.also_per])))


class DateMeaning(_Section):
    missing: list[str] = []
    """Days that stand for no date, as ISO text."""
    not_before: str | None = None
    """The start of the span that this column ends. An end before it counts as missing."""


class TableMeaning(_Section):
    one_row_is: list[str] = []
    """The columns that tell rows apart."""
    time: str | None = None
    duplicates: Literal["keep", "drop"] = "keep"
    leave_out: dict[str, list[Label]] = {}
    count: dict[str, list[Label]] = {}
    """Labels and values that count, although code would leave them out or read them as missing."""
    headline: str | None = None
    """The column that leads the report, if the user names one."""
    measures: dict[str, MeasureMeaning] = {}
    """The one that the table is most likely about comes first."""
    dates: dict[str, DateMeaning] = {}
    periods: list[str] = []
    """Columns that hold one measure for one period each, oldest first."""
    outcome: str | None = None
    won: dict[str, list[Label]] = {}
    """With `lost`, the stages that make it a pipeline."""
    lost: dict[str, list[Label]] = {}
    dropped: dict[str, list[Label]] = {}
    """The stages of deals that ended undecided. Any other stage is open."""
    closed_on: str | None = None
    won_on: str | None = None
    """The day on which a deal was won, if that isn't `closed_on`."""
    left: dict[str, list[Label]] = {}
    """The statuses of staff or customers who have left."""
    left_on: str | None = None
    personal: dict[str, PersonalKind | Literal["none"]] = {}
    """The class of each column that holds personal data. `none` says that one doesn't."""


class Link(_Section):
    """Each row on the `from` side has at most one on the `to` side. Both read TABLE.COLUMN."""

    source: str = Field(alias="from")
    to: str

    @property
    def ends(self) -> tuple[str, str, str, str]:
        """The table and column that refer, and then those referred to."""
        table, _, column = self.source.partition(".")
        other, _, key = self.to.partition(".")
        return table, column, other, key


class Metric(_Section):
    means: str
    sql: str
    """One aggregate expression over TABLE.COLUMN names."""
    unit: str = ""


class Calendar(_Section):
    year_starts: Annotated[int, Field(ge=1, le=12)] = 1


class Semantics(_Section):
    """semantics.yaml"""

    tables: dict[str, TableMeaning] = {}
    joins: list[Link] = []
    metrics: dict[str, Metric] = {}
    calendar: Calendar = Calendar()

    def of(self, table: str) -> TableMeaning:
        return self.tables.get(table) or TableMeaning()


Basis = Literal["proven", "usual", "open", "stated", "suggested"]
"""Why a reading is in force. An open one is only the likeliest answer to a question."""


Lifting = Literal["", "kept", "as_it_stands"]
"""Why a calculation does without a rule: its script kept the rows, or the request spelt it out."""


class Choice(BaseModel):
    """One answer to a question."""

    label: str
    setting: str
    """As `--means` takes it."""

    @property
    def option(self) -> str:
        """As a user would type it."""
        is_plain = re.fullmatch(r"[\w=.-]+", self.setting)
        return f"--means {self.setting if is_plain else shlex.quote(self.setting)}"


TrapKind = Literal["", "unfilled", "extreme_rows", "given_weight"]
"""The traps that are handled unlike the others."""
EXTREME_ROWS: Final = "extreme_rows"
"""A kind of trap, and the recipe that verifies it and lists its rows."""
_KINDS_BY_PHRASE: dict[str, TrapKind] = {"seen.unfilled": "unfilled", "read.extremes": EXTREME_ROWS}


class Trap(BaseModel):
    """A way in which a table could mislead, and the reading that is in force."""

    table: str
    column: str = ""
    key: str
    """The key of semantics.yaml that settles it."""
    kind: TrapKind = Field(default="", repr=False)  # Stored seals rest on the repr.
    basis: Basis
    affects: list[str] = []
    """The columns that a figure must use to rest on it. With none, any figure from the table does."""
    evidence: list[dict[str, JsonValue]] = []
    """What was seen, as phrases of the catalogue."""
    reading: list[dict[str, JsonValue]] = []
    """What is done about it."""
    choices: list[Choice] = []
    """For an open one, the answers, with that in force first."""

    @property
    def lapses(self) -> bool:
        """Whether its rule holds only for the data in which it was seen, and could hide a real zero later."""
        return self.kind == "unfilled" and self.basis == "usual"

    @model_validator(mode="after")
    def _with_a_kind(self) -> Self:
        """Earlier runs stored none."""
        if "kind" not in self.model_fields_set:
            kinds = (_KINDS_BY_PHRASE.get(str(seen.get("phrase"))) for seen in self.evidence)
            self.kind = next(filter(None, kinds), "")
        return self


class Understanding(BaseModel):
    """The semantics in force for a run, with the traps behind them."""

    semantics: Semantics = Semantics()
    traps: list[Trap] = []
    file_digest: str = ""
    """Of the run's semantics.yaml as it was written."""
