"""An empty Word document with the report's styles, page and language, or with a company's."""

import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import docx
from babel.core import get_global
from docx.document import Document as WordFile
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.packuri import PackURI
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.parts.numbering import NumberingPart
from docx.shared import Cm, Emu, Inches

from nbagents.errors import InputError
from nbagents.language.phrases import EAST_ASIAN, locale_of
from nbagents.report import theme
from nbagents.report.office_archives import DAMAGED, template_as
from nbagents.report.paper_size import is_on_letter_paper

_ABOUT_THE_ORIGINAL = ("/thumbnail", "/stylesWithEffects", "/extended-properties")
_TEXT_WIDTH = Cm(16)


def element(tag: str, *children: Any, **attributes: object) -> Any:
    node = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    node.extend(children)
    return node


def open_word(template: Path | None, language: str, text: str) -> tuple[WordFile, dict[str, str]]:
    """An empty document, and the id that each of the report's styles has in it."""
    styles = Template(files(__package__).joinpath("word_styles.xml").read_text("utf-8"))
    ours = parse_xml(
        styles.substitute({name: code[1:] for name, code in theme.COLOURS.items()}, font=theme.FONT)
    )
    if template:
        word = _open_template(template)
    else:
        word = docx.Document()
        word.styles.element[:] = [ours[0]]
        _set_page(word, language)
    for child in word.element.body[:]:
        if child.tag != qn("w:sectPr"):
            word.element.body.remove(child)
    for owner in (word.part, word.part.package):
        for key, relation in list(owner.rels.items()):
            if relation.reltype.endswith(_ABOUT_THE_ORIGINAL):
                del owner.rels[key]
    _set_language(word, language, text)
    return word, _add_missing_styles(word, ours)


def _open_template(path: Path) -> WordFile:
    try:
        word = docx.Document(template_as(b"document", path))
    except DAMAGED:
        raise InputError(f"Can't read the template {path}. Give --template a .docx or .dotx file.") from None
    word.element.body.get_or_add_sectPr()
    _inherit_margins(word)
    _drop_attachments(word)
    return word


def _drop_attachments(word: WordFile) -> None:
    """The pictures, comments and notes of the template's own text must not travel with the report."""
    body = word.element.body
    unused = set(body.xpath(".//@r:*")) - set(body.xpath("w:sectPr//@r:*"))
    for key, relation in list(word.part.rels.items()):
        if key in unused or "comments" in relation.reltype:
            del word.part.rels[key]
        elif relation.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES):
            notes = parse_xml(relation.target_part.blob)
            notes[:] = [note for note in notes if note.get(qn("w:type"), "normal") != "normal"]
            relation.target_part._blob = serialize_part_xml(notes)


def _inherit_margins(word: WordFile) -> None:
    """Only the last section is kept, and it may take its header and footer from an earlier one."""
    *earlier, last = word.element.xpath("//w:sectPr")
    for section in reversed(earlier):
        for reference in section.xpath("w:headerReference | w:footerReference"):
            kind = reference.get(qn("w:type"))
            if not any(own.tag == reference.tag and own.get(qn("w:type")) == kind for own in last):
                last.insert(0, reference)


def _set_page(word: WordFile, language: str) -> None:
    section = word.sections[0]
    is_letter = is_on_letter_paper(language)
    width, section.page_height = (Inches(8.5), Inches(11)) if is_letter else (Cm(21), Cm(29.7))
    section.page_width = width
    section.left_margin = section.right_margin = Emu((width - _TEXT_WIDTH) // 2)
    section.top_margin = section.bottom_margin = Cm(2.2)
    section.footer_distance = Cm(1.1)
    # python-docx starts from a file of Word 2011's, in compatibility mode.
    mode = element(
        "compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15
    )
    word.settings.element[:] = [element("compat", mode)]
    _numbering(word)[:] = []


def _set_language(word: WordFile, language: str, text: str) -> None:
    """East Asian labels in a report in another language get a font and a language too."""
    locale = locale_of(language)
    likely = get_global("likely_subtags")
    asian = str(locale)
    if locale.language not in EAST_ASIAN:
        scripts = {"ko": "[가-힣]", "ja": "[ぁ-ヿ]"}
        asian = next((code for code, letters in scripts.items() if re.search(letters, text)), "zh")
    code, script, territory = (
        likely.get(asian) or likely.get(asian.rpartition("_")[0]) or likely[asian[:2]]
    ).split("_")
    own = locale.territory or likely.get(locale.language, "US").split("_")[-1]
    defaults = word.styles.element
    for tag in ("docDefaults", "rPrDefault", "rPr"):
        if defaults.find(qn(f"w:{tag}")) is None:
            defaults.insert(0, element(tag))
        defaults = defaults.find(qn(f"w:{tag}"))
    fonts = defaults.get_or_add_rFonts()
    if not (fonts.get(qn("w:eastAsia")) or fonts.get(qn("w:eastAsiaTheme"))):
        fonts.set(qn("w:eastAsia"), theme.EAST_ASIAN_FONTS[script])
    for earlier in word.styles.element.xpath("//w:lang"):
        earlier.getparent().remove(earlier)
    latin = "en-US" if locale.language == code else f"{locale.language}-{own}"
    tag = element("lang", val=latin, eastAsia=f"{code}-{territory}")
    defaults.insert_element_before(tag, "w:eastAsianLayout", "w:specVanish", "w:oMath")


def _add_missing_styles(word: WordFile, ours: Any) -> dict[str, str]:
    """Styles are matched by name, since Word translates their ids."""
    styles = word.styles.element
    theirs = {(style.name_val or "").lower(): style.styleId for style in styles.style_lst}
    ids: dict[str, str] = {}
    added = []
    for style in ours.style_lst:
        own = style.styleId
        ids[own] = theirs.get(style.name_val.lower(), "")
        if not ids[own]:
            ids[own] = style.styleId = f"Report{own}" if own in theirs.values() else own
            added.append(style)
    for style in added:
        for link in style.xpath("w:basedOn | w:next"):
            link.set(qn("w:val"), ids[link.get(qn("w:val"))])
    styles.extend(added)
    return ids


def _numbering(word: WordFile) -> Any:
    if not any(relation.reltype == RELATIONSHIP_TYPE.NUMBERING for relation in word.part.rels.values()):
        name = PackURI("/word/numbering.xml")
        part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, element("numbering"), word.part.package)
        word.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    return word.part.numbering_part.element


def add_list(word: WordFile, *, numbered: bool) -> int:
    """Defines a new list, which counts from one, and returns its id."""
    root = _numbering(word)
    number = max(map(int, root.xpath("w:abstractNum/@w:abstractNumId")), default=0) + 1
    marks = [("decimal", "%1."), ("decimal", "%2.")] if numbered else [("bullet", "•"), ("bullet", "–")]
    levels = [
        element(
            "lvl",
            element("start", val=1),
            element("numFmt", val=kind),
            element("lvlText", val=mark),
            element("pPr", element("ind", left=340 * (level + 1), hanging=280)),
            ilvl=level,
        )
        for level, (kind, mark) in enumerate(marks)
    ]
    root.insert_element_before(
        element("abstractNum", *levels, abstractNumId=number), "w:num", "w:numIdMacAtCleanup"
    )
    return int(root.add_num(number).numId)
