"""A forecast with an interval, by the method that did best on the past, or else by the seasonal naive one."""

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.literals import python
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import SEASON, Timeline
from nbagents.discovery.recipes.wording import Wording
from nbagents.records.reporting_period import Grain

AHEAD: dict[Grain, int] = {"day": 7, "week": 4, "month": 3, "quarter": 2, "year": 2}
MOST_AHEAD = 24
FEWEST_PERIODS = 8
TRIALS = 24
"""The most past periods from which each method is tried."""
FADING = 0.7
"""A period's weight in the present level, against that of the one after it."""
GAIN = 0.95
"""The best of several methods beats the naive one a little by luck alone, so it must get below this."""
METHODS = ("naive", "level", "trend", "season", "season_trend")

_FITTING = '''
def predict(past, places, method):
    """The naive method repeats the last cycle. The others fit a season or a slope, from the recent level."""
    season = SEASON if method in ("naive", "season", "season_trend") else 1
    times, figures = past.index.to_numpy(), past.to_numpy(float)
    slots = times % season
    if method == "naive":
        latest = dict(zip(slots, figures))
        return np.array([latest.get(slot, np.nan) for slot in places % season])

    def by_slot(numbers):
        """Their mean at each place in the cycle."""
        sizes = np.bincount(slots, minlength=season)
        return np.bincount(slots, numbers, season) / np.where(sizes, sizes, np.nan)

    spread, rise = times - by_slot(times)[slots], figures - by_slot(figures)[slots]
    slope = (spread * rise).sum() / ((spread**2).sum() or 1) if method.endswith("trend") else 0
    base = by_slot(figures - slope * times)
    level = np.average(figures - slope * times - base[slots], weights=FADING ** (times.max() - times))
    return base[places % season] + slope * places + level


# From each of the latest periods, forecast those after it with nothing but the earlier ones.
trials = []
for origin in history.index[FEWEST_KNOWN - 1 :][-TRIALS - 1 :]:
    places = np.arange(origin + 1, origin + AHEAD + 1)
    past = history.loc[:origin]
    forecasts = {method: predict(past, places, method) for method in METHODS}
    trials.append(pd.DataFrame(forecasts | {"ahead": places - origin}, index=places))
future, trials = trials[-1], pd.concat(trials)
errors = trials[METHODS].sub(history.reindex(trials.index).to_numpy(), axis=0).assign(ahead=trials["ahead"])
errors = errors.dropna()
scores = errors[METHODS].abs().mean().round(6)
method = scores.idxmin() if scores.min() < GAIN * scores["naive"] else "naive"

# Few trials say little about the error, so they widen the interval. It never narrows with distance.
misses = (errors[method] ** 2).groupby(errors["ahead"]).agg(["mean", "size"])
reach = (1.28 * np.sqrt(misses["mean"]) * (1 + 2 / misses["size"])).cummax()
outlook = pd.DataFrame({"forecast": future[method]}).dropna()
reach = future["ahead"].map(reach)
outlook = outlook.assign(low=outlook["forecast"] - reach, high=outlook["forecast"] + reach)
outlook = outlook.clip(lower=0 if history.min() >= 0 else None).round(6)
'''


class Forecast(Recipe):
    key = "forecast"
    timeline: Timeline
    ahead: int

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_forecast"

    @property
    def season(self) -> int:
        """A cycle counts only if enough periods follow the first to try the methods on."""
        season = SEASON[self.timeline.grain]
        return season if self.timeline.length >= season + FEWEST_PERIODS else 1

    def wording(self, say: Wording) -> Wording:
        return movement.with_time(super().wording(say), self.timeline)

    def task(self, say: Wording) -> str:
        return say("define.forecast")

    def build(self, code: StepCode) -> None:
        measured, timeline, field, say = self.measured, self.timeline, self.measured.field, code.say
        rows = StepRows(measured, code.tables, timeline)
        code.load(rows)
        steps = self._queries(movement.figures_by_period(code, rows))
        fill = ", fill_value=0" if measured.how in ("sum", "count") else ""
        code.block(f"""
            calendar = pd.period_range(whole.min(), whole.max() + {self.ahead})
            history = periods["{field}"].reindex(calendar[: -{self.ahead}]{fill})
            history = history.reset_index(drop=True).dropna()

            SEASON, AHEAD, FEWEST_KNOWN, TRIALS = {self.season}, {self.ahead}, {self._fewest_known}, {TRIALS}
            FADING, GAIN = {FADING}, {GAIN}
            METHODS = {python(METHODS)}""")
        code.add("", _FITTING)
        slots = {"season": self.season, "trials": TRIALS, "fading": FADING, "gain": GAIN}
        check = rows.query("SELECT method, error FROM _scores", **steps)
        table = 'scores.rename("error").rename_axis("method")'
        code.record("_backtest", table, code.define("backtest", "methods", **slots), check, measured.gap_unit)
        check = (
            f"SELECT coalesce(first(method ORDER BY error, list_position({list(METHODS)}, method))\n"
            f"    FILTER (error < {GAIN} * naive), 'naive') AS value\n"
            f"FROM {code.stem}_backtest,\n"
            f"    (SELECT error AS naive FROM {code.stem}_backtest WHERE method = 'naive')"
        )
        code.record("_method", "method", say("define.method", **slots), check)
        check = (
            "SELECT round(100 * (1 - won.error / nullif(naive.error, 0)), 6)\n"
            f"FROM {code.stem}_backtest AS won, {code.stem}_backtest AS naive\n"
            f"WHERE naive.method = 'naive' AND won.method = (SELECT value FROM {code.stem}_method)"
        )
        gain = 'round(100 * (1 - scores[method] / (scores["naive"] or np.nan)), 6)'
        code.record("_gain", gain, say("define.gain"), check, "%")
        self._outlook(code, rows, steps)

    def _outlook(self, code: StepCode, rows: StepRows, steps: dict[str, str]) -> None:
        timeline, say = self.timeline, code.say
        code.add('table = pd.concat([history.tail(60).rename("actual"), outlook], axis=1)')
        code.add(f'table.index = {timeline.named("calendar[table.index]")}.rename("period")')
        period = timeline.named_sql(f"(first_period + t * INTERVAL 1 {timeline.grain.upper()})::DATE")
        cells = ", ".join(
            f"round(greatest(forecast{shift}, least_value), 6) + 0{shift and ' * reach'}"
            for shift in ("", " - reach", " + reach")
        )
        check = rows.query(
            f"""
            SELECT {period} AS period, actual, forecast, low, high
            FROM (SELECT min(period) AS first_period FROM _whole), (
                (SELECT t, y AS actual, NULL AS forecast, NULL AS low, NULL AS high
                    FROM _history ORDER BY t DESC LIMIT 60)
                UNION ALL
                SELECT t, NULL, {cells}
                FROM _chosen LEFT JOIN _reach USING (ahead),
                    (SELECT max(t) AS latest, CASE WHEN min(y) >= 0 THEN 0 END AS least_value FROM _history)
                WHERE origin = latest AND forecast IS NOT NULL
            )""",
            **steps,
            _chosen=f"SELECT * FROM _forecasts WHERE method = (SELECT value FROM {code.stem}_method)",
            _misses="""
                SELECT ahead, 1.28 * sqrt(avg(miss * miss)) * (1 + 2 / count(*)) AS reach
                FROM _errors SEMI JOIN _chosen USING (method) GROUP BY ahead""",
            _reach="SELECT ahead, max(reach) OVER (ORDER BY ahead) AS reach FROM _misses",
        )
        code.record("", "table", code.define("forecast", "interval", "partial"), check, self.measured.unit)
        labels = {
            "period": movement.axis(say, timeline),
            "actual": say.slots["heading"],
            "forecast": say("axis.forecast"),
        }
        code.chart(
            "", self.title(say), labels, kind='"line"', y='["actual", "forecast"]', band='("low", "high")'
        )

    @property
    def _fewest_known(self) -> int:
        return max(self.season + 2, 4)

    def _queries(self, figures: str) -> dict[str, str]:
        grain, field = self.timeline.grain, self.measured.field
        history = "SELECT * FROM _seen WHERE y IS NOT NULL"
        if self.measured.how in ("sum", "count"):
            history = """
                SELECT t, coalesce(y, 0) AS y
                FROM (SELECT unnest(range(max(t) + 1)) AS t FROM _seen) LEFT JOIN _seen USING (t)"""
        return {
            "_figures": figures,
            "_seen": f"""
                SELECT date_diff('{grain}', min(period) OVER (), period) AS t, {field} AS y
                FROM _figures WHERE partial = 0""",
            "_history": history,
            "_origins": f"""
                SELECT t AS origin FROM _history
                QUALIFY row_number() OVER (ORDER BY t) >= {self._fewest_known}
                ORDER BY t DESC LIMIT {TRIALS + 1}""",
            "_methods": f"""
                SELECT method, CASE WHEN method IN ('level', 'trend') THEN 1 ELSE {self.season} END AS season
                FROM (SELECT unnest({list(METHODS)}) AS method)""",
            "_past": """
                SELECT origin, method, season, t, y, t % season AS slot,
                    avg(t) OVER cycle AS mean_t, avg(y) OVER cycle AS mean_y
                FROM _origins JOIN _history ON t <= origin, _methods
                WINDOW cycle AS (PARTITION BY origin, method, t % season)""",
            "_slopes": """
                SELECT origin, method, CASE WHEN method LIKE '%trend'
                    THEN coalesce(sum((t - mean_t) * (y - mean_y)) / nullif(sum(pow(t - mean_t, 2)), 0), 0)
                    ELSE 0 END AS slope
                FROM _past GROUP BY origin, method""",
            "_levels": f"""
                SELECT origin, method, slope,
                    sum((y - mean_y - slope * (t - mean_t)) * pow({FADING}, origin - t))
                    / sum(pow({FADING}, origin - t)) AS level
                FROM _past JOIN _slopes USING (origin, method) GROUP BY ALL""",
            "_slots": """
                SELECT origin, method, season, slot, max(mean_t) AS mean_t, max(mean_y) AS mean_y,
                    arg_max(y, t) AS last_y
                FROM _past GROUP BY ALL""",
            "_forecasts": f"""
                SELECT origin, method, ahead, origin + ahead AS t, CASE WHEN method = 'naive' THEN last_y
                    ELSE mean_y + slope * (origin + ahead - mean_t) + level END AS forecast
                FROM _slots JOIN _levels USING (origin, method), range(1, {self.ahead + 1}) AS steps(ahead)
                WHERE slot = (origin + ahead) % season""",
            "_errors": f"""
                SELECT method, ahead, forecast - y AS miss FROM _forecasts JOIN _history USING (t)
                QUALIFY count(*) OVER (PARTITION BY origin, ahead) = {len(METHODS)}""",
            "_scores": "SELECT method, round(avg(abs(miss)), 6) AS error FROM _errors GROUP BY method",
        }

    def write(self, section: Section) -> None:
        name, method, say = section.name(), section.name("_method"), section.sentence
        section.holds = f"count({name}.forecast) > 0"
        last = f"top({name}.period)"
        slots = {
            "value": f"{name}[{last}].forecast",
            "low": f"{name}[{last}].low",
            "high": f"{name}[{last}].high",
        }
        won = [
            say(
                "forecast.won",
                f'{method} == "{key}"',
                method=section.phrase(f"forecast.{key}"),
                gain=section.name("_gain"),
            )
            for key in METHODS[1:]
        ]
        section.paragraph(
            say(
                "forecast.next",
                f"{slots['high']} >= {slots['low']}",
                at=movement.at(section, self.timeline, last),
                **slots,
            ),
            *won,
            say("forecast.naive", f'{method} == "naive"'),
        )
        section.chart(section.titled("forecast"), say("caption.band"))
