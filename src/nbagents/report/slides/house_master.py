"""The master, layouts and theme of a deck that has no company's template."""

from collections.abc import Sequence

import pptx
from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.presentation import Presentation
from pptx.util import Emu

from nbagents.charting.colours import PALETTE
from nbagents.report.slides.deck import Box
from nbagents.report.slides.drawingml import (
    ACCENT,
    HAIRLINE,
    NAMESPACES,
    NO_LINE,
    QUIET,
    TEXT,
    emu,
    fixed,
    rectangle,
    solid,
    themed,
)
from nbagents.report.slides.text_metrics import Face
from nbagents.report.theme import FONT, HEADING, INK, TINT

_WIDTH, _HEIGHT = 960, 540
_TITLE = Box(48, 42, 864, 62)
_BODY = Box(48, 120, 864, 378)
_BESIDE = Box(644, 120, 268, 378)
_FOOTER, _NUMBER = Box(48, 508, 780, 18), Box(852, 508, 60, 18)


def house_presentation(title: str) -> Presentation:
    """Its footer is the title, if that fits."""
    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = Emu(emu(_WIDTH)), Emu(emu(_HEIGHT))
    del deck.element.sldSz.attrib["type"]
    master = deck.slide_master
    master.element.cSld.spTree[2:] = _shapes(
        [
            _placeholder("Title", 'type="title"', _TITLE),
            _placeholder("Text", 'type="body" idx="1"', _BODY),
            _placeholder("Footer", 'type="ftr" idx="3"', _FOOTER, _level(10, QUIET), "ctr"),
            _placeholder("Slide number", 'type="sldNum" idx="4"', _NUMBER, _level(10, QUIET, "r"), "ctr"),
            _panel(Box(48, 506, 864, 0.75), HAIRLINE),
        ]
    )
    master.element.find(qn("p:txStyles"))[:2] = _text_styles()
    layouts = _layouts()
    for layout in list(deck.slide_layouts)[len(layouts) :]:
        deck.slide_layouts.remove(layout)
    for layout, (name, shapes) in zip(deck.slide_layouts, layouts.items(), strict=True):
        layout.name = name
        layout.element.attrib.pop("type")
        layout.element.cSld.spTree[2:] = _shapes(shapes)
    deck.slide_layouts[0].element.attrib.update({"type": "title", "showMasterSp": "0"})
    for owner in (master, *deck.slide_layouts):
        for footer in owner.element.xpath('.//p:sp[p:nvSpPr/p:nvPr/p:ph/@type="ftr"]//a:t'):
            footer.text = title if Face(10, FONT).width(title) <= _FOOTER.width else " "
    _set_theme(deck)
    return deck


def _layouts() -> dict[str, list[str]]:
    white = themed("bg1")
    head = [
        _placeholder("Title", 'type="title"'),
        _placeholder("Section", 'type="body" idx="13"', Box(48, 22, 864, 18), _level(12, ACCENT, bold=1)),
    ]
    foot = [
        _placeholder("Footer", 'type="ftr" idx="11"', _FOOTER, _level(10, QUIET), "ctr"),
        _placeholder("Slide number", 'type="sldNum" idx="12"'),
    ]

    def exhibit(width: float) -> list[str]:
        box = _BODY._replace(width=width)
        return [
            _placeholder("Caption", 'type="body" idx="14"', box.upper(22), _level(14, TEXT, bold=1)),
            _placeholder("Exhibit", 'idx="1"', box.below(26)),
        ]

    return {
        "Title Slide": [
            _panel(Box(0, 0, _WIDTH, 372), themed("tx2")),
            _panel(Box(64, 252, 64, 4), themed("accent2")),
            _placeholder("Title", 'type="ctrTitle"', Box(64, 76, 832, 160), _level(38, white, bold=1), "b"),
            _placeholder("Subtitle", 'type="subTitle" idx="1"', Box(64, 272, 832, 92), _level(16, white)),
            _placeholder("Verification", 'type="body" idx="13"', Box(64, 394, 832, 130), _level(13, QUIET)),
        ],
        "Title and Content": [*head, _placeholder("Text", 'idx="1"'), *foot],
        "Exhibit and Text": [
            *head,
            *exhibit(576),
            _placeholder("Text", 'idx="2"', _BESIDE, '<a:defRPr sz="1600"/>', fill=themed("bg2")),
            *foot,
        ],
        "Exhibit": [*head, *exhibit(_BODY.width), *foot],
        "Figures and Text": [
            *head,
            _placeholder("Figures", 'idx="1"', _BODY.upper(104)),
            _placeholder("Text", 'idx="2"', _BODY.below(124), '<a:defRPr sz="1600"/>'),
            *foot,
        ],
        "Title Only": [*head, *foot],
    }


def _level(size: float, colour: str, align: str = "l", *, bold: int = 0) -> str:
    """The first level of a placeholder's text, with no bullet."""
    return (
        f'<a:lvl1pPr marL="0" indent="0" algn="{align}"><a:spcBef><a:spcPts val="0"/></a:spcBef><a:buNone/>'
        f'<a:defRPr sz="{size * 100}" b="{bold}">{solid(colour)}</a:defRPr></a:lvl1pPr>'
    )


def _placeholder(
    name: str, kind: str, box: Box | None = None, style: str = "", anchor: str = "t", fill: str = ""
) -> str:
    """With no box, it is as the master has it."""
    style = f"<a:lvl1pPr>{style}</a:lvl1pPr>" if style.startswith("<a:defRPr") else style
    insets = "".join(f' {side}Ins="{emu(14 if fill else 0)}"' for side in "ltrb")
    frame = f'{insets} anchor="{anchor}"><a:normAutofit/>' if box else ">"
    look = (rectangle(box) if box else "") + (solid(fill) if fill else "")
    text = f"<a:r><a:t>{name}</a:t></a:r>"
    if "sldNum" in kind:
        text = '<a:fld id="{C1FF6DA9-008F-8B48-92A6-B652298478BF}" type="slidenum"><a:t>‹#›</a:t></a:fld>'
    return (
        f'<p:sp {NAMESPACES}><p:nvSpPr><p:cNvPr id="0" name="{name}"/><p:cNvSpPr><a:spLocks noGrp="1"/>'
        f"</p:cNvSpPr><p:nvPr><p:ph {kind}/></p:nvPr></p:nvSpPr><p:spPr>{look}"
        f"</p:spPr><p:txBody><a:bodyPr{frame}</a:bodyPr><a:lstStyle>{style}</a:lstStyle>"
        f"<a:p>{text}</a:p></p:txBody></p:sp>"
    )


def _panel(box: Box, colour: str) -> str:
    return (
        f'<p:sp {NAMESPACES}><p:nvSpPr><p:cNvPr id="0" name="Panel"/><p:cNvSpPr/><p:nvPr userDrawn="1"/>'
        f"</p:nvSpPr><p:spPr>{rectangle(box)}{solid(colour)}{NO_LINE}</p:spPr></p:sp>"
    )


def _shapes(shapes: Sequence[str]) -> list[object]:
    elements = [parse_xml(shape) for shape in shapes]
    for number, element in enumerate(elements, 2):
        element[0][0].set("id", str(number))
    return list(elements)


def _text_styles() -> list[object]:
    fonts = '<a:latin typeface="+{0}-lt"/><a:ea typeface="+{0}-ea"/><a:cs typeface="+{0}-cs"/>'.format
    title = (
        f'<a:lvl1pPr algn="l"><a:buNone/><a:defRPr sz="2400" b="1">{solid(themed("tx2"))}{fonts("mj")}'
        "</a:defRPr></a:lvl1pPr>"
    )
    levels = "".join(
        f'<a:lvl{n}pPr marL="{emu(18 * n)}" indent="{emu(-18)}" algn="l" eaLnBrk="1" latinLnBrk="0">'
        f'<a:spcBef><a:spcPts val="1000"/></a:spcBef><a:buClr>{ACCENT}</a:buClr><a:buFont typeface="Arial"/>'
        f'<a:buChar char="{"•" if n % 2 else "–"}"/><a:defRPr sz="{1800 if n == 1 else 1600}">{solid(TEXT)}'
        f"{fonts('mn')}</a:defRPr></a:lvl{n}pPr>"
        for n in range(1, 6)
    )
    styles = {"titleStyle": title, "bodyStyle": levels}
    return [parse_xml(f"<p:{tag} {NAMESPACES}>{xml}</p:{tag}>") for tag, xml in styles.items()]


def _set_theme(deck: Presentation) -> None:
    part = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme = parse_xml(part.blob)
    colours, fonts, formats = theme.find(qn("a:themeElements"))[:3]
    for named in (theme, colours, fonts):
        named.set("name", "Report")
    ours = [INK, "#ffffff", HEADING, TINT, *PALETTE[:6], PALETTE[0], PALETTE[4]]
    for entry, colour in zip(colours, ours, strict=True):
        entry[:] = parse_xml(f"<a:clr {NAMESPACES}>{fixed(colour)}</a:clr>")[:]
    for font in fonts.iter(qn("a:latin")):
        font.attrib.clear()
        font.set("typeface", FONT)
    # python-pptx's theme gives every new shape a gradient and a shadow.
    flat = f"<a:fillStyleLst {NAMESPACES}>{solid(themed('phClr')) * 3}</a:fillStyleLst>"
    formats.find(qn("a:fillStyleLst"))[:] = parse_xml(flat)[:]
    for effect in formats.iter(qn("a:effectStyle")):
        effect[:] = [effect.makeelement(qn("a:effectLst"))]
    part.blob = etree.tostring(theme, xml_declaration=True, encoding="UTF-8", standalone=True)
