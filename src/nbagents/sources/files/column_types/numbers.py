"""The ways in which people write a number."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.sources.files.column_types.shapes import LONGEST, by_shape, part
from nbagents.sources.files.column_types.stated_units import unit_named

_GAPS = " \u00a0\u202f\u2009'’"
_SHAPE = (
    r"(?P<open>\()?\s*(?P<sign>[-+−–])?\s*(?P<before>[^\s\d.,()+−–-]{1,3})?\s*(?P<inner>[-−(])?\s*"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_GAPS}]*\d)?\.?(?P<exponent>[eE][-+]?\d{{1,3}})?)"
    r"(?P<minus>-)?(?P<shut>\))?(?P<space>\s*)(?P<after>[^\s\d.,()+-]{1,5})?(?P<close>\))?"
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

    @property
    def is_ambiguous(self) -> bool:
        """As 1.234 is."""
        return len(self.marks) == 2 and ("." in self.digits or "," in self.digits)


@lru_cache(maxsize=4096)
def number_spelling(shape: str) -> NumberSpelling | None:
    match = re.fullmatch(_SHAPE, shape, re.ASCII if shape.isascii() else 0) if len(shape) <= LONGEST else None
    if not match or re.search(r"(?![09])\d", shape):
        return None
    opened, closed = bool(match["open"]) + (match["inner"] == "("), bool(match["shut"]) + bool(match["close"])
    minuses = [match["sign"] not in (None, "+"), match["inner"] in ("-", "−"), bool(match["minus"]), opened]
    if opened != closed or sum(minuses) > 1 or (match["before"] and match["after"]):
        return None
    written = match["before"] or match["after"] or ""
    unit = unit_named(written, before=bool(match["before"]), apart=bool(match["space"]))
    body = match["digits"].removesuffix(match["exponent"] or "")
    scientific = bool(match["exponent"])
    marks = "".join(mark for mark, other in (".,", ",.") if _reads(body, mark, other, scientific))
    if not marks or (written and not unit):
        return None
    return NumberSpelling(match["digits"], match.span("digits"), any(minuses), unit, marks)


def _reads(body: str, mark: str, other: str, scientific: bool) -> bool:
    # Groups are of three digits, or of two before the last, as in India.
    grouped = rf"9{{1,3}}(?P<gap>[{other}{_GAPS}])(?:(?:999(?P=gap))*|(?<=,)(?:99,)*)999"
    whole = r"\d*" if scientific else rf"(?:{grouped}|\d*)"
    return bool(re.fullmatch(rf"{whole}(?:[{mark}]\d*)?", body))


def to_numbers(cells: pa.Array, mark: str, unit: str | None = None) -> pa.Array:
    """The cells as floats, with null for one that is no number in `unit`. `mark` settles ambiguous ones."""
    values = np.full(len(cells), np.nan)
    for shape, positions, alike in by_shape(cells):
        spelling = number_spelling(shape)
        if spelling is None or not (unit is None or fits(spelling, unit)):
            continue
        decimal = mark if mark in spelling.marks else spelling.marks
        digits = part(alike, shape, spelling.span)
        for char in set(spelling.digits) & set(f".,{_GAPS}") - {decimal}:
            digits = pc.replace_substring(digits, char, "")
        if decimal == ",":
            digits = pc.replace_substring(digits, ",", ".")
        magnitudes = digits.cast(pa.float64()).to_numpy()
        values[positions] = 0 - magnitudes if spelling.negative else magnitudes
    return pa.array(values, mask=~np.isfinite(values))


def fits(spelling: NumberSpelling, unit: str) -> bool:
    """Whether it can be in this unit. A bare 0.5 among percentages could be a half or half a percent."""
    return spelling.unit == unit or (not spelling.unit and (unit != "%" or spelling.digits == "0"))
