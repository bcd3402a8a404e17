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
    stages = [c for c in specimen.table.columns if holding(c.labels, "won") and holding(c.labels, "lost")]
    amounts = [c for c in specimen.measures if specimen.meaning.measures[c.name].add == "sum"]
    for stage, amount in zip(
        stages[:1], (c for c in amounts if roles.says(c, "money", "value")), strict=False
    ):
        lost = [excerpt(label) for label in holding(stage.labels, "lost")]
        seen = phrase("seen.lost", column=amount.name, by=stage.name, labels=lost)
        yield Trap(
            table=specimen.table.name,
            column=amount.name,
            key="",
            basis="proven",
            affects=[amount.name],
            evidence=[seen],
        )
