import re
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import duckdb
import pytest

from nbagents.language.phrases import phrases_for
from nbagents.records.tables import Decision, Table
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs
from nbagents.sources.reading_notes import in_language
from nbagents.sources.snapshots.pandas_loader import load_frame


@dataclass
class Snapshots:
    tables: list[Table]
    parameters: dict
    folder: Path

    @property
    def table(self):
        [table] = self.tables
        return table

    @property
    def path(self):
        return self.folder / f"{self.table.name}.parquet"

    @property
    def frame(self):
        return load_frame(self.path, index=self.table.index)

    @property
    def values(self):
        """Each column as a list, with None for what is missing and dates as text."""
        return {name: list(map(_plain, cells)) for name, cells in self.sql("FROM t").to_pydict().items()}

    @property
    def questions(self):
        return [decision for table in self.tables for decision in table.decisions if decision.unsettled]

    @property
    def said(self):
        return " ".join(decision.text for table in self.tables for decision in table.decisions)

    @property
    def backend(self):
        return backend_for(self.tables, self.folder)

    def column(self, name):
        return next(column for column in self.table.columns if column.name == name)

    def sql(self, query):
        with duckdb.connect() as connection:
            connection.read_parquet(str(self.path)).create_view("t")
            return connection.sql(query).to_arrow_table()


def _plain(cell):
    return str(cell) if hasattr(cell, "isoformat") else cell


@cache
def _english():
    """Finds any stretch of an English phrase, between its slots, that French doesn't share."""
    french = " ".join(phrases_for("fr", "reading").values())
    stretches = {
        part.strip(" .,:()")
        for text in phrases_for("en", "reading").values()
        for part in re.split("{.*?}", text)
    }
    patterns = [rf"\b{re.escape(part)}\b" for part in stretches if re.search("[a-z]{2}", part)]
    return re.compile("|".join(p for p in patterns if not re.search(p, re.sub("{.*?}", "", french))))


def _check_languages(table):
    for decision in table.decisions:
        stored = Decision.model_validate_json(decision.model_dump_json())
        told = {code: in_language(stored, code) for code in ("de", "en", "es", "fr", "ja", "ko", "pt", "zh")}
        assert [code for code in told if told[code] == decision.text] == ["en"], told
        french = re.sub("«.*?»", "", told["fr"])
        for name in sorted((column.name for column in table.columns), key=len, reverse=True):
            french = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "", french)
        assert not _english().search(french), told["fr"]


@pytest.fixture(scope="session")
def snapshot(tmp_path_factory):
    """Reads inputs, and checks that every decision on them can be told in every language."""

    def take(*paths, read=(), exclude=(), earlier=(), **variables):
        folder = tmp_path_factory.mktemp("snapshots")
        inputs = read_inputs([*paths, variables], folder, Settings(read=read, exclude=exclude), earlier)
        for table in inputs.tables:
            _check_languages(table)
        return Snapshots(inputs.tables, inputs.parameters, folder)

    return take


@pytest.fixture(scope="session")
def read(snapshot, tmp_path_factory):
    """Reads text or bytes as the content of a file."""
    root, numbers = tmp_path_factory.mktemp("files"), count()

    def read(content, *options, name="table.csv", **keywords):
        path = root / str(next(numbers)) / name
        path.parent.mkdir()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return snapshot(path, read=options, **keywords)

    return read
