"""Everything that a run's finished steps recorded, with the verdict on each as it now stands."""

from collections import Counter
from dataclasses import dataclass, field

from nbagents.records.plan import Step
from nbagents.records.reporting_period import Gap, ReportingPeriod
from nbagents.records.results import Assumption, Calculation, Chart, Finding, Status, Verdict
from nbagents.records.semantics import Lifting, Trap


@dataclass(frozen=True)
class LedgerEntry:
    """One calculation, under the name that reports know it by."""

    name: str
    """Unique in the run."""
    step: Step
    calculation: Calculation
    verdict: Verdict
    script: str
    """Relative to the run folder."""
    assumes: tuple[str, ...] = ()
    """The assumptions that it rests on, directly or through other calculations."""
    uses: tuple[str, ...] = ()
    """The calculations that its check builds on."""
    caveats: tuple[tuple[Trap, Lifting], ...] = ()
    """The traps that it rests on, each with why its rule isn't applied, if it isn't."""
    printed_definition: str = ""
    """With the period in words, if its definition names that."""


@dataclass
class Ledger:
    """A run's evidence. It is read from the folder by `load_ledger`, and never stored."""

    entries: dict[str, LedgerEntry] = field(default_factory=dict)
    charts: dict[str, Chart] = field(default_factory=dict)
    assumptions: dict[str, Assumption] = field(default_factory=dict)
    period: ReportingPeriod | None = None
    uses_period: bool = False
    """The user stated it, or a script or the text names it."""
    notes: list[str] = field(default_factory=list)
    lost: set[str] = field(default_factory=set)
    """The names of the results and charts of steps that have failed."""
    findings: list[Finding] = field(default_factory=list)
    """What is wrong with the evidence, whatever the text says of it."""

    @property
    def gaps(self) -> list[Gap]:
        """Those in the tables that results rest on. An unchecked result may rest on any."""
        sources = [entry.verdict.sources for entry in self.entries.values()]
        gaps = self.period.gaps if self.period else ()
        return [gap for gap in gaps if any(gap.table in tables or not tables for tables in sources)]

    def counts(self) -> Counter[Status]:
        return Counter(entry.verdict.status for entry in self.entries.values())
