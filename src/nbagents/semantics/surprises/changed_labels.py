"""Labels that are now spelt otherwise. A category that comes or goes is ordinary, and is let be."""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher

from nbagents.records.semantics import Semantics
from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import folded, speaks_of
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statements import as_item, place_of
from nbagents.semantics.surprises.table_versions import Surprise, TableVersions, as_option
from nbagents.sources.snapshots.series_names import series_name

MOST_LABELS = 500
NEARLY_ALL = 0.8


def respelt_labels(versions: TableVersions) -> Iterator[Surprise]:
    """A filter on the old spelling would miss the new one, and so would its check."""
    said = [*versions.scripts_say, *(m.means + " " + m.sql for m in versions.old_semantics.metrics.values())]
    for was, now in _label_columns(versions):
        old, new = _labels(versions, was, now)
        rules = _rules(versions, was.name)
        latest = new[-1]
        for label in sorted(set().union(*new) - set(old)):
            # Rules match in any case, and a script's filter does not.
            kept = {str(each).strip().lower() for labels in rules.values() for each in labels}
            for (column, key), labels in rules.items() if label.strip().lower() not in kept else ():
                stated = versions.stated.get(place_of(versions.new, column, key), ())
                named = [str(each) for each in labels]
                if like := _former(label, named, latest) if label not in stated else "":
                    item = as_item(versions.new.name, column, key, [*labels, label])
                    yield _respelt(
                        versions, was, like, label, {"Treat both alike": as_option("--means", item)}
                    )
                    break
            else:
                like = _former(label, old, latest) if was.name in versions.used else ""
                is_ruled = any(label in versions.stated.get(place_of(versions.new, *at), ()) for at in rules)
                is_left_out = like.strip().lower() in kept
                if like and not (is_ruled or is_left_out) and _is_named(like, label, said):
                    yield _respelt(versions, was, like, label, {})


def replaced_labels(versions: TableVersions) -> Iterator[Surprise]:
    """A column whose labels are nearly all new has been translated, recoded or mixed up with another."""
    for was, now in _label_columns(versions):
        # Labels that seldom recur, as names and ids do, are new in any month.
        recurrence = 10 if roles.is_named_id(was) or not was.is_small else 2 if was.distinct < 5 else 5
        is_grouping = was.distinct > 1 and versions.old.rows - was.missing >= max(
            6, was.distinct * recurrence
        )
        if not is_grouping or was.name not in {*versions.used, *versions.old_meaning.leave_out}:
            continue
        old, new = _labels(versions, was, now)
        # Months, weeks and batches are new each time.
        known = set(old) | {_series(label) for label in old}
        for labels in new:
            unknown = [label for label in labels if not {label, _series(label)} & known]
            if len(unknown) >= max(2, len(old) / 2, NEARLY_ALL * len(labels)):
                yield Surprise(
                    f"{versions.new.source}: nearly all labels of {was.name} are new. "
                    f"It had {_some(old)}, and now has {_some(unknown)}.",
                    versions.subject(was.name, "labels"),
                )
                break


def _label_columns(versions: TableVersions) -> Iterator[tuple[Column, Column]]:
    parts = getattr(versions.new.origin, "column", "")
    for was, now in versions.columns:
        is_text = was.type == now.type == "text" and not (was.personal or now.personal) and was.name != parts
        is_known = was.is_small or (versions.before and was.distinct <= MOST_LABELS)
        matters = was.name in versions.used or _rules(versions, was.name)
        if is_text and is_known and matters and now.distinct <= 2 * MOST_LABELS:
            yield was, now


def _labels(versions: TableVersions, was: Column, now: Column) -> tuple[list[str], list[list[str]]]:
    """The old labels, and the new ones of each set of rows. Those of rows that are left out count."""

    def query(tables: CountedTables, rows: str) -> list[str]:
        name, as_read = versions.quote(was.name), CountedTables(tables.backend, Semantics())
        found = as_read.select(versions.new.name, [name], f"WHERE {name} IS NOT NULL AND {rows} GROUP BY 1")
        return sorted(str(label) for (label,) in found)

    old = query(versions.before, "true") if versions.before and not was.is_small else was.labels
    if now.is_small and set(now.labels) <= set(old):
        return old, [now.labels]
    return old, [query(versions.now, rows) for rows in versions.row_sets]


def _rules(versions: TableVersions, name: str) -> dict[tuple[str, str], list[str]]:
    """The lists of a column's labels in the semantics, by the column and key that hold them."""
    meaning = versions.old_meaning
    rules = {(name, "leave_out"): meaning.leave_out.get(name, [])}
    rules |= {(measure, "negative"): m.negative for measure, m in meaning.measures.items() if m.sign == name}
    return {place: list(map(str, labels)) for place, labels in rules.items() if labels}


def _former(label: str, old: Iterable[str], present: Collection[str]) -> str:
    """The old label that a new one is another spelling of. It takes less if that one has vanished."""
    return next((each for each in old if _is_respelling(label, each, each not in present)), "")


def _is_respelling(new: str, old: str, has_vanished: bool) -> bool:
    one, other = (re.sub(r"([^\W\d])\1+", r"\1", re.sub(r"[\W_]+", "", folded(text))) for text in (new, old))
    # Plan A and Plan B, or Store 1 and Store 2, are two things.
    marks = [re.findall(r"\d+|\b\w{1,2}\b|[+#<>]", folded(text)) for text in (new, old)]
    if marks[0] != marks[1] and (one != other or re.search(r"[+#<>]", new + old)):
        return False
    shorter, longer = sorted((one, other), key=len)
    if one == other or len(shorter) < 4 or one[0] != other[0]:
        return one == other
    steps = SequenceMatcher(None, one, other).get_opcodes()
    edits = sum(max(b - a, d - c) for kind, a, b, c, d in steps if kind != "equal")
    is_slip = edits == 1 or (
        edits == 2 and (sorted(one) == sorted(other) or (has_vanished and len(shorter) > 9))
    )
    return (is_slip and len(shorter) > 4) or (has_vanished and longer.startswith(shorter))


def _is_named(old: str, new: str, said: Collection[str]) -> bool:
    """Whether the work names the old spelling, and hasn't been given the new one."""
    return new not in said and any(old == text or (" " in text and speaks_of(text, [old])) for text in said)


def _respelt(
    versions: TableVersions, column: Column, old: str, new: str, options: dict[str, str]
) -> Surprise:
    missed = "a rule names" if options else "the analysis names"
    cure = "" if options else " If they are one, correct the data or the scripts and their checks."
    return Surprise(
        f"{versions.new.source}: {column.name} now has {new!r}, which looks like {old!r}, "
        f"the label that {missed}.{cure}",
        versions.subject(column.name, "labels"),
        options,
    )


def _series(label: str) -> str:
    name = series_name(label)
    return f"#{name.pattern}" if name.numbers else label


def _some(labels: list[str]) -> str:
    return ", ".join(repr(label[:40]) for label in labels[:3]) + (" and more" if labels[3:] else "")
