"""Holding a statement about the tables against the tables themselves."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import date
from difflib import get_close_matches
from math import isfinite
from typing import Any, get_args

import sqlglot
from pydantic import ValidationError
from sqlglot import exp

from nbagents.errors import InputError
from nbagents.records.semantics import (
    LEFT_OUT,
    NOT_PERSONAL,
    Calendar,
    DateMeaning,
    Label,
    MeasureMeaning,
    Metric,
    Semantics,
    TableMeaning,
)
from nbagents.records.tables import Column, PersonalKind, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among
from nbagents.semantics.statements import BY_COLUMN, ENDING_DATES, Place, Statement
from nbagents.sources.names import loose

_KEYS = [
    key
    for section in (Semantics, TableMeaning, MeasureMeaning, DateMeaning, Metric, Calendar)
    for key in section.model_fields
]
_NUMBERS, _DATES = ("integer", "number", "boolean"), ("date", "datetime")


class Mistake(Exception):
    """What is wrong at one place of a statement."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(problem)
        self.place = place


def parsed(stated: Mapping[str, Any]) -> Semantics:
    """A statement of the right shape, or a Mistake."""
    try:
        return Semantics.model_validate(stated)
    except ValidationError as error:
        problem = error.errors()[0]
        place = problem["loc"]
        message = f"{next((key for key in reversed(place) if key in _KEYS), 'A value')}: {problem['msg']}."
        if problem["type"] == "extra_forbidden":
            close = get_close_matches(str(place[-1]), _KEYS, n=1)
            advice = f" Did you mean {close[0]}?" if close and close[0] != place[-1] else ""
            message = f"There is no key {place[-1]} here.{advice}"
        elif place[2:3] == ("personal",) and place[3:]:
            place, classes = place[:4], ", ".join(get_args(PersonalKind))
            message = f"The class of {place[3]} should be one of {classes}, or {NOT_PERSONAL}."
        elif problem["type"] == "missing":
            message = f"This needs the key {place[-1]}."
        elif problem["type"] in ("model_type", "dict_type"):
            message = f"{place[-1] if place else 'The file'} should hold lines of the form `key: value`."
        raise Mistake(place, message) from None


def checked(
    stated: Mapping[str, Any], tables: Sequence[Table], names: Mapping[str, Table] | None = None
) -> Statement:
    """The statement with each name and label as the tables have it. What it says of other tables is dropped.

    `names` gives the table that each name in the statement means, where that isn't its own.
    """
    known, semantics = {table.name: table for table in tables} | dict(names or {}), parsed(stated)
    result = semantics.model_dump(exclude_unset=True)
    result["tables"] = {
        known[name].name: _table(("tables", name), known[name], meaning)
        for name, meaning in result.get("tables", {}).items()
        if name in known
    }
    if "joins" in result:
        links = (_link(("joins", number), link.ends, known) for number, link in enumerate(semantics.joins))
        result["joins"] = list(filter(None, links))
    queries = {name: _metric(("metrics", name, "sql"), m.sql, known) for name, m in semantics.metrics.items()}
    result["metrics"] = {name: result["metrics"][name] | {"sql": sql} for name, sql in queries.items() if sql}
    # An empty list of joins says that there are none, unless they were all about other tables.
    return {key: value for key, value in result.items() if value or stated.get(key) == []}


def still_applying(stated: Mapping[str, Any], tables: Sequence[Table]) -> Statement:
    """An earlier statement, for tables that may since have lost a column that it only describes."""
    kept = deepcopy(dict(stated))
    for table in tables:
        names = {column.name for column in table.columns}
        for section in (
            kept.get("tables", {}).get(table.name, {}).get(key, {})
            for key in ("measures", "dates", "count", "personal")
        ):
            for name in section.keys() - names:
                del section[name]
    try:
        return checked(kept, tables)
    except Mistake as mistake:
        raise InputError(f"This run's semantics don't fit the data. {mistake}") from None


def _table(place: Place, table: Table, meaning: Statement) -> Statement:
    def named(key: str, name: str | None, *types: str) -> str | None:
        return name and _column((*place, key), table, name, types).name

    result = dict(meaning)
    for key in result.keys() & {"one_row_is", "periods"}:
        result[key] = [named(key, name) for name in meaning[key]]
    for key in result.keys() & {"time", "outcome"}:
        result[key] = named(key, meaning[key], *((*_DATES, "integer") if key == "time" else ()))
    if "headline" in meaning:
        result["headline"] = named("headline", meaning["headline"], *_NUMBERS)
    for key in result.keys() & set(ENDING_DATES):
        result[key] = named(key, meaning[key], *_DATES)
    excluded = set(map(loose, table.excluded))
    if "personal" in meaning:
        classes = {name: kind for name, kind in meaning["personal"].items() if loose(name) not in excluded}
        result["personal"] = {
            _column((*place, "personal", name), table, name).name: kind for name, kind in classes.items()
        }
    for key in result.keys() & {*BY_COLUMN, "measures", "dates"}:
        result[key] = {}
        for name, details in meaning[key].items():
            here, types = (*place, key, name), {"measures": _NUMBERS, "dates": _DATES}.get(key, ())
            if key == "leave_out" or loose(name) not in excluded:
                # A yes or no in words can be compared, though not added up.
                is_compared = key == "measures" and set(details) == {"compare_within"}
                column = _column(here, table, name, () if is_compared else types)
                is_list = key in BY_COLUMN
                result[key][column.name] = (
                    _labels(here, column, details) if is_list else _details(here, table, column, details)
                )
    return result


def _details(place: Place, table: Table, column: Column, details: Statement) -> Statement:
    result = dict(details)
    for key, types in {"key": (), "per": (), "sign": (), "weight": _NUMBERS, "not_before": _DATES}.items():
        if details.get(key):
            result[key] = _column((*place, key), table, details[key], types).name
    if names := details.get("also_per"):
        result["also_per"] = [_column((*place, "also_per"), table, name).name for name in names]
    if "missing" in details:
        result["missing"] = _labels((*place, "missing"), column, details["missing"])
    if result.get("sign") and "negative" in details:
        result["negative"] = _labels(
            (*place, "negative"), _column(place, table, result["sign"]), details["negative"]
        )
    if pairs := details.get("compare_within"):
        names = [
            _column((*place, "compare_within"), table, name).name for pair in pairs.items() for name in pair
        ]
        result["compare_within"] = dict(zip(names[::2], names[1::2], strict=True))
    return result


def _column(place: Place, table: Table, name: str, types: Sequence[str] = ()) -> Column:
    alike = sorted((c for c in table.columns if loose(c.name) == loose(name)), key=lambda c: c.name != name)
    if not alike:
        closest = get_close_matches(name, [column.name for column in table.columns], n=3, cutoff=0)
        raise Mistake(place, f"{table.name} has no column {name}. The closest are {', '.join(closest)}.")
    if (types and alike[0].type not in types) or (types == (*_DATES, "integer") and not _is_time(alike[0])):
        wanted = "numbers" if types == _NUMBERS else "dates"
        raise Mistake(
            place, f"{name} holds {alike[0].type} values, not {wanted}. --read can change its type."
        )
    return alike[0]


def _is_time(column: Column) -> bool:
    lowest, highest = roles.YEARS
    return (
        column.type != "integer"
        or lowest <= float(column.minimum or 0) <= float(column.maximum or 0) <= highest
    )


def _labels(place: Place, column: Column, labels: Sequence[Label]) -> list[Label]:
    def typed(text: str) -> Label:
        if text == LEFT_OUT and place[2] in ("leave_out", "count"):
            return text
        if column.type in _DATES:
            return date.fromisoformat(text).isoformat()
        if column.type == "boolean":
            if not among([text], "affirmative", "negative") and text not in ("0", "1"):
                raise ValueError(text)
            return bool(among([text], "affirmative")) or text == "1"
        if column.type not in _NUMBERS:
            return text
        if not isfinite(number := float(text)):
            raise ValueError(text)
        return int(number) if number.is_integer() else number

    try:
        if column.type == "other":
            raise ValueError(column.type)
        return [typed(str(label)) for label in labels]
    except ValueError:
        example = " Write a date as 2025-01-31." if column.type in _DATES else ""
        raise Mistake(
            place, f"{column.name} holds {column.type} values, and can't hold {labels}.{example}"
        ) from None


def _link(place: Place, ends: tuple[str, str, str, str], known: Mapping[str, Table]) -> Statement | None:
    source, name, target, key_name = ends
    if not (name and key_name):
        raise Mistake(place, "Write both ends of a join as TABLE.COLUMN.")
    if source not in known or target not in known:
        return None
    table, other = known[source], known[target]
    column, key = _column(place, table, name), _column(place, other, key_name)
    if (column.type in _NUMBERS) != (key.type in _NUMBERS):
        raise Mistake(
            place, f"{name} holds {column.type} values, and {key_name} {key.type}. --read can change a type."
        )
    return {"from": f"{table.name}.{column.name}", "to": f"{other.name}.{key.name}"}


def _metric(place: Place, sql: str, known: Mapping[str, Table]) -> str:
    """The expression with each column as TABLE.COLUMN. Empty if it is about a table that isn't here."""
    try:
        [expression] = sqlglot.parse(sql, dialect="duckdb")
    except (sqlglot.errors.SqlglotError, ValueError):
        expression = None
    if (
        not expression
        or not expression.find(exp.AggFunc)
        or expression.find(exp.Query, exp.Table, exp.Command)
    ):
        raise Mistake(
            place, "A metric's sql is one aggregate expression, such as sum(orders.amount), with no SELECT."
        )
    tables = list({table.name: table for table in known.values()}.values())
    for cell in list(expression.find_all(exp.Column)):
        if cell.table and cell.table.lower() not in known:
            return ""
        owners = [t for t in tables if any(loose(c.name) == loose(cell.name) for c in t.columns)]
        if not cell.table and len(owners) > 1:
            raise Mistake(
                place, f"Several tables have {cell.name}. Write it as {owners[0].name}.{cell.name}."
            )
        table = known[cell.table.lower()] if cell.table else (owners or tables)[0]
        cell.replace(exp.column(_column(place, table, cell.name).name, table.name))
    return expression.sql("duckdb")


def require_whole(semantics: Semantics, tables: Sequence[Table]) -> None:
    """Raises a Mistake for a rule that, with all that code proposed, still can't be followed."""
    for name, meaning in semantics.tables.items():
        for key, own, other in (("won", meaning.won, meaning.lost), ("lost", meaning.lost, meaning.won)):
            if stage := next((column for column in own if own[column] and column not in other), None):
                problem = f"A pipeline needs labels of {stage} under both `won` and `lost`."
                raise Mistake(("tables", name, key, stage), problem)
        for column, measure in meaning.measures.items():
            place = ("tables", name, "measures", column)
            if measure.add == "once_per" and not measure.key:
                raise Mistake(
                    (*place, "add"), "once_per needs `key`, the column within which the number repeats."
                )
            if measure.add == "last" and not meaning.time:
                raise Mistake((*place, "add"), f"last needs a `time` column, and {name} has none.")
            if measure.sign and not measure.negative:
                raise Mistake(
                    (*place, "sign"), "sign needs `negative`, the labels that count against the total."
                )
    by_name = {table.name: table for table in tables}
    for number, (_, _, target, key) in enumerate(link.ends for link in semantics.joins):
        unique = _column((), by_name[target], key)
        repeats = unique.distinct < by_name[target].rows - unique.missing
        if repeats and semantics.of(target).one_row_is != [key]:
            problem = f"{key} repeats in {target}, so this join would multiply rows."
            raise Mistake(("joins", number), problem)
