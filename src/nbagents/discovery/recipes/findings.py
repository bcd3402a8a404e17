"""What the report says about each recipe's results."""

import math

from nbagents.discovery.recipes.section import Section, Text
from nbagents.discovery.recipes.subject import SMALL_GROUP
from nbagents.report import literal
from nbagents.semantics import column_roles as columns

CLEAR_LINK, LOCKSTEP = 0.3, 0.95
"""Correlations."""
UNEVEN = 1.25
"""The ratio of the largest to the smallest from which a ranking is worth stating."""
STANDS_OUT = 3.5
"""In standard errors: beyond what chance gives the most unusual of a few dozen groups."""


def overview(section: Section) -> None:
    subject, say = section.subject, section.sentence
    rows, repeats, missing = (section.name(suffix) for suffix in ("_rows", "_repeats", "_missing"))
    first, last = section.name("_first"), section.name("_last")
    opening = []
    if subject.measure and section.value(f"_{subject.field}") is not None:
        opening.append(say("overview.overall", value=section.name(f"_{subject.field}")))
    if subject.date:
        opening.append(
            say("overview.dated", f"{rows} > 1 and {first} != {last}", rows=rows, first=first, last=last)
        )
        opening.append(say("overview.one_date", f"{rows} > 1 and {first} == {last}", rows=rows, first=first))
    else:
        opening.append(say("overview.undated", f"{rows} > 1", rows=rows))
    section.summary.append(section.joined([*opening, say("overview.one_row", f"{rows} == 1")]))

    if numbers := section.name("_numbers"):
        section.paragraph(f"{{{{table({numbers})}}}} {section.phrase('caption.numbers')}")

    gaps, emptiest = f"count({missing})", f"top({missing}.missing)"
    worst = {"column": emptiest, "share": f"max({missing}.share)", "rows": f"max({missing}.missing)"}
    quality = [
        say("overview.complete", f"{gaps} == 0"),
        say("overview.one_gap", f"{gaps} == 1", **worst),
        say("overview.gaps", f"{gaps} > 1", count=gaps, **worst),
        say("overview.no_repeats", f"{repeats} == 0 and {rows} > 1"),
        say("overview.repeats", f"{repeats} > 0", count=repeats),
    ]
    settled = columns.settled(subject.table)
    if doubtful := [column.name for column in subject.table.columns if column not in settled]:
        section.limits.append(say("overview.unsettled", columns=Text(literal(", ".join(doubtful)))))
    section.limits.append(section.joined(quality))
    section.limits.append(say("overview.few_rows", f"{rows} < {SMALL_GROUP}"))


def trend(section: Section) -> None:
    subject, say, field = section.subject, section.sentence, section.subject.field
    full, ends, change = (section.name(suffix) for suffix in ("_full", "_ends", "_change"))

    def at(period: str) -> Text:
        return section.phrase(f"at.{subject.grain}", at=period)

    def during(window: str) -> Text:
        single = subject.grain == "year" or (subject.grain, subject.lag) == ("day", 1)
        start, end = f'{change}["{window}"].start', f'{change}["{window}"].end'
        return at(start) if single else section.phrase("at.span", start=start, end=end)

    new, old = f'{change}["recent"].{field}', f'{change}["earlier"].{field}'
    windows = {"new": new, "old": old, "recent": during("recent"), "earlier": during("earlier")}
    alike = f'{change}["earlier"].periods > 0'
    if subject.adds_up:
        alike += f' and {change}["earlier"].periods == {change}["recent"].periods'
    # A percentage suits amounts. An average may be on a scale with no true zero, such as a temperature.
    growth = f"{old} > 0 and {new} >= 0"
    percent = f"abs(change({new}, {old}))"
    moves = [say("trend.same", f"{alike} and {new} == {old}", **windows)]
    for direction, test in (("rose", f"{alike} and {new} > {old}"), ("fell", f"{alike} and {new} < {old}")):
        if subject.adds_up:
            moves.append(say(f"trend.{direction}_by", f"{test} and {growth}", percent=percent, **windows))
            test += f" and not ({growth})"
        moves.append(say(f"trend.{direction}", test, **windows))
    column = f"{full}.{field}"
    extremes = {"peak": at(f"top({column})"), "high": f"max({column})"}
    extremes |= {"trough": at(f"bottom({column})"), "low": f"min({column})"}
    varies = f"count({full}) > 1 and max({column}) > min({column})"
    section.summary.append(section.joined(moves))

    partial = [
        say(f"trend.partial_{end}", f'{ends}["{end}"].partial == 1', at=f'{ends}["{end}"].period')
        for end in ("first", "last")
    ]
    section.limits.append(section.joined(partial))
    section.paragraph(
        say("trend.range", varies, **extremes),
        say("trend.typical", varies, mean=f"mean({column})") if subject.adds_up else "",
        say("trend.flat", f"count({full}) > 1 and max({column}) == min({column})", value=f"max({column})"),
        say(f"trend.lag_{subject.lag}", alike) if subject.lag in (7, 12) else "",
    )
    faint = say("caption.partial", f"any({ends}.partial == 1)")
    section.chart(say("caption.trend", f"count({section.name()}) > 0"), faint)


def breakdown(section: Section) -> None:
    (_shares if section.subject.adds_up else _averages)(section)
    name, blank = section.name(), section.name("_blank")
    section.limits.append(section.sentence("breakdown.blank", f"{blank} > 0", rows=blank))
    small = f"count({name}.rows < {SMALL_GROUP})"
    slots = {"count": small, "all": f"count({name})", "smallest": f"bottom({name}.rows)"}
    slots["rows"] = f"min({name}.rows)"
    section.limits.append(
        section.joined(
            [
                section.sentence("breakdown.one_small", f"{small} == 1", **slots),
                section.sentence("breakdown.small", f"{small} > 1 and {small} < count({name})", **slots),
                section.sentence("breakdown.all_small", f"{small} > 1 and {small} == count({name})"),
            ]
        )
    )


def _shares(section: Section) -> None:
    say, name, table = section.sentence, section.name(), section.value()
    column, groups = f"{name}.total", f"count({name})"
    first, second, last = f"top({column})", f"top({column}, 2)", f"bottom({column})"
    slots = {
        "first": first,
        "second": second,
        "last": last,
        "value": f"max({column})",
        "low": f"min({column})",
    }
    slots |= {"share": f"max({name}.share)", "least": f"min({name}.share)", "next": f"{name}[{second}].total"}
    leads = f"{groups} > 1 and max({column}) > {name}[{second}].total"
    shared = f"min({column}) >= 0 and max({column}) > 0"
    even = f"max({name}.share) < min({name}.share) * {UNEVEN}"
    tie = say("breakdown.tie", f"{groups} > 1 and max({column}) == {name}[{second}].total", **slots)
    summary = [
        say("breakdown.leads_share", f"{leads} and {shared} and not ({even})", **slots),
        say("breakdown.even", f"{leads} and {shared} and {even}", **slots),
        say("breakdown.leads", f"{leads} and not ({shared})", **slots),
        tie,
    ]
    body = [
        say("breakdown.ahead", leads, **slots),
        tie,
        say("breakdown.last", f"{groups} > 2 and min({column}) < {name}[bottom({column}, 2)].total", **slots),
    ]
    if "average" in table:
        average = f"{name}.average"
        per_row = {"first": f"top({average})", "value": f"max({average})"}
        per_row |= {"last": f"bottom({average})", "low": f"min({average})"}
        solid = " and ".join(f"{name}[{per_row[end]}].rows >= {SMALL_GROUP}" for end in ("first", "last"))
        apart = f"min({average}) > 0 and max({average}) > min({average}) * {UNEVEN}"
        body.append(say("breakdown.per_row", f"{apart} and {solid}", **per_row))
    if "shift" in table:
        # In percentage points: about three standard errors for a group of middling size.
        notable = max(3, round(350 / math.sqrt(max(table["rows"].sum(), 1))))
        for key, pick, test in (("gained", "top", f">= {notable}"), ("lost", "bottom", f"<= -{notable}")):
            row = f"{name}[{pick}({name}.shift)]"
            moved = {
                "group": f"{pick}({name}.shift)",
                "old": f"{row}.share_before",
                "new": f"{row}.share_after",
            }
            body.append(say(f"breakdown.{key}", f"{row}.shift {test}", **moved))
        summary.append(body[-2])
    section.summary.append(section.joined(summary))
    section.paragraph(*body)
    section.chart(say("caption.breakdown", f"{groups} > 0"))


def _averages(section: Section) -> None:
    name = section.name()
    steady = f"count({name}.rows >= {SMALL_GROUP})"
    some_small = f"{steady} > 1 and {steady} < count({name})"
    sentences = []
    for key, column, when in (
        ("range", "average", f"not ({some_small})"),
        ("steady_range", "steady", some_small),
    ):
        column = f"{name}.{column}"
        slots = {"first": f"top({column})", "high": f"max({column})", "last": f"bottom({column})"}
        when += f" and max({column}) > min({column})"
        sentences.append(section.sentence(f"breakdown.{key}", when, low=f"min({column})", **slots))
    level = f"count({name}) > 1 and max({name}.average) == min({name}.average)"
    sentences.append(section.sentence("breakdown.level", level, value=f"max({name}.average)"))
    # Otherwise the summary names only the grouping that matters most.
    if not (section.fellows("relationships") and section.subject.by in section.subject.groupings):
        section.summary.append(section.joined(sentences))
    most = {"first": f"top({name}.rows)", "rows": f"max({name}.rows)"}
    uneven = f"count({name}) > 1 and max({name}.rows) > {name}[top({name}.rows, 2)].rows"
    section.paragraph(*sentences, section.sentence("breakdown.most_rows", uneven, **most))
    lighter = section.sentence("caption.small", f"{steady} > 0 and {steady} < count({name})")
    section.chart(section.sentence("caption.breakdown", f"count({name}) > 0"), lighter)


def concentration(section: Section) -> None:
    say, name, parts = section.sentence, section.name(), section.name("_parts")
    fifth = f'{parts}["fifth"]'
    slots = {"members": f"{fifth}.members", "all": f'{parts}["all"].members', "share": f"{fifth}.share"}
    several = f"{fifth}.members > 1"
    section.summary.append(say("concentration.fifth", f"{several} and {fifth}.share > 0", **slots))
    leader = {"first": f"top({name}.total)", "value": f"max({name}.total)", "share": f"max({name}.share)"}
    leads = f"count({name}) > 1 and max({name}.total) > {name}[top({name}.total, 2)].total"
    section.paragraph(
        say("concentration.narrow", f"{several} and {fifth}.share >= 60", **slots),
        say("concentration.broad", f"{several} and {fifth}.share < 60", **slots),
        say("concentration.leader", f"{leads} and max({name}.share) > 0", **leader),
    )
    section.chart(say("caption.concentration", f"count({name}) > 0"))


def distribution(section: Section) -> None:
    say, name, counts = section.sentence, section.name(), section.name("_counts")
    at = {key: f'{name}["{key}"].value' for key in ("min", "q1", "median", "q3", "max", "mean")}
    extreme, negative = f'{counts}["extreme"].rows', f'{counts}["negative"].rows'
    # A mean this far from the median, as a part of the middle range, would mislead as a typical value.
    spread = "({q3} - {q1})".format_map(at)
    skew = f"{spread} > 0 and ({at['mean']} - {at['median']}) / {spread}"
    section.paragraph(
        say("distribution.typical", "{max} > {min}".format_map(at), **at),
        say("distribution.middle", "{q3} > {q1}".format_map(at), **at),
        say("distribution.constant", "{max} == {min}".format_map(at), **at),
        say("distribution.pulled_up", f"{skew} > 0.15", **at),
        say("distribution.pulled_down", f"{skew} < -0.15", **at),
    )
    hidden = say("caption.extremes", f"{extreme} > 0", count=extreme)
    section.chart(say("caption.distribution", "{max} > {min}".format_map(at)), hidden)
    section.limits.append(say("distribution.extremes", f"{extreme} > 0", count=extreme))
    if section.subject.adds_up:
        section.limits.append(say("distribution.negatives", f"{negative} > 0", count=negative))


def relationships(section: Section) -> None:
    if section.name("_groups"):
        _leading_grouping(section)
    if section.name():
        _correlations(section)
    section.limits.append(section.phrase("relationships.caution"))


def _leading_grouping(section: Section) -> None:
    name, leading = section.name("_groups"), section.name("_column")
    column, form = f"{name}.steady", "rate" if section.subject.how == "rate" else "mean"
    slots = {"leading": leading, "average": Text(section.say(f"metric.{form}"))}
    slots |= {
        "first": f"top({column})",
        "high": f"max({column})",
        "last": f"bottom({column})",
        "low": f"min({column})",
    }
    compared = f"count({name}.rows >= {SMALL_GROUP}) > 1 and max({name}.distance)"
    found = section.sentence("relationships.differs", f"{compared} >= {STANDS_OUT}", **slots)
    section.summary.append(found)
    section.paragraph(found, section.sentence("relationships.alike", f"{compared} < {STANDS_OUT}", **slots))
    drawn = [] if section.subject.adds_up else [call.columns["by"] for call in section.fellows("breakdown")]
    if section.value("_column") in drawn:
        return
    slots["average"] = Text(section.say(f"heading.{form}"))
    caption = section.sentence("caption.leading", f"{compared} >= {STANDS_OUT}", **slots)
    section.chart(
        caption, section.sentence("caption.small", f"any({name}.rows < {SMALL_GROUP})"), suffix="_groups"
    )


def _correlations(section: Section) -> None:
    say, name = section.sentence, section.name()
    closest, strength = f"top({name}.strength)", f"max({name}.strength)"
    r = f"{name}[{closest}].correlation"
    slots = {"column": closest, "r": f"fmt({r}, digits=2)"}
    clear = f"{strength} >= {CLEAR_LINK} and {strength} < {LOCKSTEP}"
    links = [
        say("relationships.rises", f"{clear} and {r} > 0", **slots),
        say("relationships.falls", f"{clear} and {r} < 0", **slots),
    ]
    # That an amount goes with its own quantity and price is no news.
    if not section.subject.adds_up:
        section.summary.append(section.joined(links))
    names = Text(literal(", ".join(column.name for column in section.subject.other_numbers)))
    section.paragraph(
        *links,
        say("relationships.lockstep", f"{strength} >= {LOCKSTEP}", **slots),
        say("relationships.weak", f"{strength} < {CLEAR_LINK}", columns=names, **slots),
    )
    section.chart(
        say("caption.correlations_explained", f"count({name}.correlation) > 2 and {strength} >= {CLEAR_LINK}")
    )


WRITERS = {
    write.__name__: write
    for write in (overview, trend, breakdown, concentration, distribution, relationships)
}
