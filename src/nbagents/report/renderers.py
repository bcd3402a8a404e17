"""The formats that a report is saved in. Each writes the one Document, and reads its own file back."""

import json
from pathlib import Path
from typing import Protocol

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
from nbagents.report.word.word_audit import TEMPLATE_TEXT, compare_word
from nbagents.report.workbook.xlsx_renderer import WorkbookRenderer
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


class Renderer(Protocol):
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        """Saves `frame.blocks` at `path`."""

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        """Where the saved file differs from the evidence, and how many figures it holds."""


class WordRenderer:
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        template = folder.template if folder.template.is_file() else None
        write_atomically(path, build_word(frame.blocks, frame.document, frame.state.created, template))
        if template:
            write_atomically(folder.path / TEMPLATE_TEXT, json.dumps(read_word(path).margins))
        else:
            (folder.path / TEMPLATE_TEXT).unlink(missing_ok=True)

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        read = ReadBack(path.name, frame.ledger, frame.state)
        compare_word(read, expected_passages(frame), read_word(path), [frame.document.title], folder)
        return read


class HtmlRenderer:
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        write_atomically(path, build_page(frame, folder))

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        found, built = read_page(path), read_page(path, build_page(frame, folder))
        read = ReadBack(path.name, frame.ledger, frame.state)
        read.compare(expected_passages(frame), found.body)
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
        return read


RENDERERS: dict[str, Renderer] = {
    "docx": WordRenderer(),
    "html": HtmlRenderer(),
    "pptx": SlidesRenderer(),
    "pdf": PdfRenderer(),
    "xlsx": WorkbookRenderer(),
}
"""By the file's suffix."""
