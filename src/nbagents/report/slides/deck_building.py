"""The two things that a Renderer does, for slides."""

from pathlib import Path

from pptx.presentation import Presentation

from nbagents.report.framing import ReportFrame
from nbagents.report.read_back import ReadBack
from nbagents.report.slides.company_template import open_template
from nbagents.report.slides.deck_audit import audit_slides
from nbagents.report.slides.house_master import house_presentation
from nbagents.report.slides.layouts import DeckLayouts
from nbagents.report.slides.pptx_writer import build_slides
from nbagents.report.slides.storyboard import plan_slides
from nbagents.report.slides.text_writing import TextWriter


class DeckBuilder:
    """A report's slides, on a company's template if that file exists."""

    def __init__(self, frame: ReportFrame, template: Path) -> None:
        self.frame = frame
        self.deck, self.layouts = (
            open_template(template) if template.is_file() else _house(frame.document.title)
        )
        self.slides = plan_slides(frame, self.layouts)
        self.text = TextWriter(frame.state.language, self.layouts.colours)

    def build(self) -> bytes:
        return build_slides(self.deck, self.slides, self.frame, self.text, self.layouts.zoom)

    def read_back(self, path: Path) -> ReadBack:
        return audit_slides(self.slides, self.frame, self.text, path)


def _house(title: str) -> tuple[Presentation, DeckLayouts]:
    deck = house_presentation(title)
    return deck, DeckLayouts(deck)
