"""Everything that a run's finished steps recorded, with the verdict on each as it now stands."""

from collections import Counter
from dataclasses import dataclass, field

from nbagents.records.plan import Step
from nbagents.records.results import Assumption, Calculation, Chart, Finding, Status, Verdict


@dataclass(frozen=True)
class Entry:
    name: str
    """Unique in the run, and the name that a report uses."""
    step: Step
    calculation: Calculation
    verdict: Verdict
    script: str
    """Relative to the run folder."""


@dataclass
class Ledger:
    entries: dict[str, Entry] = field(default_factory=dict)
    charts: dict[str, Chart] = field(default_factory=dict)
    assumptions: dict[str, Assumption] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Mismatches, stale verdicts, failed steps and unsettled readings."""

    def counts(self) -> Counter[Status]:
        return Counter(entry.verdict.status for entry in self.entries.values())
