"""Running every search on one loaded table."""

from collections.abc import Iterator

import numpy as np

from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.changes import Clock
from nbagents.discovery.scan.changing_counts import changing_counts
from nbagents.discovery.scan.changing_means import changing_means
from nbagents.discovery.scan.counts import RowCounts, busier_entities
from nbagents.discovery.scan.derived_measures import is_status
from nbagents.discovery.scan.ended_rows import joiners
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.joining import column_at, line_dimensions, members_of
from nbagents.discovery.scan.leavers import Leavers
from nbagents.discovery.scan.loaded_tables import FEWEST_ROWS, LoadedTable
from nbagents.discovery.scan.members import differing_members, lasting_z
from nbagents.discovery.scan.naming import is_named
from nbagents.discovery.scan.relations import related_measures
from nbagents.discovery.scan.scores import standardised
from nbagents.discovery.scan.searched_rows import FEW_LABELS, Target
from nbagents.discovery.scan.significance import Tally
from nbagents.discovery.scan.subgroups import differing_groups
from nbagents.discovery.scan.tautologies import mark_tautologies
from nbagents.discovery.scan.turned_comparisons import reversed_comparisons
from nbagents.discovery.scan.unfinished import fully_listed, mark_unfinished
from nbagents.records.insights import ColumnPath, Measure
from nbagents.semantics import column_roles
from nbagents.semantics.endings import pipeline_of
from nbagents.semantics.label_roles import among
from nbagents.semantics.querying import CountedTables

DEEPLY_SEARCHED = 8
"""A table's further measures are not searched by pairs of columns, or over time inside subgroups."""
LARGEST_FOLLOWED = 12
TIED_TO_TIME = 0.8


class TableSearch:
    def __init__(self, counted: CountedTables, table: LoadedTable, tally: Tally) -> None:
        self._counted, self._table, self._tally = counted, table, tally
        self._clock = Clock(counted.semantics.calendar.year_starts)
        self.unjudged: list[ColumnPath] = []
        """The columns whose groups differ, though not in a way that makes a finding."""

    def candidates(self, weights: dict[str, float]) -> list[Candidate]:
        rows, targets = self._table.rows, self._table.targets
        if len(rows) < FEWEST_ROWS:
            return []
        mark_tautologies(targets)
        # A member's row for one period is whole, however recent it is.
        if targets and not rows.members:
            mark_unfinished(rows, targets)
        return [*self._in_means(), *related_measures(targets, self._tally), *self._in_counts(weights)]

    def _in_means(self) -> Iterator[Candidate]:
        targets, tally = self._table.targets, self._tally
        outcomes = {
            t.measure.columns[0] for t in targets if t.measure.kind == "rate" and is_status(t.measure)
        }
        for place, target in enumerate(targets):
            is_deep = place < DEEPLY_SEARCHED
            # How things turned out explains nothing that came before it.
            target.barred |= outcomes if target.measure.kind != "duration" else set()
            target.barred |= line_dimensions(self._counted, target.measure)
            source = target.measure.columns[0]
            meaning = self._counted.semantics.of(source.table).measures.get(source.column)
            unfair = meaning.compare_within if meaning else {}
            for group in differing_groups(target, tally, pairs=is_deep):
                own = group.insight.where[len(target.scope) :]
                if self._is_only_size(target, group):
                    self.unjudged += [condition.column for condition in own]
                elif len(own) > 1 or own[0].column.column not in unfair:
                    yield group
            if target.measure.add == "last":
                lasting = differing_members(target, tally)
                yield from (c for c in lasting if c.insight.where[-1].column.column not in unfair)
            yield from changing_means(target, self._clock, tally, within=is_deep)
            yield from reversed_comparisons(target, unfair, outcomes, tally) if is_deep else []

    def _is_only_size(self, target: Target, group: Candidate) -> bool:
        """Where each member has a row a period, its mean is only its size. Lowers `z` to that of members."""
        own = group.insight.where[len(target.scope) :]
        if all(condition.column in target.sized_by for condition in own):
            return True
        if target.measure.add not in ("sum", "last"):
            return False
        if all(condition.column in members_of(self._counted, target.measure.table) for condition in own):
            return True
        group.z = min(group.z, lasting_z(target, target.rows.meeting(own)))
        return not self._tally.passes(group.family, group.z)

    def _in_counts(self, weights: dict[str, float]) -> Iterator[Candidate]:
        table, rows, tally = self._table, self._table.rows, self._tally
        # Rows of a budget beside the actual ones count nothing that happened.
        pers = (column_at(self._counted, t.measure.per) for t in table.targets if t.measure.per)
        if any(len(among(per.labels, "scenario")) > 1 for per in pers):
            return
        labels = self._counted_labels()
        few = [grouping for grouping in labels if len(grouping) <= FEW_LABELS]
        for measure in table.counts:
            weight = weights[measure.name]
            if measure.kind == "per_entity":
                yield from busier_entities(rows, measure, weight, tally) if table.share == 1 else []
            elif measure.name in table.ends:
                yield from Leavers(rows, table.ends[measure.name], few, measure).changes(self._clock, tally)
            else:
                counts = RowCounts(rows, measure, weight, tally)
                yield from (crowded := counts.crowded(labels))
                known = [c.insight.where[0] for c in crowded if len(c.insight.where) == 1]
                yield from counts.telling_words(labels, known)
                # Of hundreds of customers or products, a large one that stops is news.
                many = [g for g in labels if g not in few and column_roles.says(g.path.column, "entity")]
                followed = [*few, *(grouping.largest(LARGEST_FOLLOWED) for grouping in many[:2])]
                yield from self._counts_over_time(measure, followed, weight)

    def _counts_over_time(self, measure: Measure, by: list[Grouping], weight: float) -> Iterator[Candidate]:
        counted, rows = self._counted, self._table.rows
        is_by_closing = rows.time and column_roles.says(rows.time.column, "closing_date", "planned")
        if not rows.time or (is_by_closing and pipeline_of(counted, counted.backend.tables[measure.table])):
            return  # Open deals thin out into the future.
        if any(t.measure.part and t.measure.part.name == "left" for t in self._table.targets):
            measure = next(iter(joiners(counted, measure)), measure)
        dated = fully_listed(rows, self._table.targets)
        if not dated.any():
            return
        rows, by = rows.among(dated), [grouping.among(dated) for grouping in by]
        # A label that stands for a stretch of time, as a campaign's does, comes and goes by definition.
        dates = standardised(rows.moments.astype(np.int64).astype(float))
        by = [g for g in by if len(g) < 4 or g.levels(dates).var() < TIED_TO_TIME]
        yield from changing_counts(rows, by, measure, weight, self._clock, self._tally)

    def _counted_labels(self) -> list[Grouping]:
        """A flag's counts are its rate, a number's are its spread, and one status usually has most rows."""
        measured = {path for t in self._table.targets for path in [*t.measure.columns, t.measure.per]}
        measured |= {path for t in self._table.targets if t.measure.means for path in t.fixed_by}
        measured -= {
            ColumnPath(table=name, column=measure.sign)
            for name, meaning in self._counted.semantics.tables.items()
            for measure in meaning.measures.values()
            if measure.sign
        }
        return [
            grouping
            for grouping in self._table.rows.groupings
            if grouping.path not in measured and not is_named(grouping.path.column, "status")
            if not self._is_no_label(grouping.path)
        ]

    def _is_no_label(self, path: ColumnPath) -> bool:
        """A number that the semantics found to be no measure. Fewer orders have a line 2 than a line 1."""
        column, table = column_at(self._counted, path), self._counted.backend.tables[path.table]
        is_number = column_roles.can_measure(column, table) and not column_roles.is_flag(column)
        return is_number and path.column not in self._counted.semantics.of(path.table).measures
