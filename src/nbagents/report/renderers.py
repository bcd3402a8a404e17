"""The formats that a report is saved in. Each writes the one Document, and reads its own file back."""

import json
from abc import ABC, abstractmethod
from pathlib import Path

from nbagents.errors import InputError
from nbagents.records.results import Finding
from nbagents.report.expected_text import expected_passages
from nbagents.report.framing import ReportFrame
from nbagents.report.html.html_page import build_page
from nbagents.report.html.html_reader import read_page
from nbagents.report.passages import plain_passages
from nbagents.report.pdf.pdf_renderer import PdfRenderer
from nbagents.report.read_back import ReadBack
from nbagents.report.slides.slides_renderer import SlidesRenderer
from nbagents.report.word.docx_reader import read_word
from nbagents.report.word.docx_writer import build_word
from nbagents.report.workbook.xlsx_renderer import WorkbookRenderer
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


class Renderer(ABC):
    @abstractmethod
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        """Saves `frame.blocks` at `path`."""

    @abstractmethod
    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        """Where the saved file differs from the evidence, and how many figures it holds."""


class WordRenderer(Renderer):
    _MARGINS = "template_text.json"
    """A template's header and footer may hold numerals, which have no evidence and are no fault."""

    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        template = folder.template if folder.template.is_file() else None
        write_atomically(path, build_word(frame.blocks, frame.document, frame.state.created, template))
        if template:
            write_atomically(folder.path / self._MARGINS, json.dumps(read_word(path).margins))
        else:
            (folder.path / self._MARGINS).unlink(missing_ok=True)

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        found, stored = read_word(path), folder.path / self._MARGINS
        try:
            margins = json.loads(stored.read_bytes()) if stored.is_file() else [frame.document.title]
        except ValueError:
            raise InputError(f"{stored} is damaged. Refresh the run to rebuild it.") from None
        # A saved file may repeat a header for first and even pages.
        edited = [text for text in dict.fromkeys(found.margins) if text not in margins]
        replaced = [text for text in dict.fromkeys(margins) if text not in found.margins]
        read = ReadBack(path.name, frame.ledger, frame.state)
        read.compare(expected_passages(frame), found.body, found.concealed)
        read.compare(plain_passages(replaced, is_by_code=True), edited)
        read.count_figures(found.body)
        return read


class HtmlRenderer(Renderer):
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        write_atomically(path, build_page(frame, folder))

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        found, built = read_page(path), read_page(path, build_page(frame, folder))
        read = ReadBack(path.name, frame.ledger, frame.state)
        read.compare(expected_passages(frame), found.body)
        # A page of format 1, which has no digest, has no panel either.
        if frame.state.delivery and frame.state.delivery.documents["html"]:
            read.compare(plain_passages(built.margins, is_by_code=True), found.margins)
        read.count_figures(found.body)
        read.alterations += [
            Finding(
                kind="altered",
                subject=name,
                message=f"A click on {name} shows other values than the evidence.",
            )
            for name, values in found.results
            if (name, values) not in built.results
        ]
        for finding in read.alterations:
            finding.message = f"{path.name}: {finding.message}"
        return read


RENDERERS: dict[str, Renderer] = {"docx": WordRenderer(), "html": HtmlRenderer()}
"""By the file's suffix."""
RENDERERS |= {"pdf": PdfRenderer(), "xlsx": WorkbookRenderer(), "pptx": SlidesRenderer()}  # type: ignore[dict-item]
