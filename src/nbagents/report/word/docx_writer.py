"""Writes the report as a Word file, with styles in place of direct formatting."""

import io
from collections.abc import Sequence
from copy import deepcopy
from datetime import datetime
from itertools import count, groupby
from pathlib import Path
from typing import Any

from docx.image.image import Image
from docx.oxml.ns import qn
from docx.shared import Cm, Emu

from nbagents.report.document import Block, Document, Paragraph, Picture, PrintedTable, Span
from nbagents.report.printing import unbroken
from nbagents.report.tiles import is_wordy, large_figures
from nbagents.report.word.column_widths import column_widths, natural_widths
from nbagents.report.word.docx_setup import add_list, element, open_word

_PARAGRAPH_STYLES = {
    "title": "Title",
    "byline": "Byline",
    "heading": "Heading{}",
    "body": "BodyText",
    "bullet": "ListBullet",
    "number": "ListNumber",
    "caption": "Caption",
    "note": "Note",
    "verified": "Verification",
    "warning": "NeedsReview",
    "contents_title": "TOCHeading",
    "contents": "TOC{}",
}
_CHARACTER_STYLES = {
    "citation": "EvidenceMark",
    "flag": "ReviewFlag",
    "bold": "Strong",
    "italic": "Emphasis",
    "bold_italic": "StrongEmphasis",
    "code": "Identifier",
    "quiet": "Identifier",
    # Only bad news is bold, so that it shows without colour.
    "good": "Favourable",
    "bad": "Unfavourable",
}
_TILE_FIGURES = {"TileFigure": 19, "SmallTileFigure": 13.5, "TinyTileFigure": 10.5}
"""With their sizes in points."""
_TILE_PADDING = 150
_LONGEST_LEAD = 400
"""A paragraph between a heading and an exhibit stays with the exhibit, if it has no more letters."""
_ROWS_KEPT_TOGETHER = 16
_TALLEST_PICTURE = Cm(20)
_EMU_PER_TWIP = 635


def build_word(
    blocks: Sequence[Block], document: Document, created: datetime, template: Path | None
) -> bytes:
    writer = _Writer(document, template)
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        writer.add(block, before, after)
    writer.finish(created)
    file = io.BytesIO()
    writer.word.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, document: Document, template: Path | None) -> None:
        self.document = document
        self.word, self.ids = open_word(template, document.language, document.plain_text())
        self.section = self.word.sections[0]
        margins = (self.section.left_margin or 0) + (self.section.right_margin or 0)
        self.width = ((self.section.page_width or Cm(16)) - margins) // _EMU_PER_TWIP
        self.append = self.word.element.body.sectPr.addprevious
        # A company's font may be much wider than ours.
        self.font_scale = 1.25 if template else 1
        self.bookmarks = count(1)
        self.lists: dict[tuple[str, int], int] = {}

    def add(self, block: Block, before: Block | None, after: Block | None) -> None:
        if isinstance(before, PrintedTable):
            # Word has no space after a table, and joins two that touch.
            self.append(self._styled("TableGap", []))
        if isinstance(block, Paragraph):
            is_listed = _style_of(block) == _style_of(after) == "contents"
            introduces = _style_of(before) == "heading" and isinstance(after, PrintedTable | Picture)
            is_lead = introduces and len(block.text) <= _LONGEST_LEAD
            self.append(self._paragraph(block, stays_with_next=is_listed or is_lead))
            return
        if block.caption:
            self.append(self._paragraph(block.caption))
        if isinstance(block, Picture):
            self._add_picture(block)
        elif block.is_tiles:
            if _style_of(before) == "warning":
                self.append(self._styled("TableGap", []))
            self.append(self._tiles(block))
        else:
            self.append(self._table(block))

    def finish(self, created: datetime) -> None:
        # Word needs a paragraph between a last table and the end.
        self.append(self._styled("TableGap", []))
        if self.section.footer.is_linked_to_previous:
            tabs = element("tabs", element("tab", val="right", pos=self.width))
            runs = [self._run(Span(self.document.title)), element("r", element("tab"))]
            footer = self._styled("PageFooter", [*runs, *_field("PAGE", self._run(Span("1")))], tabs)
            self.section.footer.is_linked_to_previous = False
            self.section.footer._element[:] = [footer]
        properties = self.word.core_properties
        properties.title = self.document.title[:255]
        properties.language = self.document.language.replace("_", "-")
        properties.author = properties.last_modified_by = properties.comments = ""
        properties.created = properties.modified = created

    def _paragraph(self, paragraph: Paragraph, *, stays_with_next: bool = False) -> Any:
        settings = [element("keepNext")] if stays_with_next else []
        content = self._content(paragraph.spans, paragraph.anchor)
        if paragraph.style == "contents":
            # The number is left empty. LibreOffice fills it in on opening, and Word when fields are
            # updated. A guess could be wrong, and marking it as out of date makes Word ask a question.
            settings.append(element("tabs", element("tab", val="right", pos=self.width)))
            content += [
                element("r", element("tab")),
                *_field(rf"PAGEREF {paragraph.spans[0].link} \h", self._run(Span(" "))),
            ]
        if paragraph.style in ("bullet", "number"):
            key = (paragraph.style, paragraph.group)
            if key not in self.lists:
                self.lists[key] = add_list(self.word, numbered=paragraph.style == "number")
            level = element("ilvl", val=paragraph.level - 1)
            settings.append(element("numPr", level, element("numId", val=self.lists[key])))
        style = _PARAGRAPH_STYLES[paragraph.style].format(paragraph.level)
        return self._styled(style, content, *settings)

    def _styled(self, style: str, content: list[Any], *settings: Any) -> Any:
        return element("p", element("pPr", element("pStyle", val=self.ids[style]), *settings), *content)

    def _content(self, spans: list[Span], anchor: str = "") -> list[Any]:
        nodes = []
        for link, group in groupby(spans, lambda span: span.link):
            runs = []
            for span in group:
                run = self._run(span)
                runs += _field(rf"SEQ {span.origin} \* ARABIC", run) if span.role == "counter" else [run]
            nodes += [element("hyperlink", *runs, anchor=link)] if link else runs
        if not anchor:
            return nodes
        number = next(self.bookmarks)
        return [element("bookmarkStart", id=number, name=anchor), *nodes, element("bookmarkEnd", id=number)]

    def _run(self, span: Span) -> Any:
        own = next(filter(None, map(_CHARACTER_STYLES.get, (span.role, span.tone, span.look))), None)
        style = "Doubted" if span.flagged else own
        run = element("r", *([element("rPr", element("rStyle", val=self.ids[style]))] if style else []))
        for position, line in enumerate(unbroken(span.text).split("\n")):
            run.extend([element("br"), _text("t", line)] if position else [_text("t", line)])
        return run

    def _add_picture(self, picture: Picture) -> None:
        image = Image.from_blob(picture.png)
        scale = min(1, self.width * _EMU_PER_TWIP / image.width, _TALLEST_PICTURE / image.height)
        inline = self.word.part.new_pic_inline(io.BytesIO(picture.png), Emu(int(image.width * scale)))
        inline.docPr.set("descr", picture.description)
        inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        self.append(self._styled("Figure", [element("r", element("drawing", inline))]))

    def _table(self, grid: PrintedTable) -> Any:
        is_small = bool(grid.anchors) or sum(natural_widths(grid, 9 * self.font_scale)[0]) > self.width
        widths = column_widths(grid, (7.5 if is_small else 8.5) * self.font_scale, self.width)
        table = self._empty_table("ReportTable", widths, has_total=grid.has_total)
        prefix = "Small" if is_small else ""
        styles = [prefix + ("TableNumber" if is_number else "TableText") for is_number in grid.numeric]
        last = len(grid.rows) - 1
        is_short = last <= _ROWS_KEPT_TOGETHER and not grid.anchors
        for position, cells in enumerate(grid.rows):
            # Neither the header nor the last row is left alone on a page.
            stays = position < last and (is_short or position in (0, 1, last - 1))
            anchor = grid.anchors[position - 1] if grid.anchors and position else ""
            table.append(row := self._row(cells, styles, widths, anchor, stays_with_next=stays))
            row[0].extend([] if position else [element("tblHeader")])
        return table

    def _tiles(self, tiles: PrintedTable) -> Any:
        """All figures get the largest size at which the longest stays on its line."""
        names, figures, *changes = tiles.rows
        width = self.width // max(len(names), 2)
        alone = PrintedTable([large_figures(tiles)], tiles.numeric)
        fitting = (
            style
            for style, points in _TILE_FIGURES.items()
            if max(natural_widths(alone, points * self.font_scale * 1.05)[1]) + _TILE_PADDING <= width
        )
        rows = {
            "TileName": names,
            next(fitting, "TinyTileFigure"): figures,
            "TileChange": changes[0] if changes else [[] for _ in names],
        }
        table = self._empty_table("Tiles", widths := [width] * len(names), has_total=False)
        for style, cells in rows.items():
            styles = ["TinyTileFigure" if cells is figures and is_wordy(cell) else style for cell in cells]
            table.append(self._row(cells, styles, widths, stays_with_next=style != "TileChange"))
        return table

    def _empty_table(self, style: str, widths: list[int], *, has_total: bool) -> Any:
        look = "0660" if has_total else "0620"
        settings = element(
            "tblPr",
            element("tblStyle", val=self.ids[style]),
            element("tblW", w=sum(widths), type="dxa"),
            element("tblLayout", type="fixed"),
            element("tblLook", val=look, firstRow=1, lastRow=int(has_total), noHBand=1, noVBand=1),
        )
        return element("tbl", settings, element("tblGrid", *(element("gridCol", w=w) for w in widths)))

    def _row(
        self,
        cells: list[list[Span]],
        styles: list[str],
        widths: list[int],
        anchor: str = "",
        *,
        stays_with_next: bool,
    ) -> Any:
        row = element("tr", element("trPr", element("cantSplit")))
        for column, (spans, style, width) in enumerate(zip(cells, styles, widths, strict=True)):
            keep = [element("keepNext")] if stays_with_next else []
            paragraph = self._styled(style, self._content(spans, "" if column else anchor), *keep)
            row.append(element("tc", element("tcPr", element("tcW", w=width, type="dxa")), paragraph))
        return row


def _style_of(block: Block | None) -> str:
    return block.style if isinstance(block, Paragraph) else ""


def _text(tag: str, text: str) -> Any:
    node = element(tag)
    node.text = text
    node.set(qn("xml:space"), "preserve")
    return node


def _field(instruction: str, *result: Any) -> list[Any]:
    """Every run of a field gets its result's look, or an update would lose it."""
    looks = [look for run in result for look in run.findall(qn("w:rPr"))]
    begin, separate, end = (element("fldChar", fldCharType=kind) for kind in ("begin", "separate", "end"))
    parts = (begin, _text("instrText", f" {instruction} "), separate, end)
    *opening, closing = (element("r", *deepcopy(looks), part) for part in parts)
    return [*opening, *result, closing]
