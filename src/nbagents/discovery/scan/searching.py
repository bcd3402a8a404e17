"""Running every search on each table, within a bound, and putting the findings in order."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from nbagents.discovery.scan.background import busy_few, idle_discounts
from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.changes import Clock
from nbagents.discovery.scan.changing_counts import changing_counts
from nbagents.discovery.scan.changing_means import changing_means, is_running_total
from nbagents.discovery.scan.counts import RowCounts, busier_entities
from nbagents.discovery.scan.derived_measures import is_status, reference
from nbagents.discovery.scan.few_people import is_about_enough
from nbagents.discovery.scan.joining import column_at, members_of, people_of, routes
from nbagents.discovery.scan.loaded_tables import FEWEST_ROWS, LoadedTable, load
from nbagents.discovery.scan.measures import has_no_plain_figure, is_plan, measures_of
from nbagents.discovery.scan.members import differing_members, lasting_z
from nbagents.discovery.scan.merging import merged
from nbagents.discovery.scan.naming import is_named
from nbagents.discovery.scan.ranking import ranked, weights_of
from nbagents.discovery.scan.recounting import recount
from nbagents.discovery.scan.relations import related_measures
from nbagents.discovery.scan.searched_rows import FEW_LABELS, Target
from nbagents.discovery.scan.significance import Tally
from nbagents.discovery.scan.subgroups import differing_groups
from nbagents.discovery.scan.tautologies import mark_tautologies
from nbagents.discovery.scan.turned_comparisons import reversed_comparisons
from nbagents.discovery.scan.unfinished import mark_unfinished
from nbagents.records.insights import ColumnPath, Insight, Measure, Scan
from nbagents.semantics import column_roles
from nbagents.semantics.label_roles import among
from nbagents.semantics.querying import CountedTables

MOST_TABLES = 6
DEEPLY_SEARCHED = 8
"""A table's further measures are not searched by pairs of columns, or over time inside subgroups."""


def search(counted: CountedTables) -> Scan:
    measures, tables = _worth_searching(counted, measures_of(counted)), counted.backend.tables
    weights, tally, outcome = weights_of(measures), Tally(), Scan()
    names = [name for name in dict.fromkeys(m.table for m in measures) if tables[name].rows >= FEWEST_ROWS]
    left_out = [f"{name}.{column.name}" for name in names[MOST_TABLES:] for column in tables[name].columns]
    batches: dict[tuple[str, ...], list[Measure]] = {}
    for measure in measures:
        if measure.table in names[:MOST_TABLES]:
            batches.setdefault((measure.table, *measure.keep), []).append(measure)
    searched = []
    for (name, *_), batch in batches.items():
        table = load(counted, batch, weights)
        people, found = (
            people_of(counted, name),
            list(_candidates(counted, table, weights, tally, outcome.unjudged)),
        )
        searched.append(
            ([c for c in found if not people or is_about_enough(c, table.rows, people)], table.share)
        )
        outcome.unfinished += [
            t.measure for t in table.targets if t.open_since is not None and t.measure.kind != "duration"
        ]
        if any(target.measure is measures[0] and _is_a_dial(target) for target in table.targets):
            outcome.running = measures[0].columns[0]
        left_out += [f"{path.table}.{path.column}" for path in table.left_out]
        if name == names[0]:
            outcome.background += [*busy_few(table), *idle_discounts(table)]
        outcome.sampled |= {name: len(table.rows)} if table.share < 1 else {}
    searched = [
        (merged([c for c in found if tally.passes(c.family, c.z)]), share) for found, share in searched
    ]
    best = ranked([candidate for found, _ in searched for candidate in found])
    for found, share in searched:
        if share < 1:
            refuted = recount(counted, [candidate for candidate in found if candidate in best], share)
            best = [candidate for candidate in best if candidate not in refuted]
    outcome.insights = [_as_written(c).model_copy(update={"p": tally.p(c.family, c.z)}) for c in best]
    for insight in outcome.insights:
        # An engine may add in any order, which shows in the last digits.
        for figure in ("inside", "outside", "usual", "size", "p"):
            setattr(insight, figure, float(f"{getattr(insight, figure):.10g}"))
    outcome.tests, outcome.left_out = tally.tests.total(), list(dict.fromkeys(left_out))
    return outcome


def _is_a_dial(target: Target) -> bool:
    """A balance or a headcount may keep rising too, without being a running total."""
    name = target.measure.columns[0].column if target.measure.columns else ""
    is_held = column_roles.says(name, "stock") and not column_roles.says(name, "dial", "running")
    return bool(target.rows.time) and not is_held and is_running_total(target)


def _as_written(found: Candidate) -> Insight:
    """A change in rows that all count against a total loses their sign, so that a cost can rise."""
    insight, target = found.insight, found.target
    measure = insight.measure
    is_signed = measure.kind == "column" and measure.value != reference(measure.columns[0])
    if not (target and is_signed and insight.time and not insight.peak):
        return insight
    if target.values[np.isin(target.rows.places, found.places)].max() > 0:
        return insight
    plain = measure.model_copy(
        update={"columns": measure.columns[:1], "value": reference(measure.columns[0])}
    )
    medians = insight.medians and (-insight.medians[0], -insight.medians[1])
    figures = {"inside": -insight.inside, "outside": -insight.outside, "medians": medians}
    return insight.model_copy(update={"measure": plain, **figures})


def _worth_searching(counted: CountedTables, measures: list[Measure]) -> list[Measure]:
    """Leaves out plans, tables of links, and the traits in a table that the headline's only looks up."""
    keys = Counter(link.ends[0] for link in counted.semantics.joins)
    reached = routes(counted, measures[0].table) if measures else {}

    def is_worth(measure: Measure) -> bool:
        table = counted.backend.tables[measure.table]
        if measure.table == measures[0].table or measure.kind not in ("column", "per_entity", "rows"):
            return True
        is_lookup = measure.table in reached and not counted.semantics.of(measure.table).time
        return not is_lookup and keys[measure.table] < len(table.columns)

    # Marks can't be compared as they stand, where a metric says what they are out of.
    terms = {path for m in measures if m.kind == "metric" and m.weight for path in m.columns}
    marks = [[path] for path in terms if column_roles.says(path.column, "mark", "possible")]
    plain = [m for m in measures if m.columns not in marks and not has_no_plain_figure(counted, m)]
    return [measure for measure in plain if is_worth(measure) and not is_plan(counted, measure)]


def _is_no_label(counted: CountedTables, path: ColumnPath) -> bool:
    """Whether a column looks like a measure, and the semantics have found it to be none."""
    column, table = column_at(counted, path), counted.backend.tables[path.table]
    is_number = column_roles.can_measure(column, table) and not column_roles.is_flag(column)
    return is_number and path.column not in counted.semantics.of(path.table).measures


def _candidates(
    counted: CountedTables,
    table: LoadedTable,
    weights: dict[str, float],
    tally: Tally,
    unjudged: list[ColumnPath],
) -> Iterator[Candidate]:
    """`unjudged` gains the columns whose groups differ, though not in a way that makes a finding."""
    rows, clock, found = table.rows, Clock(counted.semantics.calendar.year_starts), list[Candidate]()
    if len(rows) < FEWEST_ROWS:
        return
    mark_tautologies(table.targets)
    # A member's row for one period is whole, however recent it is.
    if table.targets and not rows.members:
        mark_unfinished(rows, table.targets)
    rates = [target.measure for target in table.targets if target.measure.kind == "rate"]
    outcomes = {rate.columns[0] for rate in rates if is_status(rate)}
    for place, target in enumerate(table.targets):
        # Where each member has a row a period, its mean is only its size.
        members = members_of(counted, target.measure.table)
        is_deep = place < DEEPLY_SEARCHED
        # How things turned out explains nothing that came before it.
        target.barred |= outcomes if target.measure.kind != "duration" else set()
        source = target.measure.columns[0]
        meaning = counted.semantics.of(source.table).measures.get(source.column)
        unfair = meaning.compare_within if meaning else {}
        for group in differing_groups(target, tally, pairs=is_deep):
            own = group.insight.where[len(target.scope) :]
            is_unfair = len(own) == 1 and own[0].column.column in unfair
            is_size = target.measure.add in ("sum", "last") and all(c.column in members for c in own)
            if target.measure.add in ("sum", "last") and not is_size:
                group.z = min(group.z, lasting_z(target, target.rows.meeting(own)))
                is_size = not tally.passes(group.family, group.z)
            is_size = is_size or all(c.column in target.sized_by for c in own)
            unjudged += [c.column for c in own if is_size and c.column not in unjudged]
            found += [] if is_unfair or is_size else [group]
        if target.measure.add == "last":
            lasting = differing_members(target, tally)
            found += [c for c in lasting if c.insight.where[-1].column.column not in unfair]
        found += changing_means(target, clock, tally, within=is_deep)
        found += reversed_comparisons(target, unfair, outcomes, tally) if is_deep else []
    yield from found
    yield from related_measures(table.targets, tally)
    # A flag's counts are its rate, a number's are its spread, and one status usually has most rows.
    measured = {path for target in table.targets for path in [*target.measure.columns, target.measure.per]}
    measured -= {
        ColumnPath(table=name, column=measure.sign)
        for name, meaning in counted.semantics.tables.items()
        for measure in meaning.measures.values()
        if measure.sign
    }
    # Every order has a first line, and fewer have a second.
    measured |= {g.path for g in rows.groupings if _is_no_label(counted, g.path)}
    labels = [g for g in rows.groupings if g.path not in measured and not is_named(g.path.column, "status")]
    # Rows of a budget beside the actual ones count nothing that happened.
    pers = {target.measure.per for target in table.targets}
    has_plan = any(len(among(column_at(counted, per).labels, "scenario")) > 1 for per in pers if per)
    for measure in [] if has_plan else table.counts:
        weight = weights[measure.name]
        if measure.kind == "per_entity":
            if table.share == 1:
                yield from busier_entities(rows, measure, weight, tally)
            continue
        counts = RowCounts(rows, measure, weight, tally)
        crowded = counts.crowded(labels)
        yield from crowded
        known = [c.insight.where[0] for c in crowded if len(c.insight.where) == 1]
        yield from counts.telling_words(labels, known)
        few = [grouping for grouping in labels if len(grouping) <= FEW_LABELS]
        yield from changing_counts(rows, few, measure, weight, clock, tally)
