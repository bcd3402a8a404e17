"""The text of the standard analysis."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from nbagents.discovery.recipes.breakdown import Breakdown
from nbagents.discovery.recipes.lasting_names import lasting_name
from nbagents.discovery.recipes.overview import Overview
from nbagents.discovery.recipes.period_figure import PeriodFigure
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.registry import recipe_of
from nbagents.discovery.recipes.section import NotRecorded, Section, Text
from nbagents.discovery.recipes.standard_plan import MANY_FINDINGS, plan_title
from nbagents.discovery.recipes.time_finding import TimeFinding
from nbagents.discovery.recipes.trend import Trend
from nbagents.discovery.recipes.variance import Variance
from nbagents.discovery.recipes.why_it_moved import WhyItMoved
from nbagents.discovery.recipes.wording import Wording, capital
from nbagents.discovery.scan.naming import snake_case
from nbagents.language.phrases import phrases_for
from nbagents.records.evidence import Ledger
from nbagents.records.insights import ColumnPath, Scan
from nbagents.records.run_state import RunState
from nbagents.report import literal
from nbagents.semantics.column_roles import settled

NAMES_IN_A_SENTENCE = 8
LONGEST_TITLE = 120


class _Part(NamedTuple):
    recipe: Recipe
    section: Section

    @property
    def is_finding(self) -> bool:
        return bool(self.section.step.recipe and "number" in self.section.step.recipe.columns)

    def heading(self, language: str) -> str:
        """The user's own, if they changed it in the checklist."""
        title = self.section.step.title
        is_own = title == self.recipe.checklist_line(language)[0]
        return capital(self.recipe.title(self.section.say)) if is_own else literal(title)


def write_report(state: RunState, ledger: Ledger) -> str:
    say, parts = Wording(state.language, literal), _parts(state, ledger)
    findings = [part for part in parts if part.is_finding]
    overviews = [part for part in parts if isinstance(part.recipe, Overview)]
    others = [part for part in parts if not part.is_finding and _is_summarised(part, findings)]
    if len(findings) >= MANY_FINDINGS:
        extra = [part for part in others if isinstance(part.recipe, Breakdown)][1:]
        others = [part for part in others if not any(part is other for other in extra)]
    for_period = [part for part in parts if isinstance(part.recipe, PeriodFigure)]
    whys = [part for part in others if for_period and isinstance(part.recipe, WhyItMoved)]
    others = [part for part in others if not any(part is why for why in whys)]
    for part in others:
        if any(_repeats(part.recipe, told.recipe) for told in for_period):
            part.section.summary.clear()
    against_plan = [part for part in parts if isinstance(part.recipe, Variance) and part.section.opening]
    asides = [] if findings else [text for part in others for text in part.section.aside]
    # Whoever keeps a plan beside the actual figures wants their comparison first.
    told = sorted([*findings, *others], key=lambda part: not isinstance(part.recipe, Variance))
    points = [_bullets([*asides, *(text for part in told for text in part.section.summary)])]
    leading = [part for part in findings if part.section.stands(state)]
    leading += [p for p in others if any(p.section.stands(state, c) for c in p.section.notable)]
    leading.sort(key=lambda part: not isinstance(part.recipe, Variance))
    # The scan doesn't search a variance, so it can't say that nothing stands out in one.
    scan = None if any(isinstance(part.recipe, Variance) for part in parts) else _empty_scan(state)
    searched = state.scan or Scan()
    if searched.running:
        points.append(_about_columns("running", [searched.running], overviews))
    if scan and scan.unjudged:
        # "Nothing stands out" would put a lasting gap down to chance.
        lasting = _about_columns("unjudged", scan.unjudged, overviews)
        points.append(lasting and say.joined(lasting, say("text.nothing_else")))
    elif scan:
        nothing = say.joined(
            f"**{say('text.nothing_else' if leading else 'text.nothing')}**", say("text.searched")
        )
        points.insert(len(leading), nothing)
    unfinished = _about_columns("unfinished", searched.unfinished_columns, overviews)
    # The period's own figure can't be read without it.
    is_early = any(searched.is_unfinished(part.recipe.measured.measure) for part in for_period)
    is_of_a_period = bool(state.period and state.period.is_stated)
    blocks = [
        f"# {_title(state, leading, scan)}",
        f"## {say('text.summary')}",
        _tiles(for_period[:1] or against_plan, overviews),
        say.joined(
            *(text for part in for_period for text in part.section.opening),
            *(text for part in whys for text in part.section.summary),
            unfinished if is_early else "",
        ),
        say.joined(*(text for part in against_plan for text in part.section.opening)),
        *_openings(overviews, say, say("text.history", end="{{period.end}}") if is_of_a_period else ""),
        *points,
    ]
    alike = [
        part
        for part in parts
        if part.section.telling and not part.section.stands(state, part.section.telling)
    ]
    for part in alike[1:]:
        part.section.body.clear()
    for part in parts:
        if body := [block for block in part.section.body if block]:
            condition = part.section.when() if part.section.holds else ""
            blocks += [f"## {part.heading(state.language)}{condition}", *body]
    # Each step over time would name the same partial periods.
    timed = [part for part in parts if isinstance(part.recipe, Trend | TimeFinding)]
    timed.sort(key=lambda part: not isinstance(part.recipe, Trend))
    limits = [text for part in parts if all(part is not p for p in timed[1:]) for text in part.section.limits]
    limits += _left_out(state, overviews[0].section, _unused_metrics(state, parts)) if overviews else []
    limits += [] if is_early else [unfinished]
    limits += [say("text.causes")] if findings else []
    blocks += [f"## {say('text.limits')}", _bullets([*limits, say("text.method")])]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _parts(state: RunState, ledger: Ledger) -> list[_Part]:
    parts = []
    for step in state.plan.done:
        if recipe := recipe_of(step.recipe):
            say = recipe.wording(Wording(state.language, literal, tables=state.tables))
            section = Section(step, recipe.free_stem(state.tables), say, ledger)
            with suppress(NotRecorded):  # The audit says what the script no longer gives.
                recipe.write(section)
                parts.append(_Part(recipe, section))
    return parts


def _empty_scan(state: RunState) -> Scan | None:
    """The scan, if it found nothing. That says nothing of a running total, or of parts that it can't tell."""
    is_mixed = any(m.also_per for table in state.semantics.tables.values() for m in table.measures.values())
    return None if is_mixed or not state.scan or state.scan.insights or state.scan.running else state.scan


def _repeats(recipe: Recipe, headline: Recipe) -> bool:
    """Whether a step's latest change is the one that the period's own sentences give."""
    if not (isinstance(recipe, Trend) and isinstance(headline, PeriodFigure)):
        return False
    return (recipe.measured, recipe.timeline.grain) == (headline.measured, headline.timeline.grain)


def _title(state: RunState, leading: Sequence[_Part], empty_scan: Scan | None) -> str:
    """A stated period, or else the first finding that holds, unless the user gave the plan a title."""
    say = Wording(state.language, literal)
    table = next(
        (t.name for t in state.tables if state.plan.title == plan_title(t.name, state.language)), None
    )
    if table is None:
        return literal(state.plan.title)
    name = capital(say.name(lasting_name(table))) or phrases_for(state.language)["untitled"]
    if state.period and state.period.is_stated:
        return say("title.report", table=name, what="{{period}}")
    if leading and len(leading[0].section.step.title) <= LONGEST_TITLE:
        return (
            say("title.report", table=name, what=leading[0].heading(state.language))
            + leading[0].section.when()
        )
    if empty_scan and not (empty_scan.unjudged or leading):
        return say("title.report", table=name, what=say("title.nothing"))
    return say("title.plan", table=say.name(lasting_name(table))) if lasting_name(table) else name


def _tiles(leading: Sequence[_Part], overviews: Sequence[_Part]) -> str:
    """Figures for some periods never stand beside those of all time, nor one table's beside another's."""
    table = overviews[0].recipe.measured.measure.table if overviews else None
    own = [part for part in overviews if part.recipe.measured.measure.table == table]
    return "\n".join(tile for part in leading or own for tile in part.section.tiles)


def _openings(overviews: Sequence[_Part], say: Wording, lead_in: str) -> list[str]:
    """The headline figures come before their table's size. Any other table is named before its figure."""
    tables = [part.section for part in overviews if part.section.size]
    main = [*tables[:1], *(part.section for part in overviews if not part.section.size)]
    return [
        say.joined(
            lead_in, *(text for s in main for text in s.opening), *(text for s in main for text in s.size)
        ),
        say.joined(*(text for section in tables[1:] for text in (*section.size, *section.opening))),
    ]


def _is_summarised(part: _Part, findings: Sequence[_Part]) -> bool:
    """Averages that differ are the scan's to judge, as it allows for all that was searched."""
    measured = part.recipe.measured
    if not isinstance(part.recipe, Breakdown) or measured.adds_up:
        return True
    return measured.is_weighted and all(other.recipe.measured != measured for other in findings)


def _unused_metrics(state: RunState, parts: Sequence[_Part]) -> list[str]:
    used = {
        part.recipe.measured.measure.name for part in parts if part.recipe.measured.measure.kind == "metric"
    }
    return [name for name in state.semantics.metrics if snake_case(name) not in used]


def _left_out(state: RunState, overview: Section, metrics: list[str]) -> list[str]:
    """Names may hold words that read as claims, so these sentences rest on the overview."""
    scan, known = state.scan or Scan(), overview.rests_on
    unsettled = [c.name for table in state.tables for c in table.columns if c not in settled(table)]
    lists = {
        "metrics": metrics,
        "unsettled": unsettled,
        "left_out": [name.partition(".")[2] for name in scan.left_out],
        "sampled": list(scan.sampled),
    }
    sentences = []
    for key, names in lists.items():
        shown = [literal(name) for name in names[:NAMES_IN_A_SENTENCE]]
        shown += [overview.say("name.more")] if len(names) > NAMES_IN_A_SENTENCE else []
        if shown and known:
            sentences.append(overview.sentence(f"text.{key}", known, names=Text(overview.say.listed(shown))))
    return sentences


def _about_columns(key: str, paths: Sequence[ColumnPath], overviews: Sequence[_Part]) -> str:
    """What the scan says of some columns, if there are any. It rests on the first overview."""
    if not (paths and overviews and (overview := overviews[0].section).rests_on):
        return ""
    names = overview.say.listed([overview.say.column(path) for path in paths[:NAMES_IN_A_SENTENCE]])
    return overview.sentence(f"text.{key}", overview.rests_on, names=Text(names))


def _bullets(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in dict.fromkeys(items) if item)
