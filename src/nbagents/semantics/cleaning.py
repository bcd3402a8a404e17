"""The rows and values that count. Scripts get them through pandas, and checks, separately, through SQL."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from nbagents.records.results import EVERYTHING
from nbagents.records.semantics import BLANK, LEFT_OUT, Label, Link, Semantics, TableMeaning
from nbagents.records.tables import Table
from nbagents.sources.seams import Dialect, Loader


@dataclass(frozen=True)
class Cleaning:
    """One table's rules for rows to leave out and for values that are missing. False if it has none."""

    table: Table
    drops_duplicates: bool
    leave_out: dict[str, list[Label]]
    missing: dict[str, Sequence[Label]]
    not_before: dict[str, str]
    wholes: list[tuple[Link, "Cleaning"]] = field(default_factory=list)
    """The tables whose left-out rows take this one's with them, as a cancelled order does its lines."""
    _found: list[tuple[Any, dict[str, Any]]] = field(default_factory=list, compare=False, repr=False)
    """What `_find` gave, since a script may load the table many times."""

    @classmethod
    def of(
        cls, table: Table, tables: Mapping[str, Table], semantics: Semantics, keep: Collection[str] = ()
    ) -> Self:
        """The rules on the columns in `keep` are lifted."""
        if EVERYTHING in keep:
            return cls(table, False, {}, {}, {})
        meaning = semantics.of(table.name)
        marks: dict[str, Sequence[Label]] = {name: m.missing for name, m in meaning.measures.items()}
        marks |= {name: dates.missing for name, dates in meaning.dates.items()}
        wholes = [
            (link, Cleaning(tables[other], False, labels, {}, {}))
            for link in semantics.joins
            for own, column, other, _ in [link.ends]
            if own == table.name != other
            and column not in keep
            and LEFT_OUT in meaning.leave_out.get(column, ())
            if other in tables and (labels := own_labels(semantics.of(other)))
        ]
        return cls(
            table,
            meaning.duplicates == "drop",
            {name: labels for name, labels in own_labels(meaning).items() if name not in keep},
            {name: values for name, values in marks.items() if values and name not in keep},
            {name: d.not_before for name, d in meaning.dates.items() if d.not_before and name not in keep},
            wholes,
        )

    def __bool__(self) -> bool:
        return bool(self.drops_duplicates or self.leave_out or self.missing or self.not_before or self.wholes)

    def __str__(self) -> str:
        """Changes with the rules, and is empty without any."""
        own = repr((self.drops_duplicates, self.leave_out, self.missing, self.not_before)) if self else ""
        return own + "".join(f" {link.source} {link.to} {whole}" for link, whole in self.wholes)

    def sql(self, dialect: Dialect) -> str:
        """A query for the table as it counts."""
        rows = dialect.quote(self.table.name)
        if self.drops_duplicates:
            once = dialect.quote(self.table.name + dialect.once)
            rows = f"{once if dialect.once else f'(SELECT DISTINCT * FROM {rows})'} AS {rows}"
        return f"SELECT {', '.join(self._selection(dialect))} FROM {rows} WHERE {self._counts(dialect)}"

    def frame(self, load: Loader, columns: Sequence[str] | None, dialect: Dialect, later: Any = False) -> Any:
        """The table as a script gets it: of pandas or of PySpark, as `load` gives it.

        `later` marks further rows of a pandas table to leave out.
        """
        frame = load(self.table.name, columns)
        if not self and later is False:
            return frame
        if isinstance(frame, pd.DataFrame):
            return next(iter(self.parts(load, [frame], later)))
        whole = load(self.table.name, None)
        whole = whole.dropDuplicates() if self.drops_duplicates else whole
        whole = whole.filter(self._counts(dialect)).selectExpr(*self._selection(dialect))
        return whole.select(*map(dialect.quote, frame.columns))

    def parts(
        self, load: Loader, frames: Iterable[pd.DataFrame], later: Any = False
    ) -> Iterable[pd.DataFrame]:
        """The same for the successive parts of a pandas table."""
        if not self._found:
            self._found.append(self._find(load))
        dropped, blank = self._found[0][0] | later, self._found[0][1]
        first = counted = 0
        for frame in frames:
            rows = slice(first, first + len(frame))
            for name in blank.keys() & set(frame.columns):
                cells = frame[name].astype("Int64") if frame[name].dtype.kind == "i" else frame[name]
                frame[name] = cells.mask(blank[name][rows])
            frame = frame[~dropped[rows]]
            if not any(frame.index.names):
                frame.index = pd.RangeIndex(counted, counted + len(frame))
            first, counted = rows.stop, counted + len(frame)
            yield frame

    def _column(self, load: Loader, name: str) -> Any:
        return load(self.table.name, [name]).reset_index(drop=not self.table.index)[name]

    def _find(self, load: Loader) -> tuple[Any, dict[str, Any]]:
        """Which rows are left out, and which values of each column are missing."""
        column = partial(self._column, load)
        dropped = np.zeros(self.table.rows, dtype=bool)
        if self.drops_duplicates:
            dropped |= _repeats((column(each.name) for each in self.table.columns), self.table.rows)
        for name, labels in self.leave_out.items():
            dropped |= _holds(column(name), labels)
        for link, whole in self.wholes:
            keys = whole._column(load, link.ends[3])[whole._find(load)[0]].dropna()
            dropped |= column(link.ends[1]).isin(keys).to_numpy(dtype=bool, na_value=False)
        blank = {name: _holds(column(name), marks) for name, marks in self.missing.items()}
        for name, start in self.not_before.items():
            ends, starts = column(name), column(start)
            if not self._are_times(name, start):
                ends, starts = ends.dt.normalize(), starts.dt.normalize()
            early = (ends < starts).to_numpy()
            blank[name] = blank.get(name, False) | (early & ~blank.get(start, np.False_))
        return dropped, blank

    def is_among(self, name: str, labels: Sequence[Label], dialect: Dialect) -> str:
        """SQL that is true, and otherwise false, where a column holds one of these labels."""
        cell, kind = dialect.quote(name), next(c.type for c in self.table.columns if c.name == name)
        values, holds_blank = [dialect.literal(label) for label in labels], False
        if kind == "text":
            # With only functions around the column, DuckDB works on each distinct label once.
            cell, texts = f"lower(trim({cell}))", [str(label).strip() for label in labels]
            values = [f"lower({dialect.literal(text)})" for text in texts]
            holds_blank = BLANK in map(str.lower, texts)
        elif kind in ("date", "datetime"):
            cell, values = f"CAST({cell} AS DATE)", [f"CAST({value} AS DATE)" for value in values]
        return f"coalesce({cell} IN ({', '.join(values)}), {str(holds_blank).lower()})"

    def is_blank(self, name: str, dialect: Dialect) -> str:
        """SQL that is true where a column's value counts as missing. Empty if none does."""
        tests = [self.is_among(name, self.missing[name], dialect)] if name in self.missing else []
        tests += [self.is_early(name, self.not_before[name], dialect)] if name in self.not_before else []
        return " OR ".join(tests)

    def is_early(self, end: str, start: str, dialect: Dialect) -> str:
        """SQL that is true where a span ends before a known start."""
        kind = "TIMESTAMP" if self._are_times(end, start) else "DATE"
        early = " < ".join(f"CAST({dialect.quote(name)} AS {kind})" for name in (end, start))
        marks = self.missing.get(start)
        return f"({early} AND NOT {self.is_among(start, marks, dialect)})" if marks else f"({early})"

    def _are_times(self, *names: str) -> bool:
        return all(column.type == "datetime" for column in self.table.columns if column.name in names)

    def _counts(self, dialect: Dialect) -> str:
        tests = [f"NOT {self.is_among(name, labels, dialect)}" for name, labels in self.leave_out.items()]
        for link, whole in self.wholes:
            _, column, other, key = map(dialect.quote, link.ends)
            gone = f"SELECT {key} FROM {other} WHERE NOT ({whole._counts(dialect)})"
            tests.append(f"NOT coalesce({column} IN ({gone}), false)")
        return " AND ".join(tests) or "true"

    def _selection(self, dialect: Dialect) -> list[str]:
        blank = {dialect.quote(c.name): self.is_blank(c.name, dialect) for c in self.table.columns}
        return [
            f"CASE WHEN {test} THEN NULL ELSE {name} END AS {name}" if test else name
            for name, test in blank.items()
        ]


def own_labels(meaning: TableMeaning) -> dict[str, list[Label]]:
    """For each column, the labels that are left out, other than by what they refer to."""
    lists = {
        name: [label for label in labels if label != LEFT_OUT] for name, labels in meaning.leave_out.items()
    }
    return {name: labels for name, labels in lists.items() if labels}


def in_views(sql: str, views: Mapping[str, str], semantics: Semantics, dialect: Dialect) -> str:
    """A query on the tables' views. Those of lines come outermost, to see the left-out orders."""
    lines = [
        name for name in views if any(LEFT_OUT in each for each in semantics.of(name).leave_out.values())
    ]
    sql = dialect.with_views(sql, {name: view for name, view in views.items() if name not in lines})
    referred_to = {link.ends[2] for link in semantics.joins}
    for name in sorted(lines, key=lambda name: name not in referred_to):
        sql = dialect.with_views(sql, {name: views[name]})
    return sql


def as_counted(
    sql: str,
    tables: Mapping[str, Table],
    semantics: Semantics,
    dialect: Dialect,
    keep: Mapping[str, Collection[str]] | None = None,
) -> str:
    """A query over the rows and values that count. `keep` lifts the rules on some columns of a table."""
    rules = (
        Cleaning.of(table, tables, semantics, (keep or {}).get(name, ())) for name, table in tables.items()
    )
    return in_views(sql, {rule.table.name: rule.sql(dialect) for rule in rules if rule}, semantics, dialect)


def _holds(cells: "pd.Series[Any]", labels: Sequence[Label]) -> Any:
    if cells.dtype.kind == "M":
        return np.isin(cells.to_numpy("datetime64[D]"), np.array(labels, dtype="datetime64[D]"))
    if cells.dtype.kind in "biuf":
        return cells.isin(labels).to_numpy(dtype=bool, na_value=False)
    wanted = {str(label).strip().lower() for label in labels}
    codes, values = pd.factorize(cells)
    # A missing cell has the code -1.
    return np.array([*(value.strip().lower() in wanted for value in values), BLANK in wanted])[codes]


def _repeats(columns: Iterable["pd.Series[Any]"], rows: int) -> Any:
    """Which rows repeat an earlier one. A column at a time, so that a big table fits in memory."""
    places, groups, repeats = np.arange(rows), np.zeros(rows, np.int64), np.zeros(rows, bool)
    for column in columns:
        cells = column.take(places) if len(places) < rows else column
        codes, values = pd.factorize(cells.map(repr) if cells.dtype == object else cells)
        groups = pd.factorize(groups * (len(values) + 1) + codes + 1)[0]
        # A row that stands alone by now repeats none.
        has_twin = np.bincount(groups)[groups] > 1
        places, groups = places[has_twin], groups[has_twin]
    repeats[places] = pd.Series(groups).duplicated()
    return repeats
