"""The rule of `semantics/partial_periods.py` in DuckDB, so that a check finds whole periods itself."""

from collections.abc import Callable

from nbagents.records.reporting_period import Grain
from nbagents.semantics import partial_periods as rule


def whole_span_queries(rows: str, grain: Grain, start_of: Callable[[str], str]) -> dict[str, str]:
    """From `rows`, which have a `day`, to `_span`: the first and the last day of the whole periods.

    `start_of` gives the SQL for the first day of the period that holds a day.
    """
    following = f"({start_of('last_seen')} + INTERVAL 1 {grain.upper()})::DATE"
    return _body(rows) | {
        "_dated": f"""
            SELECT *, last_seen - first_seen < {rule.DAYS_TO_SHOW_CLOSING} AS is_short,
                CASE WHEN days = 1 THEN 1 IN (day(first_seen), day(first_seen + 1))
                    ELSE days = months AND NOT is_short END AS is_monthly,
                {start_of("first_seen")} AS opening, {following} - 1 AS closing
            FROM (SELECT min(day) AS first_seen, max(day) AS last_seen, count(*) AS days,
                count(DISTINCT date_trunc('month', day)) AS months,
                bool_and(dayofyear(day) = 1) AS are_years FROM _body)""",
        "_open": f"""
            SELECT weekday FROM range(1, 8) AS week(weekday) LEFT JOIN _body ON isodow(day) = weekday, _dated
            GROUP BY weekday, is_short
            QUALIFY is_short OR count(day) >= {rule.OPEN} * max(count(day)) OVER ()""",
        "_ticks": """
            SELECT point, CASE WHEN is_monthly THEN year(day) * 12 + month(day)
                ELSE (day - DATE '0001-01-01') // 7 * (SELECT count(*) FROM _open)
                    + (SELECT count(*) FROM _open WHERE weekday <= isodow(day)) END AS tick
            FROM _dated, (
                SELECT 'seen' AS point, day FROM _body UNION ALL
                SELECT unnest(['first', 'first', 'last', 'last']),
                    unnest([opening - back, first_seen - back, last_seen, closing])
                FROM (SELECT *, (NOT is_monthly)::INTEGER AS back FROM _dated)
            )""",
        "_cuts": f"""
            SELECT point, missed > 0 AND count(*) FILTER (wait > missed)
                <= least({rule.RARE}, {rule.RARE_FOR_EACH_DAY} * missed) * count(wait) AS is_cut
            FROM (SELECT point, max(tick) - min(tick) AS missed FROM _ticks WHERE point <> 'seen' GROUP BY 1),
                (SELECT tick - lag(tick) OVER (ORDER BY tick) AS wait
                    FROM (SELECT DISTINCT tick FROM _ticks WHERE point = 'seen'))
            GROUP BY point, missed{_thin_edges(grain)}""",
        "_span": f"""
            SELECT CASE WHEN (SELECT bool_or(is_cut) FROM _cuts WHERE point = 'first')
                    THEN (opening + INTERVAL 1 {grain.upper()})::DATE ELSE opening END AS first_day,
                CASE WHEN (SELECT bool_or(is_cut) FROM _cuts WHERE point = 'last')
                    THEN {start_of("last_seen")} - 1 ELSE closing END AS last_day
            FROM _dated""",
    }


def _body(rows: str) -> dict[str, str]:
    """From `_daily`, the rows of each day, to the days that are no strays."""
    return {
        "_daily": f"SELECT day, count(*) AS n FROM {rows} WHERE day IS NOT NULL GROUP BY day",
        "_days": """
            SELECT day, n, day - lag(day) OVER (ORDER BY day) AS gap,
                lead(day) OVER (ORDER BY day) - day AS next_gap
            FROM _daily WHERE year(day) BETWEEN 3 AND 9997""",
        "_runs": """
            SELECT *, count(*) FILTER (gap > long_gap) OVER (ORDER BY day) AS run FROM _days, (
                SELECT 2 * list_sort(list(gap))[(count(gap) - 1) * 9 // 10 + 1] + 3 AS long_gap,
                    median(n) AS usual_rows, sum(n) AS all_rows FROM _days)""",
        "_kept": f"""
            SELECT day FROM _runs
            WHERE NOT coalesce(least(gap, next_gap) > greatest({rule.FAR}, long_gap), false)
            QUALIFY sum(n) OVER (PARTITION BY run)
                > least(greatest({rule.STRAY_ROWS}, usual_rows / 2), {rule.STRAY_SHARE} * all_rows)""",
        "_body": """
            SELECT day, n FROM _days, (SELECT min(day) AS low, max(day) AS high FROM _kept)
            WHERE coalesce(day BETWEEN low AND high, true)""",
    }


def _thin_edges(grain: Grain) -> str:
    if grain == "day":
        usual = "coalesce(median(other.n) FILTER (isodow(other.day) = isodow(own.day)), median(other.n))"
        test = f"own.n < {rule.THIN} * {usual} AND {usual} >= {rule.FEWEST_USUAL_ROWS}"
    elif grain == "year":
        test = f"bool_and(are_years) AND own.n < {rule.THIN} * median(other.n)"
    else:
        return ""
    return f"""
            UNION ALL
            SELECT CASE WHEN own.day = min(first_seen) THEN 'first' ELSE 'last' END,
                {test}
            FROM _dated JOIN _body AS own ON own.day IN (first_seen, last_seen)
            JOIN _body AS other ON other.day <> own.day GROUP BY own.day, own.n"""
