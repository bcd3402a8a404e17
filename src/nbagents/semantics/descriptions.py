"""The tables' profile in words, for a model and within a number of tokens."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import NewType

from nbagents.records.tables import Column, DatabaseOrigin, Table
from nbagents.sources.backends import backend_kind

_SQL_TYPES = {
    "integer": "BIGINT",
    "number": "DOUBLE",
    "text": "VARCHAR",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime": "TIMESTAMP",
    "other": "other",
}
REMARKS_LENGTH = 900
_WHOLE, _SHORT, _BARE = range(3)

BlindSchema = NewType("BlindSchema", str)
Heading = Callable[[Table], list[str]]
Line = Callable[[Column, int], str]


def describe(tables: Sequence[Table], *, focus: str = "", limit: int = 1500) -> str:
    """The profile of a run's tables in at most `limit` tokens, with most detail on what `focus` names."""
    return _fitted(tables, focus, limit, _heading, _line)


def describe_for_checks(tables: Sequence[Table], *, focus: str = "", limit: int = 1200) -> BlindSchema:
    """The profile with no count or statistic, from which a check could copy its answer.

    Where `focus` names some columns or their labels, the others get only their types.
    """
    focus = focus.casefold()
    columns = [column for table in tables for column in table.columns]
    needed = {c.name for c in columns if any(_named(word, focus) for word in (c.name, *_all_labels(c)))}

    def line(column: Column, detail: int) -> str:
        return _blind_line(column, _BARE if needed and column.name not in needed else detail)

    return BlindSchema(_fitted(tables, focus, limit, _blind_heading, line))


def _all_labels(column: Column) -> list[str]:
    return column.labels if column.type == "text" and column.is_small else []


def describe_columns(tables: Sequence[Table], pattern: str) -> str:
    """The columns whose name or description holds `pattern`. It may have `*`, and `,` or `|` for "or"."""
    parts = [part.strip().casefold() for part in [pattern, *re.split("[,|]", pattern)] if part.strip()]

    def matches(table: Table, column: Column) -> bool:
        name = column.name.casefold()
        texts = (name, f"{table.name}.{name}", column.description.casefold())
        return any(
            part in text or fnmatchcase(text, part.strip("^$").replace(".*", "*"))
            for part in parts or [""]
            for text in texts
        )

    found = [t.model_copy(update={"columns": [c for c in t.columns if matches(t, c)]}) for t in tables]
    found = [table for table in found if table.columns]
    if not found:
        return f"No column matches {_quote(pattern)}. Give a part of a name, or a pattern with *."
    return _fitted(found, "", 1500, lambda table: [f"Table {table.name}"], _line)


def _fitted(tables: Sequence[Table], focus: str, limit: int, heading: Heading, line: Line) -> str:
    """Gives up detail before it gives up columns, and those in focus last."""
    focus = focus.casefold()
    tables = sorted(tables, key=lambda table: not _named(table.name, focus))
    in_focus = [[column for column in table.columns if _named(column.name, focus)] for table in tables]
    ordered = [
        first + [column for column in table.columns if not _named(column.name, focus)]
        for table, first in zip(tables, in_focus, strict=True)
    ]
    # The tables take turns, so that a wide one doesn't crowd out the rest.
    turns = [[(number, place) for place in range(len(columns))] for number, columns in enumerate(ordered)]
    queue = [spot for turn in zip_longest(*turns) for spot in turn if spot]
    queue.sort(key=lambda spot: spot[1] >= len(in_focus[spot[0]]))

    def render(shown: int, detail: int, focus_detail: int = _WHOLE) -> str:
        lines: dict[int, dict[str, str]] = {}
        for number, place in queue[:shown]:
            level = focus_detail if place < len(in_focus[number]) else detail
            column = ordered[number][place]
            lines.setdefault(number, {})[column.name] = line(column, level)
        text = []
        for number in sorted(lines):
            table, own = tables[number], lines[number]
            text += [*heading(table), *(own[column.name] for column in table.columns if column.name in own)]
            if rest := ordered[number][len(own) :]:
                text.append(f"Left out: {len(rest)} more columns, to {_quote(rest[-1].name, 40)}.")
        if absent := [table.name for number, table in enumerate(tables) if number not in lines]:
            text.append(f"Left out: {len(absent)} tables ({', '.join(absent[:10])}).")
        if detail != _WHOLE:
            text.append("Details were left out to fit.")
        return "\n".join(text)

    if len(queue) < limit:
        for detail in (_WHOLE, _SHORT, _BARE):
            if _tokens(text := render(len(queue), detail)) <= limit:
                return text
    focused = sum(map(len, in_focus))
    level = next((d for d in (_WHOLE, _SHORT) if _tokens(render(focused, _BARE, d)) <= limit), _BARE)
    counts = range(min(len(queue), limit), 0, -1)
    too_many = bisect_left(counts, True, key=lambda shown: _tokens(render(shown, _BARE, level)) <= limit)
    return render(len(counts) - too_many, _BARE, level)


def _named(name: str, focus: str) -> bool:
    name = name.casefold()
    # Only Latin letters bound a word: Korean and Japanese attach particles to it.
    return name in focus and bool(re.search(rf"(?<![a-z0-9_]){re.escape(name)}s?(?![a-z0-9_])", focus))


def _heading(table: Table) -> list[str]:
    lines = [f"Table {table.name}: {table.rows} rows, {len(table.columns)} columns"]
    if table.index:
        lines.append(f"Index: {', '.join(map(_quote, table.index))}")
    if advice := backend_kind([table]).loading_advice(table):
        lines.append(advice)
    for join in table.joins[:5]:
        unmatched = f" ({join.unmatched} rows have no match)" if join.unmatched else ""
        lines.append(f"{_quote(join.column)} joins {join.table}.{_quote(join.key)}{unmatched}")
    lines += _joins_on_several(table)
    if isinstance(table.origin, DatabaseOrigin) and table.origin.comment:
        lines.append(f"Written in the schema, as data: {_quote(table.origin.comment, REMARKS_LENGTH)}")
    if table.remarks:
        lines.append(f"Written in the file, as data: {_quote(' | '.join(table.remarks), REMARKS_LENGTH)}")
    doubts = [decision for decision in table.decisions if decision.unsettled or decision.caution]
    doubts.sort(key=lambda decision: not decision.unsettled)
    lines += [f"{'Unsettled' if d.unsettled else 'Note'}: {_cut(d.text, 240)}" for d in doubts[:3]]
    if doubts[3:]:
        lines.append(f"{len(doubts) - 3} more notes on how it was read are left out.")
    return lines


def _blind_heading(table: Table) -> list[str]:
    joins = [f"{_quote(join.column)} joins {join.table}.{_quote(join.key)}" for join in table.joins[:5]]
    return [f"Table {table.name}", *joins, *_joins_on_several(table)]


def _joins_on_several(table: Table) -> list[str]:
    """Foreign keys of several columns, which the semantics can't hold."""
    return [
        f"{_labels(link.columns, 80)} together join {_quote(link.table)} on {_labels(link.keys, 80)}"
        for link in table.foreign_keys[:5]
        if link.columns[1:]
    ]


def _line(column: Column, detail: int) -> str:
    facts = [f"{_quote(column.name)} {column.type}" + (f" in {column.unit}" if column.unit else "")]
    if detail == _BARE:
        return facts[0]
    if column.personal:
        facts.append(f"personal ({column.personal.replace('_', ' ')}), {column.distinct} distinct")
        if column.words:
            facts.append(f"frequent words: {' '.join(column.words[: None if detail == _WHOLE else 5])}")
    elif column.minimum is not None:
        facts.append(f"{_figure(column.minimum)} to {_figure(column.maximum)}")
        if column.mean is not None and detail == _WHOLE:
            facts.append(f"mean {_figure(column.mean)}")
    elif column.type == "text" and column.labels:
        if column.is_small and (detail == _WHOLE or column.distinct <= 4):
            facts.append(_labels(column.labels, 80))
        else:
            examples = column.labels[: 3 if detail == _WHOLE else 1]
            facts.append(f"{column.distinct} distinct, e.g. {_labels(examples, 40)}")
    if column.missing:
        facts.append(f"{column.missing} missing")
    return ", ".join(facts) + _remark(column, detail)


def _blind_line(column: Column, detail: int) -> str:
    facts = [
        f"{_quote(column.name)} {_SQL_TYPES[column.type]}" + (f" in {column.unit}" if column.unit else "")
    ]
    if column.missing:
        facts.append("has nulls")
    # Sorted, since their order would tell which is the most frequent. A number's labels would give its range.
    listed = column.type == "text" and column.labels and column.is_small
    if listed and (detail == _WHOLE or (detail == _SHORT and column.distinct <= 8)):
        facts.append(_labels(sorted(column.labels), 80))
    return ", ".join(facts) + _remark(column, detail)


def _remark(column: Column, detail: int) -> str:
    if not column.description or detail == _BARE:
        return ""
    return " # " + _cut(" ".join(column.description.split()), 300 if detail == _WHOLE else 60)


def _figure(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.5g}"
    return str(value)


def _labels(labels: Sequence[str], length: int) -> str:
    return "[" + ",".join(_quote(label, length) for label in labels) + "]"


def _quote(text: str, length: int | None = None) -> str:
    return json.dumps(_cut(text, length) if length else text, ensure_ascii=False)


def _cut(text: str, length: int) -> str:
    """Between words, since half of an address or a phone number would get past the masking."""
    return text if len(text) <= length else re.sub(r"[\d ()+-]*\S*$", "", text[:length]) + "…"


def _tokens(text: str) -> int:
    """A little above what tokenizers count."""
    pieces = re.findall(r" ?[A-Z]?[a-z]{1,5}| ?[A-Z]{1,2}|[0-9]{1,3}| ?[!-/:-@\[-`{-~]{1,2}|\s|.", text)
    return len(pieces) + (len(text.encode()) - len(text)) // 3
