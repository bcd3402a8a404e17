"""What a script leaves behind, and what checking it found."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from nbagents.records.chart_records import ChartRequest

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
"""Safe as a file name, whoever wrote the record."""
Cell = int | float | str | None
"""Dates are ISO text and booleans are "true" or "false". None means not computable."""
CellKind = Literal["number", "label", "date", "boolean"]
Importance = Literal["high", "medium", "low"]
IMPORTANCES: tuple[Importance, ...] = ("high", "medium", "low")
Status = Literal["verified", "mismatch", "unchecked", "stale"]
USABLE: tuple[Status, ...] = ("verified", "unchecked")
Excuse = Literal["impossible", "priority"]
"""Why a value may go unchecked in a run that passes: no check could match it, or the user chose so."""

MAX_ROWS = 1000
MAX_COLUMNS = 30
"""Of a recorded table."""
EVERYTHING = "*"
"""In place of a column whose rules are lifted: the table as it was read."""


class Field(BaseModel, frozen=True):
    """A column of a recorded table."""

    name: str
    kind: CellKind
    unit: str = ""
    is_key: bool = False


class Calculation(BaseModel):
    """A recorded result, with the definition from which a check computes it again."""

    name: Name
    definition: str
    kind: CellKind | Literal["table", "derived"]
    unit: str = ""
    """Free text such as "KRW" or "orders". "%" runs from 0 to 100; a rate is written "KRW/day"."""
    importance: Importance = "medium"
    value: Cell = None
    """For a derived table, the digest of its file."""
    fields: list[Field] = []
    """A table's columns, keys first."""
    rows: list[list[Cell]] = []
    collection: Literal["list", "set"] | None = None
    """Set if the table stands for one: a list is keyed by position, and a set by its items."""
    row_count: int | None = None
    """Of a derived table."""

    @property
    def items(self) -> list[Cell]:
        """Of a list or a set."""
        return [row[-1] for row in self.rows] if self.collection else []

    @property
    def as_field(self) -> Field:
        """A single value, described as a column is."""
        kind = "label" if self.kind == "table" or self.kind == "derived" else self.kind
        return Field(name=self.name, kind=kind, unit=self.unit)

    @property
    def is_frame(self) -> bool:
        """Whether it comes back as a DataFrame."""
        return bool(self.fields) and not self.collection

    @property
    def keys(self) -> list[Field]:
        return [field for field in self.fields if field.is_key]


class Assumption(BaseModel):
    """A number that was chosen, not measured."""

    name: str
    value: int | float
    definition: str
    unit: str = ""
    kind: Literal["assumption", "target"] = "assumption"


class Chart(BaseModel):
    name: Name
    path: str
    """The PNG, relative to the run folder."""
    title: str
    title_parts: list[str] = []
    """The title as it was written: its words and the names of the labels that it prints, in turn."""
    description: str
    """What is plotted against what, written by code: the alt text."""
    labels: dict[str, str] = {}
    """What its axes call each column, where the script chose that."""
    shows: list[str]
    """The calculations that it draws. A source table that it draws is among the step's reads."""
    drawing: dict[str, str] = {}
    """The digest of its PNG, to the digest of what was asked for. Pixels differ from machine to machine."""
    checked: bool = True
    """Whether code could compare the plotted values with the calculations in `shows`."""
    request: ChartRequest | None = None
    """None if the script drew it by hand."""


class Reads(BaseModel):
    """What a script really read, as `kit` noted it."""

    tables: dict[str, list[str]] = {}
    """Source and derived tables, each with the columns that were used."""
    loaded: dict[str, list[str]] = {}
    """The same tables, each with all the columns that the script could see."""
    kept: dict[str, list[str]] = {}
    """For a source table, the columns whose left-out rows and missing marks it asked to keep."""
    parameters: list[str] = []
    results: list[str] = []
    """The calculations and assumptions of earlier steps."""
    period: bool = False
    files: list[str] = []
    """Modules and other files that the user keeps in code/, by their path in it."""


class StepOutput(BaseModel):
    """results/NN/records.json"""

    calculations: list[Calculation] = []
    assumptions: list[Assumption] = []
    charts: list[Chart] = []
    notes: list[str] = []
    warnings: list[str] = []
    """For the user, such as a font to install."""
    reads: Reads = Reads()

    def repeats(self, other: "StepOutput") -> bool:
        """Whether all that it has recorded so far is in `other` too."""
        lists = ("calculations", "assumptions", "charts", "notes")
        return all(item in getattr(other, name) for name in lists for item in getattr(self, name))


@dataclass(frozen=True)
class Check:
    """The second computation of a calculation."""

    kind: Literal["sql", "py", "none"]
    text: str
    """The query, the script, or why there is no check."""
    excuse: Excuse | None = None


class Verdict(BaseModel):
    """What checking one calculation found."""

    status: Status
    reason: str = ""
    excuse: Excuse | None = None
    check: str | None = None
    """The query or script, relative to the run folder."""
    differing: list[str] = []
    """Where a mismatch lies. Never holds the check's values."""
    uses: dict[str, list[str]] = {}
    """The tables, calculations and assumptions that the check reads, each with the columns that it names."""
    sources: dict[str, list[str]] = {}
    """The source tables and columns behind the check, through all that it builds on."""
    objections: list[str] = []
    """How it goes against the semantics. With any, it is in dispute although its check agrees."""
    counts_later_rows: bool = False
    """Rows after the end of a stated period make a difference to it."""
    definition_digest: str = ""
    """The definition that the check was written for."""
    digest: str = ""
    """The script, helpers, check, definition, value and inputs that the verdict holds for."""

    @property
    def is_usable(self) -> bool:
        """Whether its value may be shown."""
        return self.status in USABLE

    @property
    def lacks_check(self) -> bool:
        """Whether a Validator should be asked for one."""
        return self.status == "stale" or (self.status == "unchecked" and not self.excuse)


class Finding(BaseModel):
    """One reason why a run needs review."""

    kind: Literal[
        "bad_reference",
        "stray_number",
        "unbacked_claim",
        "false_claim",
        "carried_over",
        "altered",
        "reworded",
        "judgement",
        "structure",
        "mismatch",
        "stale",
        "unchecked",
        "unaudited",
        "outdated",
        "failed_step",
        "unsettled_reading",
        "open_question",
        "period_in_doubt",
    ]
    message: str
    quote: str = ""
    """The words in the report that it concerns."""
    subject: str = ""
    """The calculation, step or column that it concerns, for a report in another language than `message`."""

    @property
    def is_about_text(self) -> bool:
        """Whether rewriting the report can mend it."""
        return self.kind in (
            "bad_reference",
            "stray_number",
            "unbacked_claim",
            "false_claim",
            "carried_over",
            "altered",
            "judgement",
            "structure",
        )

    def __str__(self) -> str:
        return f"{self.message} (“{self.quote}”)" if self.quote else self.message
