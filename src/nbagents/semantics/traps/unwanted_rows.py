"""Rows that aren't records of their own: repeats, and sums of other rows."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice
from math import isclose, isfinite, prod

from babel import Locale

from nbagents.records.semantics import BLANK, Basis
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, are_versions, folded, labels_of, speaks_of
from nbagents.semantics.statement_lines import is_named_accounts
from nbagents.semantics.statement_shape import is_named_by_when
from nbagents.semantics.traps.balances import columns_of_balances
from nbagents.semantics.traps.specimen import BIG, Specimen, Suspicion
from nbagents.sources.line_names import leaning_of_line
from nbagents.sources.reading_notes import excerpt, listed, phrase

MANY_REPEATS = 0.02
"""Of the rows. Fewer, with no id to prove them, are pointed out and kept."""
MOST_GROUPS, MOST_LINES = 1000, 14
ROUNDING = 0.005
_VAGUE_TOTALS = ("all", "national", "global", "worldwide", "nationwide")
"""These also name a kind of campaign, audience or brand."""
_LANGUAGES = ("en", "de", "es", "fr", "pt", "ja", "ko", "zh")


def duplicates(specimen: Specimen) -> Iterator[Suspicion]:
    """Rows that are the same in every column, where chance can't account for that."""
    table = specimen.table
    most = max(column.distinct for column in table.columns)
    if not table.rows / 5 <= most < table.rows or len(table.columns) < 2:
        return
    if most < 0.9 * table.rows > BIG and not _repeats_in_a_slice(specimen):
        return
    if (distinct := specimen.as_read().count_distinct(table.columns)) == table.rows:
        return
    repeats = table.rows - distinct
    ids = [
        column
        for column in table.columns
        if column.distinct == distinct and roles.may_identify(column, table)
        # In a list of sales, a product's id may recur with the same price.
        if roles.is_own_id(column, table) or not roles.says(column, "entity")
        if roles.is_named_id(column) or (specimen.meaning.time and distinct >= 30)
    ]
    # In a handful of rows, one repeat may as well be an order with two equal lines.
    if ids and (specimen.meaning.time or 2 * distinct >= table.rows) and (repeats > 2 or distinct >= 30):
        evidence = phrase("seen.same_ids", count=repeats, column=ids[0].name)
        yield Suspicion("", "duplicates", "drop", "proven", evidence, ["keep"], {"one_row_is": [ids[0].name]})
        return
    # Rows match by chance if the labels have few combinations, or if many more match in all columns but one.
    cells = prod(max(c.distinct, 1) for c in table.columns if c not in specimen.measures[:2])
    varied = max(specimen.measures or table.columns, key=lambda column: column.distinct)
    near = distinct - specimen.as_read().count_distinct([c for c in table.columns if c is not varied])
    by_labels = 0 if near else table.rows**2 / 2 / cells
    if repeats > max(near * min(1, 10 / max(varied.distinct, 1)), 3 * by_labels):
        basis: Basis = "open" if ids or repeats >= max(3, MANY_REPEATS * table.rows) else "usual"
        yield Suspicion("", "duplicates", "keep", basis, phrase("seen.same_rows", count=repeats), ["drop"])


def _repeats_in_a_slice(specimen: Specimen) -> bool:
    """Looks at a sixteenth of the keys, which would show any repeats that are many enough to matter."""
    varied = sorted(specimen.table.columns, key=lambda column: -column.distinct)[:4]
    fingerprint, cells = specimen.dialect.fingerprint, list(map(specimen.quote, varied))
    [(repeats,)] = specimen.as_read().select(
        [f"count(*) - count(DISTINCT {fingerprint}({', '.join(cells)}))"],
        f"WHERE {fingerprint}({cells[0]}) % 16 = 0",
    )
    return bool(repeats)


def aggregates(specimen: Specimen) -> Iterator[Suspicion]:
    """A label such as "All regions", whose rows are the sum of the others."""
    meaning = specimen.meaning
    periods = [column for column in specimen.table.columns if column.name in meaning.periods[-2:]]
    measures = [*specimen.measures[:3], *periods]
    balances = columns_of_balances(specimen)
    columns = [
        column
        for column in specimen.table.columns
        if column.type == "text" or (column.type == "integer" and column in specimen.labels)
        if 3 <= column.distinct + bool(column.missing) <= MOST_GROUPS and not column.personal
        if not are_versions(column.labels) and column.name not in balances
    ][:8]
    # A big table of single records, unlike a cross-table, would name a total row as such.
    cells_possible = prod(
        c.distinct for c in specimen.table.columns if c in columns or c.name == meaning.time
    )
    if specimen.table.rows > BIG and (meaning.one_row_is or specimen.table.rows > 2 * cells_possible):
        columns = [
            column for column in columns if not column.is_small or any(map(_names_a_total, column.labels))
        ]
    if not measures or not columns:
        return
    cells = [
        f"coalesce({specimen.quote(column)}, '{BLANK}')" if column.type == "text" else specimen.quote(column)
        for column in columns
    ]
    sums = [f"sum(CAST({specimen.quote(measure)} AS DOUBLE))" for measure in measures]
    groups = specimen.select(
        [*cells, "count(*)", *sums], f"GROUP BY GROUPING SETS ({', '.join(f'({cell})' for cell in cells)})"
    )
    for place, column in enumerate(columns):
        by_label = {row[place]: row[len(columns) :] for row in groups if row[place] is not None}
        rows = {label: figures[0] for label, figures in by_label.items()}
        totals = {
            measure.name: {label: figures[number] or 0 for label, figures in by_label.items()}
            for number, measure in enumerate(measures, 1)
            if measure is not column and all(isfinite(figures[number] or 0) for figures in by_label.values())
        }
        found = (_aggregate(specimen, column.name, name, rows, sums) for name, sums in totals.items())
        if suspicion := next(filter(None, found), None) or _named_aggregate(column.name, rows):
            yield suspicion
        else:
            yield from _subtotals(specimen, column.name, totals)


def _aggregate(
    specimen: Specimen, column: str, measure: str, rows: dict[str, int], totals: dict[str, float]
) -> Suspicion | None:
    if len(totals) < 3 or totals[top := max(totals, key=lambda label: abs(totals[label]))] == 0:
        return None
    is_named, others = _names_a_total(top), [label for label in totals if label != top]
    if rows[top] > max(rows[label] for label in others):
        return None

    def found(labels: list[str], basis: Basis, key: str) -> Suspicion:
        evidence = phrase(f"seen.{key}", column=column, label=excerpt(str(top)))
        return Suspicion(column, "leave_out", sorted(labels), basis, evidence, [[]])

    def add_up(labels: list[str]) -> bool:
        return isclose(totals[top], sum(totals[label] for label in labels), rel_tol=ROUNDING)

    if add_up(others) and (is_named or _adds_up_in_parts(specimen, column, measure, top, others)):
        if not is_named and _may_be_income(specimen, column, str(top), others):
            evidence = phrase("seen.sum_of_others", column=column, label=excerpt(str(top)))
            alike = [name for name in specimen.meaning.measures if is_named_by_when(name) and name != measure]
            return Suspicion(measure, "per", column, "proven", evidence, [None], alike=alike)
        return found([top], "proven", "sum_of_others")
    is_cross_table = len(set(rows.values())) == 1 and len(set(totals.values())) > 3
    if is_cross_table and sum(totals[label] for label in others) == totals[top] > 100:
        return found([top], "open", "sum_of_others")
    # "World" may stand beside continents too. A mere name, as in "All Saints", isn't far above the rest.
    typical = sorted(abs(totals[label]) / rows[label] for label in others)[len(others) // 2]
    if not is_named or abs(totals[top]) / rows[top] < 1.5 * typical:
        return None
    wholes = [label for label in others if among([label], "total") or _names_a_bloc(label)]
    parts = [label for label in others if label not in wholes]
    if len(parts) < 2:
        wholes, parts = [], others
    if add_up(parts):
        return found([top, *wholes], "proven", "sum_of_others")
    # A total can exceed its parts, if some aren't listed. It falls short of them only if they overlap.
    is_plain = folded(top) in labels_of("total") and folded(top) not in _VAGUE_TOTALS
    if abs(totals[top]) > abs(sum(totals[label] for label in parts)):
        return found([top, *wholes], "usual" if is_plain else "open", "named_total")
    return found([top, *wholes], "open", "named_total") if is_plain else None


def _may_be_income(specimen: Specimen, column: str, top: str, others: list[str]) -> bool:
    """Income is the sum of the costs and of what is left of it, and is no total row."""
    accounts = any(c.name == column and is_named_accounts(c) for c in specimen.table.columns)
    leaning, rest = leaning_of_line(top), [leaning_of_line(str(label)) for label in others]
    return leaning >= 0 and max(rest) <= 0 and (accounts or leaning > 0 or min(rest) < 0)


def _subtotals(specimen: Specimen, column: str, totals: dict[str, dict[str, float]]) -> Iterator[Suspicion]:
    """A label that is the sum of just a few others. Then no sum over all of them is right."""
    for measure, sums in (item for item in totals.items() if len(item[1]) <= MOST_LINES):
        trials = (
            (whole, parts) for size in (2, 3, 4) for parts in combinations(sums, size) for whole in sums
        )
        matches = (
            (whole, parts)
            for whole, parts in trials
            if whole not in parts and all(map(sums.get, parts))
            if isclose(sums[whole], sum(sums[part] for part in parts), rel_tol=ROUNDING / 100)
        )
        for whole, parts in islice(matches, 3):
            if _adds_up_in_parts(specimen, column, measure, whole, parts):
                labels = [excerpt(str(part)) for part in parts]
                evidence = phrase("seen.subtotal", column=column, label=excerpt(str(whole)), parts=labels)
                yield Suspicion(measure, "per", column, "proven", evidence, [None])
                break


def _adds_up_in_parts(
    specimen: Specimen, column: str, measure: str, label: str, parts: Sequence[str]
) -> bool:
    """Grand totals can agree by chance. Those of every period, or of every other group, can't."""
    others = [other.name for other in specimen.labels if other.name != column]
    if not (part := specimen.meaning.time or next(iter(others), None)):
        return False
    tests = (specimen.rules.is_among(column, labels, specimen.dialect) for labels in ([label], parts))
    sums = specimen.select(
        [f"sum(CASE WHEN {test} THEN {specimen.quote(measure)} END)" for test in tests],
        f"GROUP BY {specimen.quote(part)} LIMIT {MOST_GROUPS}",
    )
    agree = [isclose(own, rest or 0, rel_tol=ROUNDING) for own, rest in sums if own]
    return len({round(own) for own, _ in sums if own}) > 2 and sum(agree) >= 0.9 * len(agree)


def _named_aggregate(column: str, rows: dict[str, int]) -> Suspicion | None:
    """Rates and means don't add up. A "Total" with a row wherever the others have one is still no group."""
    named = [label for label in among(rows, "total") if folded(label) not in _VAGUE_TOTALS]
    if not named or len(rows) < 3 or len(set(rows.values())) > 1:
        return None
    evidence = phrase("seen.named_total", column=column, label=listed(map(excerpt, named)))
    return Suspicion(column, "leave_out", sorted(named), "usual", evidence, [[]])


def _names_a_total(label: str) -> bool:
    words = folded(label).split() or [""]
    return not labels_of("total").isdisjoint([" ".join(words), words[0], words[-1]])


def _names_a_bloc(label: str) -> bool:
    return folded(label) in _regions() or speaks_of(label, labels_of("bloc"))


@cache
def _regions() -> frozenset[str]:
    """CLDR numbers the continents and their parts, and gives countries letters."""
    names = (Locale(language).territories for language in _LANGUAGES)
    return frozenset(folded(name) for places in names for code, name in places.items() if code.isdigit())
