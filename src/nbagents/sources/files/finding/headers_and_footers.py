"""Where a table's column names are, where its data starts, and where notes follow it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from nbagents.sources.files.column_types.stated_units import unit_named
from nbagents.sources.files.column_types.text_columns import TYPED_KINDS, CellKind, kind_of
from nbagents.sources.files.finding.row_labels import is_total_label
from nbagents.sources.files.grid import TextRow
from nbagents.sources.names import loose

_PROSE = (
    r"^[*†©#`]|^\(\w\) |^(?i:end of |page \d)|^\(?\d+ (?:rows|records)|[:：](?: |$)"
    r"|^(?:출처|자료|주|注|出典)[:：)]|\w \w+ \w+ \w+.*[.!]$"
)


@dataclass
class FirstRows:
    """The first rows of a block that hold anything, by their numbers."""

    rows: dict[int, TextRow]
    kinds: dict[int, CellKind] = field(init=False)
    """Of the columns that hold mostly numbers, dates or booleans."""

    def __post_init__(self) -> None:
        self.span = max(map(filled, self.rows.values()))
        self.dense = [number for number, row in self.rows.items() if self._is_dense(row)]
        body = [self.rows[number] for number in self.rows if number > self.dense[0]]
        self.kinds, self._used, self._years = {}, [], set()
        for column, cells in enumerate(zip(*body, strict=True)):
            counts = Counter(map(kind_of, cells))
            self._used += [column] if 2 * counts.pop("empty", 0) <= len(cells) else []
            del counts["missing"]
            kind = max(TYPED_KINDS, key=counts.__getitem__)
            if counts[kind] and 2 * counts[kind] >= counts.total():
                self.kinds[column] = kind
                if 2 * sum(map(_is_year, cells)) > counts[kind]:
                    self._years.add(column)

    def _is_dense(self, row: TextRow) -> bool:
        """The first column often has no name."""
        return 2 * (filled(row) + (not row[0] and self.span <= 2)) > self.span

    def fit(self, row: TextRow) -> tuple[int, int]:
        """How many of its cells in typed columns are of their column's kind, and how many are not."""
        cells = [(kind_of(row[column]), kind) for column, kind in self.kinds.items()]
        fitting = sum(own == kind for own, kind in cells)
        return fitting, sum(own not in ("empty", "missing") for own, _ in cells) - fitting

    def is_data(self, row: TextRow) -> bool:
        fitting, others = self.fit(row)
        return fitting > 0 and not others and not self._has_years_for_names(row)

    def is_all_names(self, row: TextRow) -> bool:
        fitting, others = self.fit(row)
        return (others > 0 and not fitting) or self._has_years_for_names(row)

    def _has_years_for_names(self, row: TextRow) -> bool:
        numbers = {column: row[column] for column in self.kinds if kind_of(row[column]) == "number"}
        if not numbers or not all(map(_is_year, numbers.values())) or self._years >= set(numbers):
            return False
        years = sorted(set(map(int, numbers.values())))
        return len(numbers) == 1 or (len(years) > 1 and all(b - a <= 10 for a, b in pairwise(years)))

    def header(self) -> list[int]:
        """The rows that hold the names, or none."""
        dense, rows = self.dense, self.rows
        names = next((number for number in dense if self.is_all_names(rows[number])), -1)
        # Details such as "Rows: 836" can pass for data, but are shorter than the header below them.
        after = names if all(filled(rows[n]) < filled(rows[names]) for n in dense if n < names) else -1
        first = next((number for number in dense if number > after and self.is_data(rows[number])), None)
        if first is None:
            start = next((number for number in dense if self._is_complete(rows[number])), dense[0])
            wide = [n for n in dense if n < start and filled(rows[n]) > 0.75 * self.span]
            return self._with_groups((wide or [start])[0]) if self.span > 1 else [self._lone_name()]
        above = [number for number in reversed(rows) if number < first]
        while above and above[0] not in dense:
            del above[0]
        run = above[:1] + [b for _, b in takewhile(lambda p: p[0] - 1 == p[1] in dense, pairwise(above))]
        if not run:
            sparse = [n for n in rows if n < first and filled(rows[n]) > 1 and self.is_all_names(rows[n])]
            return sparse[-1:] or ([first] if _counts_up(rows[first]) else [])
        named = [n for n in reversed(run) if not self.is_units(rows[n]) and not self.is_data(rows[n])]
        run = named or run[-1:]
        complete = [number for number in run if self._is_complete(rows[number])]
        if self.span == 2 and not any(kind_of(rows[number][0]) == "date" for number in run):
            complete = [n for n in complete if not _is_detail(rows[n])] or complete
        return self._with_groups(complete[0] if complete else run[-1])

    def is_record(self, number: int) -> bool:
        """Whether the row that was taken for the names has values like those below it."""
        row, below = self.rows[number], [cells for n, cells in self.rows.items() if n > number]
        below = [cells for cells in below if cells != row]
        if not self.kinds:
            recurring = sum(any(cell == other[c] for other in below) for c, cell in enumerate(row) if cell)
            return self.span > 1 and 2 * recurring > filled(row)
        fitting = [row[column] for column, kind in self.kinds.items() if kind_of(row[column]) == kind]
        if not fitting or all(map(_is_year, fitting)) or 2 * len(fitting) < sum(self.fit(row)):
            return False
        # Sizes, ages and quantiles name columns, and come in order.
        figures = [float(cell.rstrip("%")) for cell in fitting if re.fullmatch(r"[0-9]+(\.[0-9]+)?%?", cell)]
        in_order = len(figures) == len(fitting) and sorted(set(figures)) in (figures, figures[::-1])
        return not (in_order and len(figures) > (2 if "date" in self.kinds.values() else 1))

    def describing(self, header: int) -> list[int]:
        """The rows below the names that word each column's question or give its id, as surveys do."""
        below = [number for number in self.rows if number > header]
        for count in (3, 2, 1):
            body = [self.rows[number] for number in below[count:]]
            rows = [self.rows[number] for number in below[:count]]
            may_describe = len(body) > 1 and not any(self.fit(row)[0] for row in rows)
            if may_describe and self._describes(rows[-1], self.rows[header], body):
                return below[:count]
        return []

    def _describes(self, row: TextRow, names: TextRow, body: list[TextRow]) -> bool:
        signs = 0
        for column, cell in enumerate(row):
            others = [other[column] for other in body if other[column]]
            if not cell or not others or cell in others:
                continue
            has_form = any(
                re.search(form, cell) and not any(re.search(form, other) for other in others)
                for form in (r'^\{".*\}$', r"[?？؟]")
            )
            is_choice = column in self.kinds or 2 * len(set(others)) <= len(others)
            is_long = is_choice and len(cell.encode()) >= max(12, 2 * max(len(o.encode()) for o in others))
            signs += has_form or is_long or loose(cell) == loose(names[column])
        return signs >= 2 and 3 * signs >= 2 * filled(row) > filled(names)

    def data_start(self, header: int) -> int:
        """The first row past the header and any rows of units. A record with a bad cell counts as data."""
        start = header + 1
        below = [number for number in self.rows if number > header]
        if not any(self.is_data(self.rows[number]) for number in below):
            return start
        for number in takewhile(lambda number: not self.is_data(self.rows[number]), below):
            row = self.rows[number]
            has_names = self.is_all_names(row) and self.fit(row)[1] >= 2 and number in self.dense
            if has_names or self.is_units(row):
                start = number + 1
        return start

    def is_units(self, row: TextRow) -> bool:
        cells = [cell for column, cell in enumerate(row) if cell and column in self.kinds]
        rest = [cell for column, cell in enumerate(row) if cell and column not in self.kinds]
        if all(re.fullmatch(r"[-=:_ ]{3,}|[-–]", cell) for cell in row if cell):
            return True
        if not cells or not self.is_all_names(row):
            return False
        are_units = all(unit_in(cell) or cell in ("-", "–") for cell in cells)
        if are_units and all(unit_in(c) or re.match(r"(?i)units?$|[-–]$", c) for c in rest):
            return True
        if _may_head_a_section(row) and any(
            _may_head_a_section(other) and other != row for n, other in self.rows.items() if n > self.dense[0]
        ):
            return False
        return not rest and any(c not in self.kinds for c in self._used) and len(cells) < len(self._used) - 1

    def _is_complete(self, row: TextRow) -> bool:
        names = [cell for cell in row if cell]
        return all(row[column] for column in self._used[1:]) and len(set(names)) >= 0.8 * len(names)

    def _lone_name(self) -> int:
        """In a single column, a title is told from the name only by the empty row below it."""
        first, *rest = self.rows
        return rest[0] if len(rest) > 1 and rest[0] > first + 1 and rest[1] == rest[0] + 1 else first

    def _with_groups(self, number: int) -> list[int]:
        """A row of groups above the names joins them only where they need it."""
        header = [number]
        while len(header) < 3 and (upper := self.rows.get(header[0] - 1)):
            names = [name for name in joined([self.rows[n] for n in header]) if name]
            gaps = [column for column in self._used if not any(self.rows[n][column] for n in header)]
            repeats = len(set(names)) < len(names) and any(upper[1:])
            if not repeats and not (filled(upper) > 1 and any(upper[column] for column in gaps)):
                break
            header.insert(0, header[0] - 1)
        return header


def joined(rows: list[TextRow]) -> TextRow:
    """Names from several rows. A group's name is written once, over its first column."""
    *groups, lowest = rows
    parts: list[list[str]] = [[] for _ in lowest]
    repeats = Counter(lowest)
    for row in groups:
        group = ""
        for column, cell in enumerate(row):
            group = cell or (group if lowest[column] else "")
            parts[column].append(group)
    spans = Counter(map(tuple, parts))
    for names, name in zip(parts, lowest, strict=True):
        # A word such as "Response" under each single question adds nothing.
        if not (any(names) and spans[tuple(names)] == 1 and repeats[name] > 1):
            names.append(name)
    return [" ".join(dict.fromkeys(filter(None, names))) for names in parts]


def filled(row: TextRow) -> int:
    return len(row) - row.count("")


def unit_in(cell: str) -> str:
    """The unit that a cell in a row of units gives, or ""."""
    inner = re.fullmatch(r"[(\[](\D.*)[)\]]|in (\S+)", cell)
    text = inner[1] or inner[2] if inner else cell
    return unit_named(text) or (text if inner else "")


def _may_head_a_section(row: TextRow) -> bool:
    return filled(row) == 1 and kind_of(row[0]) == "text"


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", cell))


def _is_detail(row: TextRow) -> bool:
    """Such as `Exported:,2025-05-01`."""
    cells = [cell for cell in row if cell][:2]
    label, value = cells[0], cells[-1]
    return label.endswith(":") or (kind_of(value) in ("number", "date") and not _is_year(value))


def _counts_up(row: TextRow) -> bool:
    """Columns may be named 0, 1, 2 or 10, 20, 30."""
    numbers = [int(cell) for cell in row if re.fullmatch(r"[0-9]{1,9}", cell)]
    steps = {b - a for a, b in pairwise(numbers)}
    return len(numbers) >= max(3, filled(row) - 1) and len(steps) == 1 and steps.pop() > 0


def footer_start(tail: dict[int, TextRow], top: FirstRows) -> int | None:
    """Where notes start among the last rows. A record may be nearly empty, so a note must show itself."""
    short: list[int] = []
    for number in reversed(list(tail)[1:]):
        if not _may_be_note(tail[number], top):
            break
        short.insert(0, number)
    records = [row for number, row in tail.items() if number not in short]
    apart = [number for number in list(tail)[1:] if number - 1 not in tail]
    gaps_tell = top.span > 1 and 3 * len(set(apart) - set(short)) < len(records)

    def is_note(number: int) -> bool:
        row = tail[number]
        column, label = next((column, cell) for column, cell in enumerate(row) if cell)
        prose = re.search(_PROSE, label) and not any(re.search(_PROSE, other[column]) for other in records)
        misplaced = top.fit(row)[1] == filled(row)
        if top.span == 1:
            return label == "```" or (number in apart and bool(prose or misplaced))
        longest = max(len(other[column].encode()) for other in records)
        has_figures = len(records) > 2 and all(top.fit(other)[0] for other in records)
        if filled(row) == 1 and has_figures and len(label.encode()) >= max(20, 2 * longest):
            return True
        return bool(prose and filled(row) <= 2) or misplaced or (gaps_tell and number in apart)

    first = next(filter(is_note, short), None)
    # Words scattered over the typed columns make notes of their whole paragraph.
    if any(top.fit(tail[number])[1] > 1 for number in short):
        while first is not None and first - 1 in short:
            first -= 1
    return first


def _may_be_note(row: TextRow, top: FirstRows) -> bool:
    if any(map(is_total_label, row)) and any(kind_of(cell) == "number" for cell in row):
        return False
    if filled(row) == 2 and next(cell for cell in row if cell).endswith(":"):
        return True
    fitting, others = top.fit(row)
    return filled(row) <= max(1, top.span // 2) and (not fitting or (others > 0 and filled(row) == 2))
