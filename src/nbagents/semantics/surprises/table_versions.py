"""A table as a run had it and as it now is, and a question about the difference."""

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from nbagents.records.semantics import Semantics, TableMeaning
from nbagents.records.tables import Column, Table
from nbagents.semantics.dated_tables import time_column
from nbagents.semantics.event_dates import coverage_of
from nbagents.semantics.partial_periods import Coverage
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statements import Place


def as_option(flag: str, value: str) -> str:
    """As a user would type it."""
    return f"{flag} " + (value if re.fullmatch(r"[\w=.-]+", value) else shlex.quote(value))


@dataclass(frozen=True)
class Surprise:
    """A way in which new data is not what the run was made for."""

    text: str
    confirmation: str = ""
    """What `--confirm` takes to say that it is right. Empty if only a statement can say that."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Other answers, each with its option, the likeliest first."""

    @property
    def choices(self) -> dict[str, str]:
        agreed = {"The data is right as it is": as_option("--confirm", self.confirmation)}
        return {**self.options, **(agreed if self.confirmation else {})}


@dataclass(frozen=True)
class TableVersions:
    old: Table
    new: Table
    old_semantics: Semantics
    before: CountedTables | None
    """None if only the profile is left of the earlier rows, as on Spark or in a git clone."""
    now: CountedTables
    used: Collection[str]
    """The columns that scripts and checks read."""
    scripts_say: Collection[str]
    """The definitions of the results, and the texts in the scripts."""
    result_units: Mapping[str, set[str]]
    """For each column, the units of the results that rest on it."""
    stated: Mapping[Place, Any]
    """All that the user says about the tables."""
    just_stated: Collection[Place]
    """What they said for this refresh."""
    ancestors: Sequence[Table]
    """Its versions before the old one."""

    @property
    def old_meaning(self) -> TableMeaning:
        return self.old_semantics.of(self.old.name)

    @property
    def new_meaning(self) -> TableMeaning:
        return self.now.semantics.of(self.new.name)

    @cached_property
    def columns(self) -> list[tuple[Column, Column]]:
        """Those that both have: as it was, and as it is."""
        now = {column.name: column for column in self.new.columns}
        return [(was, now[was.name]) for was in self.old.columns if was.name in now]

    @cached_property
    def measures(self) -> list[tuple[Column, Column]]:
        """Those of the columns that are amounts which the analysis uses."""
        return [
            (was, now)
            for was, now in self.columns
            if was.name in self.used and was.name in self.old_meaning.measures
            if {was.type, now.type} <= {"integer", "number"}
        ]

    @cached_property
    def time(self) -> Column | None:
        """The old table's dates, if the new one has them too."""
        time = time_column(self.old, self.old_semantics)
        dated = [was for was, now in self.columns if {was.type, now.type} <= {"date", "datetime"}]
        return time if time in dated and time and time.maximum else None

    @cached_property
    def old_days(self) -> Coverage | None:
        return coverage_of(self.before, self.old, self.time) if self.time and self.before else None

    @cached_property
    def new_days(self) -> Coverage | None:
        return coverage_of(self.now, self.new, self.time) if self.time else None

    @property
    def old_end(self) -> date:
        assert self.time
        return self.old_days.last if self.old_days else date.fromisoformat(str(self.time.maximum)[:10])

    @cached_property
    def row_sets(self) -> list[str]:
        """SQL for all the new rows, and for the later ones, whose change a long history would hide."""
        if not (self.time and self.new_days and self.new_days.first <= self.old_end < self.new_days.last):
            return ["true"]
        return ["true", f"CAST({self.quote(self.time.name)} AS DATE) > DATE '{self.old_end}'"]

    def quote(self, name: str) -> str:
        return self.now.backend.dialect.quote(name)

    def subject(self, *parts: str) -> str:
        """Such as `orders.amount.scale`."""
        return ".".join([self.new.name, *parts])
