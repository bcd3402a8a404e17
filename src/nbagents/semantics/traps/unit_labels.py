"""Telling a column of units of measure from one of business units, wards or flats."""

import re

from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, folded, labels_of, speaks_of
from nbagents.semantics.traps.specimen import Specimen

_UNIT_SIGN = r"[%‰°µμ²³Ω]|^(?![A-Z][a-z]{2})[a-zA-Z\d^*]{0,5}[a-z\d]/\w{1,4}$|^[a-z]{1,2}[A-Z][a-z]?$"
"""As in mg/dL and kPa, but not Med/Surg."""


def in_units_of(specimen: Specimen, column: Column, numbers: list[Column]) -> list[Column]:
    """Those of these numbers whose unit of measure the column gives."""
    quantities = [c for c in numbers if roles.says(c, "quantity") and not roles.says(c, "money", "price")]
    unknown = unknown_numbers(numbers)
    readings = [c for c in numbers if roles.says(c, "value") or _is_named(c, "reading")]
    if not _holds_units(specimen, column, readings):
        return []
    if quantities and not any(_is_named(c, "reading") for c in readings):
        return quantities
    main = readings or unknown[:1] or (numbers if len(numbers) == 1 else [])
    # A result's limits are in its unit too.
    others = [c for c in numbers if c not in main and not roles.says(c, "money", "price")]
    return main + [
        c for c in others if _is_named(c, "bound") or (c in unknown and _differs(specimen, c, column))
    ]


def unknown_numbers(numbers: list[Column]) -> list[Column]:
    """Those whose names don't say what they hold."""
    return [
        c for c in numbers if not roles.says(c, "money", "quantity", "relative", "level", "total", "notable")
    ]


def what_is_measured(specimen: Specimen, unit: Column) -> Column | None:
    """A column such as Test, each of whose labels has one unit. Two tests in percent don't mix either."""
    named = (
        c
        for c in specimen.table.columns
        if c.type == "text" and unit.distinct <= c.distinct <= 300 and folded(c.name) in labels_of("measured")
    )
    return next((c for c in named if specimen.count_distinct([c, unit]) < 2 * c.distinct), None)


def _holds_units(specimen: Specimen, column: Column, readings: list[Column]) -> bool:
    labels, known = column.labels, among(column.labels, "unit")
    # Sizes S, M and L look like seconds, metres and litres.
    if len(known) == len(labels) and any(len(label) > 1 for label in known):
        return True
    if folded(column.name) in labels_of("unit_of_measure"):
        return True
    if not roles.says(column, "unit") or _are_places(column):
        return False
    if known or any(re.search(_UNIT_SIGN, label) for label in labels):
        return True
    if any(
        not roles.says(word, "unit", "value") and not _is_named(word, "reading") for word in _words(column)
    ):
        return False
    return any(roles.says(c, "value") or _differs(specimen, c, column) for c in readings)


def _are_places(column: Column) -> bool:
    """Whether its name or half of its labels are those of an organisation's parts, or of flats."""
    letters = "".join(sorted(column.labels)).lower()
    places = [
        label
        for label in column.labels
        if speaks_of(label, labels_of("organisation"))
        or re.fullmatch(r"#?\d+-?[A-Z]?|[A-Z]\w*[ -]?\d+", label)
        if not among([label], "unit")
    ]
    is_lettered = len(letters) == len(column.labels) > 2 and "abcdefghijklmnopqrstuvwxyz".startswith(letters)
    return is_lettered or 2 * len(places) >= len(column.labels) or _is_named(column, "organisation")


def _differs(specimen: Specimen, number: Column, unit: Column) -> bool:
    """Whether the number is of quite another size under one label than under another."""
    size = f"abs(CAST({specimen.quote(number)} AS DOUBLE))"
    groups = specimen.select(
        [f"avg({size})", f"min({size})", f"max({size})"],
        f"GROUP BY {specimen.quote(unit)} HAVING count({size}) > 2",
    )
    if len(groups) < 2:
        return False
    (low, _, top_of_low), (high, foot_of_high, _) = min(groups), max(groups)
    return bool(high > 10 * low or (high > 2 * low and foot_of_high > top_of_low))


def _words(named: Column | str) -> list[str]:
    return roles.words_in(named if isinstance(named, str) else named.name)


def _is_named(named: Column | str, kind: str) -> bool:
    return speaks_of(" ".join(_words(named)), labels_of(kind))
