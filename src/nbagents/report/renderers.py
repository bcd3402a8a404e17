"""The formats that a report is saved in. Each writes the one Document, and reads its own file back."""

import json
from abc import ABC, abstractmethod
from pathlib import Path

from nbagents.errors import InputError
from nbagents.language.numerals import Labels
from nbagents.records.results import Finding
from nbagents.report.expected_text import passages
from nbagents.report.framing import ReportFrame
from nbagents.report.html.html_page import altered_in_panel, build_page, read_page
from nbagents.report.read_back import Piece, count_figures, read_back
from nbagents.report.word.docx_reader import read_word
from nbagents.report.word.docx_writer import build_word
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


class Renderer(ABC):
    @abstractmethod
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        """Saves `frame.blocks` at `path`."""

    @abstractmethod
    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> tuple[list[Finding], int]:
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

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> tuple[list[Finding], int]:
        found, stored = read_word(path), folder.path / self._MARGINS
        try:
            margins = json.loads(stored.read_bytes()) if stored.is_file() else [frame.document.title]
        except ValueError:
            raise InputError(f"{stored} is damaged. Refresh the run to rebuild it.") from None
        # A saved file may repeat a header for first and even pages.
        edited = [text for text in dict.fromkeys(found.margins) if text not in margins]
        replaced = [[Piece(text)] for text in dict.fromkeys(margins) if text not in found.margins]
        differences = _differences(frame, list(passages(frame.blocks)), found.body, found.concealed)
        return differences + _differences(frame, replaced, edited, []), count_figures(found.body)


class HtmlRenderer(Renderer):
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        write_atomically(path, build_page(frame, folder))

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> tuple[list[Finding], int]:
        found = read_page(path)
        differences = _differences(frame, list(passages(frame.blocks)), found, [])
        differences += [
            Finding(
                kind="altered",
                subject=name,
                message=f"A click on {name} shows other values than the evidence.",
            )
            for name in altered_in_panel(frame, path)
        ]
        # Nobody rewords this page, so it tells whether a run with no record of its text is up to date.
        shown = {" ".join(passage.split()) for passage in found}
        written = ("".join(piece.text for piece in passage) for passage in passages(frame.document.blocks))
        if not differences and (new := next((t for t in written if " ".join(t.split()) not in shown), None)):
            differences.append(
                Finding(kind="outdated", message="It lacks a passage. Refresh the run.", quote=new)
            )
        for finding in differences:
            finding.message = f"{path.name}: {finding.message}"
        return differences, count_figures(found)


RENDERERS: dict[str, Renderer] = {"docx": WordRenderer(), "html": HtmlRenderer()}
"""By the file's suffix."""


def _differences(
    frame: ReportFrame, expected: list[list[Piece]], found: list[str], concealed: list[str]
) -> list[Finding]:
    return read_back(expected, found, concealed, Labels(frame.ledger, frame.state), frame.state.language)
