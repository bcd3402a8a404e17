"""Writes planned slides into a presentation, in the placeholders of its layouts."""

import io
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.presentation import Presentation

from nbagents.report.document import Span
from nbagents.report.framing import ReportFrame
from nbagents.report.slides.chart_writing import NativeChart
from nbagents.report.slides.deck import (
    ChartShape,
    PictureShape,
    PlannedSlide,
    Region,
    Shape,
    TableShape,
    TextShape,
)
from nbagents.report.slides.drawingml import NAMESPACES, QUIET, emu, fixed, placed, rectangle, solid
from nbagents.report.slides.table_writing import table_xml
from nbagents.report.slides.text_writing import TextWriter
from nbagents.report.theme import EAST_ASIAN_FONTS, MARK

_ABOUT_THE_ORIGINAL = ("/thumbnail", "/extended-properties", "/printerSettings", "/core-properties")
_LENGTHS = re.compile("c?[xy]|[wh]|sz|indent|mar[LRTB]|[lrtb]Ins")
_SCRIPTS = {"ko-KR": "Kore", "ja-JP": "Jpan", "zh-CN": "Hans", "zh-TW": "Hant", "zh-HK": "Hant"}


def build_slides(
    deck: Presentation, slides: Sequence[PlannedSlide], frame: ReportFrame, text: TextWriter, zoom: float
) -> bytes:
    for owner in (deck.part.rels, deck.part.package._rels):
        for key, relation in list(owner.items()):
            if relation.reltype.endswith(_ABOUT_THE_ORIGINAL):
                owner.pop(key)
    for number, planned in enumerate(slides, 1):
        writer = _SlideWriter(deck, planned, text)
        writer.write(number)
        if zoom != 1:
            _enlarge(writer.slide, zoom)
    _list_notes_master(deck)
    _set_east_asian_font(deck, text.tag(frame.document.plain_text()))
    properties = deck.core_properties
    properties.title, properties.language = frame.document.title[:255], text.tag()
    properties.last_modified_by = ""
    properties.created = properties.modified = frame.state.created
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()


class _SlideWriter:
    def __init__(self, deck: Presentation, planned: PlannedSlide, text: TextWriter) -> None:
        self.planned, self.text = planned, text
        # Unlike Slides.add_slide, this leaves no empty placeholders behind.
        key, self.slide = deck.part.add_slide(planned.layout)
        deck.element.get_or_add_sldIdLst().add_sldId(key)
        self.tree: Any = self.slide.element.cSld.spTree

    def write(self, number: int) -> None:
        for shape in self.planned.shapes:
            self.tree.append(parse_xml(self._shape(shape)))
        for region in self.planned.margins:
            if region.role == "number":
                self.tree.append(parse_xml(self._slide_number(region, number)))
            elif footer := region.own_text:
                self.tree.append(
                    parse_xml(self._text_box(region, f"<a:p>{self.text.runs([Span(footer)])}</a:p>"))
                )
        if self.planned.notes:
            body = self._notes_body()
            lines = "".join(f"<a:p>{self.text.runs(point.spans)}</a:p>" for point in self.planned.notes)
            body[2:] = parse_xml(f"<p:txBody {NAMESPACES}>{lines}</p:txBody>")[:]

    def _notes_body(self) -> Any:
        notes = self.slide.notes_slide
        if notes.notes_text_frame is None:
            notes.shapes._spTree.add_placeholder(99, "Notes", 2, "horz", "full", 1)
        assert notes.notes_text_frame is not None
        return notes.notes_text_frame._txBody

    def _shape(self, shape: Shape) -> str:
        if isinstance(shape, TextShape):
            return self._text_box(shape.region, self.text.paragraphs(shape))
        if isinstance(shape, TableShape):
            return self._graphic(shape.region, "Table", shape.description, table_xml(shape, self.text))
        return self._chart(shape) if isinstance(shape, ChartShape) else self._picture(shape)

    def _identity(self, name: str, description: str = "") -> str:
        alt = f' descr="{escape(description)}"' if description else ""
        return f'<p:cNvPr id="{len(self.tree)}" name="{name} {len(self.tree) - 1}"{alt}/>'

    def _text_box(self, region: Region, paragraphs: str) -> str:
        kind, body, look = "<p:cNvSpPr><a:spLocks noGrp='1'/></p:cNvSpPr>", "<a:bodyPr/>", ""
        if region.placeholder is None:
            across, down = (emu(inset / 2) for inset in region.insets)
            anchor = "ctr" if region.role in ("banner", "number") else "t"
            insets = f'lIns="{across}" tIns="{down}" rIns="{across}" bIns="{down}"'
            kind, body = '<p:cNvSpPr txBox="1"/>', f'<a:bodyPr wrap="square" {insets} anchor="{anchor}"/>'
        if region.placeholder is None or region.is_moved:
            look = rectangle(region.box) + (solid(fixed(MARK)) if region.role == "banner" else "")
        return (
            f"<p:sp {NAMESPACES}><p:nvSpPr>{self._identity(region.role.capitalize())}{kind}{_link(region)}"
            f"</p:nvSpPr><p:spPr>{look}</p:spPr><p:txBody>{body}<a:lstStyle/>{paragraphs}</p:txBody></p:sp>"
        )

    def _slide_number(self, region: Region, number: int) -> str:
        align, look = "", f'<a:rPr lang="{self.text.tag()}"/>'
        if region.placeholder is None:
            align, look = '<a:pPr algn="r"/>', f'<a:rPr sz="1000">{solid(QUIET)}</a:rPr>'
        field = (
            f'<a:fld id="{{C1FF6DA9-008F-8B48-92A6-B652298478BF}}" type="slidenum">{look}<a:t>{number}</a:t>'
        )
        return self._text_box(region, f"<a:p>{align}{field}</a:fld></a:p>")

    def _graphic(self, region: Region, name: str, description: str, content: str) -> str:
        return (
            f"<p:graphicFrame {NAMESPACES}><p:nvGraphicFramePr>{self._identity(name, description)}"
            f'<p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr>{_link(region)}'
            f"</p:nvGraphicFramePr>{placed(region.box, 'p:xfrm')}"
            f"<a:graphic>{content}</a:graphic></p:graphicFrame>"
        )

    def _chart(self, shape: ChartShape) -> str:
        chart: Any = NativeChart(shape, self.text)
        key = self.slide.part.add_chart_part(chart.kind, chart)
        uri = "http://schemas.openxmlformats.org/drawingml/2006/chart"
        content = f'<a:graphicData uri="{uri}"><c:chart r:id="{key}"/></a:graphicData>'
        return self._graphic(shape.region, "Chart", shape.description, content)

    def _picture(self, shape: PictureShape) -> str:
        _, key = self.slide.part.get_or_add_image_part(io.BytesIO(shape.picture.png))
        return (
            f"<p:pic {NAMESPACES}><p:nvPicPr>{self._identity('Picture', shape.picture.description)}"
            f'<p:cNvPicPr><a:picLocks noGrp="1" noChangeAspect="1"/></p:cNvPicPr>'
            f"{_link(shape.region)}</p:nvPicPr>"
            f'<p:blipFill><a:blip r:embed="{key}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>'
            f"<p:spPr>{rectangle(shape.region.box)}</p:spPr></p:pic>"
        )


def _link(region: Region) -> str:
    """What ties a shape to its placeholder in the layout."""
    if region.placeholder is None:
        return "<p:nvPr/>"
    own = region.placeholder.attrib
    attributes = "".join(f' {name}="{escape(own[name])}"' for name in ("type", "sz", "idx") if name in own)
    return f"<p:nvPr><p:ph{attributes}/></p:nvPr>"


def _enlarge(slide: Any, zoom: float) -> None:
    """Scales every length and size of type on a slide and in its charts."""
    charts = [shape.chart.element for shape in slide.shapes if shape.has_chart]
    for node in (node for root in (slide.element, *charts) for node in root.iter(qn("a:*"))):
        for name, value in node.items():
            if _LENGTHS.fullmatch(name) or node.tag == qn("a:spcPts"):
                node.set(name, str(round(int(value) * zoom)))


def _list_notes_master(deck: Presentation) -> None:
    """python-pptx adds the part but not its entry, without which Keynote refuses the file."""
    keys = [key for key, each in deck.part.rels.items() if each.reltype == RELATIONSHIP_TYPE.NOTES_MASTER]
    if keys and deck.element.find(qn("p:notesMasterIdLst")) is None:
        entry = f'<p:notesMasterIdLst {NAMESPACES}><p:notesMasterId r:id="{keys[0]}"/></p:notesMasterIdLst>'
        deck.element.insert(1, parse_xml(entry))


def _set_east_asian_font(deck: Presentation, tag: str) -> None:
    """Where the theme names none, and the deck has such text."""
    for master in deck.slide_masters if tag in _SCRIPTS else ():
        part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme = parse_xml(part.blob)
        for font in theme.iterfind(f".//{qn('a:fontScheme')}/*/{qn('a:ea')}"):
            font.set("typeface", font.get("typeface") or EAST_ASIAN_FONTS[_SCRIPTS[tag]])
        part.blob = etree.tostring(theme, xml_declaration=True, encoding="UTF-8", standalone=True)
