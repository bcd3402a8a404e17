"""How far groups' averages differ against chance, which decides whether a report may call them alike."""

from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows

# Both are what chance reaches one time in ten, and read alike in Python and in SQL.
_OF_ALL = "(k - 1) * (1 - 2 / (9 * (k - 1)) + 1.28 * (2 / (9 * (k - 1))) ** 0.5) ** 3"
"""Wilson and Hilferty's approximation to the chi-squared distribution, for k groups."""
_OF_A_PAIR = "(2.7 + 1.6 * {ln}(k * (k - 1) / 2))"
"""A lower bound to the square of z, with Bonferroni's correction for all pairs."""


def record_unevenness(code: StepCode, rows: StepRows) -> None:
    """Records `_unevenness`, which is under 1 only if the groups are alike by values and by ranks.

    It is 1 if a group's values are all equal, since nothing then shows how they vary.
    """
    is_weighted = rows.measured.is_weighted
    code.block(f"""

        # Each group's squared distance from the whole in standard errors, by values or by ranks.
        known = data.dropna(subset=["label", "value"])
        weight = {'known["weight"]' if is_weighted else "pd.Series(1.0, known.index)"}
        scores = pd.DataFrame({{"value": known["value"].astype(float), "rank": known["value"].rank()}})
        scores -= scores.mul(weight, axis=0).sum() / (weight.sum() or np.nan)
        parts = {{"sum": scores.mul(weight, axis=0), "squares": (scores**2).mul(weight, axis=0)}}
        parts["weight"] = pd.DataFrame({{"sum": weight, "squares": weight**2}})
        sums = pd.concat(parts, axis=1).groupby(known["label"]).sum()
        mass, k = sums["weight", "sum"], len(sums)
        means, squares = sums["sum"].div(mass, axis=0), sums["squares"].div(mass, axis=0)
        own = (squares - means**2).where(lambda variance: variance > 1e-9 * squares)
        least = own.clip(upper=own.mul(mass, axis=0).sum() / (mass.sum() or np.nan), axis=1)
        distances = (means**2 / least).max(axis=1) * mass**2 / sums["weight", "squares"]
        unevenness = 1.0
        if k > 1 and own.notna().all(axis=None):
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
        _ranked=f"""
            SELECT label, value::DOUBLE AS v, {"weight" if is_weighted else "1"}::DOUBLE AS w, r
            FROM _data JOIN (
                SELECT value, sum(count(*)) OVER (ORDER BY value) - (count(*) - 1) / 2 AS r
                FROM _data WHERE label IS NOT NULL AND value IS NOT NULL GROUP BY value
            ) USING (value) WHERE label IS NOT NULL""",
        _centred="""
            SELECT label, w, v - v0 AS v, r - r0 AS r
            FROM _ranked, (SELECT sum(v * w) / sum(w) AS v0, sum(r * w) / sum(w) AS r0 FROM _ranked)""",
        _moments="""
            SELECT sum(w) AS mass, mass * mass / sum(w * w) AS size,
                sum(v * w) / mass AS v1, sum(v * v * w) / mass AS v2, v2 - v1 * v1 AS of_v,
                sum(r * w) / mass AS r1, sum(r * r * w) / mass AS r2, r2 - r1 * r1 AS of_r
            FROM _centred GROUP BY label""",
        _distances="""
            SELECT mass > 0 AND of_v > 1e-9 * v2 AND of_r > 1e-9 * r2 AS varies, size * greatest(
                v1 * v1 / least(of_v, sum(of_v * mass) OVER () / sum(mass) OVER ()),
                r1 * r1 / least(of_r, sum(of_r * mass) OVER () / sum(mass) OVER ())) AS distance
            FROM _moments""",
    )
    code.record("_unevenness", "unevenness", code.define("unevenness"), check, is_key=False)
