"""Whether a column of digits holds numbers or codes, and with which decimal mark."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.marked_numbers import negative_side
from nbagents.sources.files.column_types.numbers import fits, to_numbers
from nbagents.sources.files.column_types.stated_units import dimension_of, unit_in_description, unit_in_name
from nbagents.sources.files.column_types.text_columns import TextColumn, TypedColumn
from nbagents.sources.files.distinct_cells import blanked
from nbagents.sources.files.read_options import MARKS
from nbagents.sources.names import words_of
from nbagents.sources.personal.value_patterns import has_private_name
from nbagents.sources.reading_notes import excerpt, listed, phrase

EXACT_DIGITS = 15
"""Longer whole numbers are ids: a float, and so a spreadsheet, can't hold them."""
_CODE_NAME = (
    r"(?:\b(?:ids?|no|nr|num|number|codes?|zip|zipcode|postcode|plz|sku|isbn|ean|upc|fips|ref|key|version"
    r"|ticket|invoice|account)|nummer|번호|코드|番号|コード|编号|代码)$|^id\b"
)
_NAMES = {mark: reading for reading, mark in MARKS.items()}


def is_named_as_code(name: str) -> bool:
    return bool(re.search(_CODE_NAME, words_of(name)))


def marks_shown(column: TextColumn) -> set[str]:
    """The decimal marks that some cell can't be read without."""
    return {spelling.marks for spelling in column.spellings.values() if len(spelling.marks) == 1}


def units_written(column: TextColumn) -> Counter[str]:
    units: Counter[str] = Counter()
    for shape, spelling in column.spellings.items():
        units[spelling.unit] += column.shapes["number"][shape]
    return units


def why_codes(column: TextColumn) -> str:
    """The key of the phrase that says why the digits are codes, or "" if they are numbers."""
    shapes, words = column.shapes.get("number", Counter()), column.shapes.get("text", Counter())
    whole = all(re.fullmatch(r"\+?\d+", shape) for shape in shapes)
    padded = {shape for shape in shapes if re.fullmatch(r"09+", shape)}
    as_wide = sum(count for shape, count in shapes.items() if len(shape) in map(len, padded))
    # One 007 among amounts of every length is a slip of the hand.
    slip = sum(shapes[shape] for shape in padded) <= 0.01 * column.filled and 2 * as_wide < column.filled
    named = is_named_as_code(column.name)
    if padded and (named or not slip):
        return "codes.leading_zero"
    longest = max((shape.count("9") for shape in shapes), default=0)
    if whole and longest > EXACT_DIGITS:
        return "codes.too_long"
    if longest >= 7 and (has_private_name(column.name) or all(re.fullmatch(r"\+9{9,}", s) for s in shapes)):
        return "codes.private" if whole or longest >= 9 else ""
    lettered = sum(count for shape, count in words.items() if re.fullmatch(r"[A-Z\d/-]*\d[A-Z\d/-]*", shape))
    if whole and ((named and words) or (lettered > 3 and 2 * lettered > words.total())):
        return "codes.letters"
    if _has_false_exponents(column):
        return "codes.exponent"
    months = r"^(19|20)\d\d\.(0?[1-9]|1[0-2])$"
    like_months = set(shapes) - {"9999.9"} == {"9999.99"}
    if like_months and column.matches(months) == shapes.total():
        return "codes.months"
    if named and not whole and all(re.fullmatch(r"\d+(\.\d+)?", shape) for shape in shapes):
        return "codes.named" if column.matches(r"\.\d*[1-9]") and not column.native else ""
    return ""


def _has_false_exponents(column: TextColumn) -> bool:
    """12E3 is a bin or a batch. Programs write one digit before the E, or give it a sign or a point."""
    shapes = column.shapes.get("number", ())
    if not all(re.fullmatch(r"\d+([eE]\d+)?", shape) for shape in shapes):
        return False
    was_number = column.earlier is not None and column.earlier.type in ("integer", "number")
    is_coded = is_named_as_code(column.name) or column.count("text")
    pattern = r"\d+[eE]\d+" if is_coded else r"\d\d+[eE]\d+|\dE\d+"
    return not (was_number or column.native) and any(re.fullmatch(pattern, shape) for shape in shapes)


def type_numbers(
    column: TextColumn, *, given: str, shown: set[str], suggested: str, each: bool
) -> TypedColumn:
    """Reads numbers, or asks. A decimal mark is `given` or `shown` by the table, or the format's.

    With `each`, every cell keeps its own unit, since another column will hold it.
    """
    spellings = column.spellings
    told = column.is_declared("number", "integer")
    units = units_written(column)
    written = [unit for unit, _ in units.most_common() if unit]
    unit = written[0] if written and not (written[0] == "%" and units[""] > 9 * units["%"]) else ""
    misfits = sum(column.shapes["number"][shape] for shape, s in spellings.items() if not fits(s, unit))
    # Among other flags, an s is no second.
    any_unit = each or (written == ["s"] and any(spelling.flag for spelling in spellings.values()))
    if any_unit:
        unit, misfits = "", 0
    if misfits and not told and not column.is_few(misfits):
        mixed = listed(unit or phrase("bare_numbers") for unit in units)
        kinds = set(map(dimension_of, written))
        are_labels = len(kinds) > 1 and not kinds & {"", "money"}  # Such as 300g and 500ml.
        question = column.note("mixed_units", "text", "number", units=mixed, unsettled=not are_labels)
        return TypedColumn(decisions=[question])

    given = MARKS.get(column.told(MARKS), given)
    mark, doubt = (given, []) if given else _decimal_mark(column, unit, shown, suggested)
    if not mark:
        return TypedColumn(decisions=doubt)

    plain = all(re.fullmatch(r"-?\d{1,18}", shape) for shape in spellings)
    clean = column.count("number") == sum(map(column.count, column.shapes))
    read = partial(to_numbers, mark=mark, leeway=column.leeway, minus=negative_side(column))
    typed = TypedColumn(pa.float64(), partial(read, unit=None if any_unit else unit), unit)
    typed.unreadable = column.filled - column.count("number") + misfits
    if plain:
        typed.type, typed.convert = pa.int64(), partial(_plain, to=pa.int64(), clean=clean)
        return typed
    if mark == "." and all(re.fullmatch(r"-?\d+\.?\d*(e[-+]?\d\d?)?", shape) for shape in spellings):
        typed.convert = partial(_plain, to=pa.float64(), clean=clean)
        rewritten = bool(doubt or given) and any(spelling.is_ambiguous for spelling in spellings.values())
    else:
        rewritten = True
        if any("e" in spelling.digits.lower() for spelling in spellings.values()):
            typed.unreadable += column.matches(r"[eE]\+?(30[89]|3[1-9]\d|[4-9]\d\d)$")
    if rewritten:
        other = [_NAMES[m] for m in _NAMES if m != mark and any(s.is_ambiguous for s in spellings.values())]
        typed.decisions.append(_read_as_numbers(column, read, unit, other))
        typed.remember += [_NAMES[mark]] if other or marks_shown(column) else []
    if len(marks_shown(column)) > 1 and not given:
        typed.decisions.append(column.note("mixed_marks", _NAMES[mark], "text", unsettled=True))
    return _whole_if_possible(column, typed)


def _decimal_mark(
    column: TextColumn, unit: str, shown: set[str], suggested: str
) -> tuple[str, list[Decision]]:
    """The mark or "", with the question that the column's own cells leave open, if there is one."""
    own = marks_shown(column)
    ambiguous = {shape: s for shape, s in column.spellings.items() if s.is_ambiguous}
    remembered = MARKS.get(column.remembered(MARKS), "")
    lists = all(re.fullmatch(r"99?(,99?)?", shape) for shape in column.spellings)
    if own == {","} and "." in shown and suggested == "." and lists and not remembered:
        return "", [column.note("ambiguous_commas", *MARKS, unsettled=True)]
    if len(own) == 1 or not ambiguous:
        return "," if own == {","} else ".", []
    written = {char for spelling in ambiguous.values() for char in spelling.digits if char in ".,"}
    example = column.first_match(r"^\D*\d{1,3}[.,]\d{3}\D*$")[0].as_py()
    doubt = [column.note("ambiguous_mark", *MARKS, cell=excerpt(example), unsettled=True)]
    if own:
        return remembered, doubt
    if column.native:
        return ".", []
    for mark in written:
        if column.matches(rf"^\D*0[{mark}]"):
            return mark, []
    if len(shown) == 1:
        return next(iter(shown)), doubt
    unit = unit or unit_in_name(column.name) or unit_in_description(column.description)
    if remembered or (written == {","} and unit in ("$", "¥", "USD", "GBP", "KRW", "JPY", "CNY", "INR")):
        return remembered or ".", doubt
    # Whatever writes 812 without decimals would not pad 1.2 to 1.200; and won and yen have no fractions.
    has_bare = any(re.fullmatch("9{1,3}", spelling.digits) for spelling in column.spellings.values())
    if "." in written and (unit in ("KRW", "JPY") or (has_bare and column.matches(r"\.\d\d0\D*$"))):
        return "", doubt
    return suggested, doubt


def _read_as_numbers(
    column: TextColumn, read: Callable[[pa.Array], pa.Array], unit: str, other_marks: list[str]
) -> Decision:
    """The note shows a cell and its value, which say more than the name of a format."""
    shapes = column.spellings
    telling = max(shapes, key=lambda shape: (len(set(shape) - set("09")), shapes[shape].is_ambiguous))
    cell = column.cell_like(telling)
    value = read(cell)[0].as_py()
    example = "" if value is None else phrase("example", cell=excerpt(cell[0].as_py()), value=value)
    key = "numbers_in_unit" if unit else "numbers"
    return column.note(key, *other_marks, "text", unit=unit, example=example)


def _plain(cells: pa.Array, to: pa.DataType, clean: bool) -> pa.Array:
    if not clean:
        pattern = r"^-?\d{1,18}$" if to == pa.int64() else r"^-?\d+\.?\d*(e[-+]?\d\d?)?$"
        cells = blanked(cells, pc.invert(pc.match_substring_regex(cells, pattern)))
    return cells.cast(to)


def _whole_if_possible(column: TextColumn, typed: TypedColumn) -> TypedColumn:
    """12.0 is 12."""
    convert = typed.convert

    def is_whole(cells: pa.Array) -> bool:
        values = convert(cells)
        exact = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 10.0**EXACT_DIGITS))
        return bool(exact.false_count == 0)

    if all(is_whole(cells.values[:100]) and is_whole(cells.values) for cells in column.pieces()):
        typed.type, typed.convert = pa.int64(), lambda cells: convert(cells).cast(pa.int64())
    return typed
