"""Writes spans and paragraphs as DrawingML."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape

from babel.core import get_global

from nbagents.language.phrases import EAST_ASIAN, locale_of
from nbagents.report.document import Span
from nbagents.report.printing import unbroken
from nbagents.report.slides.deck import Point, TextShape
from nbagents.report.slides.drawingml import ACCENT, LIGHT, QUIET, emu, fixed, lightness, solid
from nbagents.report.slides.text_flow import indent_of, size_of, space_above
from nbagents.report.theme import ALARM, BAD, GOOD, MARK

_TONES = {"good": (GOOD, "#7FD6B5"), "bad": (BAD, "#FF9D94")}
_SCRIPTS = {"ko": "[가-힣]", "ja": "[ぁ-ヿ]", "zh": "[\u4e00-\u9fff]"}


@dataclass(frozen=True)
class TextWriter:
    language: str
    colours: Mapping[str, bytes]
    """The theme's."""

    def tag(self, text: str = "") -> str:
        """The language of a run, by which PowerPoint spells it and picks its East Asian font."""
        locale = locale_of(self.language)
        code = locale.language
        if code not in EAST_ASIAN:
            code = next((asian for asian, letters in _SCRIPTS.items() if re.search(letters, text)), code)
        likely = get_global("likely_subtags")
        known = likely.get(str(locale) if code == locale.language else code) or likely.get(code, "US")
        return f"{code}-{(code == locale.language and locale.territory) or known.split('_')[-1]}"

    def runs(
        self, spans: list[Span], size: float = 0, *, is_bold: bool | None = None, colour: str = ""
    ) -> str:
        """With no size, weight or colour, the text takes its placeholder's."""
        merged: list[tuple[str, str, str]] = []
        for span in spans:
            settings, children = self._look(span, size, is_bold, colour)
            if merged and merged[-1][:2] == (settings, children):
                merged[-1] = (settings, children, merged[-1][2] + span.text)
            else:
                merged.append((settings, children, span.text))
        xml = []
        for settings, children, text in merged:
            look = f'<a:rPr lang="{self.tag(text)}"{settings}>{children}</a:rPr>'
            lines = (
                f"<a:r>{look}<a:t>{escape(unbroken(line))}</a:t></a:r>" if line else ""
                for line in text.split("\n")
            )
            xml.append(f"<a:br>{look}</a:br>".join(lines))
        return "".join(xml)

    def paragraphs(self, shape: TextShape) -> str:
        return "".join(self._paragraph(point, shape, is_first=n == 0) for n, point in enumerate(shape.points))

    def _paragraph(self, point: Point, shape: TextShape, *, is_first: bool) -> str:
        region, size = shape.region, size_of(point, shape.size)
        is_inherited = region.placeholder is not None and size == region.face.size and point.level == 1
        is_free = region.placeholder is None
        is_bold = (region.role == "text" and point.style == "heading") or (is_free and region.face.is_bold)
        colour = fixed(ALARM) if region.role == "banner" else QUIET if point.style == "note" else ""
        runs = self.runs(point.spans, 0 if is_inherited else size, is_bold=is_bold or None, colour=colour)
        if region.role == "title":
            return f"<a:p>{runs}</a:p>"
        margin, hanging = indent_of(point, shape.size)
        level = f' lvl="{point.level - 1}"' if point.level > 1 and region.role == "text" else ""
        mark = "<a:buNone/>"
        if hanging and point.style == "number":
            first = next(each.number for each in shape.points if each.number and each.level == point.level)
            start = first if point.level == 1 and point.number >= first else 1
            mark = f'<a:buFont typeface="+mj-lt"/><a:buAutoNum type="arabicPeriod" startAt="{start}"/>'
        elif hanging:
            own = f'<a:buClr>{ACCENT}</a:buClr><a:buFont typeface="Arial"/><a:buChar char="•"/>'
            mark = "" if region.has_bullets else own
        before = 0 if is_first else space_above(point, shape.size) * 100
        spacing = f'<a:spcBef><a:spcPts val="{before}"/></a:spcBef><a:spcAft><a:spcPts val="0"/></a:spcAft>'
        indents = f'marL="{emu(margin)}"{level} indent="{emu(-hanging)}"'
        return f"<a:p><a:pPr {indents}>{spacing}{mark}</a:pPr>{runs}</a:p>"

    def _look(self, span: Span, size: float, is_bold: bool | None, colour: str) -> tuple[str, str]:
        """A run's attributes and children."""
        is_light = span.role == "citation" or span.look == "quiet"
        is_bold = False if is_light else "bold" in span.look or span.role == "flag" or is_bold
        settings = f' sz="{round(size * 100)}"' if size else ""
        settings += "" if is_bold is None else f' b="{int(is_bold)}"'
        settings += ' i="1"' if "italic" in span.look else ""
        settings += ' baseline="30000"' if span.role == "citation" else ""
        if span.flagged or span.role == "flag":
            return settings, f"{solid(fixed(ALARM))}<a:highlight>{fixed(MARK)}</a:highlight>"
        if span.tone:
            on_light, on_dark = _TONES[span.tone]
            colour = fixed(on_dark if lightness(self.colours["tx1"]) > LIGHT else on_light)
        elif span.role == "citation":
            colour = QUIET
        return settings, solid(colour) if colour else ""
