"""What a column is good for, judged from its name and profile. In doubt, a number is averaged."""

import math
import re
from typing import Literal

from babel.numbers import is_currency

from nbagents.records.tables import Column, CombinedOrigin, Table
from nbagents.semantics.amount_names import is_named_as_an_amount
from nbagents.semantics.book_sides import debits_and_credits
from nbagents.semantics.label_roles import among
from nbagents.semantics.people import shown_columns
from nbagents.semantics.version_names import names_only_a_version
from nbagents.sources.name_meanings import name_says, vocabulary
from nbagents.sources.name_meanings import words_in as words_in

How = Literal["sum", "mean", "rate", "count"]

FEW_GROUPS = 30
LONGEST_LABEL = 60
YEARS = (1800, 2100)
_NAME_PART = re.compile(r".*\b(?:(?:first|last|given|family|middle|sur|fore) ?name|vorname|nachname|prénom)")


def says(named: Column | str, *kinds: str) -> bool:
    """Whether a name, or a column's, holds a word from one of these lists of vocabulary.yaml."""
    return name_says(named if isinstance(named, str) else named.name, *kinds)


def settled(table: Table) -> list[Column]:
    """The columns whose reading isn't in doubt. Code chooses only among these."""
    doubtful = {decision.column for decision in table.decisions if decision.unsettled}
    return [column for column in table.columns if column.name not in doubtful] or table.columns


def _is_number(column: Column) -> bool:
    return column.type in ("integer", "number") and column.minimum is not None and not column.personal


def _within(column: Column, lowest: float, highest: float) -> bool:
    return (
        _is_number(column) and lowest <= float(column.minimum or 0) <= float(column.maximum or 0) <= highest
    )


def is_year(column: Column) -> bool:
    return column.type == "integer" and _within(column, *YEARS) and says(column, "year")


def is_time(column: Column) -> bool:
    return (column.type in ("date", "datetime") and column.minimum is not None) or is_year(column)


def is_flag(column: Column) -> bool:
    zero_or_one = column.distinct == 2 and _is_number(column) and (column.minimum, column.maximum) == (0, 1)
    return column.type == "boolean" or zero_or_one


def yes_label(column: Column) -> str:
    """Of a text column with two labels, the one that says yes, or else the first. Empty for any other."""
    labels = sorted(column.labels) if column.type == "text" and column.distinct == 2 else []
    return next(iter([*among(labels, "affirmative"), *labels]), "")


def is_code(column: Column, table: Table) -> bool:
    """An id, postal code, year, coordinate or rank."""
    if any(join.column == column.name for join in table.joins):
        return True
    if is_flag(column) and not is_named_id(column):
        return False
    if is_price_unit(column):
        return True
    words = words_in(column.name) or [""]
    is_version = says(column, "actual", "budget") and ("fy" in words or names_only_a_version(column.name))
    if is_version and not (_within(column, 0, 53) or _within(column, *YEARS)):
        return False  # "FY Budget" is no year, and "Month Actual" no month.
    is_whole = column.type == "integer" and _is_number(column)
    ends_as_code = is_whole and words[-1] in vocabulary()["code_ending"]
    if says(column, "money", "quantity", "level", "notable", "total"):
        # The last word decides: "invoice amount" is a quantity and "sales rank" is not.
        is_rate = "per" in words or (words[-1] == "index" and not is_whole)
        names_things = words[-1] in vocabulary()["numbered"] and column.distinct <= 2 * FEW_GROUPS
        is_numbering = is_whole and ((names_things and not says(column, "relative")) or _is_a_run(column))
        return ends_as_code or is_numbering or (says(words[-1], "code") and not is_rate)
    if says(column, "code") or not is_whole:
        # With fractions, an index is one of prices or the like, and a position is an average.
        return says(column, "code") and (is_whole or not says(column, "graded"))
    if words[-1] in vocabulary()["numbered"] and not says(column, "relative", "counting"):
        return True
    run_together = words[-1].endswith(("id", "num", "type", "class", "nummer")) or (
        words[-1] in ("to", "by") and column.name[-1].isalpha()
    )
    is_long = 1e10 <= float(column.minimum or 0) > float(column.maximum or 0) / 1.5  # As a meter's number is.
    return (
        ends_as_code
        or run_together
        or is_long
        or _is_serial(column, table)
        or _within(column, 1900, YEARS[1])
    )


def is_price_unit(column: Column) -> bool:
    """The number of pieces that a price is for, as SAP gives it."""
    is_named = " ".join(words_in(column.name)) in ("price unit", "per", "preiseinheit", "peinh")
    return is_named and column.type == "integer" and not column.missing and _within(column, 1, 10_000)


def _is_a_run(column: Column) -> bool:
    """Large whole numbers that lie closer together than amounts ever do, as those of sales orders."""
    span = float(column.maximum or 0) - float(column.minimum or 0) + 1
    return column.distinct >= 20 and span <= 3 * column.distinct and float(column.minimum or 0) >= 20 * span


def _is_serial(column: Column, table: Table) -> bool:
    """Whole numbers that were handed out in turn: they repeat far less than amounts in so narrow a range."""
    rows, span = table.rows - column.missing, float(column.maximum or 0) - float(column.minimum or 0) + 1
    if rows >= 10 and column.distinct == rows and span <= rows * 1.5:
        return True
    by_chance = rows + span * math.expm1(-rows / span)
    repeats = rows - column.distinct
    return span <= rows * 20 and by_chance >= 12 and repeats <= min(by_chance / 4, rows / 20)


def is_named_id(named: Column | str) -> bool:
    last = (words_in(named if isinstance(named, str) else named.name) or [""])[-1]
    return says(named, "id") or last in ("no", "nr", "num", "number", "order", "invoice", "ticket")


def is_own_id(column: Column, table: Table) -> bool:
    """Whether a column is named as the id of its table's rows: `id`, or `customer_id` in customers."""
    stem = "".join(word for word in words_in(column.name) if not is_named_id(word))
    return is_named_id(column) and "".join(words_in(table.name)).startswith(stem.removesuffix("y"))


def may_identify(column: Column, table: Table) -> bool:
    """Whether a column's values could be ids."""
    if column.type == "integer" and not is_code(column, table):
        is_dense = 20 <= column.distinct >= (float(column.maximum or 0) - float(column.minimum or 0)) * 0.9
        return is_dense and not says(column, "money", "quantity", "level", "notable", "total", "relative")
    if column.type == "integer":
        return is_named_id(column) or not says(column, "code")
    return column.type == "text" and column.mean_length <= 40


def how_to_combine(column: Column | None) -> How:
    if column is None:
        return "count"
    # As Actual and Budget are, in a ledger that states its currency.
    currency = next(filter(is_currency, column.unit.split()), "")
    is_version = bool(currency) and names_only_a_version(column.name.replace(currency, ""))
    adds_up = is_version or is_named_as_an_amount(column)
    if is_flag(column) and not adds_up:
        return "rate"
    if says(column, "owed") and says(column, "money", "stock") and not says(column, "averaged"):
        return "sum"
    if says(column, "relative") or "unit" in words_in(column.name) or re.search("[%/]", column.unit):
        return "mean"
    return "sum" if says(column, "total") or (adds_up and not says(column, "level")) else "mean"


def can_measure(column: Column, table: Table) -> bool:
    return column.type == "boolean" or (_is_number(column) and not is_code(column, table))


def is_bare_weight(column: Column) -> bool:
    """Named as a weight and nothing else, or as a survey's."""
    words = [word for word in words_in(column.name) if not says(word, "survey", "weighting")]
    return len(words) == 1 and says(words[0], "weight") and not column.unit


def is_survey(table: Table) -> bool:
    return any(says(name, "survey") for name in (table.name, *(column.name for column in table.columns)))


def is_of_snapshots(table: Table) -> bool:
    """Whether its dates are named as those on which its rows were taken down."""
    return any(says(time, "snapshot") or words_in(time.name)[:2] == ["as", "of"] for time in times(table)[:1])


def is_held_at_a_date(column: Column, table: Table) -> bool:
    """A value or a number of pieces in a table of snapshots, unless it is named as a period's takings."""
    is_flow = says(column, "movement", "relative", "sale", "income_line", "cost_line", "one_way")
    return says(column, "value", "vague", "held") and not is_flow and is_of_snapshots(table)


def ageing_bands(table: Table) -> list[Column]:
    """The columns of an aged list of debts, such as Current, 31-60 and 90+, or 2 Months and Older."""
    numbers = [column for column in table.columns if _is_number(column)]
    ends = [column for column in numbers if column.name.lower() in ("current", "older")]
    spans = r"\b\d\d?\W+(?:30|60|90|120)\b|\b(?:60|9[01]|12[01]) ?\+"
    spans += r"|^\W*\d+\+? (?:month|day)s?\+?$" if ends else ""
    bands = [column for column in numbers if column in ends or re.search(spans, column.name.lower())]
    return bands if len(bands) > 3 or len(bands) - len(ends) > 2 else []


def lists_holders(table: Table) -> bool:
    """Whether it has one row for each account, loan, product or the like."""
    ids = (
        c
        for c in table.columns
        if c.distinct == table.rows > 1 and (is_named_id(c) or c.name.lower() == "sku")
    )
    # The last word decides: account_entries and "Loan payment ID" are of movements.
    names = (
        [word for word in words_in(c.name) if not is_named_id(word)] or words_in(table.name) for c in ids
    )
    return any(says(words[-1], "entity", "holder") for words in names if words)


def is_holding(column: Column, table: Table) -> bool:
    """A balance or a stock as it is now, in a table of those that hold it."""
    is_other = says(column, "movement", "averaged", "price", "running", "population")
    return says(column, "stock") and not is_other and lists_holders(table)


def is_of_purchases(table: Table) -> bool:
    names = [table.name, *(column.name for column in table.columns)]
    return any(says(name, "supplier") for name in names) and not any(says(name, "sale") for name in names)


def is_side_charge(column: Column) -> bool:
    """Freight, tax or a fee, but not an amount that is given with or without it."""
    return says(column, "side_charge") and not says(column, "with_charge")


def is_sum_of_the_amounts(column: Column, table: Table) -> bool:
    """As Total Claim is of Parts Cost and Labour Cost."""

    def total(of: Column) -> float:
        return (of.mean or 0) * (table.rows - of.missing)

    if not says(column, "total"):
        return False
    parts = [c for c in table.columns if c is not column and says(c, "money") and how_to_combine(c) == "sum"]
    return len(parts) > 1 and math.isclose(total(column), sum(map(total, parts)), rel_tol=0.01)


def nets_out(column: Column) -> bool:
    """Whether its gains and losses leave next to nothing, as a journal's do."""
    return abs(column.mean or 0) < min(-float(column.minimum or 0), float(column.maximum or 0)) / 1000


def is_once_for_each_key(column: Column, table: Table) -> bool:
    """Whether it has as many values as another column has ids, as a total on an order's first line does."""
    keys = (c for c in table.columns if not c.missing and c.type != "number")
    return bool(column.missing) and any(key.distinct == table.rows - column.missing for key in keys)


def measures(table: Table) -> list[Column]:
    """Numbers worth analysing, the one that the table is most likely about first."""

    def interest(column: Column) -> tuple[int, ...]:
        how = how_to_combine(column)
        gives_way = has_main_amount and is_side_charge(column)
        tests = [
            says(column, "headline"),
            how == "sum"
            and (says(column, "money") or is_sum_of_the_amounts(column, table) or is_the_total(column))
            and not gives_way,
            how == "rate" and says(column, "outcome"),
            says(column, "held_money") and not says(column, "averaged", "movement"),
            says(column, "value") and (how == "sum" or is_held_at_a_date(column, table)),
            has_answers and says(column, "answer"),
            how == "sum" and says(column, "total") and not gives_way,
            how != "rate" and says(column, "notable") and not is_trait(column),
            how == "sum",
            how != "rate" and column.distinct > 10,
            True,
        ]
        return (
            _is_sparse(column, table) and not is_once_for_each_key(column, table),
            tests.index(True),
            nets_out(column),
            says(column, "secondary") or is_side_charge(column),
            not says(column, "total"),
        )

    def is_the_total(column: Column) -> bool:
        """Beside amounts of money, a bare Total is one too."""
        is_bare = all(
            says(word, "total") and word != "subtotal" for word in words_in(column.name) or ["subtotal"]
        )
        return is_bare and any(says(other, "money") for other in usable)

    def is_trait(column: Column) -> bool:
        """As the average session's duration is beside Sessions, or the weather beside what it affects."""
        counts = {c.name.lower().removesuffix("s") for c in usable if how_to_combine(c) == "sum"}
        if counts and says(column, "weather"):
            return True
        return says(column, "averaged") and not counts.isdisjoint(words_in(column.name))

    usable = [column for column in settled(table) if can_measure(column, table)]
    has_answers = is_survey(table)
    has_main_amount = any(
        how_to_combine(c) == "sum" and says(c, "money", "total") and not is_side_charge(c) for c in usable
    )
    return sorted(
        (c for c in usable if c.distinct > 1 or (c.distinct and how_to_combine(c) == "sum")), key=interest
    )


def times(table: Table) -> list[Column]:
    usable = [column for column in settled(table) if is_time(column) and "birth" not in words_in(column.name)]

    def is_only_of_some(column: Column) -> bool:
        return _is_sparse(column, table) or bool(column.missing and says(column, "leaving_date", "ending"))

    return sorted(usable, key=lambda column: (is_only_of_some(column), is_year(column)))


def can_group(column: Column) -> bool:
    is_label = column.type in ("text", "boolean", "integer", "number")
    return is_label and column.personal in (None, "person") and column.distinct > 0


def groupings(table: Table) -> list[Column]:
    """Columns that split the rows into a few groups, the most telling first."""

    def fits(column: Column) -> bool:
        if column.type == "integer":
            few = FEW_GROUPS if is_code(column, table) else 0 if names_only_a_version(column.name) else 8
            is_amount = how_to_combine(column) == "sum" or says(column, "held_money", "accounts")
            fit = column.distinct <= few and not is_amount and not is_year(column)
        else:
            fit = column.type in ("text", "boolean") and column.distinct <= 2 * FEW_GROUPS
        return fit and column not in amounts and _is_label(column, table) and not _is_sparse(column, table)

    def interest(column: Column) -> tuple[bool, ...]:
        named = says(column, "grouping")
        return column.type != "text", column.distinct > FEW_GROUPS, not named, not 3 <= column.distinct <= 16

    amounts = debits_and_credits(table)
    return sorted(filter(fits, _showable(table)), key=interest)


def entities(table: Table) -> list[Column]:
    """Columns of many recurring names or ids, such as products and customers."""

    def fits(column: Column) -> bool:
        named = column.type == "text" or (
            column.type == "integer" and says(column, "entity") and is_code(column, table)
        )
        return named and column.distinct >= 20 and _is_label(column, table) and not _is_sparse(column, table)

    return sorted(filter(fits, _showable(table)), key=lambda c: (not says(c, "entity"), says(c, "code")))


def _showable(table: Table) -> list[Column]:
    shown = shown_columns(table)
    return [column for column in settled(table) if column.name in shown]


def _is_label(column: Column, table: Table) -> bool:
    recurs = 2 <= column.distinct <= max((table.rows - column.missing) * 0.7, min(table.rows, FEW_GROUPS))
    clock = bool(column.labels) and all(
        re.match(r"\d+[:/.-]\d+[:/.-]\d|\d+:\d\d", label) for label in column.labels
    )
    # Which monthly file a row is from only repeats its date, as does its month.
    is_source = isinstance(table.origin, CombinedOrigin) and table.origin.column == column.name
    is_month = column.name.lower() in vocabulary()["month_part"]
    is_month = is_month or (
        says((words_in(column.name) or [""])[-1], "period")
        and bool(column.labels)
        and all(re.search(r"(?i)(19|20)\d\d|fy ?\d\d", label) for label in column.labels)
    )
    if _NAME_PART.fullmatch(" ".join(words_in(column.name))):
        return False  # Those who share one have nothing else in common.
    if (is_source and times(table)) or (is_month and not all(map(is_year, times(table)))):
        return False
    return can_group(column) and recurs and column.mean_length <= LONGEST_LABEL and not clock


def _is_sparse(column: Column, table: Table) -> bool:
    return column.missing > table.rows / 2
