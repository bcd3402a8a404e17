"""Typing the columns of a table of text, each from all of its cells."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.errors import InputError
from nbagents.records.tables import Decision, Table
from nbagents.sources.files.column_types.date_columns import (
    has_compact_dates,
    has_numbered_months,
    has_serials,
    possible_orders,
    serials_question,
    take_date_census,
    type_dates,
    type_serials,
)
from nbagents.sources.files.column_types.durations import duration_reading
from nbagents.sources.files.column_types.lookalikes import leeway_for, why_text
from nbagents.sources.files.column_types.marked_numbers import notes_on_marks, sides_to_remember
from nbagents.sources.files.column_types.number_columns import (
    is_named_as_code,
    marks_shown,
    type_numbers,
    why_codes,
)
from nbagents.sources.files.column_types.other_digits import has_other_digits, to_plain_digits
from nbagents.sources.files.column_types.shapes import shape_of
from nbagents.sources.files.column_types.text_columns import (
    ERROR,
    FALSE,
    MISSING_IN_TEXT,
    TRUE,
    TextColumn,
    TypedColumn,
    kind_of,
)
from nbagents.sources.files.column_types.unit_columns import add_unit_column, unit_column_name
from nbagents.sources.files.column_types.unix_times import type_unix_times, unix_ticks
from nbagents.sources.files.column_types.wrapped_cells import is_wrapped, unwrapped
from nbagents.sources.files.distinct_cells import BoolArray, DistinctCells, blanked, tally
from nbagents.sources.files.grid import CellGrid
from nbagents.sources.files.read_options import MARKS, ORDERS, ReadOptions
from nbagents.sources.files.threads import map_in_threads
from nbagents.sources.names import loose
from nbagents.sources.reading_notes import Phrase, excerpt, in_words, listed, phrase

_TYPES = ("number", "integer", "date", "datetime", "boolean")
_KINDS = {"text": "text", "code": "text", "boolean": "boolean"}
_KINDS |= dict.fromkeys(("number", "integer", *MARKS), "number")
_KINDS |= dict.fromkeys(("date", "datetime", *ORDERS), "date")


@dataclass
class ColumnTyper:
    grid: CellGrid
    keep: BoolArray
    names: Mapping[int, str]
    options: ReadOptions
    descriptions: Mapping[str, str]
    earlier: Table | None = None
    """The table that this one replaces. Its scripts were written for its types."""
    adds_columns: bool = False
    """Whether the caller writes `TypedColumn.beside`."""

    def type_all(self) -> dict[int, TypedColumn]:
        """Types the named columns. One whose cells leave its format open follows the others."""
        marks = self.options.either("missing")
        self._marks = [] if marks in ("", "none") else marks.split("|")
        self._marks_in_text = [] if marks == "none" else list(MISSING_IN_TEXT)
        self._before = {loose(column.name): column for column in self.earlier.columns} if self.earlier else {}
        self._rewrites: dict[int, Callable[[pa.Array], pa.Array]] = {}
        columns = dict(zip(self.names, map_in_threads(self._survey, self.names), strict=True))
        kinds = {number: _kind(column) for number, column in columns.items()}
        self._dates = {n: take_date_census(columns[n]) for n in columns if kinds[n] == "date"}
        self._orders = {only[0] for only in map(possible_orders, self._dates.values()) if len(only) == 1}
        numeric = [c for n, c in columns.items() if kinds[n] == "number" and not is_named_as_code(c.name)]
        self._decimals = {mark for c in numeric if not c.native for mark in marks_shown(c)}
        self._uses_na = marks != "none" and any("NA" in c.shapes.get("missing", ()) for c in numeric)
        self._uses_flags = any(s[0] == ":" for c in numeric for s in c.shapes.get("missing", ()))
        typed = map_in_threads(lambda n: self._type(n, columns[n], kinds[n]), columns)
        return dict(zip(columns, typed, strict=True))

    def _cells(self, number: int) -> Iterator[DistinctCells]:
        pieces = self.grid.distincts(number, self.keep)
        return (DistinctCells(self._tidied(number, cells.values), cells.places) for cells in pieces)

    def _tidied(self, number: int, cells: pa.Array) -> pa.Array:
        return _without(self._rewrites[number](cells) if number in self._rewrites else cells, self._marks)

    def _survey(self, number: int) -> TextColumn:
        name = self.names[number]
        given = self.options.column(name, self.names.values())
        recalled, native = self.options.recalled_column(name), number in self.grid.native
        cells = partial(self._cells, number)
        column = TextColumn(name, cells, given, recalled, self.descriptions[name], native)
        column.earlier, rows = self._before.get(loose(name)), int(self.keep.sum())
        column.count_shapes(rows)
        if rewrite := _rewrite_for(column):
            self._rewrites[number] = rewrite
            column.count_shapes(rows)
        if leeway := leeway_for(column):
            column.leeway = leeway
            column.count_shapes(rows)
        return column

    def _type(self, number: int, column: TextColumn, kind: str) -> TypedColumn:
        if timed := duration_reading(column):
            typed = self._checked(number, column, timed, "number")
        else:
            typed = self._checked(number, column, self._attempt(number, column, kind), kind)
        if typed.type != pa.string() and self._must_stay_text(column, kind):
            typed = TypedColumn(decisions=[column.note("text_as_before")])
        is_open = not (typed.decisions or column.is_declared("text", "code"))
        if typed.type == pa.string() and is_open:
            typed.decisions += why_text(column)
        if typed.type == pa.string() and column.told(_KINDS) != "text" and "text" not in column.recalled:
            self._find_marks_in_text(column, typed)
        elif typed.type != pa.string():
            typed.decisions += self._notes_on_missing(number, column, typed)
        if self._rewrites.get(number) is unwrapped:
            typed.decisions.append(column.note("unwrapped"))
        for each in (typed, *(typed.beside[1:] if typed.beside else ())):
            each.convert = partial(self._converted, number, each.convert)
        typed.remember = list(dict.fromkeys([*typed.remember, *(column.given or _lasting(column, typed))]))
        return typed

    def _converted(self, number: int, convert: Callable[[pa.Array], pa.Array], cells: pa.Array) -> pa.Array:
        return convert(self._tidied(number, cells))

    def _must_stay_text(self, column: TextColumn, kind: str) -> bool:
        was_text = (
            column.earlier is not None and column.earlier.type == "text" and column.earlier.distinct > 0
        )
        settings = ("missing", "dates" if kind == "date" else "decimal")
        return was_text and not column.given and not any(map(self.options.setting, settings))

    def _notes_on_missing(self, number: int, column: TextColumn, typed: TypedColumn) -> list[Decision]:
        """A formula that failed may hide a value, so only the user can say that it is missing."""
        marks = column.shapes.get("missing", Counter())
        errors = Counter({shape: count for shape, count in marks.items() if re.fullmatch(ERROR, shape)})
        notes = [_missing_marks(column, marks - errors)] if marks - errors else []
        if errors:
            kind = "number" if typed.is_number else "boolean" if typed.type == pa.bool_() else "date"
            cells = self._lost(number, typed, errors.total(), lambda text: shape_of(text) in errors)
            slots = {"count": errors.total(), "examples": cells, "caution": True}
            notes.append(
                column.note("errors", kind, "text", unsettled=not column.is_declared(*_TYPES), **slots)
            )
        return notes

    def _attempt(self, number: int, column: TextColumn, kind: str) -> TypedColumn:
        if kind == "date" and has_serials(column):
            return type_serials(column)
        if kind == "date" and (ticks := unix_ticks(column)):
            return type_unix_times(column, ticks)
        if kind == "date":
            given = self.options.setting("dates")
            said = [d.text for d in self.earlier.decisions if d.column == column.name] if self.earlier else []
            was_in_utc = any("converted to UTC" in text for text in said)
            return type_dates(
                column, self._dates[number], given=given, shown=self._orders, was_in_utc=was_in_utc
            )
        if kind == "boolean":
            return TypedColumn(pa.bool_(), _to_booleans, unreadable=column.filled - column.count("boolean"))
        if kind != "number":
            return TypedColumn()
        is_settled = bool(column.given or column.remembered(("number", "integer")))
        if not is_settled and (reason := why_codes(column)):
            return TypedColumn(decisions=[column.note(reason, "number")], remember=["code"])
        given = MARKS.get(f"decimal-{self.options.setting('decimal')}", "")
        on_marks = notes_on_marks(column, has_flags_elsewhere=self._uses_flags)
        if questions := [decision for decision in on_marks if decision.unsettled]:
            return TypedColumn(decisions=questions)
        beside = unit_column_name(column, self.names.values(), self._before) if self.adds_columns else ""
        typed = type_numbers(
            column, given=given, shown=self._decimals, suggested=self.grid.decimal, each=bool(beside)
        )
        if typed.is_number:
            typed.decisions += on_marks
            typed.remember += sides_to_remember(column)
            if beside:
                add_unit_column(column, typed, beside)
        typed.decisions += [] if is_settled else serials_question(column)
        return typed

    def _checked(self, number: int, column: TextColumn, typed: TypedColumn, kind: str) -> TypedColumn:
        """Cells that don't fit the type are named, and only the user can say that they are missing."""
        if column.told(("integer",)) and typed.type == pa.float64():
            raise InputError(f"{column.name} has fractions or very long numbers. Give {column.name}=number.")
        if not typed.unreadable:
            return typed
        examples = self._lost(number, typed, typed.unreadable, lambda text: kind_of(text) != "missing")
        cells = phrase(f"not_{kind}", count=typed.unreadable, examples=examples)
        if column.given and typed.unreadable == column.filled:
            raise InputError(
                f"--read {column.name}={column.given[-1]} fits none of its cells: it has {in_words(cells)}."
            )
        accepted = column.is_declared(*_TYPES)
        if not (accepted or column.given or column.is_few(typed.unreadable)):
            return TypedColumn(decisions=[column.note("misfits_keep_text", kind, cells=cells, caution=True)])
        typed.decisions.append(
            column.note(
                "misfits_are_missing", kind, "text", cells=cells, unsettled=not accepted, caution=True
            )
        )
        return typed

    def _lost(
        self, number: int, typed: TypedColumn, count: int, is_meant: Callable[[str], bool]
    ) -> list[Phrase]:
        """The first of `count` cells that become missing, with their rows."""
        examples: dict[str, int] = {}
        rows, done = np.flatnonzero(self.keep), 0
        for cells in (piece.every_cell() for piece in self._cells(number)):
            lost = pc.indices_nonzero(pc.and_(cells.is_valid(), typed.convert(cells).is_null()))
            texts = cells.take(lost)
            for text in texts.unique()[:50].to_pylist():
                if is_meant(text):
                    examples.setdefault(text, rows[done + lost[texts.index(text).as_py()].as_py()] + 1)
            done += len(cells)
            if len(examples) >= min(3, count):
                break
        first = list(examples.items())[:3]
        return [phrase("cell_in_row", cell=excerpt(text, 30), row=str(row)) for text, row in first]

    def _find_marks_in_text(self, column: TextColumn, typed: TypedColumn) -> None:
        marks = pa.array([*self._marks_in_text, *(["NA"] if self._uses_na else [])], pa.string())
        found: Counter[str] = Counter()
        for cells in column.pieces():
            is_mark = pc.is_in(cells.values, marks)
            found.update(dict(tally(cells.values.filter(is_mark), cells.counts[np.asarray(is_mark)])))
        # Among capitals, as in NA, DE and EMEA, it is a code like the rest.
        if "NA" in found and column.matches(r"^[A-Z]{2,5}$") - found["NA"] > 0:
            del found["NA"]
        if found:
            typed.convert = partial(_without, marks=list(found))
            typed.decisions.append(_missing_marks(column, found))


def _without_zero_dates(cells: pa.Array) -> pa.Array:
    """MySQL writes them for no date."""
    return _without(cells, ["0000-00-00", "0000-00-00 00:00:00"])


def _rewrite_for(column: TextColumn) -> Callable[[pa.Array], pa.Array] | None:
    """What its cells go through before they are read. An earlier run's scripts get what they got then."""
    before, texts = column.earlier.labels if column.earlier else [], column.commonest("text")
    if any(map(is_wrapped, column.shapes.get("text", ()))) and not any(map(is_wrapped, before)):
        return unwrapped
    if any(shape.startswith("0999-") for shape in column.shapes.get("date", ())) and not before:
        return _without_zero_dates
    readable = [shape for shape in texts if has_other_digits(shape) and kind_of(shape) != "text"]
    is_left = column.told(("text",)) or any(map(has_other_digits, before))
    return to_plain_digits if 2 * len(readable) > len(texts) and not is_left else None


def _kind(column: TextColumn) -> str:
    if told := column.told(_KINDS):
        return _KINDS[told]
    if column.remembered(("text", "code")):
        return "text"
    kind = column.likeliest
    was_date = column.remembered(("date", "datetime"))
    if kind == "number" and (
        has_compact_dates(column)
        or has_numbered_months(column)
        or (was_date and has_serials(column))
        or unix_ticks(column)
    ):
        return "date"
    return "text" if kind == "date" and is_named_as_code(column.name) else kind


def _lasting(column: TextColumn, typed: TypedColumn) -> list[str]:
    """What an earlier run remembered and this file doesn't contradict, for the run after this one."""
    kind = "text" if typed.type == pa.string() else "number" if typed.is_number else "date"
    settled = {*ORDERS, *MARKS} if typed.remember else set()
    return [value for value in column.recalled if _KINDS.get(value) == kind and value not in settled]


def _missing_marks(column: TextColumn, marks: Counter[str]) -> Decision:
    written = listed(map(excerpt, sorted(marks)))
    return column.note("missing_marks", "text", marks=written, count=marks.total())


def _without(cells: pa.Array, marks: list[str]) -> pa.Array:
    return blanked(cells, pc.is_in(cells, pa.array(marks))) if marks else cells


def _to_booleans(cells: pa.Array) -> pa.Array:
    words = pc.index_in(pc.utf8_lower(cells), pa.array([*TRUE, *FALSE]))
    return pc.less(words, len(TRUE))
