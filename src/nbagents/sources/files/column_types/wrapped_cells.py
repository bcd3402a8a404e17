"""Cells that an export wraps so that a spreadsheet leaves them alone: ="007", or '007."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from nbagents.sources.files.distinct_cells import blanked

FORMULA = r'="([^"]*)"'
_APOSTROPHE = r"'([-+]?\d[\d.,:/ -]{2,})"
"""Three characters at least, since '07 is a year."""


def is_wrapped(cell: str) -> bool:
    return cell.startswith(("=", "'")) and bool(re.fullmatch(f"{FORMULA}|{_APOSTROPHE}", cell))


def unwrapped(cells: pa.Array) -> pa.Array:
    inner = pc.replace_substring_regex(cells, f"^(?:{FORMULA}|{_APOSTROPHE})$", r"\1\2")
    inner = pc.utf8_trim_whitespace(inner)
    return blanked(inner, pc.equal(inner, ""))
