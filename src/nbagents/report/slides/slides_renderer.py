"""The Renderer for pptx. It imports python-pptx only when it is used."""

from pathlib import Path
from typing import TYPE_CHECKING

from nbagents.report.framing import ReportFrame
from nbagents.report.read_back import ReadBack
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically

if TYPE_CHECKING:
    from nbagents.report.slides.deck_building import DeckBuilder


class SlidesRenderer:
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        write_atomically(path, _builder(frame, folder).build())

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        return _builder(frame, folder).read_back(path)


def check_slide_template(path: Path) -> None:
    """Raises InputError unless slides can be built on this .pptx or .potx."""
    from nbagents.report.slides.company_template import open_template

    open_template(path)


def _builder(frame: ReportFrame, folder: RunFolder) -> "DeckBuilder":
    from nbagents.report.slides.deck_building import DeckBuilder

    return DeckBuilder(frame, folder.template_for("pptx"))
