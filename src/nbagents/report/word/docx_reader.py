"""The text of a Word file as a reader sees it, whichever program saved it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import qn

from nbagents.errors import InputError
from nbagents.report.office_archives import DAMAGED, open_archive
from nbagents.report.passages import CELL_BREAK

_PARTS = re.compile(r"word/(document|footnotes|endnotes|header|footer)\d*\.xml")
_CHANGING_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SECTIONPAGES|PAGEREF|DATE|TIME|SAVEDATE|PRINTDATE)\b")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-", "sym": "\ufffd"}


@dataclass
class WordText:
    body: list[str] = field(default_factory=list)
    """Paragraphs and table rows with tracked changes accepted, then text boxes and notes."""
    margins: list[str] = field(default_factory=list)
    """Headers and footers."""
    concealed: list[str] = field(default_factory=list)
    """Hidden and struck-out text, and deletions that are still tracked."""


def read_word(path: Path) -> WordText:
    try:
        with open_archive(path) as archive:
            styles = parse_xml(archive.read("word/styles.xml"))
            names = sorted(name for name in archive.namelist() if _PARTS.fullmatch(name))
            parts = {name: parse_xml(archive.read(name)) for name in names}
    except FileNotFoundError:
        raise InputError(f"{path} doesn't exist. Refresh the run to build it.") from None
    except DAMAGED:
        raise InputError(
            f"{path} can't be read as a Word file. Save it as .docx, or refresh the run."
        ) from None
    text = WordText()
    hiding = {style.get(qn("w:styleId")) for style in styles if _is_hidden(style.find(qn("w:rPr")), set())}
    for name, root in parts.items():
        reader = _Reader(hiding)
        passages = reader.passages(root)
        while reader.boxes:
            passages += reader.passages(reader.boxes.pop(0))
        kept = text.margins if "header" in name or "footer" in name else text.body
        kept += [passage.strip() for passage in passages if passage.strip()]
        text.concealed.append("".join(reader.concealed))
    return text


class _Reader:
    def __init__(self, hiding_styles: set[str]) -> None:
        self.hiding_styles = hiding_styles
        self.boxes: list[Any] = []
        self.concealed: list[str] = []
        self.fields: list[str] = []
        """The instructions of the fields that are open here."""
        self.is_after_tab = False

    def passages(self, node: Any) -> list[str]:
        found = []
        for child in node:
            if _name(child) == "p":
                self.is_after_tab = False
                found.append(self._text(child, concealed=False))
                self.concealed.append(" ")
            elif _name(child) == "tr":
                cells = [
                    " ".join(self.passages(cell)).strip() for cell in child if _name(cell) in ("tc", "sdt")
                ]
                found += [CELL_BREAK.join(cells)] if any(cells) else []
            else:
                found += self.passages(child)
        return found

    def _text(self, node: Any, *, concealed: bool) -> str:
        name, text = _name(node), ""
        if name in ("pPr", "Fallback") or (
            name == "fldSimple" and _CHANGING_FIELD.match(node.get(qn("w:instr"), ""))
        ):
            return ""
        if name == "txbxContent":
            self.boxes.append(node)
            return ""
        if name == "fldChar" and (kind := node.get(qn("w:fldCharType"))) != "separate":
            self.fields = [*self.fields, ""] if kind == "begin" else self.fields[:-1]
        elif name == "instrText" and self.fields:
            self.fields[-1] += node.text or ""
        elif not self._changes_by_itself():
            self.is_after_tab |= name in ("tab", "ptab")
            text = (node.text or "") if name in ("t", "delText") else _CHARACTERS.get(name, "")
        if text:
            self.concealed.append(text if concealed else " ")
            return "" if concealed else text
        concealed |= name in ("del", "moveFrom") or _is_hidden(node.find(qn("w:rPr")), self.hiding_styles)
        return "".join(self._text(child, concealed=concealed) for child in node)

    def _changes_by_itself(self) -> bool:
        """LibreOffice puts a whole entry of the contents in a PAGEREF. Its page number follows a tab."""
        is_entry = any(field.split()[:1] == ["TOC"] for field in self.fields) and not self.is_after_tab
        return not is_entry and any(map(_CHANGING_FIELD.match, self.fields))


def _name(node: Any) -> str:
    return str(node.tag).rpartition("}")[2]


def _is_hidden(properties: Any, hiding_styles: set[str]) -> bool:
    settings = {_name(item): item.get(qn("w:val")) for item in ([] if properties is None else properties)}
    return (
        any(settings.get(name, "0") not in ("0", "false", "off") for name in ("vanish", "strike", "dstrike"))
        or settings.get("rStyle", "") in hiding_styles
    )
