"""The order of day and month in a column of dates."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.dates import (
    LAST_SHORT_YEAR,
    SHORT_MONTH,
    date_parts,
    has_month_only,
    has_short_year,
    readings,
    serials_to_dates,
    to_dates,
)
from nbagents.sources.files.column_types.numbers import to_numbers
from nbagents.sources.files.column_types.text_columns import TextColumn, TypedColumn
from nbagents.sources.files.column_types.time_zones import is_one_place, zone_minutes, zone_name
from nbagents.sources.files.distinct_cells import tally
from nbagents.sources.files.read_options import ORDERS
from nbagents.sources.name_meanings import name_says
from nbagents.sources.names import words_of
from nbagents.sources.reading_notes import add_sentence, excerpt, listed, phrase


@dataclass
class DateCensus:
    """The days and time zones in a column of dates, and whether any has a time."""

    days: Counter[str] = field(default_factory=Counter)
    zones: dict[str, set[str]] = field(default_factory=dict)
    """Each zone's days."""
    timed: bool = False


def take_date_census(column: TextColumn) -> DateCensus:
    census = DateCensus()
    for cells in column.pieces():
        counts = cells.counts
        for alike in date_parts(cells.values):
            exists = ~np.isnan(alike.clock)
            census.days.update(dict(tally(pc.filter(alike.days, exists), counts[alike.positions][exists])))
            census.timed = census.timed or bool((alike.clock > 0).any())
            if alike.zones is not None:
                for zone in alike.zones.unique().to_pylist():
                    days = alike.days.filter(pc.equal(alike.zones, zone)).unique().to_pylist()
                    census.zones.setdefault(zone, set()).update(days)
    return census


def order_described(description: str) -> str:
    """The order of day, month and year in a format such as M/D/YY or %d.%m.%Y."""
    field = r"%?(?:Y{1,4}|M{1,2}|D{1,2}|J{2,4}|TT)"
    found = re.search(rf"(?<![A-Z]){field}[-/. ]*{field}[-/. ]*{field}(?![A-Z])", description.upper())
    letters = re.findall("[YMD]", found[0].replace("J", "Y").replace("T", "D")) if found else []
    order = "".join(dict.fromkeys(letters)).lower()
    return order if order in ORDERS else ""


def is_named_as_date(column: TextColumn) -> bool:
    name = r"(?<!to )\bdate|\b(?:day|dt|time|timestamp|fecha|ymd)\b|datum|일자|날짜|日付|日期|[일日]$"
    return bool(re.search(name, words_of(column.name)) or order_described(column.description))


def has_compact_dates(column: TextColumn) -> bool:
    """Whether it holds dates such as 20250501, which only its name or description can show."""
    if set(column.shapes.get("number", ())) != {"9" * 8} or not is_named_as_date(column):
        return False
    valid = column.matches(r"^(1[6-9]|2[01])\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$")
    return column.is_few(column.filled - valid)


def has_numbered_months(column: TextColumn) -> bool:
    """Whether it holds months that look like numbers, such as 01.2026 or 202601, and is named so."""
    is_named = is_named_as_date(column) or name_says(column.name, "period")
    is_number = column.earlier and column.earlier.type in ("integer", "number")
    if not is_named or is_number or name_says(column.name, "week", "quarter"):
        return False
    year, month = r"(19|20)\d\d", "(0[1-9]|1[0-2])"
    return column.matches(rf"^({month}\.{year}|{year}\.?{month})$") == column.count("number")


def has_serials(column: TextColumn) -> bool:
    """Whether it could hold a spreadsheet's dates that have lost their format, such as 45778."""
    shapes = column.shapes.get("number", ())
    five_digits = all(re.fullmatch(r"9{5}([.,]9+)?", shape) for shape in shapes)
    return column.likeliest == "number" and five_digits


def serials_question(column: TextColumn) -> list[Decision]:
    if not (has_serials(column) and is_named_as_date(column)):
        return []
    if column.matches(r"^[34]\d{4}\b") < column.count("number"):
        return []
    return [column.note("perhaps_serials", "date", "number", unsettled=True)]


def type_serials(column: TextColumn) -> TypedColumn:
    timed = column.matches(r"[.,]\d*[1-9]") > 0
    typed = TypedColumn(pa.timestamp("us") if timed else pa.date32())
    typed.convert = lambda cells: serials_to_dates(to_numbers(cells, "."), timed=timed)
    typed.unreadable = column.filled - column.count("number")
    typed.decisions.append(column.note("serials", "number"))
    return typed


def possible_orders(census: DateCensus) -> list[str]:
    """The orders that read the most cells, less those that nobody who writes dates so would mean."""
    read = {order: sum(n for day, n in census.days.items() if order in readings(day)) for order in ORDERS}
    orders = [order for order in ORDERS if read[order] == max(read.values())]
    open_days = [day for day in census.days if len({readings(day).get(order) for order in orders}) > 1]
    if not open_days:
        return orders
    firsts, lasts = ({re.findall(r"\d+", day)[end] for day in open_days} for end in (0, -1))
    if "ymd" in orders and len(firsts) >= len(lasts) and lasts != {"01"}:
        orders.remove("ymd")
    if "dmy" in orders and "mdy" in orders and all("." in day for day in open_days):
        orders.remove("mdy")
    return orders


def type_dates(
    column: TextColumn, census: DateCensus, *, given: str, shown: set[str], was_in_utc: bool
) -> TypedColumn:
    """Reads dates, or asks. `given` is the order for the table, and `shown` those in its other columns."""
    told = column.told(("date", "datetime", *ORDERS)) or column.remembered(("date", "datetime"))
    days, orders = census.days, possible_orders(census)
    months = bool(days) and all(map(has_month_only, days))
    # 2010-11 and 2011-12 are financial years.
    if months and not told and all(re.fullmatch(rf"\d{{4}}[-/]{_next_year(day)}", day) for day in days):
        return TypedColumn(decisions=[column.note("financial_years", "date", cell=excerpt(min(days)))])
    short = [found.groups() for day in days if (found := re.fullmatch(SHORT_MONTH, day))]
    if not told and len({year for _, year in short}) > len({month for month, _ in short}):
        question = column.note("month_or_day", "date", "text", cell=excerpt(min(days)), unsettled=True)
        return TypedColumn(decisions=[question])
    given = column.told(ORDERS) or (given if len(orders) < len(ORDERS) or _differ(census, orders) else "")
    hints = [order_described(column.description), *(shown if len(shown) == 1 else ())]
    hints.append(column.remembered(ORDERS))
    order = given or next((hint for hint in hints if hint in orders), "")
    if not order and (example := _differ(census, orders)):
        dates = [
            phrase("with_remark", main=str(readings(example)[o]), remark=phrase(f"order.{o}")) for o in orders
        ]
        question = column.note("ambiguous_dates", *orders, cell=excerpt(example), dates=dates, unsettled=True)
        return TypedColumn(decisions=[question])
    order = order or orders[0]
    good = [day for day in days if order in readings(day)]
    others = [day for day in days if readings(day) and order not in readings(day)]
    if not given and sum(days[day] for day in others) > 0.01 * days.total():
        sure = next((day for day in good if len(readings(day)) == 1), good[0])
        choices, cells = [order, *readings(others[0]), "text"], [excerpt(sure), excerpt(others[0])]
        return TypedColumn(decisions=[column.note("mixed_orders", *choices, cells=cells, unsettled=True)])

    to_utc, on_zones = _settle_zones(column, census, order, was_in_utc)
    timed = census.timed or told == "datetime"
    births = re.search(r"birth|\bdob\b|\bborn\b|geburt|naissance|생년|生年", words_of(column.name))
    convert = partial(to_dates, order=order, timed=timed or to_utc, to_utc=to_utc)
    typed = TypedColumn(pa.timestamp("us") if timed or to_utc else pa.date32())
    typed.convert = partial(convert, latest=date.today() if births else date.max)
    typed.unreadable = column.filled - sum(days[day] for day in good)
    ordered = [day for day in good if len({readings(day).get(o) for o in ORDERS}) > 1]
    if ordered:
        typed.remember.append(order)
    if example := next((day for day in ordered or good if day != str(readings(day)[order])), ""):
        choices = [other for other, day in readings(example).items() if day != readings(example)[order]]
        slots = {"example": phrase("example", cell=excerpt(example), value=str(readings(example)[order]))}
        slots |= {"order": phrase(f"order.{order}")} if ordered else {}
        typed.decisions.append(
            column.note("dates_in_order" if ordered else "dates", *choices, "text", **slots)
        )
        if not births and any(has_short_year(d) and readings(d)[order].year < 2000 for d in good):
            add_sentence(typed.decisions[-1], "short_years", year=LAST_SHORT_YEAR)
    typed.decisions += on_zones
    return typed


def _settle_zones(
    column: TextColumn, census: DateCensus, order: str, was_in_utc: bool
) -> tuple[bool, list[Decision]]:
    """Whether times become UTC. Those of one place don't, or its late evenings would move to the next day."""
    names = sorted(set(map(zone_name, census.zones)))
    if not names:
        return False, []
    note = partial(column.note, zones=listed(names), caution=True)
    has_offsets = None not in map(zone_minutes, census.zones)
    if was_in_utc and has_offsets:
        return True, [note("zones_to_utc", "text")]
    if len(names) == 1:
        return False, [note("zones", "text")]
    days = {zone: {readings(day).get(order) for day in days} for zone, days in census.zones.items()}
    if is_one_place([(day, zone) for zone in days for day in days[zone] if day]):
        return False, [note("summer_time", "text")]
    if has_offsets:
        return True, [note("zones_to_utc", "text")]
    return False, [note("zones_as_written", "datetime", "text", unsettled=not column.is_declared("datetime"))]


def _differ(census: DateCensus, orders: list[str]) -> str:
    """A day that these orders read differently, or ""."""
    read = ((day, [readings(day).get(order) for order in orders]) for day in census.days)
    return next((day for day, dates in read if all(dates) and len(set(dates)) > 1), "")


def _next_year(day: str) -> str:
    return f"{(int(day[:4]) + 1) % 100:02}" if day[:4].isdecimal() else "none"
