"""Bringing the tables' profiles in line with the classes of personal data that are in force."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from nbagents.records.semantics import NOT_PERSONAL
from nbagents.records.tables import Column, Table
from nbagents.semantics.people import is_roster
from nbagents.sources.masking.everyday_words import doubtful_words, without_model_number
from nbagents.sources.personal.name_places import words_for_people
from nbagents.sources.personal.people_names import holds_a_name, people_named_in
from nbagents.sources.personal.quoted_cells import unquote_layout
from nbagents.sources.personal.withholding import withhold
from nbagents.sources.seams import Backend
from nbagents.sources.snapshots.profiling import SMALL, fill_profile

ROWS_READ, LETTERS_READ = 2000, 500
MOST_WORDS = 20
FEWEST_ROWS, LEAST_SHARE = 5, 0.02
"""Of the rows that a word must stand in, for a model to be told of it."""
_GERMAN = re.compile(r"\b(?:und|ist|nicht|mit|für|wurde|eine?|keine?|bei|zu[mr]?|auf|wegen|nach|bitte)\b")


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


class NameFilter:
    """Says which words of a column's text the user may see: no number, nor part of a name or an address."""

    def __init__(self, backend: Backend, table: Table, texts: list[str]) -> None:
        named = [c for c in table.columns if c.personal == "person"]
        people = " ".join(cell for column in named for cell in _some_cells(backend, table, column))
        mailboxes = " ".join(re.findall(r"(?<!\S)\S+@\S+", " ".join(texts)))
        self._names = people_named_in(texts) | set(words_of_text(f"{people} {mailboxes}"))
        self._names |= words_for_people(texts)
        if is_roster(table):
            self._names |= doubtful_words(words_for_people(texts, is_loose=True), backend.tables.values())
        self._proper_nouns = _proper_nouns(texts)
        self._unspaced = [name for name in self._names if name >= "\u2e80" and len(name) > 1]

    def allows(self, word: str) -> bool:
        letters = without_model_number(word)
        if {word, letters} & self._names or any(map(str.isdigit, letters)) or holds_a_name(letters):
            return False
        if word in self._proper_nouns:
            return False
        return word.isascii() or not any(name in word for name in self._unspaced)


def _proper_nouns(texts: list[str]) -> set[str]:
    """The words that are capitalised wherever they stand in mid-sentence. In German, that says nothing."""
    if sum(bool(_GERMAN.search(text)) for text in texts) > len(texts) / 10:
        return set()
    prose = "\n".join(text for text in texts if not text.istitle())
    inner = re.findall(r"(?<=[\w,;] )\(?([^\W\d_]+)\b", prose)
    lower = set(filter(str.islower, re.findall(r"[^\W_]+", prose)))
    return {word.lower() for word in inner if word.istitle()} - lower


def words_of_text(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _frequent_words(backend: Backend, table: Table, column: Column) -> list[str]:
    texts = _some_cells(backend, table, column)
    counts = Counter(word for text in texts for word in dict.fromkeys(words_of_text(text)))
    fewest, names = max(FEWEST_ROWS, LEAST_SHARE * len(texts)), NameFilter(backend, table, texts)
    shared = [word for word, count in counts.most_common() if count >= fewest and len(word.encode()) > 3]
    doubtful = doubtful_words(shared, backend.tables.values())
    return [word for word in shared if word not in doubtful and names.allows(word)][:MOST_WORDS]
