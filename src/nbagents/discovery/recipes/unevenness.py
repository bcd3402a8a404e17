"""How far groups' averages differ against chance, which decides whether a report may call them alike."""

from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows

# Both are what chance reaches one time in ten, and read alike in Python and in SQL.
_OF_ALL = "(k - 1) * (1 - 2 / (9 * (k - 1)) + 1.28 * (2 / (9 * (k - 1))) ** 0.5) ** 3"
"""Wilson and Hilferty's approximation to the chi-squared distribution, for k groups."""
_OF_A_PAIR = "(2.7 + 1.6 * {ln}(k * (k - 1) / 2))"
"""A lower bound to the square of z, with Bonferroni's correction for all pairs."""


def record_unevenness(code: StepCode, rows: StepRows) -> None:
    """Records `_unevenness` from a breakdown's `groups`. It is under 1 only if their averages are alike.

    A few extreme values can hide a gap, so their shares of rows above the median must be alike too.
    It is 1 if a group's values are all equal, since nothing then shows how they vary.
    """
    code.add("", "# Each group's squared distance from the whole, in standard errors.")
    if rows.measured.is_weighted:
        code.add('mass = weights.groupby(data["label"]).sum()')
        code.add('variances = (squares * weights).groupby(data["label"]).sum() / mass')
        moments = f"""
            SELECT label, average, sum(weight) AS mass, mass * mass / sum(weight * weight) AS size,
                sum(pow(value - average, 2) * weight) / mass AS variance
            FROM _data JOIN (SELECT label, {rows.figure_sql()} AS average FROM _data GROUP BY label)
            USING (label) GROUP BY label, average"""
    else:
        code.add("mass, variances = size, values.var(ddof=0)")
        moments = """
            SELECT label, avg(value) AS average, count(*) AS mass, mass AS size, var_pop(value) AS variance
            FROM _data WHERE label IS NOT NULL GROUP BY label"""
    code.block(f"""
        averages, k, unevenness = groups["average"], len(groups), 1.0
        if k > 1 and (variances - 1e-18 * averages**2).min() > 0:
            gaps = averages - (averages * mass).sum() / mass.sum()
            is_high = data["value"] > data["value"].quantile(0.5, interpolation="lower")
            highs = is_high.groupby(data["label"]).mean()
            share = (highs * groups["rows"]).sum() / groups["rows"].sum()
            by_share = groups["rows"] * (highs - share) ** 2 / (share * (1 - share) or 1)
            distances = (size * gaps**2 / variances.clip(upper=spread)).clip(lower=by_share)
            of_all = distances.sum() / ({_OF_ALL})
            of_a_pair = distances.nlargest(2).sum() / {_OF_A_PAIR.format(ln="np.log")}
            unevenness = round(float(max(of_all, of_a_pair)), 6)""")
    check = rows.query(
        f"""
        SELECT CASE WHEN k > 1 AND do_vary THEN round(greatest(
            every / ({_OF_ALL}),
            two / {_OF_A_PAIR.format(ln="ln")}), 6) ELSE 1 END AS unevenness
        FROM (
            SELECT count(*) AS k, bool_and(varies) AS do_vary, sum(distance) AS every,
                list_sum(max(distance, 2)) AS two
            FROM _distances
        )""",
        _moments=moments,
        _highs="""
            SELECT label, count(*) AS n, count(*) FILTER (value > middle) / n AS high,
                sum(count(*) FILTER (value > middle)) OVER () / sum(count(*)) OVER () AS share
            FROM _data, (SELECT quantile_disc(value, 0.5) AS middle FROM _data)
            WHERE label IS NOT NULL GROUP BY label""",
        _distances="""
            SELECT variance > 1e-18 * average * average AS varies, greatest(
                size * pow(average - sum(average * mass) OVER () / sum(mass) OVER (), 2)
                    / least(variance, sum(variance * mass) OVER () / sum(mass) OVER ()),
                n * pow(high - share, 2) / nullif(share * (1 - share), 0)) AS distance
            FROM _moments JOIN _highs USING (label)""",
    )
    code.record("_unevenness", "unevenness", code.define("unevenness"), check, is_key=False)
