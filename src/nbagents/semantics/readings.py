"""What is done about each trap, in words."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from math import isfinite
from typing import Any

from nbagents.records.semantics import Lifting, Trap
from nbagents.records.tables import Table
from nbagents.semantics.querying import CountedTables
from nbagents.sources.reading_notes import Phrase, excerpt, in_words, listed, phrase


def reading(column: str, key: str, value: Any, details: Mapping[str, Any]) -> Phrase:
    """One value of a key as a sentence. `details` are the column's other keys."""
    match key:
        case "duplicates":
            return phrase(f"read.duplicates_{value}")
        case "add":
            return phrase(f"read.{value or 'mean'}", column=column, by=details.get("key") or "")
        case _ if not value:
            return phrase("read.all_rows" if key == "leave_out" else f"read.no_{key}", column=column)
        case "leave_out":
            return phrase(
                "read.leave_out", column=column, labels=listed(excerpt(str(each)) for each in value)
            )
        case "missing":
            return phrase("read.missing", column=column, marks=listed(map(str, value)))
        case "sign":
            labels = listed(excerpt(str(label)) for label in details["negative"])
            return phrase("read.sign", column=column, labels=labels)
        case "compare_within":
            return phrase("read.compare_within", by=list(value), within=list(value.values()))
    return phrase(f"read.{key}", column=column, other=value)


def what_it_leaves_out(
    counted: CountedTables, table: Table, column: str, key: str, *, with_total: bool
) -> list[Phrase]:
    """For a rule that drops rows: how many, and perhaps the main total if they were counted."""
    meaning, quote = counted.semantics.of(table.name), counted.backend.dialect.quote
    drops_rows = {"leave_out": meaning.leave_out.get(column), "duplicates": meaning.duplicates == "drop"}
    if not drops_rows.get(key):
        return []
    main = next(
        (name for name, m in meaning.measures.items() if m.add == "sum" and not (m.per or m.sign)), None
    )
    total = f"sum(CAST({quote(main)} AS DOUBLE))" if main else "NULL"
    query = f"SELECT count(*) AS n, {total} AS total FROM {quote(table.name)}"
    lifted = counted.semantics.model_copy(deep=True)
    if key == "duplicates":
        lifted.tables[table.name].duplicates = "keep"
    else:
        del lifted.tables[table.name].leave_out[column]
    [without], [with_them] = (
        tables.aggregate(query).to_pylist() for tables in (counted, replace(counted, semantics=lifted))
    )
    count, figure = with_them["n"] - without["n"], with_them["total"]
    if key == "leave_out" and not count:
        labels = next(each.labels for each in table.columns if each.name == column)
        label = str(meaning.leave_out[column][0])
        if label not in labels and (close := get_close_matches(label, labels, n=1)):
            return [phrase("read.no_such_label", label=excerpt(close[0]))]
    if figure is None or not isfinite(figure) or not count or not with_total:
        return [phrase("read.rows", count=count)]
    figure = round(figure) if abs(figure) >= 1000 else round(figure, 2)
    return [phrase("read.other_total", count=count, column=main, total=figure)]


def count_again(traps: Iterable[Trap], counted: CountedTables) -> None:
    """Brings each trap's count of rows left out in line with the rows that a period reaches."""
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
        if each["phrase"] == "read.other_total" and each["column"] not in columns
        else each
        for each in trap.reading
    ]
    return trap.model_copy(update={"reading": said})


def trap_in_words(trap: Trap, language: str = "en", *, lifting: Lifting = "") -> str:
    """What was seen, and what is done about it: by the rule, or by a calculation that does without it."""
    basis = [phrase(f"basis.{trap.basis}")] if trap.basis in ("open", "stated", "suggested") else []
    done = [phrase(f"read.{lifting}")] if lifting and trap.key else [*trap.reading, *basis]
    seen = trap.evidence or ([phrase("seen.usually", rule=trap.reading[0])] if lifting else [])
    return in_words([*seen, *done], language, "sentence")
