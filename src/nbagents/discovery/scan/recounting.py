"""The figures of findings made in a sample, counted again over the whole table."""

from collections.abc import Sequence

from sqlglot import exp

from nbagents.discovery.scan.candidates import Candidate, Span, excess
from nbagents.discovery.scan.free_text import BETWEEN_WORDS
from nbagents.discovery.scan.joining import column_at, column_sql, from_sql, value_sql
from nbagents.records.insights import Condition, Insight
from nbagents.semantics.querying import CountedTables

BORNE_OUT = 0.4
"""The share of a sample's difference that the whole table must show."""


def recount(counted: CountedTables, candidates: Sequence[Candidate], share: float) -> list[Candidate]:
    """Corrects their figures in one query, and returns those that the whole table does not bear out.

    A correlation stays the sample's, as does a mean that counts once per key or leaves out extreme values.
    """
    cells, exact = [], []
    for candidate in candidates:
        found = candidate.insight
        found.rows = round(found.rows / share)
        found.size, found.usual = found.size / share, found.usual / share
        if found.kind != "relation" and found.measure.add != "once_per" and not found.without_extremes:
            exact.append(candidate)
            cells += [cell for side in _sides(counted, candidate) for cell in _sums(counted, found, side)]
    if not exact:
        return []
    measure = exact[0].insight.measure
    paths = {path for c in exact for path in [*c.columns, c.insight.time] if path}
    listed = ", ".join(f"{cell} AS c{place}" for place, cell in enumerate(cells))
    sql = f"SELECT {listed} {from_sql(counted, measure.table, sorted(paths, key=str))}"
    sums = [
        float(x or 0) for x in counted.aggregate(sql, {measure.table: measure.keep}).to_pylist()[0].values()
    ]
    refuted = []
    for place, candidate in enumerate(exact):
        rows, total, weight, others, other_total, other_weight = sums[6 * place : 6 * place + 6]
        found = candidate.insight
        if found.statistic == "count":
            weight, other_weight = candidate.periods
        in_sample = found.inside - found.outside
        found.inside, found.outside = total / (weight or 1), other_total / (other_weight or 1)
        found.rows = int(rows)
        is_crowd = found.statistic == "count" and not found.time
        if not weight or (not is_crowd and (found.inside - found.outside) / in_sample < BORNE_OUT):
            refuted.append(candidate)
        if found.kind in ("subgroup", "entity", "word"):
            found.size = rows - found.usual if is_crowd else excess(found.inside, found.outside, rows, others)
    return refuted


def _sums(counted: CountedTables, found: Insight, side: str) -> list[str]:
    """The rows on one side of a comparison, their total, and what that is divided by."""
    measure, dialect = found.measure, counted.backend.dialect
    value, weight = value_sql(measure.value, dialect), value_sql(measure.weight or "1", dialect)
    counts = f"{side} AND abs({value}) < 1e308 AND {weight} > 0"
    return [f"sum(CASE WHEN {counts} THEN {cell} END)" for cell in ("1", f"{value} * {weight}", weight)]


def _sides(counted: CountedTables, candidate: Candidate) -> tuple[str, str]:
    """SQL for the rows of `inside`, and for those of `outside`."""
    found, dialect = candidate.insight, counted.backend.dialect
    scope = candidate.target.scope if candidate.target else []
    among, inside = _meeting(counted, scope), _meeting(counted, found.where)
    if found.by and found.ahead is not None:
        among += f" AND {column_sql(found.by, dialect)} IS NOT NULL"
        inside += f" AND {_meeting(counted, [Condition(column=found.by, label=found.ahead)])}"
    if found.time:
        time, is_year = column_sql(found.time, dialect), column_at(counted, found.time).type == "integer"

        def during(span: Span) -> str:
            start, end = (str(day)[:4] if is_year else f"DATE '{day}'" for day in span)
            return f"{time} >= {start} AND {time} < {end}"

        when, whole = map(during, candidate.spans) if candidate.spans else ("true", f"{time} IS NOT NULL")
        if found.peak:
            # Engines number weekdays differently, so they are counted from a known Monday.
            weekday = f"(dayofweek({time}) - dayofweek(DATE '2024-01-01') + 7) % 7 + 1"
            part = weekday if found.grain == "weekday" else f"{found.grain}({time})"
            when += f" AND {part} IN ({', '.join(map(str, found.peak))})"
        among, inside = f"{inside} AND {whole}", f"{inside} AND {when}"
    return inside, f"{among} AND NOT coalesce({inside}, false)"


def _meeting(counted: CountedTables, conditions: Sequence[Condition]) -> str:
    dialect, tests = counted.backend.dialect, []
    for condition in conditions:
        cell = column_sql(condition.column, dialect)
        if condition.is_word:
            text = exp.Lower(this=exp.column(condition.column.column, condition.column.table, quoted=True))
            pattern = exp.convert(f"(^|{BETWEEN_WORDS}){condition.label}($|{BETWEEN_WORDS})")
            tests.append(exp.RegexpLike(this=text, expression=pattern).sql(dialect.parser))
        else:
            tests.append(f"{cell} = {dialect.literal(condition.label)}")
    return " AND ".join(tests) or "true"
