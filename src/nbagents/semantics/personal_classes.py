"""Bringing the tables' profiles in line with the classes of personal data that are in force."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from nbagents.records.semantics import NOT_PERSONAL
from nbagents.records.tables import Column, Table
from nbagents.semantics.people import is_roster
from nbagents.sources.masking.everyday_words import doubtful_words
from nbagents.sources.masking.name_filter import NameFilter, words_of_text
from nbagents.sources.personal.quoted_cells import unquote_layout
from nbagents.sources.personal.withholding import withhold
from nbagents.sources.seams import Backend
from nbagents.sources.snapshots.profiling import SMALL, fill_profile

ROWS_READ, LETTERS_READ = 2000, 500
MOST_WORDS = 20
FEWEST_ROWS, LEAST_SHARE = 5, 0.02
"""Of the rows that a word must stand in, for a model to be told of it."""
MOST_STAFF = 200


def apply_classes(backend: Backend, stated: Mapping[str, Any]) -> None:
    """Gives each column of the backend's tables the class that is `stated`, or else the one found."""
    for table in backend.tables.values():
        classes = stated.get("tables", {}).get(table.name, {}).get("personal", {})
        before = [column.personal for column in table.columns]
        for column in table.columns:
            kind = classes.get(column.name, column.found_personal)
            if kind and kind != NOT_PERSONAL:
                withhold(table, column, kind)
            elif column.personal:
                _restore(backend, table, column)
        has_changed = before != [column.personal for column in table.columns]
        marked = [c for c, was in zip(table.columns, before, strict=True) if c.personal and not was]
        if texts := [c for c in marked if c.type == "text" and c.personal != "free_text"]:
            cells = " ".join(cell for column in texts for cell in _some_cells(backend, table, column))
            unquote_layout(table, set(re.findall(r"\w{2,}", cells)))
        for column in table.columns:
            if column.personal == "free_text" and (column.words is None or has_changed):
                column.words = _frequent_words(backend, table, column)


def _restore(backend: Backend, table: Table, column: Column) -> None:
    name, source = backend.dialect.quote(column.name), f"FROM {backend.dialect.quote(table.name)}"
    counted = f"SELECT {name} AS v {source} WHERE {name} IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
    values = backend.aggregate(f"{counted} LIMIT {SMALL}").column(0).to_pylist()
    figures: list[Any] = [None, None, column.mean_length if column.type == "text" else None]
    if column.type in ("integer", "number", "date", "datetime"):
        is_number = column.type in ("integer", "number")
        mean = f"avg(CAST({name} AS DOUBLE))" if is_number else "NULL"
        finite = f"WHERE abs({name}) < CAST('inf' AS DOUBLE)" if column.type == "number" else ""
        query = f"SELECT min({name}) AS a, max({name}) AS b, {mean} AS c {source} {finite}"
        figures = list(backend.aggregate(query).to_pylist()[0].values())
    column.personal = column.words = None
    fill_profile(column, list(map(str, values)), *figures)


def _some_cells(backend: Backend, table: Table, column: Column) -> list[str]:
    name, source = backend.dialect.quote(column.name), backend.dialect.quote(table.name)
    cell = f"substr(CAST({name} AS STRING), 1, {LETTERS_READ})"
    query = f"SELECT DISTINCT v FROM (SELECT {cell} AS v FROM {source} WHERE {name} IS NOT NULL LIMIT 50000)"
    query += f" ORDER BY {backend.dialect.fingerprint}(v) LIMIT {ROWS_READ}"
    return list(backend.aggregate(query)[0].to_pylist())


def name_filter(backend: Backend, table: Table, texts: list[str]) -> NameFilter:
    """For some texts of a table. It knows that table's people, and short lists such as staff in others."""
    people = [
        cell
        for each in backend.tables.values()
        for column in each.columns
        if column.personal == "person" and (each.name == table.name or column.distinct <= MOST_STAFF)
        for cell in _some_cells(backend, each, column)
    ]
    return NameFilter(texts, people, backend.tables.values(), is_roster=is_roster(table))


def _frequent_words(backend: Backend, table: Table, column: Column) -> list[str]:
    texts = _some_cells(backend, table, column)
    counts = Counter(word for text in texts for word in dict.fromkeys(words_of_text(text)))
    fewest, names = max(FEWEST_ROWS, LEAST_SHARE * len(texts)), name_filter(backend, table, texts)
    shared = [word for word, count in counts.most_common() if count >= fewest and len(word.encode()) > 3]
    doubtful = doubtful_words(shared, backend.tables.values())
    return [word for word in shared if word not in doubtful and names.allows(word)][:MOST_WORDS]
