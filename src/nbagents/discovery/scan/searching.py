"""Searching a run's tables, within a bound, and putting the findings in order."""

from collections import Counter

import numpy as np

from nbagents.discovery.scan.background import busy_few, idle_discounts
from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.changing_means import is_running_total
from nbagents.discovery.scan.derived_measures import unsigned
from nbagents.discovery.scan.few_people import is_about_enough
from nbagents.discovery.scan.joining import column_at, people_of, routes
from nbagents.discovery.scan.loaded_tables import FEWEST_ROWS, load
from nbagents.discovery.scan.measures import has_no_plain_figure, is_plan, measures_of
from nbagents.discovery.scan.merging import merged
from nbagents.discovery.scan.naming import is_named
from nbagents.discovery.scan.ranking import ranked, weights_of
from nbagents.discovery.scan.recounting import recount
from nbagents.discovery.scan.searched_rows import Target
from nbagents.discovery.scan.significance import Tally
from nbagents.discovery.scan.table_search import TableSearch
from nbagents.records.insights import Insight, Measure, Part, Scan
from nbagents.semantics import column_roles
from nbagents.semantics.querying import CountedTables

MOST_TABLES = 6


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
        people, own = people_of(counted, name), TableSearch(counted, table, tally)
        found = [c for c in own.candidates(weights) if not people or is_about_enough(c, table, people)]
        searched.append((found, table.share))
        outcome.unjudged = list(dict.fromkeys([*outcome.unjudged, *own.unjudged]))
        waiting = [
            t.measure for t in table.targets if t.open_since is not None and t.measure.kind != "duration"
        ]
        # Leaving has been searched by its own date.
        outcome.unfinished += [m for m in waiting if not (table.ends and m.is_outcome)]
        if any(target.measure is measures[0] and _is_a_dial(target) for target in table.targets):
            outcome.running = measures[0].columns[0]
        left_out += [f"{path.table}.{path.column}" for path in table.left_out]
        if name == names[0]:
            outcome.background += [*busy_few(table), *idle_discounts(table)]
        outcome.sampled |= {name: len(table.rows)} if table.share < 1 else {}
    outcome.insights = _best(counted, searched, tally)
    outcome.tests, outcome.left_out = tally.tests.total(), list(dict.fromkeys(left_out))
    return outcome


def _best(
    counted: CountedTables, searched: list[tuple[list[Candidate], float]], tally: Tally
) -> list[Insight]:
    """From each table's candidates and the share of its rows that was searched."""
    searched = [
        (merged([c for c in found if tally.passes(c.family, c.z)]), share) for found, share in searched
    ]
    best = ranked([candidate for found, _ in searched for candidate in found])
    for found, share in searched:
        if share < 1:
            refuted = recount(counted, [candidate for candidate in found if candidate in best], share)
            best = [candidate for candidate in best if candidate not in refuted]
    insights = [_as_written(c).model_copy(update={"p": tally.p(c.family, c.z)}) for c in best]
    for insight in insights:
        # An engine may add in any order, which shows in the last digits.
        for figure in ("inside", "outside", "usual", "size", "p"):
            setattr(insight, figure, float(f"{getattr(insight, figure):.10g}"))
    return insights


def _is_a_dial(target: Target) -> bool:
    """A balance or a headcount may keep rising too, without being a running total."""
    name = target.measure.columns[0].column if target.measure.columns else ""
    is_held = column_roles.says(name, "stock") and not column_roles.says(name, "dial", "running")
    return bool(target.rows.time) and not is_held and is_running_total(target)


def _as_written(found: Candidate) -> Insight:
    """A change in rows that all count against a total loses their sign, so that a cost can rise."""
    insight, target = found.insight, found.target
    measure = insight.measure
    is_signed = measure.kind == "column" and measure.value != unsigned(measure).value
    if not (target and is_signed and insight.time and not insight.peak):
        return insight
    if target.values[np.isin(target.rows.places, found.places)].max() > 0:
        return insight
    medians = insight.medians and (-insight.medians[0], -insight.medians[1])
    figures = {"inside": -insight.inside, "outside": -insight.outside, "medians": medians}
    return insight.model_copy(update={"measure": unsigned(measure), **figures})


def _is_a_deduction(counted: CountedTables, measure: Measure) -> bool:
    column = column_at(counted, measure.columns[0]) if measure.kind == "column" else None
    return bool(column and (column.mean or 0) < 0 and is_named(column.name, "side_amount"))


def _has_no_level(counted: CountedTables, measure: Measure) -> bool:
    """A price that is for one piece or for a hundred, or what a line has yet to get, which shows its age."""
    if measure.kind != "column":
        return False
    name, columns = measure.columns[0].column, counted.backend.tables[measure.table].columns
    if measure.add == "mean" and column_roles.says(name, "price"):
        return any(column_roles.is_price_unit(column) and column.distinct > 1 for column in columns)
    return column_roles.words_in(name)[:3] == ["still", "to", "be"]


def _only_accumulates(counted: CountedTables, measure: Measure) -> bool:
    """A year-to-date figure, or a balance that each row moves, repeats what the rows' own amounts show."""
    if measure.kind != "column" or not counted.semantics.of(measure.table).time:
        return False
    name = measure.columns[0].column
    stated = counted.semantics.of(measure.table).measures[name].add
    is_running = stated in ("last", "mean") and column_roles.says(name, "running")
    is_moved = stated == "mean" and column_roles.says(name, "held_money")
    return (is_running or is_moved) and not column_roles.says(name, "averaged")


def _shows_only_progress(measure: Measure, ending: Part | None) -> bool:
    """A deal's probability and age, or a member's tenure, follow from when it began and how it ended."""
    if not (ending and measure.kind == "column"):
        return False
    if ending.name == "decided":
        return is_named(measure.name, "by_stage", "record_age", "tenure")
    return bool(ending.date) and is_named(measure.name, "tenure")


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
    # A score's own column would repeat its findings.
    marks += [m.columns for m in measures if m.means and len(m.columns) == 1]
    plain = [
        m for m in measures if (m.means or m.columns not in marks) and not has_no_plain_figure(counted, m)
    ]
    # A lower figure would be a larger discount.
    plain = [m for m in plain if m is measures[0] or not _is_a_deduction(counted, m)]
    plain = [m for m in plain if m is measures[0] or not _only_accumulates(counted, m)]
    plain = [m for m in plain if m is measures[0] or not _has_no_level(counted, m)]
    # The size of all deals and the win rate tell more apart than the amount won does.
    plain = [m for m in plain if not (m.part and m.part.name == "won")]
    ended = {m.table: m.part for m in measures if m.part and m.kind == "rate"}
    plain = [m for m in plain if not _shows_only_progress(m, ended.get(m.table))]
    return [measure for measure in plain if is_worth(measure) and not is_plan(counted, measure)]
