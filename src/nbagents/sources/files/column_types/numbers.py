"""The ways in which people write a number."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.sources.files.column_types.currencies import currency_named
from nbagents.sources.files.column_types.shapes import LONGEST, by_shape, part, shapes_of
from nbagents.sources.files.column_types.stated_units import split_scale, unit_in_cell

Leeway = Literal["", "words", "units", "scales"]
"""With any, short text beside a number is its unit or scale. "words" leaves currencies as they are written,
which saves loading their names, and only "scales" takes an m for a million."""
_GAPS = " \u00a0\u202f\u2009'’"
_SHAPE = (
    r"\s*(?P<open>\()?\s*(?P<sign>[-+−–△])?\s*(?P<before>[^\s\d.,()+−–-]{1,10}(?:(?<=[^\W\d])\.|(?<=/)\.)?)?"
    r"\s*(?P<inner>[-−(])?\s*"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_GAPS}]*\d)?(?:\.(?![-–—]))?(?P<exponent>[eE][-+]?\d{{1,3}})?)"
    r"(?:[.,/][-–—]{1,2}|(?P<minus>-))?(?P<shut>\))?(?P<space>\s*)"
    r"(?P<after>[^\s\d.,()+-][^\d,()+-]{0,24})?(?P<close>\))?"
)
_SIDES = dict.fromkeys(("dr", "db", "debit", "débit", "soll", "af", "d", "s"), "debit")
_SIDES |= dict.fromkeys(("cr", "credit", "crédit", "haben", "bij", "c", "h"), "credit")
_SIDE = rf"(?P<tag>(?!dB)(?i:{'|'.join(word for word in _SIDES if len(word) > 1)})|[DSCH])\.?"
_FLAG = (
    r"(?:\s?(?:[*†‡]{1,3}|\([a-zA-Z]\)|\[[a-z]{1,3}\])"
    # Statistical offices write several letters in the order of the alphabet.
    r"|\s(?=[a-z]{1,3}$)b?c?d?e?f?n?p?r?s?u?z?|(?:(?<=[.,]9)|(?<=[.,]99)|(?<=[.,]999))(?:[per]|\s?[EP]))$"
)


@dataclass(frozen=True)
class NumberSpelling:
    """How the cells of one shape are to be read."""

    digits: str
    span: tuple[int, int]
    negative: bool
    unit: str
    marks: str
    """The decimal marks with which it reads as a number."""
    power: int = 0
    """Of ten, as the k in $5k gives."""
    flag: str = ""
    """A footnote's mark, such as the p of a provisional figure."""
    tag: str = ""
    """A mark for a debit or a credit, such as DR."""
    is_prefixed: bool = False
    """Its unit comes first."""

    @property
    def is_ambiguous(self) -> bool:
        """As 1.234 is."""
        return len(self.marks) == 2 and ("." in self.digits or "," in self.digits)

    @property
    def is_like_money(self) -> bool:
        """It has cents or thousands, as the number in a label or a code seldom does."""
        return bool(re.search(rf"[.,]99$|9[.,{_GAPS}]999", self.digits))

    @property
    def side(self) -> str:
        return _SIDES.get(self.tag.lower(), "")


@lru_cache(maxsize=4096)
def number_spelling(shape: str, leeway: Leeway = "") -> NumberSpelling | None:
    if len(shape) > LONGEST or re.search(r"(?![09])\d", shape):
        return None
    found = (
        _spelling(shape, leeway if leeway == "scales" and shape.endswith("m") else "")
        or _tagged(shape, leeway)
        or _flagged(shape, leeway)
    )
    return found or (_spelling(shape, leeway) if leeway else None)


def _tagged(shape: str, leeway: Leeway) -> NumberSpelling | None:
    last = re.search(rf"(?P<space>\s*)(?<![^\W\d]){_SIDE}$", shape)
    if not (found := last or re.match(rf"{_SIDE}(?P<space>\s+)", shape)):
        return None
    rest = _spelling(shape[: found.start()] if last else " " * found.end() + shape[found.end() :], leeway)
    if not rest or rest.negative:
        return None
    # 12C is a seat, and CR 12 a code.
    is_clear = rest.is_like_money or bool(last and found["space"] and len(found["tag"]) > 1)
    return replace(rest, tag=found["tag"]) if is_clear else None


def _flagged(shape: str, leeway: Leeway) -> NumberSpelling | None:
    found = re.search(_FLAG, shape)
    rest = _spelling(shape[: found.start()], leeway) if found else None
    return replace(rest, flag=found[0].strip()) if found and rest else None


def _spelling(shape: str, leeway: Leeway) -> NumberSpelling | None:
    if not (match := re.fullmatch(_SHAPE, shape)):
        return None
    opened, closed = bool(match["open"]) + (match["inner"] == "("), bool(match["shut"]) + bool(match["close"])
    minuses = [match["sign"] not in (None, "+"), match["inner"] in ("-", "−"), bool(match["minus"]), opened]
    body = match["digits"].removesuffix(match["exponent"] or "")
    scientific = bool(match["exponent"])
    marks = "".join(mark for mark, other in (".,", ",.") if _reads(body, mark, other, scientific))
    if opened != closed or sum(minuses) > 1 or not marks:
        return None
    bare = NumberSpelling(match["digits"], match.span("digits"), any(minuses), "", marks)
    before, after = match["before"] or "", match["after"] or ""
    if not (before or after):
        return bare
    return None if scientific and not unit_in_cell(before or after) else _with_unit(bare, match, leeway)


def _with_unit(bare: NumberSpelling, match: re.Match[str], leeway: Leeway) -> NumberSpelling | None:
    before, after = match["before"] or "", match["after"] or ""
    bare = replace(bare, is_prefixed=bool(before))
    if re.fullmatch("[<>≤≥~≈]=?", before) and not after:
        return replace(bare, flag=before) if leeway else None
    if before in ("▲", "▼", "▽"):  # ▲ is a loss in Japan, and a rise in Korea.
        return None
    apart = leeway in ("words", "units") or bool(match["space"])
    is_million = leeway == "scales" and after == "m"
    unit = (
        ""
        if (before and after) or is_million
        else unit_in_cell(before or after, before=bool(before), apart=apart)
    )
    if unit:
        return replace(bare, unit=unit)
    power, after = split_scale(after)
    if before in ("$", "¥", "kr") and len(unit_in_cell(after)) == 3:  # As in $12 CAD.
        before = ""
    if before and after:
        return None
    written = before or after
    unit = unit_in_cell(written, before=True)
    # R10.25 is a diagnosis as often as it is rand, and PHP-7.10 is no debt.
    may_be_money = bare.is_like_money and len(written) > 1 and not (match["inner"] and written.isupper())
    if written and not unit and leeway != "words" and (leeway or may_be_money):
        unit = currency_named(written)
    if not (unit or leeway) or (power and match["exponent"]):
        return None
    return replace(bare, unit=unit or written, power=power)


def _reads(body: str, mark: str, other: str, scientific: bool) -> bool:
    # Groups are of three digits, or of two before the last, as in India.
    grouped = rf"9{{1,3}}(?P<gap>[{other}{_GAPS}])(?:(?:999(?P=gap))*|(?<=,)(?:99,)*)999"
    whole = r"\d*" if scientific else rf"(?:{grouped}|\d*)"
    return bool(re.fullmatch(rf"{whole}(?:[{mark}]\d*)?", body))


def to_numbers(
    cells: pa.Array, mark: str, unit: str | None = None, *, leeway: Leeway = "", minus: str = "debit"
) -> pa.Array:
    """The cells as floats, with null for one that is no number in `unit`.

    `mark` settles ambiguous ones, and those on the side `minus` are negative.
    """
    values = np.full(len(cells), np.nan)
    for shape, positions, alike in by_shape(cells):
        spelling = number_spelling(shape, leeway)
        if spelling is None or not (unit is None or fits(spelling, unit)):
            continue
        decimal = mark if mark in spelling.marks else spelling.marks
        digits = part(alike, shape, spelling.span)
        for char in set(spelling.digits) & set(f".,{_GAPS}") - {decimal}:
            digits = pc.replace_substring(digits, char, "")
        if decimal == ",":
            digits = pc.replace_substring(digits, ",", ".")
        if spelling.power:  # Multiplying would make 1.1 million 1100000.0000000002.
            digits = pc.binary_join_element_wise(digits, str(spelling.power), "e")
        magnitudes = digits.cast(pa.float64()).to_numpy()
        values[positions] = 0 - magnitudes if spelling.negative or spelling.side == minus else magnitudes
    return pa.array(values, mask=~np.isfinite(values))


def to_units(cells: pa.Array, *, leeway: Leeway) -> pa.Array:
    """Each cell's unit, with null for one that has none."""
    shapes = shapes_of(cells).dictionary_encode()
    spellings = [number_spelling(shape, leeway) for shape in shapes.dictionary.to_pylist()]
    return pa.array([(s and s.unit) or None for s in spellings], pa.string()).take(shapes.indices)


def fits(spelling: NumberSpelling, unit: str) -> bool:
    """Whether it can be in this unit. A bare 0.5 among percentages could be a half or half a percent."""
    return spelling.unit == unit or (not spelling.unit and (unit != "%" or spelling.digits == "0"))
