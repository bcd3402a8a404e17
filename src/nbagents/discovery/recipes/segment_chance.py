"""Whether a segment's part of a change is more than its size and chance would give it.

A segment's excess is its change less its share of the whole one. That is measured against the noise of its
rows, and then against the excesses between other neighbouring periods, which show how much more or less
than its rows a segment really varies. The noise of a total can drown a plain change in a segment's amounts,
so the same is tried on the average of their logarithms. Each of the two is a `view`.
"""

from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.step_code import StepCode

FALSE_ALARMS = 0.05
# Both read alike in Python and in SQL.
_EVIDENCE = "(freedom - 0.5) * {ln}(1 + z * z / scatter / freedom)"
"""Wallace's approximation to the square of the normal deviate that is as rare as Student's t."""
_BAR = f"2 * {{ln}}(({{tried}}) * {{views}} / {FALSE_ALARMS}) - 2.5"
"""About the square of z that chance exceeds so often, with Bonferroni's correction."""
_CALMEST = 1e-9
"""The scatter of segments that have never moved."""
_KNOWN = 1e6
"""The degrees of freedom where no other periods are there, and the rows' noise is taken as it is."""


def _views(measured: Measured) -> list[str]:
    has_amounts = measured.how != "count" and measured.measure.kind != "rate"
    return ["total" if measured.adds_up else "average", *(["logs"] if has_amounts else [])]


def mark_standing_out(code: StepCode, measured: Measured, tried_elsewhere: int) -> None:
    """Adds `stands_out` to the script's `segments`."""
    own, *others = views = _views(measured)
    code.add("", "# A segment stands out if its change exceeds its share of the whole by more than chance.")
    if others:
        code.add('data["logs"] = np.sign(data["value"]) * np.log1p(data["value"].abs())')
    if measured.is_weighted:
        code.add('data["amount"] = data["value"] * data["weight"]')
    average = 'by_cell["amount"].sum() / sizes["mass"]' if measured.is_weighted else 'by_cell["value"].mean()'
    code.block(f"""
        by_cell = data.groupby(["period", "label"], dropna=False)
        sizes = by_cell["weight"].agg(rows="size", mass="sum")
        views = {{"{own}": sizes.assign(average={average}, variance=by_cell["value"].var(ddof=0))}}""")
    if others:
        logs = 'average=by_cell["logs"].mean(), variance=by_cell["logs"].var(ddof=0)'
        code.add(f'views["logs"] = sizes.assign({logs})')
    bar = _BAR.format(ln="np.log", tried=f"max(len(z), 1) + {tried_elsewhere}", views=len(views))
    code.block(f"""
        # Pair 0 is the change itself. The others are neighbouring periods, which show the usual scatter.
        spans = [(0, name, period) for period, name in phase.items()]
        for pair, (one, other) in enumerate(zip(whole, whole[1:]), 1):
            if (one in recent) == (other in recent):
                spans += [(pair, "earlier", one), (pair, "recent", other)]
        spans = pd.DataFrame(spans, columns=["pair", "phase", "period"]).astype({{"period": whole.dtype}})
        way, is_ahead, is_clear = np.sign(segments["change"].sum()), {{}}, False
        for view, cells in views.items():
            cells = spans.merge(cells.reset_index(), on="period")
            side = [cells["pair"], cells["phase"]]
            if view == "total":
                part = cells["mass"] / cells["period"].groupby(side).transform("nunique")
                away, cells["size"] = cells["average"], part * cells["average"].abs()
            else:
                cells["size"] = part = cells["mass"] / cells["mass"].groupby(side).transform("sum")
                away = cells["average"] - (part * cells["average"]).groupby(side).transform("sum")
            cells["move"] = part * away * np.where(cells["phase"] == "recent", 1, -1)
            cells["noise"] = part**2 / cells["rows"] * (cells["variance"] + away**2)
            cells["trace"] = 1e-9 * part * cells["average"].abs()
            own = cells.groupby(["pair", "label"], dropna=False)[["move", "size", "noise", "trace"]].sum()
            every = own.groupby("pair").transform("sum")
            share = own["size"] / every["size"]
            noise = (1 - 2 * share) * own["noise"] + share**2 * every["noise"] + every["trace"] ** 2
            excess = ((own["move"] - share * every["move"]) / noise**0.5).rename("z").dropna().reset_index()
            now, past = excess[excess["pair"] == 0], excess[excess["pair"] > 0]
            z, scatter, freedom = now["z"], 1, len(past) - past["pair"].nunique()
            if freedom > 0:
                its_own = (past["z"] ** 2).groupby(past["label"], dropna=False).mean().reindex(now["label"])
                scatter = np.fmax(its_own.to_numpy(), max((past["z"] ** 2).mean(), {_CALMEST}))
            freedom = freedom or {_KNOWN}
            evidence = {_EVIDENCE.format(ln="np.log")}
            bar = {bar}
            is_ahead[view] = segments.index.isin(now.loc[z * way > 1e-6, "label"])
            is_clear |= is_ahead[view] & segments.index.isin(now.loc[evidence > bar, "label"])
        is_clear &= is_ahead["{own}"] & (segments["change"] * way > 0)
        segments["stands_out"] = is_clear.astype(int)""")


def chance_queries(measured: Measured, tried_elsewhere: int) -> dict[str, str]:
    """The same in SQL. They read `_cells` and the segments in `_split`, and end with `_marked`."""
    own, *others = views = _views(measured)
    logs = "UNION ALL SELECT 'logs', period, label, n, mass, log_average, log_variance FROM _cells"
    bar = _BAR.format(
        ln="ln", tried=f"count(*) OVER (PARTITION BY view) + {tried_elsewhere}", views=len(views)
    )
    return {
        "_neighbours": """
            SELECT one, other, other - DATE '0001-01-01' AS pair FROM (
                SELECT lag(period) OVER (ORDER BY period) AS one, period AS other,
                    phase IS NOT DISTINCT FROM 'recent' AS is_recent
                FROM _periods WHERE partial = 0 QUALIFY is_recent = lag(is_recent) OVER (ORDER BY period)
            )""",
        "_compared": """
            SELECT 0 AS pair, phase, period FROM _periods WHERE phase IS NOT NULL
            UNION ALL SELECT pair, 'earlier', one FROM _neighbours
            UNION ALL SELECT pair, 'recent', other FROM _neighbours""",
        "_views": f"""
            SELECT '{own}' AS view, period, label, n, mass, average, variance FROM _cells
            {logs if others else ""}""",
        "_shares": """
            SELECT *, mass / if(view = 'total', count(DISTINCT period) OVER side, sum(mass) OVER side) AS part
            FROM _compared JOIN _views USING (period) WINDOW side AS (PARTITION BY view, pair, phase)""",
        "_moves": """
            SELECT view, pair, label, sum(part * away * if(phase = 'recent', 1, -1)) AS move,
                avg(part * if(view = 'total', abs(average), 1)) * count(*) AS size,
                sum(part * part / n * (variance + away * away)) AS noise,
                sum(1e-9 * part * abs(average)) AS trace
            FROM (
                SELECT *, average - if(view = 'total', 0, sum(part * average) OVER side) AS away
                FROM _shares WINDOW side AS (PARTITION BY view, pair, phase)
            ) GROUP BY view, pair, label""",
        "_excess": """
            SELECT view, pair, label, (move - share * sum(move) OVER everyone) / nullif(sqrt(
                (1 - 2 * share) * noise + share * share * sum(noise) OVER everyone
                + pow(sum(trace) OVER everyone, 2)), 0) AS z
            FROM (SELECT *, size / nullif(sum(size) OVER (PARTITION BY view, pair), 0) AS share FROM _moves)
            WINDOW everyone AS (PARTITION BY view, pair) QUALIFY z IS NOT NULL""",
        "_scatter": f"""
            SELECT view, label, z, if(spare > 0, spare, {_KNOWN}) AS freedom,
                if(spare > 0, greatest(its_own, pooled, {_CALMEST}), 1) AS scatter
            FROM (
                SELECT *, avg(z * z) FILTER (pair > 0) OVER (PARTITION BY view, label) AS its_own FROM _excess
            ) LEFT JOIN (
                SELECT view, avg(z * z) AS pooled, count(*) - count(DISTINCT pair) AS spare
                FROM _excess WHERE pair > 0 GROUP BY view
            ) USING (view) WHERE pair = 0""",
        "_way": "SELECT sign(sum(change)) AS way FROM _split",
        "_standing": f"""
            SELECT label FROM (
                SELECT *, z * way > 1e-6 AS is_ahead, {_EVIDENCE.format(ln="ln")} AS evidence,
                    {bar} AS bar
                FROM _scatter, _way
            ) GROUP BY label
            HAVING bool_or(is_ahead AND evidence > bar) AND bool_or(is_ahead AND view = '{own}')""",
        "_marked": """
            SELECT _split.*, (change * way > 0 AND EXISTS (
                SELECT 1 FROM _standing WHERE _standing.label IS NOT DISTINCT FROM _split.label
            ))::INTEGER AS stands_out
            FROM _split, _way""",
    }
