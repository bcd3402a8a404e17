"""What a saved document shows, read without any of the product's readers."""

import subprocess

import lxml.html
import openpyxl
import pptx

from report_reading import docx_text


def _slides(path):
    """The words on the slides and in their notes."""
    for slide in pptx.Presentation(path).slides:
        for page in (slide, slide.notes_slide) if slide.has_notes_slide else (slide,):
            for paragraph in page.element.xpath(".//a:p"):
                yield "".join(paragraph.itertext("{*}t"))


def workbook_cells(path):
    rows = (row for sheet in openpyxl.load_workbook(path) for row in sheet.iter_rows(values_only=True))
    return [cell for row in rows for cell in row if cell is not None]


def _page(path):
    root = lxml.html.fromstring(path.read_text("utf-8"))
    return "".join(root.xpath("//body//text()"))


_READERS = {
    ".docx": docx_text,
    ".html": _page,
    ".pptx": lambda path: "\n".join(_slides(path)),
    ".pdf": lambda path: subprocess.check_output(["pdftotext", "-raw", path, "-"], encoding="utf-8"),
    ".xlsx": lambda path: "\n".join(map(str, workbook_cells(path))),
}


def saved_text(path):
    """With one plain space for any white space."""
    return " ".join(_READERS[path.suffix](path).split())
