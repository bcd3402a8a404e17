"""Notes below a table. A last record may be nearly empty too, so a note has to show itself."""

import re

from nbagents.sources.files.column_types.cell_kinds import kind_of
from nbagents.sources.files.finding.headers import Top, filled
from nbagents.sources.files.finding.totals import is_total_label
from nbagents.sources.files.grid import Row

_PROSE = (
    r"^[*†©#`]|^\(\w\) |^(?i:end of |page \d)|^\(?\d+ (?:rows|records)|[:：](?: |$)"
    r"|^(?:출처|자료|주|注|出典)[:：)]|\w \w+ \w+ \w+.*[.!]$"
)


def footer_start(tail: dict[int, Row], top: Top) -> int | None:
    """`tail` holds the last rows that aren't empty, by their numbers."""
    short: list[int] = []
    for number in reversed(list(tail)[1:]):
        if not _may_be_note(tail[number], top):
            break
        short.insert(0, number)
    records = [row for number, row in tail.items() if number not in short]
    apart = [number for number in list(tail)[1:] if number - 1 not in tail]
    gaps_tell = top.span > 1 and 3 * len(set(apart) - set(short)) < len(records)

    def is_note(number: int) -> bool:
        row = tail[number]
        column, label = next((column, cell) for column, cell in enumerate(row) if cell)
        prose = re.search(_PROSE, label) and not any(re.search(_PROSE, other[column]) for other in records)
        misplaced = top.fit(row)[1] == filled(row)
        if top.span == 1:
            return label == "```" or (number in apart and bool(prose or misplaced))
        return bool(prose and filled(row) <= 2) or misplaced or (gaps_tell and number in apart)

    first = next(filter(is_note, short), None)
    # Words scattered over the typed columns make notes of their whole paragraph.
    if any(top.fit(tail[number])[1] > 1 for number in short):
        while first is not None and first - 1 in short:
            first -= 1
    return first


def _may_be_note(row: Row, top: Top) -> bool:
    if any(map(is_total_label, row)) and any(kind_of(cell) == "number" for cell in row):
        return False
    if filled(row) == 2 and next(cell for cell in row if cell).endswith(":"):
        return True
    fitting, others = top.fit(row)
    return filled(row) <= max(1, top.span // 2) and (not fitting or (others > 0 and filled(row) == 2))
