"""A Spark table's profile, from aggregate queries."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from nbagents.errors import InputError
from nbagents.records.tables import Column, ColumnType, Decision, SparkOrigin, Table
from nbagents.sources.files.column_types.stated_units import unit_in_name
from nbagents.sources.names import excluded_columns
from nbagents.sources.personal.withholding import mark_personal
from nbagents.sources.reading_notes import listed, note
from nbagents.sources.snapshots.profiling import EXAMPLES, LABEL_LENGTH, SMALL, fill_profile, unit_for_values
from nbagents.sources.spark.addresses import SparkTable, quoted
from nbagents.sources.spark.cluster import Cluster, is_whole_decimal
from nbagents.workspace.storage import digest

COLUMNS_PER_QUERY = 50
_COUNTED_EXACTLY = 2 * SMALL
"""Well above what the estimate can give for a small column."""
_TYPES: dict[str, ColumnType] = {
    **dict.fromkeys(("byte", "short", "integer", "long"), "integer"),
    **dict.fromkeys(("float", "double", "decimal"), "number"),
    **dict.fromkeys(("string", "char", "var_char"), "text"),
    **dict.fromkeys(("timestamp", "timestamp_ntz"), "datetime"),
    "boolean": "boolean",
    "date": "date",
}


def profile_tables(
    cluster: Cluster, named: Mapping[str, SparkTable], exclude: Sequence[str], earlier: Sequence[Table]
) -> list[Table]:
    """Describes the tables, under these names. `earlier` are the tables that they replace."""
    names, sources = list(named), list(named.values())
    columns = [[field.name for field in cluster.fields(source)] for source in sources]
    excluded = excluded_columns(columns, names, exclude, earlier)
    tables = []
    for name, source, every, left_out in zip(names, sources, columns, excluded, strict=True):
        if not (kept := [column for column in every if column not in left_out]):
            raise InputError(f"{source.shown} has no columns left after --exclude.")
        old = next((old for old in earlier if old.name == name), None)
        before = old.excluded if old else []
        tables.append(_profile_table(cluster, name, source, kept, sorted({*left_out, *before}), old))
    return tables


def _profile_table(
    cluster: Cluster,
    name: str,
    source: SparkTable,
    columns: list[str],
    excluded: list[str],
    earlier: Table | None,
) -> Table:
    fields = cluster.attach(name, source, columns)
    view, described = cluster.views[name], [_column(field) for field in fields]
    content = ", ".join(f"CAST({quoted(column.name)} AS STRING)" for column in described)
    [totals] = cluster.query(
        f"SELECT count(*) AS n, sum(CAST(xxhash64(to_json(array({content}))) AS DECIMAL(38, 0))) AS content "
        f"FROM {view}"
    ).to_pylist()
    if not totals["n"]:
        raise InputError(f"{source.shown} has no rows. Check the filter or the query that made it.")
    values: dict[str, list[str]] = {}
    for start in range(0, len(described), COLUMNS_PER_QUERY):
        values |= _measure(cluster, view, described[start : start + COLUMNS_PER_QUERY], totals["n"])
    table = Table(
        name=name,
        origin=SparkOrigin(
            address=source.address, name=source.table or source.name, is_in_catalog=bool(source.table)
        ),
        source=source.shown,
        rows=totals["n"],
        columns=described,
        digest=digest(repr([(column.name, column.type) for column in described]), repr(totals)),
        decisions=_decisions(cluster, fields, described, excluded),
        excluded=excluded,
    )
    mark_personal(table, values, earlier)
    return table


def _column(field: Any) -> Column:
    kind = "integer" if is_whole_decimal(field) else _TYPES.get(field.data_type.WhichOneof("kind"), "other")
    return Column(name=field.name, type=kind)


def _measure(cluster: Cluster, view: str, columns: list[Column], rows: int) -> dict[str, list[str]]:
    """Fills in the columns' profiles, and gives some values of each."""
    wanted = {
        f"{figure}_{place}": sql
        for place, column in enumerate(columns)
        for figure, sql in _aggregates(column).items()
    }
    selection = ", ".join(f"{sql} AS {alias}" for alias, sql in wanted.items())
    [found] = cluster.query(f"SELECT {selection} FROM {view}").to_pylist()
    few = [place for place in range(len(columns)) if found[f"distinct_{place}"] <= _COUNTED_EXACTLY]
    labels = _labels(cluster, view, columns, few)
    some = {}
    for place, column in enumerate(columns):
        figures = {figure: found[f"{figure}_{place}"] for figure in _aggregates(column)}
        column.missing = rows - figures["filled"]
        column.distinct = len(labels[place]) if place in few else min(figures["distinct"], figures["filled"])
        values = labels[place] or list(dict.fromkeys(filter(None, figures["examples"])))
        some[column.name] = values
        fill_profile(column, values, *map(figures.get, ("lowest", "highest", "mean")))
        if column.type in ("integer", "number"):
            column.unit = unit_for_values(column, unit_in_name(column.name))
    return some


def _aggregates(column: Column) -> dict[str, str]:
    name = quoted(column.name)
    value = f"CAST({name} AS STRING)" if column.type == "other" else name
    # The values with the lowest hashes are spread over the column, and the same each time.
    examples = [
        f"min_by({_text(column)}, nvl2({name}, xxhash64({n}, {value}), NULL))" for n in range(EXAMPLES)
    ]
    figures = {
        "filled": f"count({name})",
        "distinct": f"approx_count_distinct({value})",
        "examples": f"array({', '.join(examples)})",
    }
    finite = f"IF(abs({name}) < double('inf'), {name}, NULL)" if column.type == "number" else name
    if column.type in ("integer", "number", "date", "datetime"):
        figures |= {"lowest": f"min({finite})", "highest": f"max({finite})"}
    if column.type in ("integer", "number", "text"):
        figures["mean"] = f"avg(octet_length({name}))" if column.type == "text" else f"avg(double({finite}))"
    return figures


def _text(column: Column) -> str:
    return f"left(CAST({quoted(column.name)} AS STRING), {LABEL_LENGTH + 1})"


def _labels(
    cluster: Cluster, view: str, columns: list[Column], places: Collection[int]
) -> dict[int, list[str]]:
    """Every value of the columns at `places`, most frequent first."""
    labels: dict[int, list[str]] = defaultdict(list)
    if places:
        texts = ", ".join(f"{place}, {_text(columns[place])}" for place in places)
        counts = cluster.query(
            f"SELECT place, v, count(*) AS n FROM (SELECT explode(map({texts})) AS (place, v) FROM {view}) "
            "WHERE v IS NOT NULL GROUP BY place, v"
        )
        for row in sorted(counts.to_pylist(), key=lambda row: (-row["n"], row["v"])):
            labels[row["place"]].append(row["v"])
    return labels


def _decisions(
    cluster: Cluster, fields: list[Any], columns: list[Column], excluded: list[str]
) -> list[Decision]:
    decisions = [note("spark.in_place")]
    if decimals := [f.name for f in fields if f.data_type.HasField("decimal") and not is_whole_decimal(f)]:
        decisions.append(note("spark.decimals", columns=listed(decimals)))
    if any(column.type == "datetime" for column in columns):
        decisions.append(note("spark.zone", zone=cluster.zone))
    if excluded:
        decisions.append(note("excluded", columns=listed(excluded, 10)))
    return decisions
