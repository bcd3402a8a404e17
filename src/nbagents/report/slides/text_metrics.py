"""How much room text takes.

It is measured in the font that matplotlib ships, so that every machine breaks a deck at the same places.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

from PIL import ImageFont

from nbagents.report.document import Span

CITATION_SCALE = 0.7
_NARROW_FONTS = ("Arial", "Helvetica", "Liberation Sans", "Times New Roman")
"""Every system has these, or a stand-in of the same widths."""
_UNITS_PER_EM = 1000
_EAST_ASIAN = "\u1100-\u11ff\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef"
_CHANGE_OF_SCRIPT = re.compile(f"[{_EAST_ASIAN}](?= ?[!-~])|[!-~](?= ?[{_EAST_ASIAN}])")
# Chinese and Japanese break anywhere but before a closing mark, and Korean at spaces.
_WORD = re.compile(r"\n|(?:[\u2e80-\u9fff][、。，）」：；]*|[^ \n\u2e80-\u9fff]+) *| +")


@dataclass(frozen=True)
class Face:
    """Type of one size."""

    size: float
    family: str = ""
    is_bold: bool = False
    is_capitals: bool = False
    spacing: float = 1
    """Of its lines, as a multiple."""

    def sized(self, size: float) -> "Face":
        return replace(self, size=size)

    def width(self, text: str, *, is_bold: bool = False) -> float:
        text = text.upper() if self.is_capitals else text
        look = (is_bold or self.is_bold, self.family in _NARROW_FONTS)
        return self.size * sum(_ems(letter, *look) for letter in text)

    def height(self, spans: Sequence[Span], width: float) -> float:
        is_tall = any(re.search(f"[{_EAST_ASIAN}]", span.text) for span in spans)
        return len(self.line_ends(spans, width)) * self.size * self.spacing * (1.36 if is_tall else 1.22)

    def line_ends(self, spans: Sequence[Span], width: float) -> list[int]:
        """The number of characters up to the end of each line."""
        text, widths = self._letters(spans)
        ends: list[int] = []
        used = 0.0
        for word in _WORD.finditer(text):
            start, end = word.start(), word.start() + len(word[0].rstrip(" "))
            if word[0] == "\n":
                ends, used = [*ends, end], 0
                continue
            if used and used + sum(widths[start:end]) > width:
                ends, used = [*ends, start], 0
            for position in range(start, word.end()):
                if used and position < end and used + widths[position] > width:
                    ends, used = [*ends, position], 0
                used += widths[position]
        return [*ends, len(text)]

    def extent(self, spans: Sequence[Span]) -> tuple[float, float]:
        """The widths of the longest word and of the longest line."""
        text, widths = self._letters(spans)
        word, line = (
            max((sum(widths[m.start() : m.start() + len(m[0].rstrip())]) for m in matches), default=0)
            for matches in (_WORD.finditer(text), re.finditer(".+", text))
        )
        return word, line

    def clipped(self, text: str, width: float, lines: int = 1) -> str:
        """As much of a label as fits. It loses its middle, since labels often differ only at their ends."""
        kept, shown = min(len(text), 400), text
        while kept > 2 and len(self.line_ends([Span(shown)], width)) > lines:
            kept -= max(kept // 12, 1)
            shown = f"{text[: kept * 2 // 3].rstrip()}…{text[-(kept // 3 or 1) :].lstrip()}"
        return shown

    def broken(self, text: str, width: float) -> str:
        """With its line breaks written out, since programs wrap a chart's words as they please."""
        ends = self.line_ends([Span(text)], width)
        return "\n".join(text[start:end].strip() for start, end in pairwise([0, *ends]))

    def _letters(self, spans: Sequence[Span]) -> tuple[str, list[float]]:
        widths = [
            self.width(letter, is_bold="bold" in span.look or span.role == "flag")
            * (CITATION_SCALE if span.role == "citation" else 1.1 if span.look == "code" else 1)
            for span in spans
            for letter in span.text
        ]
        text = "".join(span.text for span in spans)
        for change in _CHANGE_OF_SCRIPT.finditer(text):  # LibreOffice sets a thin space there.
            widths[change.start()] += self.size / 4
        return text, widths


def cut_at(spans: Sequence[Span], ends: Sequence[int]) -> Iterator[list[Span]]:
    """The stretches up to each of these numbers of characters."""
    for start, end in zip([0, *ends], ends, strict=False):
        position, stretch = 0, []
        for span in spans:
            if text := span.text[max(start - position, 0) : max(end - position, 0)]:
                stretch.append(replace(span, text=text))
            position += len(span.text)
        yield stretch


@cache
def _ems(letter: str, is_bold: bool, is_narrow: bool) -> float:
    """DejaVu Sans is as wide as Verdana, so few fonts need more. Arial needs less, but for its capitals."""
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.02
    ems = _font(is_bold).getlength(letter) / _UNITS_PER_EM
    if letter.isupper():
        return ems * (0.98 if is_narrow and is_bold else 1.04)
    return ems * ((0.85 if is_bold else 0.92) if is_narrow else 1.02)


@cache
def _font(is_bold: bool) -> ImageFont.FreeTypeFont:
    package = find_spec("matplotlib")  # Importing it would take longer than building the deck.
    assert package and package.origin
    name = "DejaVuSans-Bold.ttf" if is_bold else "DejaVuSans.ttf"
    path = Path(package.origin).parent / "mpl-data/fonts/ttf" / name
    return ImageFont.truetype(str(path), _UNITS_PER_EM, layout_engine=ImageFont.Layout.BASIC)
