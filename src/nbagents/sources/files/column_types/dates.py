"""The ways in which people write a date, with or without a time."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.sources.files.column_types.calendar_words import common_month, is_weekday, month_named
from nbagents.sources.files.column_types.shapes import LONGEST, by_shape, part
from nbagents.sources.files.column_types.time_zones import zone_minutes
from nbagents.sources.files.read_options import ORDERS

LAST_SHORT_YEAR = 49
"""A two-digit year up to this is in the 2000s, and a later one in the 1900s."""
SHORT_MONTH = r"([^\W\d]{3,5})\.?(?:-| ?['’])([0-9]{2})"
"""A month as a spreadsheet shows it: Jan-25."""
_FILLERS = "st nd rd th er de del den of r г р года º 년 월 일 年 月 日"
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_HALF = r"[AaPp]\.?\s?[Mm]\.?"
_ZONE = (
    r"(?:\s?(?P<zone>Z|(?:UTC|GMT)?\s?[+-]99?(?::?99)?|[A-Z]{1,4}T|UTC|MES?Z|MSK|[A-Z][a-z]+/[\w/]+)"
    r"(?: \([\w ]+\)|\[[\w/]+\]| [A-Z]{3,5})?)?"
)
_AT = r"(?:,?\s+(?:(?:at|um|à|às|a las|alle|om|kl\.?|klo|o|в|-)\s)?)"
_EARLY = r"(?P<early>오전|오후|午前|午後|上午|下午)? ?"
_SECOND = r"(?P<second>99(?:[.,]9+)?)"
_TIMES = (
    rf"(?:T|{_AT}|(?<=[^\d:]9999):|(?<=[日)])){_EARLY}(?P<hour>99?):(?P<minute>99)(?::{_SECOND})?",
    rf"(?:{_AT}|(?<=99-99)-)(?P<hour>99?)[.h](?P<minute>99)(?:\.{_SECOND})?",
    rf"\s?{_EARLY}(?P<hour>99?)[時时点시] ?(?:(?P<minute>99?)[分분])? ?(?:(?P<second>99?)[秒초])?",
    rf"(?<=9{{8}})T(?P<hour>99)(?P<minute>99){_SECOND}?",
    rf"{_AT}(?P<hour>99?)(?=\s?{_HALF})",
)
_SHAPES = (
    *(rf"(?P<day>.+?){time}\s?(?:(?P<half>{_HALF})|Uhr|hrs|h)?{_ZONE}(?P<year> 9999)?" for time in _TIMES),
    r"(?P<day>.+)",
)
_EPOCH = date(1970, 1, 1).toordinal()
_DAY = 86_400_000_000


@dataclass(frozen=True)
class DateParts:
    """Cells of one shape, taken apart."""

    positions: npt.NDArray[np.intp]
    days: pa.Array
    clock: npt.NDArray[np.float64]
    """Microseconds since midnight; NaN for a time that doesn't exist."""
    zones: pa.Array | None


@lru_cache(maxsize=4096)
def date_spelling(shape: str) -> re.Match[str] | None:
    if len(shape) > LONGEST or shape.count("9") < 2:
        return None
    matches = filter(None, (re.fullmatch(pattern, shape) for pattern in _SHAPES))
    return next((match for match in matches if _fields(match["day"] + _group(match, "year"))), None)


def _group(spelling: re.Match[str], name: str) -> str:
    return spelling.groupdict().get(name) or ""


def has_month_only(day: str) -> bool:
    return all(fields[2] == "" for fields in _fields(day).values())


def has_short_year(day: str) -> bool:
    return all(len(fields[0]) == 2 for fields in _fields(day).values())


@lru_cache(maxsize=1 << 16)
def readings(day: str) -> dict[str, date]:
    """The date that it is in each order in which it is one."""
    found = {}
    for order, (year, month, number) in _fields(day).items():
        century = 0 if len(year) == 4 else 2000 if int(year) <= LAST_SHORT_YEAR else 1900
        with suppress(ValueError):
            found[order] = date(century + int(year), int(month), int(number or 1))
    return found


@lru_cache(maxsize=1 << 16)
def _fields(day: str) -> dict[str, tuple[str, str, str]]:
    """Year, month and day for each order, unchecked, so that it works on a shape as well."""
    if compact := re.fullmatch(r"([0-9]{4})([0-9]{2})([0-9]{2})", day):
        return dict.fromkeys(ORDERS, (compact[1], compact[2], compact[3]))
    if monthly := re.fullmatch(r"([0-9]{4})(?:-?M|\.)?([0-9]{2})", day):
        return dict.fromkeys(ORDERS, (monthly[1], monthly[2], ""))
    if (short := re.fullmatch(SHORT_MONTH, day)) and (month := common_month(short[1].lower())):
        return dict.fromkeys(ORDERS, (short[2], month, ""))
    if era := re.match(rf"({'|'.join(_ERAS)}) ?([0-9]{{1,3}}|元)(?=年)", day):
        day = f"{_ERAS[era[1]] + int(era[2].replace('元', '1'))}{day[era.end() :]}"
    day = re.sub(
        r"\s?[(（][^\W\d]{1,9}[)）]$|\s?(?:[월화수목금토일]요일|.曜日|星期.)$|(?<=\w)-feira", "", day
    )
    if not re.fullmatch(r"\w[\w\s.,/-]*", day):
        return {}
    fillers = _FILLERS.split()
    tokens = [token for token in re.findall(r"[0-9]+|[^\W0-9]+", day.lower()) if token not in fillers]
    if len(tokens) == 4 and tokens[0].isalpha() and not re.search(r"\d{5}", day) and is_weekday(tokens[0]):
        del tokens[0]
        day = re.sub(r"^\w+\W+", "", day)
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    words = [token for token in tokens if token not in numbers]
    sizes = "".join(str(max(len(number), 2)) for number in numbers)
    is_dated = len(words) == 1 and len(words[0]) > 2 and sizes in ("4", "42", "24", "22")
    # Codes such as SKU-1234 are too common to load every language for.
    look_up = common_month if sizes == "4" and " " not in day else partial(month_named, alone=sizes == "4")
    if is_dated and (month := look_up(words[0])):
        if sizes in ("4", "42"):
            return dict.fromkeys(ORDERS, (numbers[0], month, "".join(numbers[1:])))
        if sizes in ("24", "22") and len(numbers[1]) > 1:
            return dict.fromkeys(ORDERS, (numbers[1], month, numbers[0]))
    cjk = bool(re.search("[년年]", day))
    if words or not (cjk or re.fullmatch(r"\d+([/-]|\. ?)\d+\1\d+\.?|\d{4}[/-]\d\d|\d\d?[/.]\d{4}", day)):
        return {}
    if sizes in ("422", "42") or (cjk and sizes == "222"):
        return dict.fromkeys(ORDERS, (numbers[0], numbers[1], "".join(numbers[2:])))
    if sizes == "24":
        return dict.fromkeys(ORDERS, (numbers[1], numbers[0], ""))
    if sizes not in ("224", "222"):
        return {}
    a, b, c = numbers
    orders = {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}
    return {order: ymd for order, ymd in orders.items() if len(ymd[0]) > 1 and len(ymd[2]) < 4}


def date_parts(cells: pa.Array) -> Iterator[DateParts]:
    for shape, positions, alike in by_shape(cells):
        if spelling := date_spelling(shape):
            zones = part(alike, shape, spelling.span("zone")) if _group(spelling, "zone") else None
            days = part(alike, shape, spelling.span("day"))
            if _group(spelling, "year"):  # As in Fri Jan 3 23:04:12 2025.
                days = pc.binary_join_element_wise(days, part(alike, shape, spelling.span("year")), "")
            yield DateParts(positions, days, _clock(alike, spelling), zones)


def _clock(cells: pa.Array, spelling: re.Match[str]) -> npt.NDArray[np.float64]:
    def field(name: str) -> npt.NDArray[np.float64]:
        if not _group(spelling, name):
            return np.zeros(len(cells))
        text = part(cells, spelling.string, spelling.span(name))
        text = pc.replace_substring(text, ",", ".") if "," in spelling[name] else text
        return np.asarray(text.cast(pa.float64()))

    hour, minute, second = field("hour"), field("minute"), field("second")
    half = _group(spelling, "half") or _group(spelling, "early")
    if half:
        afternoon = half[0] in "Pp" or half in ("오후", "午後", "下午")
        hour = np.where(hour <= 12, hour % 12 + 12 * afternoon, hour if afternoon else np.nan)
    clock = np.round((hour * 3600 + minute * 60 + second) * 1e6)
    return np.where((minute < 60) & (second < 61) & (clock <= _DAY), clock, np.nan)


def to_dates(cells: pa.Array, order: str, *, timed: bool, to_utc: bool, latest: date = date.max) -> pa.Array:
    """The cells as dates, with null for one that is none in this order. No short year is past `latest`."""

    def day_number(day: str) -> float:
        found = readings(day).get(order)
        if found and found > latest and has_short_year(day):
            found = found.replace(year=found.year - 100)
        return found.toordinal() - _EPOCH if found else np.nan

    values, valid = np.zeros(len(cells), np.int64), np.zeros(len(cells), bool)
    for alike in date_parts(cells):
        days, clock = _each(day_number, alike.days), alike.clock
        if to_utc and alike.zones is not None:
            clock = clock - 60e6 * _each(lambda zone: zone_minutes(zone) or 0, alike.zones)
        valid[alike.positions] = ~np.isnan(days + clock)
        midnights = np.nan_to_num(days).astype(np.int64) * _DAY
        values[alike.positions] = midnights + np.nan_to_num(clock).astype(np.int64)
    stamps = pa.array(values, pa.timestamp("us"), mask=~valid)
    return stamps if timed else stamps.cast(pa.date32())


def serials_to_dates(numbers: pa.Array, *, timed: bool) -> pa.Array:
    """Dates from a spreadsheet's count of days since the end of 1899."""
    seconds = pc.round(pc.multiply(pc.subtract(numbers, _EPOCH - date(1899, 12, 30).toordinal()), 86_400))
    stamps = seconds.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.timestamp("us"))
    return stamps if timed else stamps.cast(pa.date32())


def _each(work: Callable[[str], float], cells: pa.Array) -> npt.NDArray[np.float64]:
    encoded = cells.dictionary_encode()
    results = np.array([work(text) for text in encoded.dictionary.to_pylist()], float)
    return results.take(encoded.indices.to_numpy())  # type: ignore[no-any-return]
