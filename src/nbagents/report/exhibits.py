"""Tables and charts, with their numbered captions."""

import ast
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from nbagents.language.expressions import arguments, called, constant, parse
from nbagents.language.formatting import NO_VALUE, format_cells, printable, with_unit
from nbagents.language.units import Unit, singular
from nbagents.language.values import BadExpression, ResultColumn, ResultTable, Unavailable, unknown
from nbagents.records.results import Chart, Field
from nbagents.report.document import UNCHECKED_MARK, Block, Paragraph, Picture, PrintedTable, Span, text_of
from nbagents.report.markdown import SLOT, Atom, PipeTable, joined, sentences, typed_atoms
from nbagents.report.printing import print_value
from nbagents.report.prose import Prose, Sentence, bad_reference, trimmed
from nbagents.report.recorded_picture import RecordedPicture
from nbagents.report.tiles import rows_of_tiles, tile_cells
from nbagents.workspace.folder import RunFolder

MOST_COLUMNS = 12
_PNG = b"\x89PNG\r\n\x1a\n"


class Exhibits:
    def __init__(self, prose: Prose, folder: RunFolder | None) -> None:
        self.prose = prose
        self.folder = folder
        self.counts: Counter[str] = Counter()

    def recorded(self, source: str, caption: list[Atom]) -> list[Block]:
        """A chart(...) or table(...). A when() in its caption's first sentence decides on it all."""
        opening = self.prose.read(next(sentences(caption), []))
        if opening.is_dropped:
            return []
        try:
            call = parse(source)
            if not isinstance(call, ast.Call):
                raise BadExpression("write chart(name) or table(name), with nothing after it")
            return [self._chart(call, caption) if called(call) == "chart" else self._table(call, caption)]
        except Unavailable as cause:
            kind = self.prose.phrases["figure" if source.startswith("chart") else "table"]
            self.prose.withhold([Span(kind + self.prose.phrases["colon"]), *trimmed(opening.spans)], cause)
            return []
        except BadExpression as error:
            return [self._broken(source, error, opening.spans)]

    def typed(self, table: PipeTable) -> list[Block]:
        """A row with a value that can't be printed is withheld, like a sentence."""
        if self.prose.read(next(sentences(table.caption), [])).is_dropped:
            return []
        rows, sources = [], []
        for position, row in enumerate(table.rows):
            cells = [self.prose.read(atoms) for atoms in row]
            if position == 0 or any(cell.is_backed for cell in cells):
                for cell in cells:
                    cell.doubts = [doubt for doubt in cell.doubts if doubt.kind != "unbacked_claim"]
            if self._settle_row(cells, "row" if position else "header of a table"):
                sources += [source for cell in cells for source in cell.sources]
                rows.append([trimmed(cell.spans) for cell in cells])
            elif position == 0:
                return []
        if len(rows) < 2:
            return []
        numeric = [_holds_numbers(cells) for cells in zip(*rows[1:], strict=True)]
        return [
            PrintedTable(
                rows, numeric, self._caption("table", table.caption, "", sources, "caption of that table")
            )
        ]

    def tiles(self, references: list[list[Atom]]) -> list[Block]:
        """A tile with a value that can't be printed is withheld, like a sentence."""
        tiles: list[list[list[Span]]] = []
        mistakes: list[Block] = []
        for atoms in references:
            try:
                cells = [self.prose.read(cell) for cell in tile_cells(atoms, self.prose.language)]
            except BadExpression as error:
                mistakes.append(self._broken(atoms[0].source, error, []))
                continue
            if self._settle_row(cells, "headline tile"):
                name, *figures = (trimmed(cell.spans) for cell in cells)
                cited = self.prose.cite(source for cell in cells for source in cell.sources)
                tiles.append([name + cited, *figures])
        return [*rows_of_tiles(tiles), *mistakes]

    def _broken(self, source: str, error: BadExpression, caption: list[Span]) -> Paragraph:
        broken = Sentence([Span("[?] "), *caption], problems=[bad_reference(source, error)])
        self.prose.settle(broken)
        return Paragraph(trimmed(broken.spans))

    def _settle_row(self, cells: list[Sentence], place: str) -> bool:
        """Checks the cells as one sentence, and marks its problems in them. False if it is not printed."""
        whole = _whole_row(cells)
        own_problems = len(whole.problems)
        self.prose.check(whole, place)
        if whole.is_dropped or whole.unavailable:
            return self.prose.settle(whole)
        for problem in whole.problems[own_problems:]:
            doubted = next((cell for cell in cells if problem in cell.doubts), None)
            quote = "" if doubted else text_of(whole.spans)
            (doubted or cells[-1]).problems.append(problem.model_copy(update={"quote": quote}))
        for cell in cells:
            self.prose.settle(cell)
        return True

    def _chart(self, call: ast.Call, caption: list[Atom]) -> Picture:
        name = _name(arguments(call, "name")["name"])
        if not (chart := self.prose.ledger.charts.get(name)):
            if name in self.prose.ledger.lost:
                raise Unavailable("not_computable", name)
            raise unknown("chart", name, self.prose.ledger.charts)
        drawn = [self.prose.evaluator.entry(shown).calculation for shown in chart.shows]
        png = read_inside(self.folder, chart.path) if self.folder else b""
        if self.folder and not png.startswith(_PNG):
            raise Unavailable("not_computable", chart.path)
        shown = ", ".join(chart.shows)
        place = f"caption of a chart of {shown}: {chart.description}"
        title = self._caption("figure", caption, chart.title, chart.shows, place, is_checked=chart.checked)
        if not joined(caption).strip():
            self._check_beside(title, _title_atoms(chart), place, chart.shows)
        is_drawn_by_hand = not any(chart.drawing.values()) and chart.title_parts
        labels = chart.description if is_drawn_by_hand else _as_named(chart.labels)
        self._check_beside(title, typed_atoms(labels), f"axes of {shown}", chart.shows)
        return RecordedPicture(
            png, printable(chart.description), title, None, chart, drawn, self.prose.language
        )

    def _table(self, call: ast.Call, caption: list[Atom]) -> PrintedTable:
        given = arguments(call, "name", "columns", "sort", "top")
        entry = self.prose.evaluator.entry(_name(given["name"]))
        if entry.calculation.kind != "table":
            raise BadExpression(f"{entry.name} is not a recorded table")
        table = ResultTable(entry.name, entry.calculation)
        headers = _headers(table, given.get("columns"))
        order = _order(table, given)
        if not order:
            raise Unavailable("not_computable", entry.name)
        fields = [field for field, _ in headers]
        columns = [self._cells(table, field, fields, order) for field in fields]
        head = [self._header(field, text) for field, text in headers]
        numeric = [field.kind == "number" and not field.is_key for field, _ in headers]
        ranked_rows = len(order) if "sort" in given or "top" in given else None
        options = [f"{name}={ast.unparse(given[name])}" for name in ("sort", "top") if name in given]
        place = ", ".join([f"caption of the table {entry.name}", *options])
        title = self._caption(
            "table", caption, _readable(entry.name), [entry.name], place, ranked_rows=ranked_rows
        )
        renamed = {field.name: text for field, text in headers if text is not None}
        self._check_beside(title, typed_atoms(_as_named(renamed)), f"columns of {entry.name}", [entry.name])
        return PrintedTable([head, *map(list, zip(*columns, strict=True))], numeric, title)

    def _check_beside(self, caption: Paragraph, atoms: list[Atom], place: str, sources: list[str]) -> None:
        """Checks an exhibit's own words, which only the Auditor can judge. Its caption gets the flag."""
        sentence = self.prose.read(atoms, is_title=True)
        if not sentence.unavailable:
            sentence.problems, sentence.doubts = [], []
            self.prose.settle(self.prose.check(sentence, place, sources))
            caption.spans += [span for span in sentence.spans if span.role == "flag"]

    def _header(self, field: Field, text: str | None) -> list[Span]:
        spans = [Span(_readable(field.name))]
        if text is not None and text != field.name:
            header = self.prose.read(typed_atoms(text))
            self.prose.settle(header)
            spans = header.spans
        unit = Unit.of(field.unit)
        words = with_unit("", unit.text, self.prose.language).strip()
        is_said = re.search(
            rf"(?<![a-z]){re.escape(singular(words))}s?(?![a-z])", text_of(spans), re.IGNORECASE
        )
        if field.kind != "number" or field.is_key or not words or is_said or unit.scale == "percent":
            return spans
        return [*spans, Span(" ("), Span(words, role="value", origin=f"the unit of {field.name}"), Span(")")]

    def _cells(
        self, table: ResultTable, field: Field, shown: list[Field], order: list[int]
    ) -> list[list[Span]]:
        """A percent sign stays with each number; any other unit stands once, in the header."""
        language, column = self.prose.language, table.column(field.name)
        values, numbers = [column.values[row] for row in order], _numbers(column, order)
        beside = [_numbers(table.column(other.name), order) for other in shown if other.unit == field.unit]
        texts = format_cells(numbers, field, language, beside)
        cells = []
        for value in values:
            text = texts[value.number] if value.cell in texts else print_value(value, language)
            origin = f"{column.table.name}.{field.name}"
            span = self.prose.value_span(text, value, origin)
            cells.append([replace(span, text=text) if field.is_key or value.cell is None else span])
        return cells

    def _caption(
        self,
        kind: str,
        atoms: list[Atom],
        fallback: str,
        sources: list[str],
        place: str,
        *,
        is_checked: bool = True,
        ranked_rows: int | None = None,
    ) -> Paragraph:
        spans, exhibit, sources = [], sources, list(sources)
        is_checked = is_checked and (kind == "table" or self.prose.unchecked.isdisjoint(sources))
        for part in sentences(atoms):
            sentence = self.prose.read(part, is_title=True, rows=ranked_rows)
            if self.prose.settle(self.prose.check(sentence, place, exhibit)):
                spans += sentence.spans
                sources += sentence.sources
        spans = trimmed(spans) or [Span(printable(fallback))]
        if not is_checked:
            spans.append(Span(f" {UNCHECKED_MARK} {self.prose.phrases['unchecked_chart']}", role="flag"))
        self.counts[kind] += 1
        word = self.prose.phrases[kind]
        number = Span(str(self.counts[kind]), "bold", "counter", origin=kind.capitalize())
        label = [Span(f"{word} ", "bold"), number, Span(". " if text_of(spans) else "", "bold")]
        return Paragraph(trimmed(label + spans + self.prose.cite(sources)), "caption")


def read_inside(folder: RunFolder, relative: str) -> bytes:
    """Nothing, for a file that is gone or that a link places outside the run."""
    path = (folder.path / relative).resolve()
    return path.read_bytes() if path.is_file() and path.is_relative_to(folder.path.resolve()) else b""


def _title_atoms(chart: Chart) -> list[Atom]:
    parts = enumerate(chart.title_parts or [chart.title])
    return [atom for n, part in parts for atom in ([Atom(SLOT, source=part)] if n % 2 else typed_atoms(part))]


def _as_named(labels: Mapping[str, str]) -> str:
    """The names that say more than a column's own."""
    renamed = {name: text for name, text in labels.items() if _readable(name).casefold() != text.casefold()}
    return "; ".join(f"{name} is called “{text}”" for name, text in renamed.items())


def _name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else str(constant(node, str, "it needs a name"))


def _readable(name: str) -> str:
    words = printable(name).replace("_", " ").strip()
    return words[:1].upper() + words[1:] if words.islower() else words


def _headers(table: ResultTable, node: ast.expr | None) -> list[tuple[Field, str | None]]:
    usage = 'columns is a list of names, or {"name": "Header"}'
    chosen = (
        constant(node, dict | list, usage) if node else [field.name for field in table.calculation.fields]
    )
    headers = [
        (table.field(str(name)), str(chosen[name]) if isinstance(chosen, dict) else None) for name in chosen
    ]
    if not 0 < len(headers) <= MOST_COLUMNS:
        raise BadExpression(
            f"a page holds from 1 to {MOST_COLUMNS} columns, so choose them with columns=[...]"
        )
    return headers


def _order(table: ResultTable, given: dict[str, ast.expr]) -> list[int]:
    order = list(range(len(table.calculation.rows)))
    if "sort" in given:
        by = constant(given["sort"], str, 'sort is a column\'s name, as in "-revenue" for largest first')
        values = table.column(by.removeprefix("-")).values
        filled = [row for row in order if values[row].cell is not None]
        filled.sort(key=lambda row: values[row].present, reverse=by.startswith("-"))
        order = filled + [row for row in order if values[row].cell is None]
    if "top" in given:
        order = order[: max(constant(given["top"], int, "top is a number of rows"), 1)]
    return order


def _whole_row(cells: list[Sentence]) -> Sentence:
    return Sentence(
        spans=[span for cell in cells for span in (Span(" | "), *cell.spans)][1:],
        problems=[problem for cell in cells for problem in cell.problems],
        unavailable=next((cell.unavailable for cell in cells if cell.unavailable), None),
        is_dropped=any(cell.is_dropped for cell in cells),
        expressions=[node for cell in cells for node in cell.expressions],
        atoms=[atom for cell in cells for atom in (Atom("|"), *cell.atoms)][1:],
        parts=[part for cell in cells for part in (" | ", *cell.parts)][1:],
        doubts=[doubt for cell in cells for doubt in cell.doubts],
    )


def _numbers(column: ResultColumn, order: list[int]) -> list[float]:
    values = (column.values[row] for row in order)
    return [value.cell for value in values if isinstance(value.cell, int | float) and not value.is_name]


def _holds_numbers(cells: tuple[list[Span], ...]) -> bool:
    filled = [cell for cell in cells if text_of(cell) not in ("", "-", "—", NO_VALUE)]
    return bool(filled) and all(
        cell[0].role == "value" and len(cell) <= 2 and re.match(r"−?\d[\d.,\u202f]*(?![a-z\d])", cell[0].text)
        for cell in filled
    )
