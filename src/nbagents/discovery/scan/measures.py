"""What is worth measuring in a run's tables, best first."""

from nbagents.discovery.scan import derived_measures
from nbagents.discovery.scan.ended_rows import is_a_finished_stay, with_endings
from nbagents.discovery.scan.joining import column_at, routes, time_of
from nbagents.discovery.scan.naming import is_named, snake_case
from nbagents.discovery.scan.stated_metrics import metric_measure
from nbagents.records.insights import ColumnPath, Measure
from nbagents.records.tables import Table
from nbagents.semantics import column_roles
from nbagents.semantics.people import sensitive_columns
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.version_names import names_only_a_version, version_of

MOST_DERIVED_TABLES = 12
"""Durations take a query a table, so only the likeliest tables get them."""
NEAR = 1.5
"""Where names leave it open, a plan is within this factor of its actual figures."""


def measures_of(counted: CountedTables) -> list[Measure]:
    """The first is the run's headline. What the user stated leads, and each table's stay together."""
    stated = (metric_measure(counted, name, metric) for name, metric in counted.semantics.metrics.items())
    found = [measure for measure in stated if measure]
    by_table = [(table, _apart_from_durations(counted, table)) for table in counted.backend.tables.values()]
    by_table.sort(key=lambda pair: _interest(counted, *pair))
    for place, (table, measures) in enumerate(by_table):
        spans = derived_measures.durations(counted, table) if place < MOST_DERIVED_TABLES else []
        spans = [span for span in spans if not is_a_finished_stay(counted, span)]
        found += sorted([*measures, *spans], key=lambda measure: _standing(counted, measure))
    # A metric that only adds up a column takes that column's place.
    unique = {(m.table, m.value, m.add, m.weight, m.kind == "per_entity" and m.name): m for m in found[::-1]}
    kept = {id(measure) for measure in unique.values()}
    found = [measure for measure in found if id(measure) in kept]
    return _uniquely_named(sorted(found, key=lambda measure: not _is_named_headline(counted, measure)))


def _is_named_headline(counted: CountedTables, measure: Measure) -> bool:
    is_plain = measure.kind in ("column", "rate") and not measure.part
    return is_plain and measure.columns[0].column == counted.semantics.of(measure.table).headline


def _apart_from_durations(counted: CountedTables, table: Table) -> list[Measure]:
    meaning = counted.semantics.of(table.name)
    columns = {column.name: column for column in table.columns}
    unasked = sensitive_columns(table) - {meaning.outcome}
    rates = [rate for rate in derived_measures.rates(counted, table) if rate.columns[0].column not in unasked]
    # Of one measure's periods, the latest speaks for the rest.
    passed_over = {*unasked, *meaning.periods[:-1], *(rate.columns[0].column for rate in rates)}
    plain = [
        derived_measures.column_measure(table, columns[name], how)
        for name, how in meaning.measures.items()
        if name in columns and name not in passed_over and columns[name].type in ("integer", "number")
        if not columns[name].personal
    ]
    found = [
        *derived_measures.sales_measures(counted, table, plain),
        *plain,
        *rates,
        Measure(kind="rows", name="rows", table=table.name),
        *derived_measures.per_entity(counted, table),
    ]
    return with_endings(counted, table, found)


def _standing(counted: CountedTables, measure: Measure) -> int:
    """A measure's place among those of its table. Equals keep the semantics' order."""
    if measure.kind in ("rows", "per_entity"):
        return 6
    name = measure.columns[0].column
    sources = measure.columns[:1] if measure.kind == "column" else measure.columns
    if all(column_at(counted, path).distinct < 2 for path in sources):
        return 9
    if measure.part and measure.part.name == "won":
        return 1
    if measure.is_outcome and measure.part and measure.part.name == "left":
        return 0
    if measure.is_outcome:
        return 0 if is_named(name, "subject") else 2
    if measure.kind == "column":
        is_first = name == next(iter(counted.semantics.of(measure.table).measures))
        if is_first and name == counted.semantics.of(measure.table).outcome:
            return 0
        if is_plan(counted, measure):
            return 7
        return 1 if is_first and _is_revenue(measure) else 4
    if measure.kind == "rate":
        # A flag that ends a table without numbers is what the table records.
        is_last = name == counted.backend.tables[measure.table].columns[-1].name
        is_alone = is_last and not counted.semantics.of(measure.table).measures.keys() - {name}
        return 5 if is_alone or derived_measures.is_status(measure) else 8
    return {"product": 1, "margin": 4, "duration": 7}[measure.kind]


def is_plan(counted: CountedTables, measure: Measure) -> bool:
    """Whether it is the budget or target of another of its table's columns."""
    if measure.kind != "column" or not (own := version_of(name := measure.columns[0].column)).is_planned:
        return False
    meanings = counted.semantics.of(measure.table).measures
    others = [v for v in map(version_of, meanings) if not v.is_planned]
    table, mean = counted.backend.tables[measure.table], column_at(counted, measure.columns[0]).mean or 0
    amounts = (
        c for c in table.columns if c.name != name and c.name in meanings and meanings[c.name].add == "sum"
    )
    if names_only_a_version(name) and any(mean / NEAR < (c.mean or 0) < mean * NEAR for c in amounts):
        return True
    return any(v.subject == own.subject or (v.side and names_only_a_version(name)) for v in others)


def apart_by(counted: CountedTables, measure: Measure) -> list[ColumnPath]:
    """The columns across whose labels it doesn't add up. The scan and the recipes heed only its `per`."""
    further = (
        ColumnPath(table=path.table, column=name)
        for path in measure.columns
        if (meaning := counted.semantics.of(path.table).measures.get(path.column))
        for name in meaning.also_per
    )
    return list(dict.fromkeys(filter(None, [measure.per, *further])))


def has_no_plain_figure(counted: CountedTables, measure: Measure) -> bool:
    return any(path != measure.per for path in apart_by(counted, measure))


def _is_revenue(measure: Measure) -> bool:
    is_named_so = measure.kind == "column" and is_named(measure.columns[0].column, "revenue")
    return measure.kind == "product" or (is_named_so and measure.add in ("sum", "once_per"))


def _interest(counted: CountedTables, table: Table, measures: list[Measure]) -> tuple[int, ...]:
    """Sorts first the table that the run is most likely about: one of money or outcomes that reaches far."""
    best = min(measures, key=lambda measure: _standing(counted, measure))
    standing = _standing(counted, best)
    is_money = best.kind == "column" and column_roles.says(column_at(counted, best.columns[0]), "money")
    is_referred_to = any(link.ends[2] == table.name != link.ends[0] for link in counted.semantics.joins)
    is_dated = time_of(counted, best) is not None
    return (
        not table.rows,
        standing > 2 and not is_money,
        standing > 5 and not is_dated,
        is_referred_to,
        -len(routes(counted, table.name)),
        -table.rows,
    )


def _uniquely_named(measures: list[Measure]) -> list[Measure]:
    taken: set[str] = set()
    for measure in measures:
        name = snake_case(f"{measure.table} {measure.name}") if measure.name in taken else measure.name
        measure.name, number = name, 1
        while measure.name in taken:
            number += 1
            measure.name = f"{name}_{number}"
        taken.add(measure.name)
    return measures
