"""Rows for which nothing was sold, paid or taken."""

from collections.abc import Iterator

from nbagents.records.semantics import LEFT_OUT, Basis, Label
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.cleaning import own_labels
from nbagents.semantics.dated_tables import is_of_lines
from nbagents.semantics.endings import leaving_of, pipeline_of
from nbagents.semantics.label_roles import among, folded, holding, labels_of, speaks_of
from nbagents.semantics.traps.documents import not_yet_sold
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.reading_notes import excerpt, phrase

_AMOUNTS = ("money", "total", "price", "pieces", "value")


def void(specimen: Specimen) -> Iterator[Suspicion]:
    """Cancelled and void rows, in a table of amounts."""
    amounts = [column for column in specimen.measures if roles.says(column, *_AMOUNTS)]
    is_priced = bool(amounts) or _has_priced_lines(specimen)
    if pipeline_of(specimen.counted, specimen.table) or leaving_of(specimen.counted, specimen.table):
        return  # A cancelled deal or membership has ended, and is no mistake.
    names = [specimen.table.name, *(column.name for column in specimen.table.columns)]
    is_of_requests = any(roles.says(name, "absence", "claimed") for name in names)
    for column in specimen.table.columns:
        has_amounts = is_priced or (specimen.measures and among(column.labels, "paid", "done"))
        refused, early = (
            _refused(column, specimen.table, is_of_requests),
            not_yet_sold(column) if is_priced else [],
        )
        labels = [*dict.fromkeys([*_void_labels(column), *sorted([*refused, *early])])]
        if not (labels and (has_amounts or (refused and specimen.measures))):
            continue
        if roles.says(column, "reason") and not _voids_whole_rows(specimen):
            continue
        test = specimen.rules.is_among(column.name, labels, specimen.dialect)
        amount = next(map(specimen.quote, [*amounts, *specimen.measures]), "1")
        [(count, total)] = specimen.select(["count(*)", f"sum({amount})"], f"WHERE {test}")
        # Negative ones undo an earlier row, so both must stay.
        if count and (total or 0) >= 0:
            evidence = phrase(
                "seen.not_yet_sold" if early else "seen.void",
                column=column.name,
                labels=[excerpt(str(label)) for label in labels],
            )
            basis: Basis = "usual" if count < 0.6 * specimen.table.rows else "open"
            yield Suspicion(column.name, "leave_out", labels, basis, evidence, [[]])


def _has_priced_lines(specimen: Specimen) -> bool:
    semantics = specimen.counted.semantics
    links = (link for link in semantics.joins if link.ends[2] == specimen.table.name)
    lines = (semantics.of(link.ends[0]) for link in links if is_of_lines(link, semantics))
    is_of_events = bool(specimen.meaning.time) and not roles.says(specimen.table.name, "entity", "product")
    return is_of_events and any(roles.says(name, *_AMOUNTS) for each in lines for name in each.measures)


def lines_of_void_rows(specimen: Specimen) -> Iterator[Suspicion]:
    """A cancelled order's lines, which hold its amounts and don't say that it was cancelled."""
    counted = specimen.counted
    for link in counted.semantics.joins if counted.backend.gives_pandas else ():
        name, column, other, _ = link.ends
        is_own = name == specimen.table.name and is_of_lines(link, counted.semantics)
        if is_own and own_labels(counted.semantics.of(other)):
            evidence = phrase("seen.lines", table=name, other=other)
            yield Suspicion(column, "leave_out", [LEFT_OUT], "usual", evidence, [[]])


def _refused(column: Column, table: Table, is_of_requests: bool) -> list[str]:
    """Orders that failed, and leave or expenses that were not granted. A failed job still had its cost."""
    if not (column.type == "text" and column.is_small):
        return []
    if (
        is_of_requests
        and holding([column.name.rstrip("?")], "granted")
        and among(column.labels, "affirmative")
    ):
        return among(column.labels, "negative", "refused")
    if not roles.says(column, "status"):
        return []
    if is_of_requests and among(column.labels, "granted"):
        return among(column.labels, "refused")
    is_of_orders = roles.says(column, "purchase") or roles.says(table.name, "purchase")
    return among(column.labels, "unpaid") if is_of_orders and among(column.labels, "done") else []


def _voids_whole_rows(specimen: Specimen) -> bool:
    """Beside a status or a number of rejects, a reason for rejection only explains that."""
    others = (column for column in specimen.table.columns if not roles.says(column, "reason"))
    return not any(roles.says(column, "spoilt") or _void_labels(column) for column in others)


def payouts(specimen: Specimen) -> Iterator[Suspicion]:
    """A payment processor lists its transfers to the bank among the sales, with a minus."""
    named = {word: c for c in specimen.measures for word in roles.words_in(c.name)}
    amount = named.get("gross") or named.get("amount")
    if not (amount and {"fee", "net"} <= named.keys() and float(amount.minimum or 0) < 0):
        return
    for column in (
        c for c in specimen.table.columns if c.type == "text" and c.is_small and roles.says(c, "grouping")
    ):
        if 0 < len(labels := sorted(holding(column.labels, "moved"))) < column.distinct:
            evidence = phrase("seen.void", column=column.name, labels=list(map(excerpt, labels)))
            yield Suspicion(column.name, "leave_out", labels, "usual", evidence, [[]])


def _says_void(label: str, is_status: bool) -> bool:
    """Outside a column of statuses, "Cancellation fee" and "Noise cancelling" are things that are sold."""
    words = folded(label).replace("-", " ").split()
    has_word = any(word.startswith(tuple(labels_of("void"))) for word in words)
    is_plain = is_status or (len(words) == 1 and not words[0].endswith(("ion", "ing")))
    return (
        is_plain
        and (has_word or speaks_of(label, labels_of("void_anywhere")))
        and not among(words, "negation")
    )


def _void_labels(column: Column) -> list[Label]:
    if roles.is_flag(column):
        return [True if column.type == "boolean" else 1] if roles.says(column, "void") else []
    if column.missing and roles.says(column, "reason") and roles.says(column, "void", "rejection"):
        return [*sorted(column.labels)] if column.type == "text" and column.is_small else []
    kinds = column.distinct + bool(column.missing)  # A flag may be "Yes" or blank.
    if column.distinct == 1 and column.missing and column.minimum == 1 and roles.says(column, "void"):
        return [1]
    if column.missing and column.labels and roles.says(column, "void") and set(column.labels) <= {"L", "X"}:
        return [*sorted(column.labels)]  # SAP's marks for deletion.
    if column.type != "text" or not 2 <= kinds <= 15 or among(column.labels, "ongoing"):
        return []
    is_status = roles.says(column, "status") or bool(among(column.labels, "paid", "done"))
    labels = [label for label in column.labels if _says_void(label, is_status)]
    # "Test" is also the other group of an experiment, and "Draft" a beer.
    labels += among(column.labels, "unpaid") if among(column.labels, "paid") else []
    labels = labels or (among(column.labels, "affirmative") if roles.says(column, "void") else [])
    return [*sorted(labels)] if len(labels) < kinds else []
