"""The formats that a run can be saved in, and the record of each exported file."""

from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel

from nbagents.records.results import Finding

Format = Literal["docx", "html", "pptx", "pdf", "xlsx"]
Form = Literal["whole", "clean", "evidence"]
FORMATS: tuple[Format, ...] = get_args(Format)

_EVIDENCE_FORMAT: dict[Format, Format] = {"pptx": "docx", "xlsx": "docx"}


class Export(BaseModel):
    """One file beside the report: the whole of it, a clean copy, or the evidence for a clean copy."""

    format: Format
    form: Form = "whole"
    digest: str = ""
    """Of the file as it was read back and found right."""
    warnings: list[Finding] = []
    """Why the run needed review when the file was made, beyond what its evidence says."""
    problem: str = ""
    """Why the file could not be made."""

    @property
    def key(self) -> tuple[Format, Form]:
        return self.format, self.form

    @property
    def evidence(self) -> "Export":
        """The file that a clean copy in this format names."""
        return Export(format=_EVIDENCE_FORMAT.get(self.format, self.format), form="evidence")

    def file_name(self, stem: str) -> str:
        names = {"whole": stem, "clean": f"{stem}.clean", "evidence": "evidence"}
        return f"{names[self.form]}.{self.format}"


class FileRequest(BaseModel):
    """A follow-up that asks for nothing but files."""

    formats: list[Format]
    is_for_the_report: bool = False
    """Rather than for an answer that came after it."""


FILE_NAMES = tuple(
    dict.fromkeys(
        Export(format=suffix, form=form).file_name(stem)
        for stem in ("report", "answer")
        for suffix in FORMATS
        for form in get_args(Form)
    )
)
"""Every name that a saved document can have."""


def exports_in(formats: Iterable[Format], *, clean: bool) -> list[Export]:
    return merged(Export(format=suffix, form="clean" if clean else "whole") for suffix in formats)


def merged(*lists: Iterable[Export]) -> list[Export]:
    """Each file once, as it is first listed, and the evidence for each clean copy."""
    listed = [export for each in lists for export in each]
    found: dict[tuple[Format, Form], Export] = {}
    for export in [*listed, *(export.evidence for export in listed if export.form == "clean")]:
        found.setdefault(export.key, export)
    return list(found.values())


def no_such_format(name: str) -> str:
    return (
        f"nbagents can't write {name}. It writes docx (Word), html, pdf, pptx (slides, which Keynote, "
        "Google Slides and Impress open too) and xlsx (a workbook)."
    )
