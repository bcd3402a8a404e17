"""Titles, notes and comments: text that is no part of a table, and may change what its figures mean."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from nbagents.records.tables import Decision
from nbagents.sources.files.text_sheet import SheetRemark, TextSheet
from nbagents.sources.reading_notes import Phrase, add_sentence, excerpt, in_words, note, phrase

MOST_REMARKS = 12
REMARK_LENGTH = 300
_MOST_ROWS = 60


def remarks_in(sheet: TextSheet, rows: Sequence[int], place: Phrase) -> list[SheetRemark]:
    """One for each row that has a letter or a digit."""
    found = sheet.rows(rows[:_MOST_ROWS]).values()
    worded = [{n: cell for n, cell in enumerate(row) if any(map(str.isalnum, cell))} for row in found]
    return [SheetRemark(place, cells) for cells in worded if cells]


def told(remarks: Iterable[SheetRemark], excluded: Collection[int]) -> tuple[list[str], list[Decision]]:
    """The remarks in English, and the note that shows them. Nothing comes from an `excluded` column."""
    by_place: dict[str, list[Phrase]] = {}
    seen = set()
    for remark in remarks:
        cells = remark.cells
        if len(cells) > 1 or remark.is_comment:
            cells = {column: cell for column, cell in cells.items() if column not in excluded}
        if (text := " ".join(cells.values())) and text not in seen:
            seen.add(text)
            said = phrase("remark", place=remark.place, text=excerpt(text, REMARK_LENGTH))
            by_place.setdefault(remark.place.get("main", remark.place)["phrase"], []).append(said)
    # Each place has its turn, so that a long preamble doesn't crowd out a footnote.
    turns = sorted((turn, n) for n, group in enumerate(by_place.values()) for turn in range(len(group)))
    groups = list(by_place.values())
    kept = [groups[n][turn] for turn, n in sorted(turns[:MOST_REMARKS], key=lambda pair: pair[::-1])]
    if not kept:
        return [], []
    runs = groupby(kept, key=lambda said: said["place"])
    shown = [phrase("remark", place=place, text=[said["text"] for said in run]) for place, run in runs]
    decision = note("remarks", remarks=shown)
    if more := len(turns) - len(kept):
        add_sentence(decision, "more_remarks", count=more)
    return list(map(in_words, kept)), [decision]
