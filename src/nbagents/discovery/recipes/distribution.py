"""The range of a measure's values: quartiles, extremes and a histogram."""

from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows


class Distribution(Recipe):
    key = "distribution"
    is_whole: bool = False
    """Its values are whole numbers, so no band is narrower than 1."""

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_spread"

    def build(self, code: StepCode) -> None:
        rows, unit = StepRows(self.measured, code.tables), self.measured.unit
        code.load(rows)
        code.block(f"""
            values = data["value"]
            q1, q3 = np.quantile(values, [0.25, 0.75], method="inverted_cdf")
            figures = {{"min": values.min(), "q1": q1, "median": values.median(), "q3": q3}}
            figures |= {{"max": values.max(), "mean": {rows.figure()}}}""")
        check = f"""
            SELECT unnest(['min', 'q1', 'median', 'q3', 'max', 'mean']) AS statistic,
                unnest([min(value), quantile_disc(value, 0.25), median(value), quantile_disc(value, 0.75),
                    max(value), {rows.figure_sql()}]) AS value
            FROM _data"""
        code.record(
            "",
            'pd.Series(figures).rename_axis("statistic")',
            code.define("quartiles"),
            rows.query(check),
            unit,
        )
        code.block("""
            # A few extreme values would squeeze all the others into one band.
            reach = 3 * (q3 - q1) or np.inf
            usual = values[values.between(q1 - reach, q3 + reach)]
            counts = {"all": len(values), "extreme": len(values) - len(usual)}
            counts["negative"] = (values < 0).sum()""")
        marked = {
            "_quartiles": f"""
                SELECT max(value) FILTER (statistic = 'q1') AS q1, max(value) FILTER (statistic = 'q3') AS q3
                FROM {code.stem}""",
            "_marked": """
                SELECT value, q1 = q3 OR value BETWEEN q1 - 3 * (q3 - q1) AND q3 + 3 * (q3 - q1) AS usual
                FROM _data, _quartiles""",
        }
        check = """
            SELECT unnest(['all', 'extreme', 'negative']) AS kind,
                unnest([count(*), count(*) FILTER (NOT usual), count(*) FILTER (value < 0)]) AS "rows"
            FROM _marked"""
        table = 'pd.Series(counts, name="rows").rename_axis("kind")'
        code.record("_counts", table, code.say("define.extremes"), rows.query(check, **marked), is_key=False)
        self._bands(code, rows, marked)

    def _bands(self, code: StepCode, rows: StepRows, marked: dict[str, str]) -> None:
        needed, query = "(usual.max() - usual.min()) / 24", "(max(value) - min(value)) / 24"
        needed = f"max({needed}, 1)" if self.is_whole else f"{needed} or 1"
        query = f"greatest({query}, 1)" if self.is_whole else f"coalesce(nullif({query}, 0), 1)"
        code.block(f"""
            needed = {needed}
            width = next(w for w in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(needed)) if w >= needed)
            # The nudge keeps 0.3 / 0.1 from falling short of 3.
            band = np.floor(usual / width + 1e-9).astype("int64")
            bands = band.value_counts().reindex(range(band.min(), band.max() + 1), fill_value=0)""")
        check = rows.query(
            """
            SELECT band * width AS start, coalesce(n, 0) AS "rows"
            FROM _every LEFT JOIN _bands USING (band), _width""",
            **marked,
            _needed=f"SELECT {query} AS needed FROM _marked WHERE usual",
            _width="""
                SELECT min(width) AS width
                FROM _needed, unnest([1, 2, 5, 10]) AS steps(step),
                    (SELECT step * pow(10, floor(log10(needed))) AS width)
                WHERE width >= needed""",
            _bands="""
                SELECT floor(value / width + 1e-9)::BIGINT AS band, count(*) AS n
                FROM _marked, _width WHERE usual GROUP BY 1""",
            _every="SELECT unnest(generate_series(min(band), max(band))) AS band FROM _bands",
        )
        table = 'pd.DataFrame({"start": bands.index * width, "rows": bands.to_numpy()})'
        code.record(
            "_bands", table, code.say("define.bands"), check, {"start": self.measured.unit}, is_key=False
        )
        labels = {"start": code.say.slots["m"], "rows": code.say("axis.rows")}
        kind = '"bar" if width == 1 else "histogram"' if self.is_whole else '"histogram"'
        code.chart("_bands", self.title(code.say), labels, kind=kind)

    def write(self, section: Section) -> None:
        say, extreme = section.sentence, f'{section.name("_counts")}["extreme"].rows'
        at = {key: f'{section.name()}["{key}"].value' for key in ("min", "q1", "median", "q3", "max")}
        section.holds = "{max} > {min}".format_map(at)
        section.paragraph(
            say("distribution.range", **at), say("distribution.middle", "{q3} > {q1}".format_map(at), **at)
        )
        section.chart(
            section.titled("distribution"),
            say("caption.extremes", f"{extreme} > 0", count=extreme),
            suffix="_bands",
        )
