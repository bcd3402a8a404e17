"""The workbook as one of the report's formats. Its libraries are imported when they are first needed."""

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
        from nbagents.report.workbook.workbook_sheets import workbook_sheets
        from nbagents.report.workbook.xlsx_reader import changed_cells, read_workbook

        saved, read = read_workbook(path), ReadBack(path.name, frame.ledger, frame.state)
        read.alterations = [
            Finding(kind="altered", message=difference)
            for difference in changed_cells(workbook_sheets(frame), saved)
        ]
        rows = (cells for sheet in saved.values() for cells in sheet.values())
        read.figures = sum(not isinstance(cell, str) for cells in rows for cell in cells.values())
        return read
