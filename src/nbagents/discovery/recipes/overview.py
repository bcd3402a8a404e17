"""A table's headline figure, its size and dates, and its missing values and repeated rows."""

from contextlib import suppress
from typing import Self

from babel.numbers import is_currency

from nbagents.discovery.recipes.level_series import LevelSeries
from nbagents.discovery.recipes.literals import python, slug, sql
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.recipe import SMALL_GROUP, Recipe
from nbagents.discovery.recipes.section import NotRecorded, Section, Text
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import LONG_TABLE, StepRows, loading
from nbagents.discovery.recipes.wording import Wording
from nbagents.records.insights import ColumnPath
from nbagents.records.tables import Column, Table
from nbagents.semantics.column_roles import settled
from nbagents.semantics.querying import CountedTables
from nbagents.sources.line_names import end_of_line, leading_lines
from nbagents.sources.snapshots.duckdb_sql import quoted

UNITS_IN_A_SENTENCE = 6
MOST_REMARKS = 3


class Overview(Recipe):
    key = "overview"
    time: ColumnPath | None = None
    is_brief: bool = False
    """Only the figure, for a second measure of a table."""
    leaves_out: bool = False
    """The semantics may keep some of the table's rows from counting."""
    uncompared: tuple[str, str] | None = None
    """The names of an actual figure and of a plan that covers other periods."""

    @classmethod
    def of(cls, counted: CountedTables, measured: Measured, time: ColumnPath | None) -> Self:
        meaning = counted.semantics.of(measured.measure.table)
        leaves_out = meaning.duplicates == "drop" or meaning.leave_out.keys() - set(measured.measure.keep)
        is_cut = measured.measure.table in counted.cutoff.tables
        return cls(measured=measured, time=time, leaves_out=bool(leaves_out) or is_cut)

    def model_post_init(self, _: object) -> None:
        """It gives every currency."""
        self.measured = self.measured.model_copy(update={"only": None})

    @property
    def stem(self) -> str:
        if self.is_brief:
            return f"{self.measured.stem}_overall"
        return f"{slug(self.measured.measure.table, 'table')}_overview"

    @property
    def _has_a_figure(self) -> bool:
        """Beside the number of its table's rows."""
        return self.measured.how != "count" or self.measured.measure.part is not None

    def wording(self, say: Wording) -> Wording:
        per = self.measured.measure.per
        return super().wording(say).having(by=say.column(per) if per else "")

    def title(self, say: Wording) -> str:
        return say.slots["heading"] if self.is_brief else super().title(say)

    def task(self, say: Wording) -> str:
        return say.meaning(self.measured)

    def build(self, code: StepCode) -> None:
        rows = StepRows(self.measured, code.tables)
        if self._has_a_figure:
            self._figure(code, rows)
        if self.time:
            self._dates(code, self.time)
        if not self.is_brief:
            table = code.table(self.measured.measure.table)
            self._quality(code, table)
            self._remarks(code, table)

    def _figure(self, code: StepCode, rows: StepRows) -> None:
        measured, field, meaning = self.measured, self.measured.field, code.say.meaning(self.measured)
        code.load(rows)
        if measured.series and measured.series.is_steady:
            check = """
                SELECT count(*) FROM _short
                WHERE period > ALL (SELECT period FROM _rows ANTI JOIN _short USING (period))"""
            later = '(short > data["period"].max()).sum() if len(data) else len(short)'
            code.record("_short", later, code.say("define.short"), rows.query(check), is_key=False)
        if measured.moment:
            is_year = _holds_years(code.table(measured.moment.table), measured.moment.column)
            latest = 'str(data["moment"].max())' if is_year else 'data["moment"].max()'
            check = rows.query("SELECT max(moment) FROM _data")
            code.record("_moment", latest, code.say("define.last", date=measured.moment.column), check)
        if measured.measure.per:
            code.add(f"""by_unit = pd.DataFrame({{"{field}": {rows.figure('"unit"')}}})""")
            code.add('by_unit["rows"] = data.groupby("unit").size()')
            check = f"""
                SELECT unit, {rows.figure_sql()} AS {field}, count(*) AS "rows"
                FROM _data WHERE unit IS NOT NULL GROUP BY unit"""
            by_rows = 'by_unit.sort_values("rows", ascending=False, kind="stable")'
            code.record(
                "_by_unit", by_rows, code.define("groups"), rows.query(check), {field: measured.measure.unit}
            )
            return
        check = f"SELECT {rows.figure_sql()} FROM _data HAVING count(*) > 0"
        code.record(
            f"_{field}", f"{rows.figure()} if len(data) else None", meaning, rows.query(check), measured.unit
        )
        if measured.sign and measured.adds_up and not measured.moment:
            code.add(
                'amounts = data["value"]',
                'sides = {"plus": amounts.clip(lower=0).sum(), "minus": -amounts.clip(upper=0).sum()}',
            )
            check = """
                SELECT 'plus' AS side, coalesce(sum(value), 0) AS total FROM _data WHERE value > 0
                UNION ALL SELECT 'minus', coalesce(-sum(value), 0) FROM _data WHERE value < 0"""
            table = 'pd.Series(sides, name="total").rename_axis("side")'
            code.record("_sides", table, code.define("sides"), rows.query(check), measured.unit)

    def _dates(self, code: StepCode, time: ColumnPath) -> None:
        """Records the first and the last date of the table that holds them."""
        table = code.table(time.table)
        is_year = _holds_years(table, time.column)
        keep = self.measured.keep.get(table.name, [])
        cells = f"{loading(table, python([time.column]), keep)}[{python(time.column)}]"
        days = ".dropna().drop_duplicates().astype(str)" if is_year else ".dt.normalize().drop_duplicates()"
        code.add("", f"dates = {cells}{days}")
        for end, pick in (("first", "min"), ("last", "max")):
            check = f"SELECT {pick}({quoted(time.column)})::{'VARCHAR' if is_year else 'DATE'}"
            definition = code.say(f"define.{end}", date=time.column)
            code.record(f"_{end}", f"dates.{pick}()", definition, f"{check} FROM {quoted(table.name)}")

    def _quality(self, code: StepCode, table: Table) -> None:
        columns, source, say = settled(table), quoted(table.name), code.say
        keep, telling = self.measured.measure.keep, _telling_column(table, columns)
        if telling:
            cells = f"{loading(table, python([telling]), keep)}[{python(telling)}]"
            code.add("", "# A row can be a repeat only if it shares this column's value with another.")
            code.add(f"could_repeat = {cells}.duplicated(keep=False).to_numpy(copy=True)")
        code.add(
            "",
            f"COLUMNS = {python([column.name for column in columns])}",
            "missing, fingerprints = {}, 0",
            "for name in COLUMNS:  # one at a time, so that a big table fits in memory",
            f"    cells = {loading(table, '[name]', keep)}[name]",
            "    missing[name] = (~np.isfinite(cells) if cells.dtype == float else cells.isna()).sum()",
            "    row_count = len(cells)",
        )
        if telling:
            code.add("    cells = cells[could_repeat]")  # Taken by position, text is copied whole first.
        if any(column.type == "other" for column in columns):
            code.add("    cells = cells.map(repr) if cells.dtype == object else cells")
        code.add(
            "    # Two rows keep the same 64-bit fingerprint for as long as they agree in every column.",
            '    fingerprints = pd.util.hash_array(fingerprints + pd.factorize(cells)[0].view("uint64"))',
        )
        if telling:
            code.add(
                "    still_alike = pd.Index(fingerprints).duplicated(keep=False)",
                "    could_repeat[np.flatnonzero(could_repeat)] = still_alike",
                "    fingerprints = fingerprints[still_alike]",
            )
        code.add(
            "fingerprints.sort()",
            'gaps = pd.Series(missing, name="missing").rename_axis("column").to_frame()',
            'gaps["share"] = gaps["missing"] / row_count * 100',
            'gaps = gaps[gaps["missing"] > 0].sort_values("missing", ascending=False, kind="stable")',
        )
        code.record("_rows", "row_count", say("define.rows"), f"SELECT count(*) FROM {source}")
        names = [quoted(column.name) for column in columns]
        check = f"SELECT count(*) - count(DISTINCT hash({', '.join(names)})) FROM {source}"
        repeats = "(fingerprints[1:] == fingerprints[:-1]).sum()"
        code.record("_repeats", repeats, say("define.repeats"), check, is_key=False)
        filled = (
            f"count(CASE WHEN isfinite({name}) THEN 1 END)" if column.type == "number" else f"count({name})"
            for name, column in zip(names, columns, strict=True)
        )
        check = (
            f"WITH _counts AS (\n    SELECT count(*) AS everything,\n"
            f"        {sql([c.name for c in columns])} AS names,\n"
            f"        [{', '.join(filled)}] AS filled\n    FROM {source}\n), _columns AS (\n"
            "    SELECT unnest(names) AS name, everything - unnest(filled) AS missing, everything,\n"
            "        generate_subscripts(names, 1) AS place\n    FROM _counts\n)\n"
            'SELECT name AS "column", missing, missing * 100 / everything AS share\n'
            "FROM _columns WHERE missing > 0 ORDER BY missing DESC, place LIMIT 1000"
        )
        code.record("_missing", "gaps.head(1000)", say("define.missing"), check, {"share": "%"}, is_key=False)

    def _remarks(self, code: StepCode, table: Table) -> None:
        """A report may quote words with digits only if a result holds them."""
        if texts := _notes(table):
            places = list(range(1, len(texts) + 1))
            cells = f'{{"remark": {python(texts)}, "place": {places}, "rows": row_count}}'
            frame = f'pd.DataFrame({cells}).set_index("remark")'
            code.record("_remarks", frame, code.say("define.remarks"), notes_check(table), is_key=False)

    def write(self, section: Section) -> None:
        if self.measured.measure.per:
            self._write_units(section)
        elif self._has_a_figure:
            self._write_figure(section)
        if series := self.measured.series:
            self._write_members(section, series)
        if self.is_brief:
            return
        say, rows = section.sentence, section.name("_rows")
        several, section.rests_on = f"{rows} > 1", f"{rows} > 0"
        if not self._has_a_figure and not self.leaves_out:
            section.tile(repr(section.say("axis.rows")), rows, several)
        counting = "_counting" if self.leaves_out else ""
        if self.time:
            ends = {"first": section.name("_first"), "last": section.name("_last")}
            apart = "{first} != {last}".format_map(ends)
            section.size.append(say(f"overview.dated{counting}", f"{several} and {apart}", rows=rows, **ends))
            several += "" if section.value("_first") is None else f" and not ({apart})"
        section.size += [
            say(f"overview.undated{counting}", several, rows=rows),
            say("overview.one_row", f"{rows} == 1"),
        ]
        with suppress(NotRecorded):  # Most files have none.
            name, count = section.name("_remarks"), len(section.value("_remarks"))
            quotes = [
                section.phrase("name.quoted", text=f"bottom({name}.place, {n + 1})") for n in range(count)
            ]
            texts = Text(section.say.listed(quotes))
            section.limits.append(say("overview.remarks", f"count({name}) >= {count}", texts=texts))
        if self.uncompared:
            actual, plan = (Text(section.say.name(name)) for name in self.uncompared)
            section.limits.append(say("variance.unlike_spans", section.rests_on, actual=actual, plan=plan))
        missing, repeats = section.name("_missing"), section.name("_repeats")
        worst = {"column": f"top({missing}.missing, 1)", "share": f"max({missing}.share)"}
        section.limits += [
            say("overview.one_gap", f"count({missing}) == 1", **worst),
            say("overview.gaps", f"count({missing}) > 1", count=f"count({missing})", **worst),
            say("overview.repeats", f"{repeats} > 0", count=repeats),
        ]
        if self.time or not self.measured.sign:  # The lines of a statement are no sample.
            section.limits.append(say("overview.few_rows", f"{rows} < {SMALL_GROUP}"))

    def _write_members(self, section: Section, series: LevelSeries) -> None:
        members = Text(section.say.listed([section.say.column(path) for path in series.members]))
        if series.is_steady:
            is_short = f"{section.name('_short')} > 0"
            section.opening.append(section.sentence("overview.short", is_short, members=members))
        elif not self.is_brief:
            has_rows = f"{section.name('_rows')} > 0"
            section.limits.append(section.sentence("overview.unsteady", has_rows, members=members))

    def _write_figure(self, section: Section) -> None:
        value = section.name(f"_{self.measured.field}")
        known = f"abs({value}) >= 0"
        section.tile(repr(self.wording(Wording(section.say.language)).slots["heading"]), value, known)
        if self.measured.moment:
            section.opening.append(
                section.sentence("overview.level", known, value=value, at=section.name("_moment"))
            )
            return
        shown = section.to_the_cent(value, "_total") if self.measured.adds_up else value
        form = "total" if self.measured.how == "sum" else "average"
        section.opening.append(section.sentence(f"overview.{form}", known, value=shown))
        if self.measured.sign and self.measured.adds_up:
            sides = {side: f'{section.name("_sides")}["{side}"].total' for side in ("plus", "minus")}
            sides = {side: section.to_the_cent(total, "_sides") for side, total in sides.items()}
            section.opening.append(section.sentence("overview.sides", known, **sides))

    def _write_units(self, section: Section) -> None:
        name, field = section.name("_by_unit"), self.measured.field
        table = section.value("_by_unit")
        shown = min(len(table), UNITS_IN_A_SENTENCE)
        # A statement's lines have as many rows each, and its largest should lead.
        order = field if table["rows"].nunique() == 1 and table[field].notna().all() else "rows"
        ranked = list(map(str, table.sort_values(order, ascending=False, kind="stable").index))
        leading = leading_lines(ranked) if any(map(end_of_line, ranked)) else []
        places = [ranked.index(label) + 1 for label in dict.fromkeys([*leading, *ranked])]
        units = [f"top({name}.{order}, {place})" for place in places[:shown]]
        figures = {unit: f"{name}[{unit}].{field}" for unit in units}
        items = [f"{{{{{figure}}}}}\xa0{{{{{unit}}}}}" for unit, figure in figures.items()]
        if not all(is_currency(str(label).upper()) for label in table.index):
            items = [
                section.phrase("name.of_unit", value=figure, at=unit) for unit, figure in figures.items()
            ]
        items += [section.say("name.more")] if len(table) > shown else []
        values = Text(section.say.listed(items))
        form, when = "units", {}
        with suppress(NotRecorded):  # Only a level has one.
            form, when = "units_at", {"at": section.name("_moment")}
        are_there = f"count({name}) >= {max(places[:shown], default=1)}"
        section.opening.append(section.sentence(f"overview.{form}", are_there, value=values, **when))
        more = f"count({name}) > {shown}"
        plain = self.wording(Wording(section.say.language))
        headers = {"unit": plain.slots["by"], field: plain.slots["heading"], "rows": plain("axis.rows")}
        section.table("_by_unit", headers, section.titled("breakdown", more))


def notes_check(table: Table) -> str:
    """No query can read a file's notes, so it holds them, and is written again when they change."""
    texts = _notes(table)
    places = list(range(1, len(texts) + 1))
    return (
        f'SELECT unnest({sql(texts)}) AS remark, unnest({places}) AS place, count(*) AS "rows" '
        f"FROM {quoted(table.name)}"
    )


def _notes(table: Table) -> list[str]:
    said = (remark.partition("“")[2].rpartition("”")[0] for remark in table.remarks)
    return list(dict.fromkeys(filter(None, said)))[:MOST_REMARKS]


def _holds_years(table: Table, time: str) -> bool:
    return any(column.name == time and column.type == "integer" for column in table.columns)


def _telling_column(table: Table, columns: list[Column]) -> str:
    """One that tells most rows of a long table apart, if it has any. Numbers compare faster than text."""
    fine = [c for c in columns if c.type != "other" and 2 * c.distinct > table.rows > LONG_TABLE]
    return min(fine, key=lambda column: (column.mean_length, -column.distinct)).name if fine else ""
