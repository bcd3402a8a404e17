"""The workbook as one of the report's formats. Its libraries are imported when they are first needed."""

import io
import zipfile
from pathlib import Path

from nbagents.records.results import Finding
from nbagents.report.framing import ReportFrame
from nbagents.report.read_back import ReadBack
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


class WorkbookRenderer:
    def render(self, frame: ReportFrame, folder: RunFolder, path: Path) -> None:
        from nbagents.report.workbook.workbook_sheets import workbook_sheets
        from nbagents.report.workbook.xlsx_writer import build_workbook

        write_atomically(path, build_workbook(workbook_sheets(frame), frame.document, frame.state.created))

    def read_back(self, frame: ReportFrame, folder: RunFolder, path: Path) -> ReadBack:
        from nbagents.report.workbook.sheet_views import sheet_views
        from nbagents.report.workbook.workbook_sheets import workbook_sheets
        from nbagents.report.workbook.xlsx_reader import changed_cells, read_workbook
        from nbagents.report.workbook.xlsx_writer import build_workbook

        (saved, views), sheets = read_workbook(path), workbook_sheets(frame)
        charts = [sheet for sheet in sheets if sheet.picture and sheet.picture.chart]
        with zipfile.ZipFile(
            io.BytesIO(build_workbook(charts, frame.document, frame.state.created))
        ) as built:
            published = sheet_views(built)
        read = ReadBack(path.name, frame.ledger, frame.state)
        read.alterations = [
            Finding(kind="altered", message=difference)
            for difference in changed_cells(sheets, saved, published, views)
        ]
        rows = (cells for sheet in saved.values() for cells in sheet.values())
        read.figures = sum(not isinstance(cell, str) for cells in rows for cell in cells.values())
        return read
