"""One of the scan's findings as a plain sentence, with no run behind it."""

from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.season_finding import cycle_of, low_of, peak_in_words
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.wording import Wording
from nbagents.language.formatting import format_number, format_value, printable
from nbagents.records.insights import Condition, Insight
from nbagents.records.reporting_period import DAYS_IN


def describe(insight: Insight, language: str, year_starts: int = 1, *, with_figures: bool = True) -> str:
    say, where = Wording(language, printable), insight.where
    inside, outside, medians = insight.inside, insight.outside, insight.medians
    measured = Measured.alone(insight.measure, insight.statistic)
    say = say.about(measured, [])
    way, slots = "up" if inside > outside else "down", {}
    sentence = "sentence.figures"
    if insight.kind == "relation" and insight.other:
        way = "flat" if insight.p >= 1 else "up" if inside > 0 else "down"
        say = say.about(measured, where).having(by=say.measure(insight.other))
        what = say(f"found.relation_{insight.turn or way}")
        if insight.turn and with_figures:
            return say("sentence.plain", what=what)
        return (
            say("sentence.relation", what=what, r=format_number(inside, 2, language))
            if with_figures
            else what
        )
    if insight.kind == "reversal" and insight.by and insight.within and insight.ahead is not None:
        slots = {
            "who": say.who([Condition(column=insight.by, label=insight.ahead)]),
            "by": say.column(insight.within),
        }
        claim, sentence = "found.reversal", "sentence.reversal"
    elif insight.kind == "seasonality":
        low = low_of(insight)
        claim, inside, outside = (
            ("found.season_low", outside, inside) if low else ("found.season", inside, outside)
        )
        medians = medians[::-1] if medians and low else medians
        slots = {"peak": peak_in_words(say, cycle_of(insight), low or insight.peak)}
    elif insight.kind in ("trend", "step", "burst"):
        claim = f"found.{insight.kind}_{way}"
    elif not where:
        claim, slots = "found.few", say.kinds(insight.measure.columns[0])
    else:
        claim, slots, where = f"found.group_{way}", {"who": say.who(where)}, []
        if measured.how == "count":
            claim, sentence, outside = "found.share_up", "sentence.expected", insight.usual
    say = say.about(measured, where).having(**slots)
    figures = [
        format_value(figure * insight.scale, "number", measured.unit, language)
        for figure in (inside, outside, *(medians or ()))
    ]
    if insight.time and measured.adds_up and insight.grain:
        period = say(f"period.{'day' if insight.grain == 'weekday' else insight.grain}")
        figures = [say("move.per", value=figure, period=period) for figure in figures]
    what = say("extremes.title", what=say(claim)) if insight.without_extremes else say(claim)
    if insight.time and insight.start:
        timeline = Timeline(
            time=insight.time,
            grain=next((g for g in DAYS_IN if g == insight.grain), "day"),
            year_starts=year_starts,
        )
        days = dict.fromkeys(filter(None, [insight.start, insight.end]))
        names = [format_value(timeline.name_of(day), "date", "", language) for day in days]
        what = say("sentence.when", what=what, at=" – ".join(names))
    if not with_figures:
        return what
    swayed = say("extremes.medians", median=figures[2], other_median=figures[3]) if medians else ""
    return say.joined(say(sentence, what=what, inside=figures[0], rest=figures[1]), swayed)
