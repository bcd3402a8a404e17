"""The text, notes and chart data of a deck, whichever program saved it."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pptx
from pptx.oxml.ns import qn
from python_calamine import CalamineError, CalamineWorkbook

from nbagents.errors import InputError
from nbagents.report.office_archives import open_archive
from nbagents.report.passages import CELL_BREAK
from nbagents.report.slides.company_template import UNREADABLE
from nbagents.report.slides.date_axes import OFFICE_EPOCH
from nbagents.report.slides.number_formats import format_gist

_MARGINS = ("ftr", "hdr", "dt", "sldNum")
_TITLES = ("title", "ctrTitle")
_CHANGING_FIELD = re.compile("slidenum|datetime")


@dataclass
class SavedChart:
    passages: list[str]
    """What it draws: its titles, then its series as a table."""
    sheet: list[str] | None
    """The rows that Edit Data shows. LibreOffice saves none."""


@dataclass
class DeckText:
    body: list[str] = field(default_factory=list)
    """For each slide that is shown: its title, paragraphs, rows and charts, then its notes."""
    prose: list[str] = field(default_factory=list)
    """The same without the charts."""
    margins: list[str] = field(default_factory=list)
    """Footers, and the words of the layouts and masters in use."""
    concealed: list[str] = field(default_factory=list)
    """Hidden slides and shapes, and struck-out text."""
    charts: list[SavedChart] = field(default_factory=list)


def read_slides(path: Path) -> DeckText:
    text = DeckText()
    try:
        open_archive(path).close()
        deck = pptx.Presentation(str(path))
        for slide in deck.slides:
            reader = _SlideReader(text, slide.part, (deck.slide_width or 0, deck.slide_height or 0))
            reader.read(slide.element, is_hidden=slide.element.get("show") in ("0", "false"))
            if slide.has_notes_slide:
                reader.read(slide.notes_slide.element, is_hidden=False, is_notes=True)
            text.margins += fixed_words(slide.slide_layout)
    except FileNotFoundError:
        raise InputError(f"{path} doesn't exist. Export the run again to build it.") from None
    except (*UNREADABLE, CalamineError):
        raise InputError(
            f"{path} can't be read as slides. Save it as .pptx, or export the run again."
        ) from None
    return text


def fixed_words(layout: Any) -> list[str]:
    """What a layout and its master print on every slide."""
    paragraphs = "p:cSld//p:sp[not(p:nvSpPr/p:nvPr/p:ph)]//a:p"
    found = (p for owner in (layout, layout.slide_master) for p in owner.element.xpath(paragraphs))
    return list(filter(None, map(_text, found)))


def chart_passages(space: Any) -> list[str]:
    """Its titles, and a row for each category with every series' value and label."""
    titles = [_text(p) for title in space.iter(qn("c:title")) for p in title.iter(qn("a:p"))]
    keys: dict[int, list[str]] = {}
    columns = []
    for series in space.iter(qn("c:ser")):
        values = _cached(series, "val") or _cached(series, "yVal")
        for place, key in (_cached(series, "cat") or _cached(series, "xVal")).items():
            keys[place] = list(dict.fromkeys([*keys.get(place, []), key]))
        labels = _labels(series, values)
        cells = {place: f"{value} {labels.get(place, '')}".strip() for place, value in values.items()}
        columns.append((" ".join(_cached(series, "tx").values()), cells))
    places = sorted({*keys, *(place for _, cells in columns for place in cells)})
    rows = [[" / ".join(keys.get(n, [])), *(cells.get(n, "") for _, cells in columns)] for n in places]
    header = ["–", *(name for name, _ in columns)]
    return [*filter(None, titles), *sheet_passages([header, *(row for row in rows if any(row[1:]))])]


def sheet_passages(rows: Sequence[Sequence[object]]) -> list[str]:
    return [CELL_BREAK.join(_cell(cell) or "–" for cell in row) for row in rows if any(map(_cell, row))]


class _SlideReader:
    def __init__(self, text: DeckText, part: Any, size: tuple[int, int]) -> None:
        self.text, self.part, self.size = text, part, size

    def read(self, slide: Any, *, is_hidden: bool, is_notes: bool = False) -> None:
        shapes = list(self._shapes(slide.cSld.spTree, is_hidden, is_placed=not is_notes))
        for shape, is_unseen in sorted(shapes, key=lambda pair: _kind(pair[0]) not in _TITLES):
            passages = list(filter(None, self._passages(shape)))
            self.text.concealed += [_text(run.getparent(), struck=True) for run in _struck(shape)]
            if is_unseen:
                self.text.concealed += passages
            elif _kind(shape) in _MARGINS:
                self.text.margins += passages
            else:
                self.text.body += passages
                self.text.prose += passages
                self._read_charts(shape)

    def _shapes(self, tree: Any, is_hidden: bool, *, is_placed: bool) -> Iterator[tuple[Any, bool]]:
        for shape in tree:
            name, identity = shape.tag.rpartition("}")[2], shape.find(f"*/{qn('p:cNvPr')}")
            is_unseen = is_hidden or (identity is not None and identity.get("hidden") in ("1", "true"))
            is_unseen = is_unseen or (is_placed and self._is_off_the_slide(shape))
            if name in ("grpSp", "AlternateContent", "Choice"):
                yield from self._shapes(shape, is_unseen, is_placed=False)
            elif name in ("sp", "graphicFrame"):
                yield shape, is_unseen

    def _is_off_the_slide(self, shape: Any) -> bool:
        corner, extent = (
            shape.find(f".//{qn(tag)}[@{key}]") for tag, key in (("a:off", "x"), ("a:ext", "cx"))
        )
        if corner is None or extent is None or not int(extent.get("cx")):
            return False
        return any(
            not -int(extent.get(f"c{axis}")) < int(corner.get(axis)) < length
            for axis, length in zip("xy", self.size, strict=True)
        )

    def _passages(self, shape: Any) -> Iterator[str]:
        rows = list(shape.iter(qn("a:tr")))
        for row in rows:
            cells = [" ".join(map(_text, cell.iter(qn("a:p")))).strip() for cell in row.iter(qn("a:tc"))]
            yield CELL_BREAK.join(cells) if any(cells) else ""
        if not rows:
            yield from map(_text, shape.iter(qn("a:p")))

    def _read_charts(self, shape: Any) -> None:
        for link in shape.iter(qn("c:chart")):
            part = self.part.related_part(link.get(qn("r:id")))
            books = [each.target_part for each in part.rels.values() if each.reltype.endswith("/package")]
            sheet = None
            if books:
                book = CalamineWorkbook.from_filelike(io.BytesIO(books[0].blob))
                sheet = sheet_passages(book.get_sheet_by_index(0).to_python())
            self.text.charts.append(SavedChart(chart_passages(part._element), sheet))
            self.text.body += self.text.charts[-1].passages


def _kind(shape: Any) -> str:
    placeholder = shape.find(f"*/{qn('p:nvPr')}/{qn('p:ph')}")
    return "" if placeholder is None else str(placeholder.get("type", ""))


def _struck(node: Any) -> list[Any]:
    return [
        look.getparent() for look in node.iter(qn("a:rPr")) if look.get("strike", "noStrike") != "noStrike"
    ]


def _text(paragraph: Any, *, struck: bool = False) -> str:
    """Without what is struck out, or that alone."""
    parts, crossed = [], _struck(paragraph)
    for run in paragraph:
        if run.tag == qn("a:br"):
            parts.append(" ")
        elif (run in crossed) == struck and not _CHANGING_FIELD.match(run.get("type", "")):
            parts.append(run.findtext(qn("a:t")) or "")
    return "".join(parts).strip()


def _cached(series: Any, tag: str) -> dict[int, str]:
    holder = series.find(qn(f"c:{tag}"))
    if holder is None:
        return {}
    is_numeric = (
        holder.find(f".//{qn('c:formatCode')}") is not None or holder.find(qn("c:numRef")) is not None
    )
    texts = {int(point.get("idx")): point.findtext(qn("c:v")) or "" for point in holder.iter(qn("c:pt"))}
    texts = texts or {0: holder.findtext(qn("c:v")) or ""}
    return {n: _cell(float(text)) if is_numeric else text for n, text in texts.items() if text}


def _labels(series: Any, values: dict[int, str]) -> dict[int, str]:
    """For each point that shows its value, the label's own text or what its format adds to the number."""
    group = series.find(qn("c:dLbls"))
    if group is None:
        return {}
    own = {int(label.find(qn("c:idx")).get("val")): label for label in group.findall(qn("c:dLbl"))}
    found = {}
    for place in values:
        label = own.get(place, group)
        codes = [each.get("formatCode") for owner in (label, group) for each in owner.findall(qn("c:numFmt"))]
        typed = " ".join(_text(p) for rich in label.findall(qn("c:tx")) for p in rich.iter(qn("a:p")))
        if any(shown.get("val") in ("1", "true") for shown in label.findall(qn("c:showVal"))) or typed:
            said = typed or (format_gist(codes[0]) if codes else "")
            found[place] = f"({said})" if said else ""
    return found


def _cell(cell: object) -> str:
    """Programs keep a number to fifteen digits, or fewer."""
    if isinstance(cell, date) and not isinstance(cell, datetime):
        cell = (cell - OFFICE_EPOCH).days
    if isinstance(cell, int | float):
        return f"{Decimal(f'{cell + 0:.12g}'):f}"
    return "" if cell is None else str(cell).strip()
