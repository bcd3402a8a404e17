"""A report's blocks as the plain data that paper.typ lays out."""

import re
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from nbagents.report.document import Block, Paragraph, Picture, PrintedTable, Span, is_heading, text_of
from nbagents.report.printing import shorten, unbroken
from nbagents.report.tiles import is_wordy, large_figures
from nbagents.report.word.column_widths import column_widths, natural_widths

Part = dict[str, Any]

TEXT_WIDTH = 16 / 2.54 * 72
"""In points, like all lengths here."""
_TALLEST_PICTURE = 540
_TABLE_SIZES = (9, 8.5, 8, 7.5, 7)
_TWIPS = 20
_WIDER = 1.06
"""Than the font that column widths are reckoned for."""
_LINES_KEPT_TOGETHER = 18
_LINES_IN_A_TALL_ROW = 25
_LONGEST_WORD, _WIDEST_WORD = 40, 130
_LONGEST_LEAD = 400
"""The letters of a paragraph that stays between its heading and its exhibit."""
_GROUPS = {
    "bullet": "list",
    "number": "list",
    "contents_title": "contents",
    "contents": "contents",
    "verified": "verified",
    "warning": "warning",
}


def running_title(title: str) -> str:
    return shorten(title, 90)


def list_markers(blocks: Sequence[Block]) -> dict[int, str]:
    """What stands before each item of a numbered list, by the item's id()."""
    markers, counts = {}, Counter[tuple[int, int]]()
    for block in blocks:
        if isinstance(block, Paragraph) and block.style in ("bullet", "number"):
            del counts[block.group, block.level + 1]
            if block.style == "number":
                counts[block.group, block.level] += 1
                markers[id(block)] = f"{counts[block.group, block.level]}."
    return markers


@dataclass
class PaperLayout:
    blocks: Sequence[Block]
    landscape_width: float
    pictures: dict[str, bytes] = field(default_factory=dict)
    """By the file name that the parts give them."""

    def __post_init__(self) -> None:
        self._markers = list_markers(self.blocks)
        self._anchors = {block.anchor for block in self.blocks if isinstance(block, Paragraph)}
        self._anchors.update(*(block.anchors for block in self.blocks if isinstance(block, PrintedTable)))
        self._anchors.discard("")

    def sections(self) -> list[Part]:
        """Runs of upright and of turned pages. A table that needs a turned one takes its heading along."""
        parts, is_turned = list(self._parts()), False
        for part in reversed(parts):
            leads = part["kind"] == "heading" or part.get("leads", False)
            is_turned = bool(part.setdefault("is_landscape", is_turned and leads))
        return [
            {"is_landscape": is_landscape, "parts": list(run)}
            for is_landscape, run in groupby(parts, lambda part: part["is_landscape"])
        ]

    def _parts(self) -> Iterator[Part]:
        for group, run in groupby(self.blocks, lambda block: _GROUPS.get(getattr(block, "style", ""))):
            if group:
                yield {"kind": group, "lines": [self._line(p) for p in run if isinstance(p, Paragraph)]}
                continue
            for before, block, after in _with_neighbours(list(run)):
                if isinstance(block, Paragraph):
                    leads = before is not None and is_heading(before) and len(block.text) <= _LONGEST_LEAD
                    leads &= block.style == "note" or isinstance(after, Picture | PrintedTable)
                    yield self._line(block) | {"kind": block.style, "leads": leads}
                else:
                    part = self._picture(block) if isinstance(block, Picture) else self._table(block)
                    yield part | {"caption": self._spans(block.caption.spans) if block.caption else None}

    def _line(self, paragraph: Paragraph) -> Part:
        return {
            "spans": self._spans(paragraph.spans),
            "style": paragraph.style,
            "level": paragraph.level,
            "anchor": paragraph.anchor,
            "marker": self._markers.get(id(paragraph), ""),
            "target": next((span.link for span in paragraph.spans), ""),
        }

    def _spans(self, spans: Sequence[Span], longest_word: int = _LONGEST_WORD) -> list[Part]:
        parts = []
        for span in spans:
            link = span.link if span.link in self._anchors else ""
            marks = {"look": span.look, "role": span.role, "tone": span.tone, "flagged": span.flagged}
            said = {name: mark for name, mark in (marks | {"link": link}).items() if mark}
            parts.append({"text": unbroken(_breakable(span.text, longest_word)), **said})
        return parts

    def _picture(self, picture: Picture) -> Part:
        file = f"{len(self.pictures)}.png"
        self.pictures[file] = picture.png
        across, down = struct.unpack(">II", picture.png[16:24])
        width = min(TEXT_WIDTH, _TALLEST_PICTURE * across / down)
        return {"kind": "picture", "file": file, "width": width, "description": picture.description}

    def _table(self, table: PrintedTable) -> Part:
        if table.is_tiles:
            return self._tiles(table)
        sizes = _TABLE_SIZES[2:] if table.anchors else _TABLE_SIZES
        least = _least_width(table)
        fitting = (
            (page, size)
            for page in (TEXT_WIDTH, self.landscape_width)
            for size in sizes
            if least * size <= page
        )
        page, size = next(fitting, (self.landscape_width, sizes[-1]))
        # The padding that column_widths allows is that of 9 points.
        scale = size / 9 / _TWIPS
        widths = [width * scale for width in column_widths(table, 9 * _WIDER, int(page / scale))]
        letters = [max(int((width / size - 1.1) / 0.6), 2) for width in widths]
        lines = [
            max(len(text_of(cell)) // room + 1 for cell, room in zip(row, letters, strict=True))
            for row in table.rows
        ]
        return {
            "kind": "table",
            "rows": [list(map(self._spans, row, letters)) for row in table.rows],
            "widths": widths,
            "size": size,
            "numeric": table.numeric,
            "anchors": table.anchors,
            "has_total": table.has_total,
            "is_landscape": page > TEXT_WIDTH,
            "is_short": sum(lines) <= _LINES_KEPT_TOGETHER and not table.anchors,
            "tall_rows": [row for row, count in enumerate(lines) if count > _LINES_IN_A_TALL_ROW],
        }

    def _tiles(self, tiles: PrintedTable) -> Part:
        """All figures get the largest size at which the longest stays on its line."""
        figures = PrintedTable([large_figures(tiles)] * 2, tiles.numeric)
        room = TEXT_WIDTH / max(len(tiles.numeric), 2) - 30
        size = room / (max(1, *natural_widths(figures, 100)[1]) / 100 / _TWIPS * 1.2)
        rows = [[self._spans(cell, int(room / 4.5)) for cell in row] for row in tiles.rows]
        sizes = [11 if is_wordy(figure) else max(min(size, 20), 9) for figure in tiles.rows[1]]
        return {"kind": "tiles", "rows": rows, "sizes": sizes}


def _with_neighbours(blocks: list[Block]) -> Iterator[tuple[Block | None, Block, Block | None]]:
    return zip([None, *blocks], blocks, [*blocks[1:], None], strict=False)


def _least_width(table: PrintedTable) -> float:
    """For each point of its type. A word of great length is broken, and is no reason for small type."""
    return sum(min(width / _TWIPS, _WIDEST_WORD) for width in natural_widths(table, 9 * _WIDER)[0]) / 9


def _breakable(text: str, longest: int) -> str:
    """Lets a word that is longer than its line break anywhere but in a figure."""

    def loosened(word: re.Match[str]) -> str:
        return "\u200b".join(re.findall(r"[^\w\s]{0,3}\d[\d.,\u202f]{0,22}[^\w\s]?|\w\W?|.", word[0]))

    return re.sub(rf"[^ \n\u3000-\u9fff]{{{longest + 3},}}", loosened, text)
