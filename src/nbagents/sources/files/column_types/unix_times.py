"""Times that are written as seconds or milliseconds since the start of 1970."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from nbagents.records.tables import Column, Table
from nbagents.sources.files.column_types.numbers import to_numbers
from nbagents.sources.files.column_types.text_columns import TextColumn, TypedColumn
from nbagents.sources.names import words_of
from nbagents.sources.reading_notes import add_sentence, excerpt, phrase

_LIKELY = (946_684_800, 2_208_988_800)
"""From 2000 to 2040, in seconds."""
_POSSIBLE = (1e8, 1e10)
_EVENT = "created|updated|modified|deleted|added|started|ended|expires|erstellt|geändert|créé|creado|criado"
_TIME_NAME = (
    r"(?:\b(?:time|date|datetime|ts|epoch|unix|unixtime|utc|zeit|zeitpunkt|zeitstempel|horodatage|fecha|hora)"
    rf"|timestamp|datum|\w (?:at|on)|^(?:last |date |time )?(?:{_EVENT})|\b(?:period|trial) (?:start|end)"
    r"|일시|시각|날짜|日時|時刻|日付|时间戳?|日期|タイムスタンプ)"
    r"(?: (?:s|secs?|seconds|ms|millis|milliseconds))?$"
    r"|^(?:timestamp|fecha|date de|data de) "
)
_DURATION_NAME = r"\b(?:elapsed|duration|cpu|wall|run|response|wait|total|up|exec|execution|spent|to date)\b"
_PACKED_HOUR = r"^((19|20)\d\d|\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d)?$"
"""Such as 2025013114."""


def may_be_unix_times(name: str, earlier: Column | None) -> bool:
    """By the earlier run's reading, since its scripts were written for that, or else by the name."""
    if earlier and earlier.distinct:
        return earlier.type == "datetime"
    words = words_of(name)
    return bool(re.search(_TIME_NAME, words)) and not re.search(_DURATION_NAME, words)


def ticks_per_second(numbers: pa.Array | pa.ChunkedArray, *, is_declared: bool) -> int:
    """1 or 1,000 if all but the zeros can be such times, and otherwise 0."""
    ends = pc.min_max(numbers.filter(pc.not_equal(numbers, 0))).as_py()
    first, last = _POSSIBLE if is_declared else _LIKELY
    fitting = (n for n in (1, 1000) if first * n <= (ends["min"] or 0) and ends["max"] < last * n)
    return next(fitting, 0)


def unix_ticks(column: TextColumn) -> int:
    """The same for a column's cells, if its name or a declared reading says that they are times."""
    is_declared = column.is_declared("date", "datetime")
    is_named = may_be_unix_times(column.name, column.earlier) and not column.is_declared("number", "integer")
    if column.likeliest != "number" or not (is_declared or is_named):
        return 0
    if not all(re.fullmatch(r"\d+(\.\d+)?(e\+\d+)?", shape) for shape in column.shapes["number"]):
        return 0
    numbers = pa.chunked_array([to_numbers(cells.values, ".") for cells in column.pieces()])
    ticks = ticks_per_second(numbers, is_declared=is_declared)
    is_packed = ticks == 1 and column.matches(_PACKED_HOUR) == column.count("number")
    return 0 if is_packed else ticks


def type_unix_times(column: TextColumn, ticks: int) -> TypedColumn:
    def convert(cells: pa.Array) -> pa.Array:
        numbers = to_numbers(cells, ".")
        micros = pc.round(pc.multiply(numbers, 1e6 / ticks)).cast(pa.int64(), safe=False)
        return pc.if_else(pc.equal(numbers, 0), None, micros).cast(pa.timestamp("us"))

    typed = TypedColumn(pa.timestamp("us"), convert, remember=["datetime"])
    typed.unreadable = column.filled - column.count("number")
    cell = column.first_match(r"^[1-9][\d.e+]+$")
    example = phrase("example", cell=excerpt(cell[0].as_py()), value=str(convert(cell)[0].as_py())[:19])
    typed.decisions.append(column.note("unix_times", "number", example=example))
    if column.matches(r"^0(\.0+)?$"):
        add_sentence(typed.decisions[0], "read.missing", column=column.name, marks=["0"])
    return typed


def has_unix_times(table: Table) -> bool:
    return any(each["phrase"] == "unix_times" for decision in table.decisions for each in decision.phrases)
