"""Tables and charts, with their numbered captions."""

import ast
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from nbagents.language.expression_syntax import arguments, called, constant, parse
from nbagents.language.formatting import NO_VALUE, format_cells, printable, unit_label
from nbagents.language.phrases import phrases_for
from nbagents.language.readable_names import readable_name
from nbagents.language.units import Unit, singular
from nbagents.language.values import BadExpression, ResultTable, Unavailable, Value, unknown
from nbagents.records.results import Chart, Field
from nbagents.report.document import UNCHECKED_MARK, Block, Paragraph, Picture, PrintedTable, Span, text_of
from nbagents.report.markdown import SLOT, Atom, PipeTable, joined, sentences, typed_atoms
from nbagents.report.printing import print_value
from nbagents.report.prose import Prose, Sentence, bad_reference, trimmed
from nbagents.report.recorded_picture import RecordedPicture
from nbagents.report.table_columns import ShownColumn, TableColumns
from nbagents.report.tiles import rows_of_tiles, tile_cells, with_years_quoted
from nbagents.workspace.folder import RunFolder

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
            words = [Span(kind + self.prose.phrases["colon"]), *trimmed(opening.spans)]
            self.prose.withhold(words, cause, is_undecided=opening.is_undecided)
            return []
        except BadExpression as error:
            return [self._broken(source, error, opening.spans)]

    def typed(self, table: PipeTable) -> list[Block]:
        """A table that the writer typed. A row with a value that can't be printed is withheld."""
        if self.prose.read(next(sentences(table.caption), [])).is_dropped:
            return []
        rows, sources = [], []
        for position, row in enumerate(table.rows):
            cells = [self.prose.read(atoms, is_cell=True) for atoms in row]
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
        """Rows of headline tiles. A tile with a value that can't be printed is withheld."""
        tiles: list[list[list[Span]]] = []
        mistakes: list[Block] = []
        for atoms in references:
            try:
                written = tile_cells(atoms, self.prose.language)
            except BadExpression as error:
                mistakes.append(self._broken(atoms[0].source, error, []))
                continue
            words, *values = (with_years_quoted(cell, self.prose.labels) for cell in written)
            cells = [self.prose.read(words), *(self.prose.read(cell, named=joined(words)) for cell in values)]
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
        given = arguments(call, "name", "columns", "sort", "top", "total", "variance", "up")
        entry = self.prose.evaluator.entry(_name(given["name"]))
        if entry.calculation.kind != "table":
            raise BadExpression(f"{entry.name} is not a recorded table")
        recorded = ResultTable(entry.name, entry.calculation)
        table = TableColumns(recorded, given, self.prose.ledger, self.prose.state)
        head = [self._header(column.field, column.header) for column in table.columns]
        rows = [
            list(row) for row in zip(*(self._cells(c, table.columns) for c in table.columns), strict=True)
        ]
        if table.has_total:
            self._name_sums(rows, table)
        numeric = [column.field.kind == "number" and not column.field.is_key for column in table.columns]
        ranked_rows = table.ranked if "sort" in given or "top" in given else None
        options = [f"{name}={ast.unparse(given[name])}" for name in ("sort", "top") if name in given]
        place = ", ".join([f"caption of the table {entry.name}", *options])
        title = self._caption(
            "table", caption, readable_name(entry.name), [entry.name], place, ranked_rows=ranked_rows
        )
        said = "; ".join(filter(None, [_as_named(table.renamed), *table.additions()]))
        self._check_beside(title, typed_atoms(said), f"columns of {entry.name}", [entry.name])
        return PrintedTable([head, *rows], numeric, title, has_total=table.has_total)

    def _name_sums(self, rows: list[list[list[Span]]], table: TableColumns) -> None:
        words = phrases_for(self.prose.language, "numbers")
        every = len(table.rows + table.rest)
        whole, paired, others = (
            print_value(Value(count, "number"), self.prose.language)
            for count in (every, every - table.left_out, len(table.rest))
        )
        total = words["partial_total"].format(count=paired, all=whole) if table.left_out else words["total"]
        rows[-1][0] = [Span(total)]
        if table.rest:
            rows[-2][0] = [Span(words["other"].format(count=others))]

    def _check_beside(self, caption: Paragraph, atoms: list[Atom], place: str, sources: list[str]) -> None:
        """Checks an exhibit's own words, which only the Auditor can judge. Its caption gets the flag."""
        sentence = self.prose.read(atoms, is_title=True)
        if not sentence.unavailable:
            sentence.problems, sentence.doubts = [], []
            self.prose.settle(self.prose.check(sentence, place, sources))
            caption.spans += [span for span in sentence.spans if span.role == "flag"]

    def _header(self, field: Field, text: str | None) -> list[Span]:
        spans = [
            Span(printable(field.name) if field.name in self._data_labels else readable_name(field.name))
        ]
        if text is not None and text != field.name:
            header = self.prose.read(typed_atoms(text))
            self.prose.settle(header)
            spans = header.spans
        unit = Unit.of(field.unit)
        words = unit_label(unit.text, self.prose.language)
        is_said = any(
            re.search(rf"(?<![a-z]){re.escape(singular(form))}s?(?![a-z])", text_of(spans), re.IGNORECASE)
            for form in (words, unit.text)
        )
        if field.kind != "number" or field.is_key or not words or is_said or unit.scale == "percent":
            return spans
        return [*spans, Span(" ("), Span(words, role="value", origin=f"the unit of {field.name}"), Span(")")]

    @cached_property
    def _data_labels(self) -> set[str]:
        """A pivot's columns are named by these, and keep their spelling."""
        columns = [column for table in self.prose.state.tables for column in table.columns]
        labels = {label for column in columns for label in column.labels}
        for entry in self.prose.ledger.entries.values():
            labels.update(cell for row in entry.calculation.rows for cell in row if isinstance(cell, str))
        return labels - {column.name for column in columns}

    def _cells(self, column: ShownColumn, shown: list[ShownColumn]) -> list[list[Span]]:
        """A percent sign stays with each number; any other unit stands once, in the header."""
        language, field = self.prose.language, column.field
        beside = [
            other.numbers for other in shown if other.field.unit == field.unit and not other.rounded_like
        ]
        like = next((other.numbers for other in shown if other.field.name == column.rounded_like), [])
        texts = format_cells(column.numbers, field, language, beside, like)
        cells: list[list[Span]] = []
        for value in column.values:
            if value is None:
                cells.append([])
                continue
            text = texts[value.number] if value.cell in texts else print_value(value, language)
            if value.is_signed and value.cell and text[0].isdigit():
                text = f"+{text}"
            span = self.prose.value_span(text, value, column.origin)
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
    renamed = {
        name: text for name, text in labels.items() if readable_name(name).casefold() != text.casefold()
    }
    return "; ".join(f"{name} is called “{text}”" for name, text in renamed.items())


def _name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else str(constant(node, str, "it needs a name"))


def _whole_row(cells: list[Sentence]) -> Sentence:
    return Sentence(
        spans=[span for cell in cells for span in (Span(" | "), *cell.spans)][1:],
        problems=[problem for cell in cells for problem in cell.problems],
        unavailable=next((cell.unavailable for cell in cells if cell.unavailable), None),
        is_dropped=any(cell.is_dropped for cell in cells),
        is_undecided=any(cell.is_undecided for cell in cells),
        expressions=[node for cell in cells for node in cell.expressions],
        atoms=[atom for cell in cells for atom in (Atom("|"), *cell.atoms)][1:],
        parts=[part for cell in cells for part in (" | ", *cell.parts)][1:],
        doubts=[doubt for cell in cells for doubt in cell.doubts],
    )


def _holds_numbers(cells: tuple[list[Span], ...]) -> bool:
    filled = [cell for cell in cells if text_of(cell) not in ("", "-", "—", NO_VALUE)]
    return bool(filled) and all(
        len(cell) <= 2 and (value := cell[0].value) and value.is_amount for cell in filled
    )
