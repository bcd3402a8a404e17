"""What a script leaves behind, and what checking it found."""

from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]
"""Safe as a file name, whoever wrote the record."""
Cell = int | float | str | None
"""Dates are ISO text and booleans are "true" or "false". None means not computable."""
CellKind = Literal["number", "label", "date"]
Importance = Literal["high", "medium", "low"]
Status = Literal["verified", "mismatch", "unchecked", "stale"]


class Field(BaseModel):
    name: str
    kind: CellKind
    unit: str = ""
    is_key: bool = False


class Calculation(BaseModel):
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

    @property
    def keys(self) -> list[Field]:
        return [field for field in self.fields if field.is_key]


class Assumption(BaseModel):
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
    description: str
    """What is plotted against what, written by code: the alt text."""
    shows: list[str]
    checked: bool = True
    """Whether code could compare the plotted values with the calculations in `shows`."""


class StepOutput(BaseModel):
    """results/NN/records.json"""

    calculations: list[Calculation] = []
    assumptions: list[Assumption] = []
    charts: list[Chart] = []
    notes: list[str] = []
    warnings: list[str] = []
    """For the user, such as a font to install."""
    inputs: list[str] = []
    """The tables and earlier calculations that the script read."""


class Verdict(BaseModel):
    status: Status
    reason: str = ""
    check: str | None = None
    """The query or script, relative to the run folder."""
    differing: list[str] = []
    """Where a mismatch lies. Never holds the check's values."""
    uses: list[str] = []
    """The tables and calculations that the check reads."""
    definition_digest: str = ""
    """The definition that the check was written for."""
    digest: str = ""
    """The script, helpers, check, definition, value and inputs that the verdict holds for."""


class Finding(BaseModel):
    """One reason why a run needs review."""

    kind: Literal[
        "bad_reference",
        "stray_number",
        "unbacked_claim",
        "false_claim",
        "altered",
        "judgement",
        "structure",
        "mismatch",
        "stale",
        "failed_step",
        "unsettled_reading",
    ]
    message: str
    quote: str = ""
    """The words in the report that it concerns."""

    @property
    def is_about_text(self) -> bool:
        """Whether rewriting the report can mend it."""
        return self.kind not in ("mismatch", "stale", "failed_step", "unsettled_reading")


class Audit(BaseModel):
    """audit_findings.json"""

    findings: list[Finding] = []
    withheld: list[str] = []
    """Sentences left out because a value in them is disputed or not computable."""
    figures_read: int = 0

    @property
    def outcome(self) -> Literal["pass", "needs_review"]:
        return "needs_review" if self.findings else "pass"
