"""A table under examination, and what a detector says of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nbagents.records.semantics import Basis, Semantics, TableMeaning, Trap, TrapKind
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.cleaning import Cleaning
from nbagents.semantics.querying import CountedTables
from nbagents.sources.reading_notes import Phrase, excerpt, listed, phrase
from nbagents.sources.seams import Dialect

SAMPLE_ROWS = 10_000
BIG = 100_000
"""Rows from which a query is worth a cheaper test first."""
MOST_MEASURES, MOST_LABELS = 12, 8
MANY_LEAVERS = 10


@dataclass(frozen=True)
class Suspicion:
    """A reading that a detector proposes: `key` of `column` should be `value`."""

    column: str
    key: str
    value: Any
    basis: Basis
    evidence: Phrase
    others: Sequence[Any] = ()
    """The other values that the key could take, if the user is asked."""
    companions: dict[str, Any] = field(default_factory=dict)
    """Further keys of the column that this reading needs."""
    follows: Sequence[str] = ()
    """The amounts that come before it: those that a running total adds up, or itself in one currency."""
    alike: Sequence[str] = ()
    """Further columns for which it holds, as does the user's answer."""
    cautions: Sequence[Phrase] = ()
    """What else a reader must know of figures that rest on it."""
    kind: TrapKind = ""


def caution(table: Table, column: str, seen: Phrase) -> Trap:
    """A trap that is only pointed out, since no key settles it."""
    return Trap(table=table.name, column=column, key="", basis="proven", affects=[column], evidence=[seen])


@dataclass
class Specimen:
    """One table, with the rules that are in force so far."""

    table: Table
    counted: CountedTables

    @property
    def meaning(self) -> TableMeaning:
        return self.counted.semantics.of(self.table.name)

    @property
    def rules(self) -> Cleaning:
        return Cleaning.of(self.table, self.counted.backend.tables, self.counted.semantics)

    @property
    def dialect(self) -> Dialect:
        return self.counted.backend.dialect

    def count_distinct(self, columns: Sequence[Column | str]) -> int:
        cells = ", ".join(map(self.quote, columns))
        return int(self.select([f"count(DISTINCT {self.dialect.fingerprint}({cells}))"])[0][0])

    def ending_early(self, keys: Sequence[str]) -> list[Phrase]:
        """Names the series that stop well before the others do, and so are missing from the later figures."""
        time = self.meaning.time
        if not (time and keys and self.table.rows <= SAMPLE_ROWS and set(keys) <= set(self.sample)):
            return []
        times = self.sample.dropna(subset=time).sort_values(time).groupby(list(keys))[time]
        ends, steps = times.max(), times.diff()
        steps = steps[steps > steps.min() * 0]
        early = ends[ends < ends.max() - steps.median() / 2] if len(steps) else ends[:0]
        if len(early) >= MANY_LEAVERS and early.nunique() > 2:
            return []  # They come and go, as a business's customers do.
        names = (
            excerpt(" ".join(map(str, key)) if isinstance(key, tuple) else str(key)) for key in early.index
        )
        return (
            [phrase("seen.ends_early", labels=listed(names), end=str(early.max())[:10])] if len(early) else []
        )

    def as_read(self) -> "Specimen":
        return Specimen(self.table, CountedTables(self.counted.backend, Semantics()))

    def quote(self, column: Column | str) -> str:
        return self.dialect.quote(column if isinstance(column, str) else column.name)

    def select(self, selection: Sequence[str], rest: str = "") -> list[tuple[Any, ...]]:
        return self.counted.select(self.table.name, selection, rest)

    @cached_property
    def measures(self) -> list[Column]:
        """The first few numbers, apart from yes-or-no columns."""
        columns = {column.name: column for column in self.table.columns}
        stated = (columns[name] for name in self.meaning.measures if name not in self.meaning.periods)
        return [c for c in stated if c.type != "text" and not roles.is_flag(c)][:MOST_MEASURES]

    @cached_property
    def labels(self) -> list[Column]:
        """Columns whose values recur, those with a few groups first."""
        found = [*roles.groupings(self.table), *roles.entities(self.table)]
        measured = {column.name for column in self.measures if column.distinct > 8}
        by_name = {c.name: c for c in found if c.name not in measured and not c.personal}
        return list(by_name.values())[:MOST_LABELS]

    @cached_property
    def keys(self) -> list[Column]:
        """Columns of ids that recur a few times each, as an order's does on its lines."""
        rows = self.table.rows
        found = [
            column
            for column in self.table.columns
            if max(4, rows / 50) <= column.distinct < rows - column.missing
            and roles.may_identify(column, self.table)
        ]
        return sorted(found, key=lambda column: (not roles.is_named_id(column), -column.distinct))[:4]

    @property
    def lines(self) -> list[Column]:
        """Columns that number the lines of an order."""
        return [
            column for column in self.table.columns if column.type == "integer" and roles.says(column, "line")
        ]

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The first rows of the columns above, and of the time."""
        columns = [column.name for column in (*self.measures, *self.labels, *self.keys, *self.lines)]
        names = dict.fromkeys([*columns, *filter(None, [self.meaning.time])])
        selection, table = ", ".join(map(self.quote, names)), self.quote(self.table.name)
        frame: pd.DataFrame = self.counted.aggregate(
            f"SELECT {selection} FROM {table} LIMIT {SAMPLE_ROWS}"
        ).to_pandas(date_as_object=False)
        numbers = [column.name for column in self.measures]
        frame[numbers] = frame[numbers].astype(float).where(np.isfinite)
        return frame
