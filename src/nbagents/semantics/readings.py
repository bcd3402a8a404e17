"""What is done about each trap, in words."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, partial
from itertools import takewhile
from math import isfinite
from typing import Any

from nbagents.records.semantics import EXTREME_ROWS, LEFT_OUT, Lifting, Trap
from nbagents.records.tables import Table
from nbagents.semantics.label_roles import folded
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statement_shape import is_named_by_when
from nbagents.semantics.traps.extreme_rows import extreme_rows
from nbagents.semantics.traps.specimen import Specimen
from nbagents.semantics.version_names import names_only_a_version
from nbagents.sources.reading_notes import Phrase, amount, excerpt, in_words, listed, phrase

SHARED_KEYS = ("per", "also_per", "sign")
"""Those whose reading holds alike for the columns of all periods."""


def reading(column: str, key: str, value: Any, details: Mapping[str, Any]) -> Phrase:
    """One value of a key as a sentence. `details` are the column's other keys."""
    match key:
        case "duplicates":
            return phrase(f"read.duplicates_{value}")
        case "add":
            return phrase(f"read.{value or 'mean'}", column=column, by=details.get("key") or "")
        case _ if not value:
            return phrase("read.all_rows" if key == "leave_out" else f"read.no_{key}", column=column)
        case "leave_out" if value == [LEFT_OUT]:
            return phrase("read.left_out_too", column=column)
        case "leave_out":
            return phrase(
                "read.leave_out", column=column, labels=listed(excerpt(str(each)) for each in value)
            )
        case "missing":
            return phrase("read.missing", column=column, marks=listed(map(str, value)))
        case "sign":
            labels = listed(excerpt(str(label)) for label in details["negative"])
            return phrase("read.sign", column=column, labels=labels)
        case "also_per":
            return phrase("read.per", column=column, other=value)
        case "compare_within":
            return phrase("read.compare_within", by=list(value), within=list(value.values()))
    return phrase(f"read.{key}", column=column, other=value)


def said_once(traps: Iterable[Trap]) -> Iterable[Trap]:
    """One trap for a reading that holds alike for many columns, named as "Jan Actual … Aug Budget"."""

    def renamed(trap: Trap, name: str) -> Trap:
        said = {
            key: [p | {"column": name} if "column" in p else p for p in getattr(trap, key)]
            for key in ("evidence", "reading")
        }
        return trap.model_copy(update=said | {"affects": []})

    alike: dict[object, list[Trap]] = {}
    for place, trap in enumerate(traps):
        is_shared = trap.key in SHARED_KEYS and trap.basis == "usual" and is_named_by_when(trap.column)
        is_shared = is_shared and not names_only_a_version(trap.column)
        is_shared = is_shared or trap.kind == "given_weight"
        words = trap_in_words(renamed(trap, "")) if is_shared else place
        alike.setdefault((trap.table, words), []).append(trap)
    for first, *rest in alike.values():
        yield renamed(first, f"{first.column} … {rest[-1].column}") if rest else first


def what_it_leaves_out(
    counted: CountedTables, table: Table, column: str, key: str, *, with_total: bool
) -> list[Phrase]:
    """For a rule that drops rows: how many, and perhaps the main total without the rule.

    A row that several rules drop counts under the first, so that the counts add up.
    """
    meaning = counted.semantics.of(table.name)
    rules = [("duplicates", "")] if meaning.duplicates == "drop" else []
    rules += [("leave_out", name) for name, labels in meaning.leave_out.items() if labels]
    if (key, column) not in rules:
        return []
    before_repeats = takewhile(lambda item: item[1].add != "once_per", meaning.measures.items())
    main = next(
        (name for name, m in before_repeats if m.add == "sum" and not (m.kept_apart_by or m.sign)), None
    )
    under = cache(partial(_rows_and_total, counted, table, main))
    place = rules.index((key, column))
    count = under(*rules[:place])[0] - under(*rules[: place + 1])[0]
    columns = {each.name: each for each in table.columns}
    if key == "leave_out" and not count:
        label, labels = str(meaning.leave_out[column][0]), columns[column].labels
        if folded(label) not in map(folded, labels) and (close := get_close_matches(label, labels, n=1)):
            return [phrase("read.no_such_label", label=excerpt(close[0]))]
    if main and count and with_total:
        rows, figure = under(*rules[:place], *rules[place + 1 :])
        if figure is not None and isfinite(figure) and figure != under(*rules)[1]:
            # A later rule may still drop some of them.
            said = "other_total" if rows - under(*rules)[0] == count else "total_without_rule"
            total = amount(figure, meaning.measures[main].unit or columns[main].unit)
            return [phrase(f"read.{said}", count=count, column=main, total=total)]
    return [phrase("read.rows", count=count)]


def _rows_and_total(
    counted: CountedTables, table: Table, measure: str | None, *rules: tuple[str, str]
) -> tuple[int, float | None]:
    """With only these of the table's rules for rows, each given by its key and column."""
    semantics, quote = counted.semantics.model_copy(deep=True), counted.backend.dialect.quote
    meaning = semantics.tables[table.name]
    meaning.duplicates = "drop" if ("duplicates", "") in rules else "keep"
    meaning.leave_out = {name: meaning.leave_out[name] for key, name in rules if key == "leave_out"}
    total = f"sum(CAST({quote(measure)} AS DOUBLE))" if measure else "NULL"
    query = f"SELECT count(*) AS n, {total} AS total FROM {quote(table.name)}"
    [found] = replace(counted, semantics=semantics).aggregate(query).to_pylist()
    return found["n"], found["total"]


def count_again(traps: list[Trap], counted: CountedTables) -> None:
    """Brings the traps' counts, of rows left out and of extreme ones, in line with a period's reach."""
    traps[:] = [
        trap for trap in traps if not (trap.kind == EXTREME_ROWS and trap.table in counted.cutoff.tables)
    ]
    for table in counted.backend.tables.values():
        traps += extreme_rows(Specimen(table, counted)) if table.name in counted.cutoff.tables else []
    for trap in traps:
        if trap.key in ("leave_out", "duplicates") and trap.table in counted.cutoff.tables:
            table, with_total = counted.backend.tables[trap.table], trap.basis != "proven"
            trap.reading[1:] = what_it_leaves_out(
                counted, table, trap.column, trap.key, with_total=with_total
            )


def about_columns(trap: Trap, columns: Collection[str]) -> Trap:
    """Without its other total, unless that is of one of these columns."""
    said = [
        phrase("read.rows", count=each["count"])
        if "total" in each and each["column"] not in columns
        else each
        for each in trap.reading
    ]
    return trap.model_copy(update={"reading": said})


def trap_in_words(trap: Trap, language: str = "en", *, liftings: Sequence[Lifting] = ("",)) -> str:
    """What was seen, and what is done about it: by the rule, and by calculations that do without it."""
    basis = [phrase(f"basis.{trap.basis}")] if trap.basis in ("open", "stated", "suggested") else []
    lifted = [phrase(f"read.{lifting}") for lifting in liftings if lifting and trap.key]
    by_rule = [*trap.reading, *basis] if len(lifted) < len(liftings) else []
    seen = trap.evidence or ([phrase("seen.usually", rule=trap.reading[0])] if all(liftings) else [])
    return in_words([*seen, *by_rule, *lifted], language, "sentence")
