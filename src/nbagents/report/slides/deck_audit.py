"""Holds a saved deck against the slides that the evidence gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from pptx.oxml import parse_xml

from nbagents.records.results import Finding
from nbagents.report.document import Paragraph
from nbagents.report.expected_text import passages_of
from nbagents.report.framing import ReportFrame
from nbagents.report.passages import CELL_BREAK, PassageKind, Piece, ReadPassage, plain_passages
from nbagents.report.read_back import ReadBack
from nbagents.report.slides.chart_design import ChartDesign
from nbagents.report.slides.chart_writing import NativeChart
from nbagents.report.slides.date_axes import OFFICE_EPOCH
from nbagents.report.slides.deck import ChartShape, PlannedSlide, Point, TableShape, TextShape
from nbagents.report.slides.pptx_reader import chart_passages, fixed_words, read_slides, sheet_passages
from nbagents.report.slides.text_writing import TextWriter

_EXHIBIT_DEPTH = 10
_DRAWN, _EMBEDDED = "the chart's table", "the table behind the chart's workbook"


def audit_slides(
    slides: Sequence[PlannedSlide], frame: ReportFrame, text: TextWriter, path: Path
) -> ReadBack:
    found, read = read_slides(path), ReadBack(path.name, frame.ledger, frame.state)
    sheets: dict[tuple[str, ...], list[list[str]]] = {}
    expected = [passage for n, slide in enumerate(slides) for passage in _passages(slide, n, text, sheets)]
    read.compare(expected, found.body, found.concealed)
    unordered = {frozenset(drawn) for drawn in sheets}
    for chart in found.charts:
        # Where the drawn values differ too, they have been named.
        own = sheets.get(tuple(chart.passages))
        if not own and frozenset(chart.passages) in unordered:
            message = "The categories of a chart have changed places."
            read.alterations.append(Finding(kind="altered", message=message, quote=chart.passages[0]))
        if own and chart.sheet is not None and chart.sheet not in own:
            read.compare((_data(row, _EMBEDDED) for row in own[0]), chart.sheet)
    footers = {region.own_text for slide in slides for region in slide.margins}
    known = footers.union(*(fixed_words(slide.layout) for slide in slides))
    read.compare(plain_passages([]), [words for words in dict.fromkeys(found.margins) if words not in known])
    read.count_figures(found.prose)
    for finding in read.alterations:
        finding.message = f"{path.name}: {finding.message}"
    if read.alterations or read.rewordings:
        _spell_dates(read, slides, text.language)
    return read


def _spell_dates(read: ReadBack, slides: Sequence[PlannedSlide], language: str) -> None:
    """An axis of dates holds serial numbers, which are compared as such but mean nothing to a reader."""
    charts = (shape for slide in slides for shape in slide.shapes if isinstance(shape, ChartShape))
    axes = filter(None, (ChartDesign(shape, language).dates for shape in charts))
    days = {f"{day:.0f}": str(OFFICE_EPOCH + timedelta(day)) for axis in axes for day in axis.days}
    first_cell = re.compile(rf"(?<!{CELL_BREAK})(?<![\d.,])\d+(?={CELL_BREAK})")

    def spelled(words: str) -> str:
        return first_cell.sub(lambda serial: days.get(serial[0], serial[0]), words)

    for finding in read.alterations:
        finding.message, finding.quote = spelled(finding.message), spelled(finding.quote)
    for rewording in read.rewordings:
        rewording.old, rewording.new = spelled(rewording.old), spelled(rewording.new)


def _passages(
    slide: PlannedSlide, number: int, text: TextWriter, sheets: dict[tuple[str, ...], list[list[str]]]
) -> Iterator[ReadPassage]:
    """Adds each chart's workbook to `sheets`, under what the chart draws."""
    for shape in slide.shapes:
        if isinstance(shape, TextShape) and shape.region.role == "title":
            yield _prose(shape.points[0], "heading" if number else "title", min(number, 1))
        elif isinstance(shape, TextShape):
            kind: PassageKind = "caption" if shape.region.role in ("caption", "kicker") else "prose"
            yield from (_prose(point, kind, _EXHIBIT_DEPTH) for point in shape.points)
        elif isinstance(shape, TableShape):
            yield from passages_of([replace(shape.table, caption=None)], is_by_code=shape.is_by_code)
        elif isinstance(shape, ChartShape):
            chart = NativeChart(shape, text)
            drawn = chart_passages(parse_xml(chart.xml_bytes()))
            sheets.setdefault(tuple(drawn), []).append(sheet_passages(chart.sheet.rows))
            yield from (_data(passage, _DRAWN) for passage in drawn)
    yield from map(_prose, slide.notes)


def _prose(point: Point, kind: PassageKind = "prose", depth: int = 0) -> ReadPassage:
    (passage,) = passages_of([Paragraph(point.spans)])
    pieces = [replace(piece, is_claim=piece.is_claim or point.is_cited) for piece in passage.pieces]
    return ReadPassage(pieces, kind, depth, point.is_by_code)


def _data(passage: str, source: str) -> ReadPassage:
    return ReadPassage([Piece(passage, source)], is_by_code=True)
