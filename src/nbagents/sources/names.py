"""Names of tables and columns that pandas and SQL both accept."""

import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import count

from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.sources.snapshots.engines import engine_for
from nbagents.workspace.storage import WINDOWS_DEVICES

MADE_UP = re.compile(r"\bcolumn_\d+\b")
"""The name that a column gets for a blank heading."""


def table_name(text: str, taken: Collection[str] = ()) -> str:
    """An identifier that isn't taken. Letters of any script stay, since Python and SQL accept them."""
    folded = unicodedata.normalize("NFKC", text).lower()
    words = "".join(char if f"_{char}".isidentifier() else "_" for char in folded).split("_")
    name = "_".join(filter(None, words))[:60].rstrip("_") or "data"
    if not name.isidentifier():
        name = f"table_{name}"
    if name in _reserved():
        name = f"{name}_table"
    return _unused(name, taken)


def column_names(written: Iterable[str | None]) -> list[str]:
    """Tidy, distinct names. SQL ignores case, so `Total` and `total` count as the same name."""
    tidied = [tidy(name or "") or f"column_{number}" for number, name in enumerate(written, 1)]
    taken, seen, names = {name.lower() for name in tidied}, set(), []
    for name in tidied:
        if name.lower() in seen:
            name = _unused(name, taken)
            taken.add(name.lower())
        seen.add(name.lower())
        names.append(name)
    return names


def tidy(text: str) -> str:
    return " ".join(re.sub("[\0\ufeff\u200b]", "", unicodedata.normalize("NFC", text)).split())


def loose(name: str) -> str:
    """Equal for `ship-city`, `Ship City` and `ship_city`."""
    return re.sub(r"[\s_-]+", "", tidy(name).casefold())


def words_of(name: str) -> str:
    """`customerID` and `customer_id` as `customer id`."""
    return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower().strip()


def excluded_columns(
    tables: Sequence[Collection[str]], names: Sequence[str], exclude: Sequence[str], earlier: Sequence[Table]
) -> list[set[str]]:
    """Each table's columns that `--exclude` means. A misspelling is refused, or its column would be sent."""
    wanted = {loose(name) for name in [*exclude, *(name for table in earlier for name in table.excluded)]}
    used = {loose(name) for table in earlier for name in table.excluded}
    excluded: list[set[str]] = []
    for columns, table in zip(tables, names, strict=True):
        excluded.append(set())
        present = set(map(loose, columns))
        for name in columns:
            # A second column of the same name has had a number added.
            first = re.sub(r"_\d+$", "", name)
            forms = [name, first] if loose(first) in present else [name]
            spellings = {loose(scope + form) for scope in ("", f"{table}:", f"{table}.") for form in forms}
            if spellings & wanted:
                excluded[-1].add(name)
                used |= spellings
    for name in exclude:
        if loose(name) not in used:
            close = get_close_matches(name, [name for columns in tables for name in columns], n=3, cutoff=0)
            raise InputError(
                f"--exclude {name}: there is no such column. The closest are {', '.join(close)}."
            )
    return excluded


def _unused(name: str, taken: Collection[str]) -> str:
    options = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(option for option in options if option.lower() not in taken)


@cache
def _reserved() -> frozenset[str]:
    query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'"
    with engine_for() as connection:
        in_sql = [word for (word,) in connection.execute(query).fetchall()]
    return frozenset([*in_sql, *keyword.kwlist, *WINDOWS_DEVICES])
