"""Pieces of the sentences in which the reader reports its decisions."""

from collections.abc import Iterable, Sequence

from nbagents.records.tables import Decision
from nbagents.sources.privacy import without_private


def in_language(decision: Decision, language: str) -> str:
    """A decision as a report in that language prints it."""
    return decision.text


def excerpt(text: str, length: int = 50) -> str:
    text = " ".join(without_private(text[: 20 * length]).split())
    return f"“{text if len(text) <= length else text[:length] + '…'}”"


def listed(items: Iterable[str], most: int = 4) -> str:
    items = list(items)
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def row_ranges(rows: Sequence[int]) -> list[str]:
    """Rows that count from 0, as the numbers and ranges that a spreadsheet would show."""
    runs: list[list[int]] = []
    for row in sorted(rows):
        if runs and runs[-1][1] == row:
            runs[-1][1] += 1
        else:
            runs.append([row + 1, row + 1])
    return [str(first) if first == last else f"{first}-{last}" for first, last in runs]


def rows_named(rows: Sequence[int]) -> str:
    return f"row{'' if len(rows) == 1 else 's'} {listed(row_ranges(rows))}"


def rows_option(key: str, rows: Sequence[int]) -> str:
    ranges = row_ranges(rows)
    return f"{key}={','.join(ranges) if len(ranges) <= 20 else 'ROWS'}"
