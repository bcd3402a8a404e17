"""Amounts that stand on rows which bring in nothing: a lost deal's, and a leaver's subscription or pay."""

from collections.abc import Iterator

from nbagents.records.semantics import Trap
from nbagents.semantics import column_roles as roles
from nbagents.semantics.ending_signs import unknown_stage
from nbagents.semantics.endings import (
    is_ongoing_amount,
    is_still_listed,
    labels_of_leavers,
    leaving_of,
    pipeline_of,
)
from nbagents.semantics.label_roles import among, as_written
from nbagents.semantics.people import people_in
from nbagents.semantics.traps.specimen import Specimen, Suspicion, caution
from nbagents.sources.reading_notes import excerpt, listed, phrase


def ended_subscriptions(specimen: Specimen) -> Iterator[Suspicion]:
    """Recurring revenue that is still listed for those who have left."""
    recurring = [column for column in specimen.measures if roles.says(column, "recurring")]
    for status in specimen.table.columns if recurring else ():
        if labels := labels_of_leavers(specimen.meaning, status):
            table, counted, labels = specimen.table, specimen.counted, as_written(status, labels)
            for column in (c for c in recurring if is_still_listed(counted, table, c.name, status, labels)):
                evidence = phrase("seen.ended", column=column.name, by=status.name)
                yield Suspicion(column.name, "per", status.name, "usual", evidence, [None])
            return


def unknown_stages(specimen: Specimen) -> Iterator[Suspicion]:
    """A pipeline whose stages may be those of won and lost deals. Turning `won` off says that they aren't."""
    meaning = specimen.meaning
    if not meaning.won and (stage := unknown_stage(specimen.table)):
        amounts = [
            n for n, m in meaning.measures.items() if m.add == "sum" and roles.says(n, "money", "value")
        ]
        for name in amounts[:1]:
            evidence = phrase("seen.perhaps_ended", by=stage.name)
            yield Suspicion(name, "per", stage.name, "open", evidence, [None], alike=amounts[1:])


def unlike_spans(specimen: Specimen) -> Iterator[Suspicion]:
    """Members' fees or pay, of which some are for a month and some for a year. Payments do add up."""
    table, counted = specimen.table, specimen.counted
    named = (c for c in table.columns if c.type == "text" and c.is_small and roles.says(c, "interval"))
    span = next((c for c in named if 1 < len(among(c.labels, "pay_span")) > c.distinct / 2), None)
    people = people_in(table.name, counted.backend.tables, counted.semantics) if span else None
    if span and ((people and people.have_one_row) or leaving_of(counted, table)):
        labels = listed(map(excerpt, sorted(span.labels)))
        for column in specimen.measures:
            if is_ongoing_amount(column.name) and not roles.says(column, "recurring", "regular"):
                evidence = phrase("seen.mixed", column=column.name, per=span.name, labels=labels)
                yield Suspicion(column.name, "per", span.name, "usual", evidence, [None])


def unearned_amounts(specimen: Specimen) -> Iterator[Trap]:
    """A figure for all deals, or for all who ever joined, may be wanted. So these are only pointed out."""
    table, meanings, counted = specimen.table, specimen.meaning.measures, specimen.counted
    if pipeline := pipeline_of(counted, table):
        amounts = [n for n, m in meanings.items() if m.add == "sum" and roles.says(n, "money", "value")]
        listed_too = (
            n for n in amounts[:3] if is_still_listed(counted, table, n, pipeline.stage, pipeline.lost)
        )
        if name := next(listed_too, None):
            lost = [excerpt(str(label)) for label in pipeline.lost]
            yield caution(table, name, phrase("seen.lost", column=name, by=pipeline.stage.name, labels=lost))
    elif (name := next(filter(is_ongoing_amount, meanings), None)) and (
        leaving := leaving_of(counted, table)
    ):
        is_apart = leaving.status and meanings[name].per == leaving.status.name
        if not is_apart and is_still_listed(counted, table, name, leaving.marker, leaving.labels):
            yield caution(table, name, phrase("seen.ended", column=name, by=leaving.marker.name))
