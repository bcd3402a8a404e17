"""Tables, and notes, that lie next to each other with an empty column between them."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from nbagents.sources.files.finding.headers_and_footers import FirstRows, filled
from nbagents.sources.files.finding.remarks import remarks_in
from nbagents.sources.files.grid import TextRow
from nbagents.sources.files.text_sheet import TextSheet
from nbagents.sources.reading_notes import note, phrase

_HEAD, _MOST_SIDES = 100, 30


@dataclass
class _Side:
    columns: range
    rows: dict[int, TextRow]
    top: FirstRows = field(init=False)

    def __post_init__(self) -> None:
        cut = {number: row[self.columns.start : self.columns.stop] for number, row in self.rows.items()}
        self.top = FirstRows({number: row for number, row in cut.items() if any(row)})
        self.header = self.top.header()
        self.names = self.top.rows[self.header[-1]] if self.header else []
        self.records = [n for n in self.top.dense if n > max(self.header, default=-1)]

    @property
    def is_table(self) -> bool:
        """It has names, figures, and labels of its own for its rows."""
        kinds = self.top.kinds
        keys = [self.top.rows[number][0] for number in self.records]
        counts_up = all(a.isdecimal() and b == str(int(a[:18]) + 1) for a, b in pairwise(keys))
        return (
            len(self.columns) > 1 and bool(self.names and kinds) and (kinds.get(0) != "number" or counts_up)
        )


def split_sideways(sheet: TextSheet, choice: str) -> list[TextSheet]:
    """A sheet for each table. One table may have empty columns too. `choice` is the `tables` option."""
    if sheet.has_header or choice == "together" or sheet.width < 3:
        return [sheet]
    rows = sheet.rows(np.flatnonzero(sheet.fill)[:_HEAD])
    used = np.flatnonzero(
        np.any([list(map(bool, row)) for row in rows.values() if filled(row) > 1] or [[]], 0)
    )
    runs = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    if not 1 < len(runs) <= _MOST_SIDES or len(runs[0]) < 2:
        return [sheet]
    first, *others = [_Side(range(run[0], run[-1] + 1), rows) for run in runs]
    starts, notes, in_doubt = [0], [], False
    for side in others:
        is_named = bool(first.header) and first.header[-1] in side.top.rows
        is_named &= bool(side.header) or len(side.columns) == 1
        is_short = len(side.top.rows) < len(first.records) or not side.top.kinds
        is_wordy = not side.top.kinds or 0 not in side.top.kinds
        if (side.is_table or side.names == first.names) and first.top.kinds:
            is_proved = _is_apart(first, side)
            in_doubt |= not is_proved and not choice
            starts += [side.columns.start] if is_proved or choice else []
        elif first.header and not is_named and is_short and is_wordy and len(side.top.rows) <= 12:
            notes.append(side.columns)
    notes = [columns for columns in notes if np.count_nonzero(sheet.only(columns).fill) <= 12]
    if in_doubt:
        sheet.decisions.append(note("perhaps_beside", "tables=apart", "tables=together", unsettled=True))
    if len(starts) == 1 and not notes:
        return [sheet]
    for columns in notes:
        part = sheet.only(columns)
        sheet.remarks += remarks_in(part, np.flatnonzero(part.fill).tolist(), phrase("place.beside"))
    parts = []
    for start, stop in zip(starts, [*starts[1:], sheet.width], strict=True):
        part = sheet.only([c for c in range(start, stop) if not any(c in columns for columns in notes)])
        if len(starts) > 1:
            own = used[(used >= start) & (used < stop)]
            left, right = sheet.letter(own[0]), sheet.letter(own[-1])
            part.decisions.append(
                note("beside", "tables=together", count=len(starts), first=left, last=right)
            )
        parts.append(part)
    return parts


def _is_apart(first: _Side, side: _Side) -> bool:
    """The parts of one table have their names in one row, and end together."""
    is_unbroken = (
        side.records == list(range(side.records[0], side.records[-1] + 1)) if side.records else False
    )
    same_labels = all(first.top.rows.get(n, [""])[0] == side.top.rows[n][0] for n in side.records)
    if side.header[-1:] != first.header[-1:] or (side.names == first.names and not same_labels):
        return True
    return is_unbroken and side.records[-1:] != first.records[-1:]
