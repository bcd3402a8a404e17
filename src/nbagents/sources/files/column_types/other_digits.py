"""Digits of other scripts and widths, such as １２３ and ١٢٣."""

import re
import unicodedata

import pyarrow as pa

_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_ARABIC_MARKS = str.maketrans("٫٬٪", ".,%")


def has_other_digits(cell: str) -> bool:
    return not cell.isascii() and bool(_OTHER_DIGIT.search(cell))


def in_plain_digits(cell: str) -> str:
    if not has_other_digits(cell):
        return cell
    narrow = unicodedata.normalize("NFKC", cell).translate(_ARABIC_MARKS)
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), narrow)


def to_plain_digits(cells: pa.Array) -> pa.Array:
    return pa.array([cell and in_plain_digits(cell) for cell in cells.to_pylist()], pa.string())
