"""Which measures the standard report gives beside its headline, and which it follows over time."""

from nbagents.discovery.scan.joining import column_at, time_of
from nbagents.records.insights import ColumnPath, Measure
from nbagents.semantics.book_sides import debits_and_credits
from nbagents.semantics.column_roles import nets_out, says
from nbagents.semantics.endings import is_ongoing_amount
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.traps.adding_up import order_of_entries
from nbagents.semantics.traps.specimen import Specimen

OTHER_AMOUNTS = 2


def followed_measure(measures: list[Measure]) -> Measure:
    """The headline, or its leavers. A share who have left, by the day they joined, only shows their age."""
    headline = measures[0]
    leavers = (m for m in measures if m.kind == "rows" and m.own_time and m.table == headline.table)
    return next(leavers, headline) if headline.is_outcome else headline


def beside_the_headline(
    counted: CountedTables, measures: list[Measure], unended: list[Measure]
) -> list[Measure]:
    """Further stated metrics and totals of money, a closing balance, and beside an average, a duration."""
    headline, *others = measures
    metrics = [measure for measure in others if measure.kind == "metric"]
    if headline.part and headline.part.name == "won":
        return metrics
    own = [measure for measure in others if measure.table == headline.table]
    if unended:  # What leavers paid or got is not totalled with the rest.
        given = [measure.columns[:1] for measure in unended]
        own = [m for m in own if m.columns[:1] not in given and (m.per or not is_ongoing_amount(m.name))]
    is_averaged = headline.kind == "column" and headline.add == "mean"
    spans = _spans_from(time_of(counted, headline), own) if is_averaged else []
    totals = _totals_of_money(counted, headline.table, own)[:OTHER_AMOUNTS]
    return [*metrics, *totals, *spans[:1], *_closing_balance(counted, own)]


def _closing_balance(counted: CountedTables, measures: list[Measure]) -> list[Measure]:
    """A bank statement has several balances a day, and only the rows' order tells which is the last."""
    for measure in measures:
        if (
            measure.kind == "column"
            and measure.add == "mean"
            and not measure.per
            and says(measure.name, "held_money")
        ):
            specimen = Specimen(counted.backend.tables[measure.table], counted)
            if order := order_of_entries(specimen, measure.columns[0].column):
                keep = list(specimen.meaning.leave_out)  # Rows that are no sales move it too.
                return [measure.model_copy(update={"add": "last", "row_order": order, "keep": keep})]
    return []


def _totals_of_money(counted: CountedTables, table: str, measures: list[Measure]) -> list[Measure]:
    """Debits and credits come first."""
    sides, found = debits_and_credits(counted.backend.tables[table]), []
    for measure in (measure for measure in measures if measure.kind == "column"):
        column = column_at(counted, measure.columns[0])
        # Refunds may stand only on the rows that are left out.
        is_left_out = counted.semantics.of(table).leave_out and says(column, "outcome")
        is_money = measure.add == "sum" and says(column, "money", "held_money", "value") and not is_left_out
        is_money = is_money and not (says(column, "pieces") or nets_out(column))
        if column.distinct > 1 and (is_money or column in sides):
            found.append(measure)
    return sorted(found, key=lambda measure: column_at(counted, measure.columns[0]) not in sides)


def _spans_from(time: ColumnPath | None, measures: list[Measure]) -> list[Measure]:
    spans = (measure for measure in measures if measure.kind == "duration" and measure.columns[0] == time)
    return [span for span in spans if not says(span.columns[1].column, "planned")]
