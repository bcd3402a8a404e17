"""What the semantics hold against a calculation, although its script and its check agree."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from nbagents.records.semantics import MeasureMeaning, TableMeaning
from nbagents.semantics.briefing import is_lifted
from nbagents.semantics.cleaning import Cleaning
from nbagents.semantics.endings import tells_who_had_left
from nbagents.sources.seams import Dialect
from nbagents.verification.probes import Probe
from nbagents.workspace.scope import Scope

Sources = Mapping[str, list[str]]
"""The source tables behind a calculation, each with the columns that it uses."""
Trips = Callable[[Probe], bool | None]
"""Runs a calculation's check under a probe. None if that can't be done, as with a check in Python."""


def objections(
    scope: Scope,
    sources: Sources,
    trips: Trips,
    dialect: Dialect,
    *,
    has_join: bool,
    may_average: bool,
    fits_a_mean: Callable[[Probe], bool],
) -> list[str]:
    """Each way in which a calculation combines numbers against their meaning, with what to do instead."""
    found = []
    for table, columns in () if scope.step.as_asked else sources.items():
        for probe in _probes(scope, table, columns, dialect, has_join):
            lacks_column = bool(probe.needs) and probe.needs not in columns
            tripped = trips(probe) if may_average or not probe.is_only_for_averages else False
            if (
                tripped
                or (lacks_column and tripped is None)
                or (lacks_column and probe.is_only_for_averages and fits_a_mean(probe))
            ):
                found.append(probe.objection)
    return found


def unfair_comparisons(scope: Scope, sources: Sources, fellows: Sequence[Sources]) -> list[str]:
    """A comparison that turns round within groups may stand only beside one that is made within them."""
    return [
        f"It compares {column} by {by} alone, and that order reverses within each {within}. "
        f"Also record it by {by} and {within}, and let that lead."
        for table, columns in ({} if scope.step.as_asked else sources).items()
        for column, measure in scope.state.semantics.of(table).measures.items()
        for by, within in measure.compare_within.items()
        if measure.add != "sum" and {column, by}.issubset(columns)
        if not any({column, by, within}.issubset(fellow.get(table, ())) for fellow in fellows)
    ]


def _probes(
    scope: Scope, table: str, columns: list[str], dialect: Dialect, has_join: bool
) -> Iterator[Probe]:
    meaning, rules = (
        scope.state.semantics.of(table),
        Cleaning.of(scope.tables[table], scope.tables, scope.state.semantics),
    )
    totals = [
        trap.column
        for trap in scope.state.traps
        if (trap.table, trap.key, trap.basis) == (table, "leave_out", "proven")
        and is_lifted(trap, scope.kept(table))
    ]
    for name, measure in meaning.measures.items():
        if name not in columns:
            continue
        if tells_who_had_left(scope.tables[table], meaning, measure.per, columns):
            measure = measure.model_copy(update={"per": None})
        yield from _by_meaning(table, name, measure, meaning, rules, dialect)
        for column in totals:
            classes = rules.is_among(column, meaning.leave_out[column], dialect)
            yield Probe(
                table, name, classes, f"It adds the total row of {column} to the rows that make it up."
            )
        if has_join and measure.add in ("sum", "last"):
            objection = (
                f"A join repeats rows of {table}, so it counts {name} more than once. "
                "Bring the other table to one row for each key before joining."
            )
            yield Probe(table, name, dialect.row_number, objection, forbids_repeats=True)


def _by_meaning(
    table: str, name: str, measure: MeasureMeaning, meaning: TableMeaning, rules: Cleaning, dialect: Dialect
) -> Iterator[Probe]:
    for per in measure.kept_apart_by:
        objection = (
            f"It combines {name} across values of {per}. Keep {per} as a key, or convert at declared rates."
        )
        yield Probe(
            table, name, dialect.quote(per), objection, watches_means=True, follows_products=True, needs=per
        )
    if sign := measure.sign:
        objection = (
            f"It adds up {name} without its sign. Subtract the rows whose {sign} is in {measure.negative}."
        )
        yield Probe(table, name, rules.is_among(sign, measure.negative, dialect), objection, needs=sign)
    if key := measure.key:
        objection = (
            f"It counts {name} on every row, but that repeats within {key}. Take one row for each {key}."
        )
        yield Probe(
            table, name, dialect.quote(key), objection, watches_means=True, forbids_repeats=True, needs=key
        )
    if measure.add == "last" and meaning.time:
        objection = (
            f"It adds up {name}, a level, over time. Take the latest {meaning.time}, or a mean over time."
        )
        members = [column for column in meaning.one_row_is if column != meaning.time]
        is_flow = rules.is_among(measure.per, measure.flows, dialect) if measure.per and measure.flows else ""
        time = dialect.quote(meaning.time)
        if members and meaning.time in meaning.one_row_is:
            # Members may be counted on different days, but none of them twice.
            classes = [
                *map(dialect.quote, members),
                *([f"CASE WHEN {is_flow} THEN {time} END"] * bool(is_flow)),
            ]
            yield Probe(table, name, ", ".join(classes), objection, forbids_repeats=True)
        else:
            yield Probe(
                table, name, f"CASE WHEN NOT ({is_flow}) THEN {time} END" if is_flow else time, objection
            )
    if weight := measure.weight:
        objection = f"It gives each row's {name} the same weight. Weight it by {weight}."
        yield Probe(
            table,
            name,
            dialect.row_number,
            objection,
            watches_means=True,
            needs=weight,
            is_only_for_averages=True,
        )
    elif measure.add == "mean":
        objection = f"It adds up {name}, which doesn't add up. Take a mean or the latest."
        yield Probe(table, name, dialect.row_number, objection)
