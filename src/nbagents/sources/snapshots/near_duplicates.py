"""Labels that are probably one, written in two ways."""

import unicodedata
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq

from nbagents.records.tables import Column, Decision
from nbagents.sources.reading_notes import Phrase, excerpt, listed, note, phrase

MOST_LABELS = 20_000
"""A column with more distinct values holds free text or ids."""


def near_duplicates(path: Path, columns: list[Column]) -> list[Decision]:
    decisions = []
    chosen = [c for c in columns if c.type == "text" and 1 < c.distinct <= MOST_LABELS and not c.private]
    chosen = [column for column in chosen if column.mean_length < 100]
    with pq.ParquetFile(path, read_dictionary=[column.name for column in chosen]) as file:
        for column in chosen:
            labels = set(column.labels)
            for group in range(0 if column.is_small else file.num_row_groups):
                for chunk in file.read_row_group(group, [column.name]).column(column.name).chunks:
                    labels.update(chunk.dictionary.to_pylist())
            spellings = defaultdict(list)
            for label in sorted(labels):
                spellings[
                    "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
                ].append(label)
            groups = [list(map(_shown, alike[:3])) for alike in spellings.values() if len(alike) > 1]
            if pairs := listed((phrase("variants", labels=group) for group in groups), 3):
                decisions.append(note("near_duplicates", column=column.name, labels=pairs, caution=True))
    return decisions


def _shown(label: str) -> Phrase:
    """Spaces are the very difference, so they have to show."""
    return excerpt(
        "".join("·" if char.isspace() else char for char in label)
        if label != " ".join(label.split())
        else label
    )
