"""Tables in which some rows have ended: a pipeline of deals, and a list of staff or customers."""

from collections.abc import Iterator

from nbagents.records.semantics import Label
from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.ending_signs import deciding_dates, ended_stages, having_left, leaving_date, stage_of
from nbagents.semantics.endings import pipeline_of
from nbagents.semantics.label_roles import among, as_written
from nbagents.semantics.people import people_in
from nbagents.semantics.traps.specimen import Specimen, Suspicion


def deals(specimen: Specimen) -> Iterator[Suspicion]:
    """The stages of a pipeline that have ended, and the dates on which they did."""
    table, meaning = specimen.table, specimen.meaning
    stated = (column for column in table.columns if column.name in {*meaning.won, *meaning.lost})
    if stage := next(stated, None) or stage_of(table):
        ended, dates = ended_stages(table, stage).items(), deciding_dates(table).items()
        yield from (Suspicion(stage.name, key, labels, "usual", {}) for key, labels in ended if labels)
        yield from (Suspicion("", key, date.name, "usual", {}) for key, date in dates if date)


def leavers(specimen: Specimen) -> Iterator[Suspicion]:
    """How a table with one row for each person, customer or subscription shows who has left."""
    table, meaning = specimen.table, specimen.meaning
    stated = [column for column in table.columns if column.name in meaning.left]
    status = next(iter(stated), None) or next(filter(having_left, table.columns), None)
    date = next((c for c in table.columns if c.name == meaning.left_on), leaving_date(table, meaning.time))
    is_stated = any(meaning.left.values()) or meaning.left_on
    is_plain = bool(status and date and among(status.labels, "ongoing") and roles.says(date, "leaving_date"))
    if pipeline_of(specimen.counted, table) or not (status or date):
        return
    if not (is_stated or _lists_members(specimen, is_plain=is_plain)):
        return
    if status:
        labels = [
            *dict.fromkeys([*as_written(status, meaning.left.get(status.name, [])), *having_left(status)])
        ]
        labels += _dated_alike(specimen, status, labels, date) if date and status.type == "text" else []
        yield Suspicion(status.name, "left", labels, "usual", {})
    if date:
        yield Suspicion("", "left_on", date.name, "usual", {})


def _dated_alike(specimen: Specimen, status: Column, labels: list[Label], date: Column) -> list[Label]:
    """A firm's own word for leavers shows in their dates. Those who have only given notice leave later."""
    by, day = specimen.quote(status), specimen.quote(date)
    seen = specimen.select([by, f"count({day}) >= 0.9 * count(*)", f"max({day})"], f"GROUP BY {by}")
    latest = max((last for label, _, last in seen if label in labels and last), default=None)
    dated = (label for label, is_dated, last in seen if label and is_dated and latest and last <= latest)
    return sorted(set(dated) - set(labels))


def _lists_members(specimen: Specimen, *, is_plain: bool) -> bool:
    """If it `is_plain`, its status and its date say so, whatever its rows are called."""
    table, counted = specimen.table, specimen.counted
    if people := people_in(table.name, counted.backend.tables, counted.semantics):
        return people.have_one_row
    key = specimen.meaning.one_row_is
    # The last word decides: "Customer order ID" is of orders.
    nouns = [w for name in (table.name, *key) for w in roles.words_in(name) if not roles.is_named_id(w)]
    is_of_members = any(roles.says(noun, "member") for noun in nouns[-1:])
    return len(key) == 1 and (is_of_members or is_plain)
