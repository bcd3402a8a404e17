"""Three whole reports go to all five formats, and other libraries find every cited value in each."""

import shutil

import numpy as np
import pandas as pd
import pytest

import nbagents
from jupyter_lab import missing
from nbagents.records.exports import FORMATS
from nbagents.report.document import Paragraph, PrintedTable
from replayed_report import DATA, replayed_report
from saved_text import saved_text, workbook_cells


def korean(**options):
    random, days = np.random.default_rng(0), pd.date_range("2025-01-01", "2025-06-30").repeat(2)
    kinds = random.choice(["과일", "간편식", "유제품"], len(days))
    sales = {"날짜": days, "분류": kinds, "매출": random.integers(5, 90, len(days)) * 1000}
    return nbagents.analyze("", {"판매": pd.DataFrame(sales)}, language="ko", **options)


def standard(**options):
    return nbagents.analyze("", DATA / "orders.csv", **options)


def cited_values(document):
    """Each value that the text, a caption, a tile or a table prints."""
    for block in document.blocks:
        paragraph = block if isinstance(block, Paragraph) else block.caption
        cells = [cell for row in block.rows for cell in row] if isinstance(block, PrintedTable) else []
        yield from (span for span in (paragraph.spans if paragraph else []) if span.sources)
        yield from (span for cell in cells for span in cell if span.sources)


def squeezed(text):
    """A line may break anywhere in a PDF."""
    return "".join(text.split())


@pytest.mark.parametrize("make", [replayed_report, korean, standard])
def test_every_cited_value_is_in_every_format(make, tmp_path):
    if not shutil.which("pdftotext"):
        missing("reading the PDF needs pdftotext")
    run = make(out=tmp_path, to=FORMATS)
    verdict = run.audit()
    assert (verdict.findings, run.summary()["warnings"]) == ([], [])
    values = list(cited_values(verdict.document))
    assert len(values) > 10

    stored = workbook_cells(run.folder / "report.xlsx")
    numbers = np.array([cell for cell in stored if isinstance(cell, int | float)], dtype=float)
    dates = {cell.date().isoformat() for cell in stored if hasattr(cell, "date")}

    def is_stored(cell):
        if isinstance(cell, int | float):
            return np.isclose(numbers, cell, rtol=1e-12).any()
        return any(day.startswith(str(cell)[:10]) for day in dates)

    for suffix in FORMATS:
        text = squeezed(saved_text(run.folder / f"report.{suffix}"))
        lost = [
            span.text
            for span in values
            if squeezed(span.text) not in text
            and not (suffix == "xlsx" and span.value and is_stored(span.value.cell))
        ]
        assert lost == [], suffix
