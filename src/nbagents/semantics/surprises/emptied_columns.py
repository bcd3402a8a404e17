"""Columns that the analysis uses, and that the new rows leave empty."""

from collections.abc import Iterator

from nbagents.records.tables import Column
from nbagents.semantics.surprises.table_versions import Surprise, TableVersions

EMPTY = 0.9
HOLED = 1 / 3
"""As much as that is asked about in an amount or a date that was never missing."""
BY_CHANCE = 0.001


def emptied_columns(versions: TableVersions) -> Iterator[Surprise]:
    """A sum passes over empty cells, and so does its check."""
    for was, now in versions.columns:
        if was.name not in versions.used or not now.missing or _was_just_confirmed(versions, now):
            continue
        share = _earlier_share(versions, was)
        is_vital = was == versions.time or was.name in versions.old_meaning.measures
        least = HOLED if is_vital and not was.missing else EMPTY
        chance = share + 1 / (versions.old.rows + 1)
        for empty, rows in _counts(versions, was, now) if share <= 0.5 else ():
            if 0 < least * rows <= empty <= rows and chance**empty < BY_CHANCE:
                yield Surprise(
                    f"{versions.new.source}: {was.name}, which the analysis uses, "
                    f"is empty in {empty:,} of {rows:,} new rows.",
                    versions.subject(was.name, "empty"),
                )
                break


def _was_just_confirmed(versions: TableVersions, column: Column) -> bool:
    """The user has been asked about the files that lack it."""
    notes = (d.phrases[0]["phrase"] for d in versions.new.decisions if d.column == column.name and d.phrases)
    new_options = set(versions.new.reading) - set(versions.old.reading)
    return "column_in_some" in notes and "combine=confirmed" in new_options


def _earlier_share(versions: TableVersions, was: Column) -> float:
    """Of empty cells. The latest rows always lack what is filled in later, such as a day of delivery."""
    share = was.missing / max(versions.old.rows, 1)
    if not (was.missing and versions.before and versions.time):
        return share
    latest = f"WHERE CAST({versions.quote(versions.time.name)} AS DATE) >= DATE '{versions.old_end}'"
    [(filled, rows)] = versions.before.select(
        versions.new.name, [f"count({versions.quote(was.name)})", "count(*)"], latest
    )
    return max(share, 1 - filled / rows) if rows >= 3 or not filled < rows else share


def _counts(versions: TableVersions, was: Column, now: Column) -> Iterator[tuple[int, int]]:
    """Empty cells and rows: of the later dates, of what the table has gained, and of all of it."""
    for later in versions.row_sets[1:]:
        terms = [f"count({versions.quote(now.name)})", "count(*)"]
        [(filled, rows)] = versions.now.select(versions.new.name, terms, f"WHERE {later}")
        yield rows - filled, rows
    yield now.missing - was.missing, versions.new.rows - versions.old.rows
    yield now.missing, versions.new.rows
