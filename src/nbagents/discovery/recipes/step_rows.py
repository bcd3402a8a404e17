"""The rows that a step works on, prepared twice: as `data` in its script, and as `_data` in its checks."""

import builtins
import inspect
import keyword
import re
import textwrap
from collections.abc import Sequence

from nbagents.discovery.recipes.literals import python, sql, sql_column
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.value_translation import Translated, translate
from nbagents.records.insights import ColumnPath, Condition, Measure
from nbagents.records.semantics import Link
from nbagents.records.tables import Table
from nbagents.semantics.people import FEWEST_ALIKE
from nbagents.sources.snapshots.duckdb_sql import quoted

LONG_TABLE = 50_000
"""From so many rows, a script spends a few lines on saving time and memory."""
_TAKEN = {"data", "kit", "np", "pd", "weighted_mean", *keyword.kwlist, *dir(builtins)}
_WEIGHTED_MEAN = """
def weighted_mean(rows, by):
    sums = rows.assign(weighted=rows["value"] * rows["weight"]).groupby(by)[["weighted", "weight"]].sum()
    return sums["weighted"] / sums["weight"]

"""
_HIDING_FEW = f"""
# A group of fewer than {FEWEST_ALIKE} people is not shown.
people = data.groupby("label")["person"].nunique()
shown = people[people >= {FEWEST_ALIKE}]"""
_HIDING_THE_SMALLEST = f"""\
if 0 < data.loc[~data["label"].isin(shown.index), "person"].nunique() < {FEWEST_ALIKE}:
    # The overall figure would give those few away, so the smallest group joins them.
    shown = shown.sort_values(kind="stable").iloc[1:]"""


def with_clause(reader: str, clauses: dict[str, str]) -> str:
    """`WITH` and those clauses, by name, that `reader` needs. Each may read the ones before it."""
    needed: list[str] = []
    for name, clause in reversed(clauses.items()):
        if re.search(rf"\b{name}\b", " ".join([reader, *needed])):
            needed.append(clause)
    return f"WITH {', '.join(reversed(needed))}" if needed else ""


class StepRows:
    """Each row has its `value`, and the columns that a recipe adds, across joins.

    They honour the measure: one row to a key, one currency, and of a level only each member's latest value,
    in each period if there is a `timeline`. `all_units` and `_all_units` hold the other currencies too.
    """

    def __init__(self, measured: Measured, tables: Sequence[Table], timeline: Timeline | None = None) -> None:
        self.measured, self.timeline, measure = measured, timeline, measured.measure
        self._tables = {table.name: table for table in tables}
        self._loaded: dict[str, dict[str, None]] = {measure.table: {}}
        self._columns: dict[str, Translated] = {}
        self._links = {link.ends[2]: link for link in measured.links}
        self._finite = ["value"] if measure.value != "1" else []
        self._hides_few = False
        self.conditions = [*measured.among, *filter(None, [measured.share_with])]
        """All that the step names."""
        series = measured.series
        self._dating = timeline or (series.timeline if series else None)
        self._steady = series if series and series.is_steady else None
        if dating := self._dating:
            self._columns["day"] = Translated(dating.day_pandas(self._series(dating.time)), dating.day_sql)
        for name, member in series.columns.items() if series else ():
            self.label(name, member)
        if measured.among:
            self._columns["counts"] = self._meets(measured.among)
        for name, path in (("unit", measure.per), ("moment", measured.moment), ("owner", self._owner)):
            if path:
                self.label(name, path)
        if order := measure.row_order:
            places = f"np.arange(len({self._variable(measure.table)}))"
            self._columns["entry"] = Translated(f"{order} * {places}", f"{order} * row_number() OVER ()")
        self._clock = "entry" if order else "moment"
        if measured.is_weighted:
            self._columns["weight"] = translate(measure.weight, self._series)
            self._finite.append("weight")

    def label(self, name: str, path: ColumnPath, pandas: str = "{}", query: str = "{}") -> None:
        """Adds a column as it is, or put into these two forms."""
        self._columns[name] = Translated(pandas.format(self._series(path)), query.format(sql_column(path)))

    def group(self, path: ColumnPath) -> bool:
        """Adds a column as `label`. Gives whether labels that too few people share are left blank."""
        column = next(c for c in self._tables[path.table].columns if c.name == path.column)
        # Only a request groups by the people themselves.
        is_by_person = bool(column.personal) or path.column == self.measured.person
        self._hides_few = self.measured.is_of_people and not is_by_person
        is_plain = column.type == "text" or not self._hides_few
        self.label("label", path, "{}" if is_plain else "{}.convert_dtypes()")
        if self._hides_few:
            self.identify()
        return self._hides_few

    def identify(self) -> None:
        """Adds `person`, which is the same in all of one person's rows."""
        table = self.measured.measure.table
        if self._owner:  # Its rows count as one, and must stay alike.
            self.label("person", self._owner)
        elif self.measured.person:
            self.label("person", ColumnPath(table=table, column=self.measured.person))
        else:
            self._columns["person"] = Translated(
                f"np.arange(len({self._variable(table)}))", "row_number() OVER ()"
            )

    def flag(self, name: str, conditions: Sequence[Condition]) -> None:
        """Adds whether a row meets all of these."""
        self._columns[name] = self._meets(conditions)
        self.conditions += [condition for condition in conditions if condition not in self.conditions]

    def number(self, name: str, measure: Measure, *, is_needed: bool = True) -> None:
        """Adds another measure's value. If it `is_needed`, rows without one don't count."""
        self._columns[name] = self._value(measure)
        self._finite += [name] if is_needed else []

    def figure(self, by: str = "", rows: str = "data") -> str:
        """pandas code for the figure of all these rows, or of each group. `by` is code too."""
        if self.measured.is_weighted:
            overall = f'({rows}["value"] * {rows}["weight"]).sum() / {rows}["weight"].sum()'
            return f"weighted_mean({rows}, {by})" if by else overall
        return self.figure_of(f'{rows}{f".groupby({by})" if by else ""}["value"]')

    def figure_of(self, values: str) -> str:
        """The same for a measure without weights, from the code for its values or their groups."""
        if not self.measured.adds_up:
            return f"{values}.mean()"
        # Amounts that cancel out would otherwise leave the last bits of their sum.
        return f"{values}.sum(){'.round(6)' if self.measured.can_cancel else ''}"

    def figure_sql(self, where: str = "") -> str:
        only = f" FILTER ({where})" if where else ""
        if self.measured.is_weighted:
            return f"sum(value * weight){only} / sum(weight){only}"
        if not self.measured.adds_up:
            return f"avg(value){only}"
        total = f"coalesce(sum(value){only}, 0)"
        return f"round({total}, 6)" if self.measured.can_cancel else total

    def script(self) -> list[str]:
        measured, columns = self.measured, self._all_columns()
        lines = [_WEIGHTED_MEAN] if measured.is_weighted else []
        lines += [self._loading(name) for name in self._loaded]
        lines += ["data = pd.DataFrame(", "    {"]
        lines += [f'        "{name}": {column.pandas},' for name, column in columns.items()]
        lines += ["    },", "    copy=False,", ")"]
        if self._tables[measured.measure.table].rows > LONG_TABLE:
            lines.append(f"del {self._variable(measured.measure.table)}  # to free its memory")
        if self._steady and self._dating:
            lines += ['data = data[data["counts"]]'] if measured.among else []
            lines += self._steady.finding_short(self._dating)
        tests = [f'np.isfinite(data["{name}"])' for name in self._finite]
        tests += ['(data["weight"] > 0)'] if measured.is_weighted else []
        tests += ['data["counts"]'] if measured.among else []
        if tests:
            lines.append(f"data = data[{' & '.join(tests)}]")
        if measured.measure.add == "once_per":
            lines.append(
                'data = data[data["owner"].isna() | ~data.duplicated()]  # its rows repeat one value'
            )
        if self.timeline and measured.is_per_week:
            lines += [*self.timeline.weeks_pandas(), 'data["value"] /= data["weeks"]']
        own_unit = f'data[data["unit"].isin({python([measured.only])})]' if measured.only is not None else ""
        if self.timeline and self._has_own_periods:
            periods = f'data["day"].dt.to_period({self.timeline.frequency})'
            lines.append(f"all_units, data = data.assign(period={periods}), {own_unit}")
        lines += self.timeline.script(has_short=bool(self._steady)) if self.timeline else []
        if measured.measure.kind == "per_entity":
            keys = python(self._entity_keys)
            lines.append('data = data[data["owner"].notna()]')
            lines.append(f'data = data.groupby({keys}, dropna=False, as_index=False)["value"].sum()')
        if measured.series:
            lines += measured.series.latest(by_period=bool(self.timeline))
        elif measured.moment:
            clock = f'["{self._clock}"]'
            latest = f'.groupby("period"){clock}.transform("max")' if self.timeline else f"{clock}.max()"
            lines.append(f"data = data[data{clock} == data{latest}]  # a level never adds up over time")
        if own_unit and not self._has_own_periods:
            lines.append(f"all_units, data = data, {own_unit}")
        if self._hides_few:
            lines += [_HIDING_FEW, *([_HIDING_THE_SMALLEST] if measured.how != "count" else [])]
            lines.append('data = data.assign(label=data["label"].where(data["label"].isin(shown.index)))')
        return [*lines, ""]

    @property
    def _has_own_periods(self) -> bool:
        """Actual has no figure, not one of zero, in the months that only Budget reaches."""
        measured = self.measured
        is_plain = not (measured.moment or measured.series or measured.measure.kind == "per_entity")
        return bool(self.timeline) and measured.only is not None and is_plain

    def query(self, select: str, **steps: str) -> str:
        """A check on `_data`, after these further named queries. They hold no text from the data."""
        parts = self._hiding_few(self._queries()) | {name: indented(text) for name, text in steps.items()}
        select, clauses = inspect.cleandoc(select), dict[str, str]()
        for name, text in parts.items():
            # The rows are read anew each time, so that a big table is never held in memory.
            is_big = name in ("_listed", "_rows", "_own", "_all_units", "_data", "_sided", "_unsifted")
            clauses[name] = f"{name} AS {'NOT MATERIALIZED ' if is_big else ''}(\n{text}\n)"
        return f"{with_clause(select, clauses)}\n{select}".lstrip()

    def _hiding_few(self, queries: dict[str, str]) -> dict[str, str]:
        if not self._hides_few:
            return queries
        queries["_everyone"] = queries.pop("_data")
        large = f"""
            SELECT label, count(DISTINCT person) AS people FROM _everyone
            WHERE label IS NOT NULL GROUP BY label HAVING people >= {FEWEST_ALIKE}"""
        shown = "SELECT label FROM _large"
        if self.measured.how != "count":
            shown += f"""
                QUALIFY row_number() OVER (ORDER BY people, label) > 1 OR (
                    SELECT count(DISTINCT person) FROM _everyone ANTI JOIN _large USING (label)
                ) NOT BETWEEN 1 AND {FEWEST_ALIKE - 1}"""
        data = """
            SELECT _everyone.* REPLACE (_shown.label AS label)
            FROM _everyone LEFT JOIN _shown ON _everyone.label = _shown.label"""
        return queries | {"_large": indented(large), "_shown": indented(shown), "_data": indented(data)}

    def _queries(self) -> dict[str, str]:
        measured, timeline, columns = self.measured, self.timeline, self._all_columns()
        cells = [f"{column.sql} AS {name}" for name, column in columns.items()]
        if self._dating:
            cells.append(f"{self._dating.start_sql(self._dating.day_sql)} AS period")
        source = [quoted(measured.measure.table)]
        for link in (self._links[name] for name in list(self._loaded)[1:]):
            start, column, end, key = map(quoted, link.ends)
            source.append(f"LEFT JOIN {end} ON {start}.{column} = {end}.{key}")
        rows = "    SELECT " + ",\n        ".join(cells) + "\n    FROM " + "\n    ".join(source)
        queries = {}
        if self._steady:
            where = " WHERE counts" if measured.among else ""
            queries["_listed"] = f"    SELECT * FROM (\n{rows}\n    ){where}"
            queries |= {name: indented(text) for name, text in self._steady.queries().items()}
        tests = [f"isfinite({name})" for name in self._finite]
        tests += ["weight > 0"] if measured.is_weighted else []
        tests += ["counts"] if measured.among else []
        # In a query of its own, since a table may have a column of one of these names.
        if tests:
            rows = f"    SELECT * FROM (\n{rows}\n    ) WHERE {' AND '.join(tests)}"
        if measured.measure.add == "once_per":
            rows += (
                f"\n    QUALIFY owner IS NULL OR row_number() OVER (PARTITION BY {', '.join(columns)}) = 1"
            )
        if timeline and measured.is_per_week:
            weeks = f"SELECT *, {timeline.weeks_sql} AS weeks FROM (\n{rows}\n    )"
            rows = f"    SELECT * REPLACE (value / weeks AS value) FROM ({weeks})"
        queries["_rows"], counted = rows, "SELECT * FROM _rows"
        if timeline:
            dated = "_rows"
            if self._has_own_periods and measured.only is not None:
                queries[dated := "_own"] = f"    SELECT * FROM _rows WHERE unit = {sql(measured.only)}"
            steps = timeline.queries(dated, has_short=bool(self._steady))
            queries |= {name: indented(text) for name, text in steps.items()}
        if measured.measure.kind == "per_entity":
            keys = ", ".join(self._entity_keys)
            counted = (
                f"SELECT {keys}, count(*)::DOUBLE AS value FROM _rows WHERE owner IS NOT NULL GROUP BY ALL"
            )
        elif measured.series:
            counted += measured.series.latest_sql(by_period=bool(timeline))
        elif measured.moment and timeline:
            counted += f" QUALIFY {self._clock} = max({self._clock}) OVER (PARTITION BY period)"
        elif measured.moment:
            counted += f" WHERE {self._clock} = (SELECT max({self._clock}) FROM _rows)"
        elif not timeline and measured.only is None:
            return {"_data": rows}
        if measured.only is not None:
            queries["_all_units"] = f"    {counted}"
            counted = f"SELECT * FROM _all_units WHERE unit = {sql(measured.only)}"
        return queries | {"_data": f"    {counted}"}

    @property
    def _owner(self) -> ColumnPath | None:
        """What has one value, or one count of rows."""
        measure = self.measured.measure
        if measure.kind == "per_entity":
            return measure.columns[0]
        return ColumnPath(table=measure.table, column=measure.key) if measure.add == "once_per" else None

    @property
    def _entity_keys(self) -> list[str]:
        return ["period" if name == "day" else name for name in self._columns]

    def _all_columns(self) -> dict[str, Translated]:
        if self.measured.share_with:
            meets = self._meets([self.measured.share_with])
            return self._columns | {
                "value": Translated(f"100.0 * {meets.pandas}", f"100 * {meets.sql}::DOUBLE")
            }
        return self._columns | {"value": self._value(self.measured.measure)}

    def _value(self, measure: Measure) -> Translated:
        if measure.value == "1":
            return Translated(f"np.ones(len({self._variable(measure.table)}))", "1::DOUBLE")
        value = translate(measure.value, self._series)
        if measure.kind == "rate":
            return Translated(f"100.0 * {value.pandas}", f"100::DOUBLE * {value.sql}")
        return value

    def _meets(self, conditions: Sequence[Condition]) -> Translated:
        codes, queries = [], []
        for condition in conditions:
            series, column = self._series(condition.column), sql_column(condition.column)
            if condition.is_word:
                from nbagents.discovery.scan.free_text import BETWEEN_WORDS  # It brings in SciPy.

                word = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", str(condition.label).lower())
                pattern = f"(?:^|{BETWEEN_WORDS}){word}(?:$|{BETWEEN_WORDS})"
                codes.append(f"{series}.str.lower().str.contains({python(pattern)})")
                queries.append(f"regexp_matches(lower({column}), {sql(pattern)})")
            else:
                codes.append(f"{series}.isin({python([condition.label])})")
                queries.append(f"{column} = {sql(condition.label)}")
        return Translated(" & ".join(codes), f"coalesce({' AND '.join(queries)}, false)")

    def _series(self, path: ColumnPath) -> str:
        """pandas code for a column, with a value for each of the measure's rows."""
        own = f"{self._variable(path.table)}[{python(path.column)}]"
        if path.table != self.measured.measure.table:
            link = self._links[path.table]
            keys = self._series(_referring(link))
            if path.column == link.ends[3]:
                own = f"{self._variable(path.table)}.index.to_series()"
            own = f"{keys}.map({own})"
            self._loaded.setdefault(path.table, {link.ends[3]: None})
        self._loaded[path.table][path.column] = None
        return own

    def _loading(self, name: str) -> str:
        is_own, measure = name == self.measured.measure.table, self.measured.measure
        code = loading(self._tables[name], python(list(self._loaded[name])), measure.keep if is_own else [])
        if not is_own:
            key = python(self._links[name].ends[3])
            code += f".dropna(subset={key}).set_index({key})"
        return f"{self._variable(name)} = {code}"

    @staticmethod
    def _variable(table: str) -> str:
        return f"{table}_table" if table in _TAKEN else table


def loading(table: Table, columns: str, keep: Sequence[str]) -> str:
    """pandas code that loads some columns of a table. `columns` is code too."""
    kept = f", keep={python(keep)}" if keep else ""
    return f"kit.load({python(table.name)}, columns={columns}{kept}){'.reset_index()' if table.index else ''}"


def _referring(link: Link) -> ColumnPath:
    return ColumnPath(table=link.ends[0], column=link.ends[1])


def indented(query: str) -> str:
    return textwrap.indent(inspect.cleandoc(query), "    ")
