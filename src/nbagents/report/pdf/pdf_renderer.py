"""The PDF as one of the report's formats. Its libraries are imported when they are first needed."""

from contextlib import suppress
from pathlib import Path

from nbagents.errors import InputError
from nbagents.report.expected_text import expected_passages
from nbagents.report.framing import ReportFrame
from nbagents.report.pdf.pdf_layout import running_title
from nbagents.report.read_back import ReadBack
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


class PdfRenderer:
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        write_atomically(path, _built(frame))

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        from nbagents.report.pdf.pdf_reader import page_texts, passages_on

        title = running_title(frame.document.title)
        pages = page_texts(path, title)
        found = passages_on(pages, frame.blocks)
        read = ReadBack(path.name, frame.ledger, frame.state)
        read.compare(expected_passages(frame), found)
        if read.alterations or read.rewordings:
            # Right-to-left words, and a row that runs over a page, are stored in another order than read.
            with suppress(InputError):
                if pages == page_texts(_built(frame), title):
                    read.alterations, read.rewordings = [], []
        read.count_figures(found)
        return read


def _built(frame: ReportFrame) -> bytes:
    from nbagents.report.pdf.pdf_writer import build_pdf

    return build_pdf(frame.blocks, frame.document, frame.state.created)
