"""Amounts that stand on rows which bring in nothing: a lost deal's, and a former customer's subscription."""

from collections.abc import Iterator

from nbagents.records.semantics import Label, Trap
from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, holding
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.reading_notes import excerpt, phrase


def ended_subscriptions(specimen: Specimen) -> Iterator[Suspicion]:
    """Recurring revenue that is still listed for those who have left."""
    recurring = [column for column in specimen.measures if roles.says(column, "recurring")]
    for status in specimen.table.columns if recurring else ():
        if labels := _having_left(status):
            test = specimen.rules.is_among(status.name, labels, specimen.dialect)
            [totals] = specimen.select([f"sum({specimen.quote(c)})" for c in recurring], f"WHERE {test}")
            for column in (column for column, total in zip(recurring, totals, strict=True) if total):
                evidence = phrase("seen.ended", column=column.name, by=status.name)
                yield Suspicion(column.name, "per", status.name, "usual", evidence, [None])
            return


def _having_left(status: Column) -> list[Label]:
    if holding([status.name], "departed"):
        yes = True if status.type == "boolean" else 1
        return [yes] if roles.is_flag(status) else [*among(status.labels, "affirmative")]
    return [*holding(status.labels, "departed")] if among(status.labels, "ongoing", "lasting") else []


def lost_deals(specimen: Specimen) -> Iterator[Trap]:
    """A pipeline's total is a figure in its own right, so it is only pointed out that it isn't sales."""
    table, meanings = specimen.table, specimen.meaning.measures
    stage = next((c for c in table.columns if holding(c.labels, "won") and holding(c.labels, "lost")), None)
    amounts = [name for name, m in meanings.items() if m.add == "sum" and roles.says(name, "money", "value")]
    if stage and amounts:
        lost = [excerpt(label) for label in holding(stage.labels, "lost")]
        seen = [phrase("seen.lost", column=amounts[0], by=stage.name, labels=lost)]
        yield Trap(
            table=table.name, column=amounts[0], key="", basis="proven", affects=amounts[:1], evidence=seen
        )
