"""Lengths of time, such as 37:30, 1h 30m or PT45M, as numbers that add up."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from babel.units import format_unit

from nbagents.sources.files.column_types.numbers import number_spelling
from nbagents.sources.files.column_types.shapes import LONGEST, by_shape, part
from nbagents.sources.files.column_types.text_columns import TextColumn, TypedColumn
from nbagents.sources.names import words_of
from nbagents.sources.reading_notes import excerpt, phrase

_SECONDS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "tr", "ja", "ko", "zh")
_AMOUNT = r"\d+(?:[.,]\d+)?"
_COLONS = rf"-?(?:(\d+)(?: days?,? |\.(?=.*:.*:)))?(\d+):(99)(?::({_AMOUNT}))?"
_ISO = rf"-?P(?=.*T)(?:(\d+)D)?T(?:({_AMOUNT})H)?(?:({_AMOUNT})M)?(?:({_AMOUNT})S)?"
_LENGTH_NAME = (
    r"duration|elapsed|length|spent|\bwait|\b(?:talk|hold|handle|lap|run|total) ?time|dauer"
    r"|durée|duraci|duraç|durata|\bduur|süre|длительн|所要|通話時間|时长|소요|통화 ?시간"
)
_WORK_NAME = r"worked|overtime|arbeitszeit|überstunden|勤務時間|残業|工时|근무 ?시간"
_HOUR_OF_DAY = "hour hr hora heure stunde ora uur saat godzina час 시간 時間"
_CLOCK_NAME = r"start|\bend|begin|arriv|depart|\bopen|\bclos|\b(?:at|in|out|from|to)$|開始|終了|시작|종료"


@dataclass(frozen=True)
class _DurationSpelling:
    fields: tuple[tuple[tuple[int, int], int], ...]
    """Where each number is, and how many seconds it counts."""
    colons: int = 0
    """Of a form that could also be a time of day."""


@cache
def _unit_words() -> dict[str, int]:
    words = {"hrs": 3600, "mins": 60, "mn": 60, "secs": 1}
    for language in _LANGUAGES:
        for unit, seconds in _SECONDS.items():
            texts = (
                format_unit(count, f"duration-{unit[:-1]}", length, locale=language)
                for count in (1, 2, 5)
                for length in ("long", "short")
            )
            words |= {re.sub(r"[\d\s.]", "", text).lower(): seconds for text in texts}
    # Other single letters are grams, tonnes and the like.
    words = {word: seconds for word, seconds in words.items() if len(word) > 1 or not word.isascii()}
    return words | dict(zip("dhms", _SECONDS.values(), strict=True))


@lru_cache(maxsize=4096)
def _duration_spelling(shape: str) -> _DurationSpelling | None:
    if len(shape) > LONGEST or re.search(r"(?![09])\d", shape):
        return None
    if found := re.fullmatch(_COLONS, shape) or re.fullmatch(_ISO, shape):
        fields = tuple((found.span(n), size) for n, size in enumerate(_SECONDS.values(), 1) if found[n])
        return _DurationSpelling(fields, 0 if found[1] else shape.count(":")) if fields else None
    if found := re.fullmatch(r"-?(\d+) ?h ?(99)", shape):
        return _DurationSpelling(((found.span(1), 3600), (found.span(2), 60)), 1)
    # 1,200 h may be thousands, and "000 hours" is a unit.
    term = rf"({_AMOUNT})\s?([^\W\d]+)\.?,?\s?"
    if not re.fullmatch(rf"-?(?:{term}){{1,4}}", shape) or re.search(r"[.,]999(?!9)|^099", shape):
        return None
    fields = tuple((each.span(1), _unit_words().get(each[2].lower(), 0)) for each in re.finditer(term, shape))
    sizes = [size for _, size in fields]
    return _DurationSpelling(fields) if all(sizes) and sizes == sorted(set(sizes), reverse=True) else None


def to_durations(cells: pa.Array, unit: str, pairs: str) -> pa.Array:
    """The cells in `unit`, with null for one that is no duration. `pairs` is the unit of the 8 in 8:15."""
    values = np.full(len(cells), np.nan)
    for shape, positions, alike in by_shape(cells):
        if spelling := _duration_spelling(shape):
            seconds = np.zeros(len(alike))
            for place, (span, size) in enumerate(spelling.fields):
                amounts = np.asarray(
                    pc.replace_substring(part(alike, shape, span), ",", ".").cast(pa.float64())
                )
                seconds += size * (
                    np.where(amounts < 60, amounts, np.nan) if spelling.colons and place else amounts
                )
            seconds /= 60 if shape.count(":") == 1 and pairs == "minutes" else 1
            values[positions] = (0 - seconds if shape[0] == "-" else seconds) / _SECONDS[unit]
        elif shape == "0":
            values[positions] = 0
    return pa.array(values, mask=np.isnan(values))


def duration_reading(column: TextColumn) -> TypedColumn | None:
    """Reads durations, or says why they stay text. None for a column that holds something else."""
    if not (spellings := _durations_in(column)):
        return None
    cell, name = column.cell_like(next(iter(spellings))), words_of(column.name)
    quoted, known, named = excerpt(cell[0].as_py()), column.remembered(_SECONDS), _unit_named(name)
    colons = {spelling.colons for spelling in spellings.values()}
    is_declared = bool(known) or column.is_declared("number", "integer")
    if 0 not in colons and not is_declared and (doubt := _doubt(column, name, named, colons)):
        question = column.note(doubt, "number", "text", cell=quoted, unsettled=doubt == "perhaps_durations")
        return TypedColumn(decisions=[question])

    has_pairs = any(shape.count(":") == 1 for shape in spellings)
    is_unit_open = all(shape.count(":") == 1 for shape in spellings) and not (named or known)
    # Beside 1:02:03, 59:10 is minutes. But a spreadsheet saves 8:15 hours beside 37:30:00.
    is_lap = has_pairs and not (named or known) and column.matches(r"^-?(1?\d|2[0-3]):\d\d:") > 0
    pairs = "minutes" if is_lap or (named or known) in ("minutes", "seconds") else "hours"
    column.count_shapes(rows=None)
    unreadable, longest = column.filled, 0.0
    for cells in column.pieces():
        hours = to_durations(cells.values, "hours", pairs)
        unreadable -= cells.spread(hours.is_valid()).true_count
        longest = max(longest, pc.max(pc.abs(hours)).as_py() or 0)
    sizes = {size for spelling in spellings.values() for _, size in spelling.fields}
    only = next((unit for unit, size in _SECONDS.items() if sizes == {size}), "")
    unit = known or only or named or (pairs if has_pairs else "minutes" if longest < 2 else "hours")

    typed = TypedColumn(pa.float64(), partial(to_durations, unit=unit, pairs=pairs), unreadable=unreadable)
    value = typed.convert(cell)[0].as_py()
    example = "" if value is None else phrase("example", cell=quoted, value=round(value, 4))
    key = "durations_in_first_unit" if is_unit_open else f"durations_in.{unit}"
    typed.decisions.append(column.note(key, "text", example=example, caution=is_unit_open))
    typed.unit, typed.remember = ("", ["number"]) if is_unit_open else (unit, [unit])
    return typed


def _durations_in(column: TextColumn) -> dict[str, _DurationSpelling]:
    """Its commonest shapes of durations, if most of its cells are such."""
    if column.is_declared("text", "code", "date", "datetime", "boolean"):
        return {}
    shapes = column.commonest("text") | column.commonest("number")
    spellings = {shape: found for shape in shapes if (found := _duration_spelling(shape))}
    if 2 * sum(shapes[shape] for shape in spellings) <= column.filled - shapes.get("0", 0):
        return {}
    sizes = {size for spelling in spellings.values() for _, size in spelling.fields}
    if column.remembered(_SECONDS) or any("PT" in shape for shape in spellings):
        return spellings
    if len(sizes) == 1:  # "5 min" is a plain number with its unit, and "30s" a label.
        is_worded = any(re.search(r" \w\w", shape) for shape in spellings if not number_spelling(shape))
        return spellings if is_worded else {}
    return {} if sizes == {86_400, 60} else spellings  # Beside days, an m may be a month.


def _unit_named(name: str) -> str:
    """The unit that a column's name gives. "Hour" heads times of day, and "min" may be the least."""
    words = [w for w in name.split() if w not in _HOUR_OF_DAY.split() and (len(w) > 1 or w == "h")]
    sizes = [_unit_words().get(word) for word in (words[1:] if words[:1] == ["min"] else words)]
    named = next((unit for unit in ("hours", "minutes", "seconds") if _SECONDS[unit] in sizes), "")
    return named or ("hours" if re.search(_WORK_NAME, name) else "")


def _doubt(column: TextColumn, name: str, named: str, colons: set[int]) -> str:
    """The key of the phrase that says why cells such as 8:15 stay text, or "" if they are durations."""
    if re.search(_CLOCK_NAME, name) and not re.search(_LENGTH_NAME, name):
        return "times_of_day"
    if named or re.search(_LENGTH_NAME, name):
        return ""
    if not column.matches(r"^(-|2[5-9]\D|[3-9]\d\D|\d{3})"):
        return "times_of_day"
    return "" if 2 in colons else "perhaps_durations"  # 30:28 may be a score.
