"""The names and labels by which a table shows that its deals are decided, or that its members have left."""

from nbagents.records.semantics import Label
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, holding, labels_of, speaks_of


def stage_of(table: Table) -> Column | None:
    """The column that makes it a table of deals or quotes."""
    if any(roles.says(column, "game") for column in table.columns):
        return None
    for stage in (c for c in roles.settled(table) if c.type == "text" and c.is_small):
        ended = ended_stages(table, stage)
        # Otherwise they may be a match's results, or "Lost and found" and "Won ton".
        is_plain = is_named_as_a_status(stage) or holding(ended["won"], "dropped")
        if ended["won"] and ended["lost"] and (is_plain or _is_named_for(table, "offer", "deal")):
            return stage
    return None


def ended_stages(table: Table, stage: Column) -> dict[str, list[str]]:
    """Its labels, by the keys `won`, `lost` and `dropped`."""
    winning, losing = ["won"], ["lost"]
    if is_named_as_a_status(stage) and (_is_named_for(table, "offer") or holding(stage.labels, "competitor")):
        winning, losing = ["won", "taken_up"], ["lost", "turned_down"]
    lost = holding(stage.labels, *losing)
    won = [label for label in holding(stage.labels, *winning) if label not in lost]
    dropped = [label for label in holding(stage.labels, "dropped") if label not in won + lost]
    return {"won": won, "lost": lost, "dropped": dropped}


def deciding_dates(table: Table) -> dict[str, Column | None]:
    """By the keys `closed_on` and `won_on`."""
    dates = [column for column in _dates(table) if not roles.says(column, "planned", "intended")]
    return {
        "closed_on": next((c for c in dates if roles.says(c, "closing_date")), None),
        "won_on": next((c for c in dates if c.missing and roles.says(c, "winning_date")), None),
    }


def unknown_stage(table: Table) -> Column | None:
    """The stages of what is named as a pipeline, if most of them are in the firm's own words."""
    named = (c for c in table.columns if c.type == "text" and c.is_small and among([c.name], "stage"))
    unknown = (c for c in named if 2 * len(holding(c.labels, "in_progress", "early_stage")) < c.distinct > 2)
    return next(unknown, None) if _is_named_for(table, "offer", "deal") else None


def _is_named_for(table: Table, *kinds: str) -> bool:
    ids = (c.name for c in table.columns if roles.is_named_id(c) or roles.is_time(c) or "#" in c.name)
    return any(roles.says(name, *kinds) for name in (table.name, *ids))


def is_named_as_a_status(column: Column) -> bool:
    return roles.says(column, "status") or speaks_of(column.name, labels_of("stage"))


def having_left(status: Column) -> list[Label]:
    """The labels of a status or a flag that mark those who have left."""
    # "Left handed" and "Active smoker" are other traits.
    name = " ".join(
        word for word in roles.words_in(status.name) if not roles.says(word, "flag_filler", "status")
    )
    for kind, answer, is_yes in (("departed", "affirmative", True), ("ongoing", "negative", False)):
        if among([name], kind) and roles.is_flag(status):
            return [is_yes if status.type == "boolean" else int(is_yes)]
        if among([name], kind) and (labels := among(status.labels, answer)):
            return [*labels]
    is_a_trait = holding(status.labels, "way_of_life") or holding([name], "way_of_life")
    if is_a_trait or not (among(status.labels, "ongoing", "lasting") and is_named_as_a_status(status)):
        return []
    return [*holding(status.labels, "departed", "departed_status")]


def leaving_date(table: Table, start: str | None) -> Column | None:
    dates = [c for c in _dates(table) if c.missing and not roles.says(c, "planned", "intended", "trial")]
    dates = [c for c in dates if not roles.says(c, "start")]
    latest = next((str(c.maximum) for c in table.columns if c.name == start), "")
    named = [c for c in dates if roles.says(c, "leaving_date") or holding([c.name], "moving_out")]
    # An end that lies well ahead is a contract's term.
    ends = [c for c in dates if roles.says(c, "ending") and _months(str(c.maximum)) <= _months(latest) + 3]
    return next(iter([*named, *(c for c in ends if c.name != start)]), None)


def _months(day: str) -> int:
    return 12 * int(day[:4] or 0) + int(day[5:7] or 12)


def _dates(table: Table) -> list[Column]:
    return [c for c in roles.times(table) if c.type != "integer"]
