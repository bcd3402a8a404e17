"""Holds the text of a saved Word file against the text that it should have."""

from collections.abc import Iterable

from pydantic import TypeAdapter

from nbagents.errors import InputError
from nbagents.report.passages import ReadPassage, plain_passages
from nbagents.report.read_back import ReadBack
from nbagents.report.word.docx_reader import WordText
from nbagents.workspace.folder import RunFolder

TEMPLATE_TEXT = "template_text.json"
"""A template's header and footer may hold numerals, which have no evidence and are no fault."""


def compare_word(
    read: ReadBack, expected: Iterable[ReadPassage], found: WordText, margins: list[str], folder: RunFolder
) -> None:
    """`margins` are its headers and footers, unless the run has a template."""
    stored = folder.path / TEMPLATE_TEXT
    try:
        margins = TypeAdapter(list[str]).validate_json(stored.read_bytes()) if stored.is_file() else margins
    except ValueError:
        raise InputError(f"{stored} is damaged. Refresh the run to rebuild it.") from None
    # A saved file may repeat a header for first and even pages.
    edited = [text for text in dict.fromkeys(found.margins) if text not in margins]
    replaced = [text for text in dict.fromkeys(margins) if text not in found.margins]
    read.compare(expected, found.body, found.concealed)
    read.compare(plain_passages(replaced, is_by_code=True), edited)
    read.count_figures(found.body)
