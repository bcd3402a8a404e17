"""What a report said, kept so that its next version can say what changed."""

from datetime import date

from pydantic import BaseModel

from nbagents.records.insights import NamedInsight
from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.results import USABLE, Assumption, Calculation, Status
from nbagents.records.semantics import Metric


class KeptResult(BaseModel):
    """One result of an edition."""

    calculation: Calculation
    has_values: bool
    """A result that is disputed, private, or long and not shown keeps only its definition."""
    digest: str = ""
    """Of the values of a result that is left without them and isn't disputed."""
    status: Status
    recipe: str = ""
    """The digest of the decisions of the recipe that wrote its step, if one did."""
    is_prominent: bool = False
    """The text cites it, or it is of high importance."""

    @property
    def is_usable(self) -> bool:
        return self.status in USABLE


class RecipeTerms(BaseModel):
    """A reader's words for what a recipe's step measures, which are shorter than its definitions."""

    measure: str
    per_period: str
    """The same, where spans of time are compared by their mean period."""
    column: str
    """The one that holds the measure, in the step's tables."""
    group: str = ""
    """The rows that a finding is about."""
    has_true_zero: bool = True
    """If not, a change is given in the measure's unit."""


class Edition(BaseModel):
    """The figures and findings of a report, as they stood when it was delivered."""

    created: date
    language: str
    version: int = 1
    """Each revision adds one."""
    data: str
    """The digest of its tables and parameters."""
    queries: dict[str, str] = {}
    """The digest of each table's saved query."""
    period: ReportingPeriod | None = None
    is_of_period: bool = False
    """Whether it reports on that period, which may be no more than the last one in its data."""
    metrics: dict[str, Metric] = {}
    results: dict[str, KeptResult] = {}
    assumptions: dict[str, Assumption] = {}
    withheld: list[str] = []
    insights: list[NamedInsight] | None = None
    """None if its tables weren't searched."""
    baseline: "Edition | None" = None
    """The edition that its own "What changed" compared it with."""
    later_terms: dict[int, RecipeTerms] = {}
    """By step of the later run that is compared with it."""

    @property
    def reported_period(self) -> ReportingPeriod | None:
        return self.period if self.is_of_period else None

    def has_same_data(self, other: "Edition") -> bool:
        """Whether both are about the same rows and, if they name one, the same period."""
        spans = {(p.start, p.end) for p in (self.reported_period, other.reported_period) if p}
        return self.data == other.data and len(spans) < 2
