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
}
_ROWS_KEPT_TOGETHER = 16
_TALLEST_PICTURE = Cm(20)
_EMU_PER_TWIP = 635


def build_word(
    blocks: Sequence[Block], document: Document, created: datetime, template: Path | None
) -> bytes:
    writer = _Writer(document, template)
    earlier: Block | None = None
    for is_contents, group in groupby(blocks, lambda b: isinstance(b, Paragraph) and b.style == "contents"):
        if is_contents:
            writer.add_contents([entry for entry in group if isinstance(entry, Paragraph)])
            continue
        for block in group:
            writer.add(block, after_table=isinstance(earlier, PrintedTable))
            earlier = block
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
        # Widths are reckoned for Calibri, and a company's font may be much wider.
        self.font_scale = 1.25 if template else 1
        self.bookmarks = count(1)
        self.lists: dict[tuple[str, int], int] = {}

    def add(self, block: Block, *, after_table: bool) -> None:
        if isinstance(block, Paragraph):
            self.append(self._paragraph(block, "AfterTable" if after_table and block.style == "body" else ""))
            return
        if block.caption:
            self.append(self._paragraph(block.caption))
        if isinstance(block, Picture):
            self._add_picture(block)
        else:
            self.append(self._table(block))

    def add_contents(self, entries: list[Paragraph]) -> None:
        """Adds links without page numbers: only Word knows those, and it would ask before filling them in."""
        paragraphs = [self._paragraph(entry) for entry in entries]
        *opening, closing = _field(rf'TOC \o "1-{max(entry.level for entry in entries)}" \n \h \z')
        paragraphs[0][1:1] = opening
        paragraphs[-1].append(closing)
        for paragraph in paragraphs:
            self.append(paragraph)

    def finish(self, created: datetime) -> None:
        # Word needs a paragraph between a last table and the end.
        self.append(self._styled("SmallTableText", []))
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

    def _paragraph(self, paragraph: Paragraph, style: str = "") -> Any:
        settings = []
        if paragraph.style in ("bullet", "number"):
            key = (paragraph.style, paragraph.group)
            if key not in self.lists:
                self.lists[key] = add_list(self.word, numbered=paragraph.style == "number")
            level = element("ilvl", val=paragraph.level - 1)
            settings.append(element("numPr", level, element("numId", val=self.lists[key])))
        style = style or _PARAGRAPH_STYLES[paragraph.style].format(paragraph.level)
        return self._styled(style, self._content(paragraph.spans, paragraph.anchor), *settings)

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
        own = _CHARACTER_STYLES.get(span.role) or _CHARACTER_STYLES.get(span.look)
        style = "Doubted" if span.flagged else own
        run = element("r", *([element("rPr", element("rStyle", val=self.ids[style]))] if style else []))
        for position, line in enumerate(span.text.split("\n")):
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
        widths = column_widths(grid, (8 if is_small else 9) * self.font_scale, self.width)
        settings = element(
            "tblPr",
            element("tblStyle", val=self.ids["ReportTable"]),
            element("tblW", w=sum(widths), type="dxa"),
            element("tblLayout", type="fixed"),
            element("tblLook", val="0620", firstRow=1, noHBand=1, noVBand=1),
        )
        table = element("tbl", settings, element("tblGrid", *(element("gridCol", w=w) for w in widths)))
        prefix = "Small" if is_small else ""
        last = len(grid.rows) - 1
        kept_with_next = last if last <= _ROWS_KEPT_TOGETHER and not grid.anchors else min(last, 2)
        for position, cells in enumerate(grid.rows):
            header = [element("tblHeader")] if position == 0 else []
            row = element("tr", element("trPr", element("cantSplit"), *header))
            for column, spans in enumerate(cells):
                style = prefix + ("TableNumber" if grid.numeric[column] else "TableText")
                anchor = grid.anchors[position - 1] if grid.anchors and position and not column else ""
                keep = [element("keepNext")] if position < kept_with_next else []
                size = element("tcPr", element("tcW", w=widths[column], type="dxa"))
                row.append(element("tc", size, self._styled(style, self._content(spans, anchor), *keep)))
            table.append(row)
        return table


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
