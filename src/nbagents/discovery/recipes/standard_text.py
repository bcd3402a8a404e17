"""The text of the standard analysis."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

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


@dataclass(eq=False)
class _Part:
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
    report = _Report(state, _parts(state, ledger))
    return "\n\n".join(filter(None, [*report.first_page(), *report.body(), *report.limits()])) + "\n"


class _Report:
    """Each method gives blocks of Markdown, of which some may be empty."""

    def __init__(self, state: RunState, parts: list[_Part]) -> None:
        self.state, self.parts, self.say = state, parts, Wording(state.language, literal)
        self.findings = [part for part in parts if part.is_finding]
        self.overviews, self.for_period = self._made_by(Overview), self._made_by(PeriodFigure)
        self.searched = state.scan or Scan()

    def _made_by(self, kind: type[Recipe]) -> list[_Part]:
        return [part for part in self.parts if isinstance(part.recipe, kind)]

    def first_page(self) -> list[str]:
        state, say = self.state, self.say
        whys = self._made_by(WhyItMoved) if self.for_period else []
        others = [part for part in self._summarised() if part not in whys]
        against_plan = [part for part in self._made_by(Variance) if part.section.opening]
        leading = [part for part in self.findings if part.section.stands(state)]
        leading += [p for p in others if any(p.section.stands(state, c) for c in p.section.notable)]
        # The scan doesn't search a variance, so it can't say that nothing stands out in one.
        empty_scan = None if self._made_by(Variance) else _empty_scan(state)
        is_of_a_period = bool(state.period and state.period.is_stated)
        return [
            f"# {_title(state, _variances_first(leading), empty_scan)}",
            f"## {say('text.summary')}",
            _tiles(self.for_period[:1] or against_plan, self.overviews),
            say.joined(
                *(text for part in self.for_period for text in part.section.opening),
                *(text for part in whys for text in part.section.summary),
            ),
            say.joined(*(text for part in against_plan for text in part.section.opening)),
            *_openings(
                self.overviews, say, say("text.history", end="{{period.end}}") if is_of_a_period else ""
            ),
            *self._points(others, empty_scan, has_news=bool(leading)),
        ]

    def _summarised(self) -> list[_Part]:
        """The parts other than findings that the summary may mention."""
        found = [part for part in self.parts if not part.is_finding and _is_summarised(part, self.findings)]
        breakdowns = [part for part in found if isinstance(part.recipe, Breakdown)]
        return [part for part in found if len(self.findings) < MANY_FINDINGS or part not in breakdowns[1:]]

    def _points(self, others: list[_Part], empty_scan: Scan | None, *, has_news: bool) -> list[str]:
        """The summary's list, and what the scan has to say of itself."""
        say, running = self.say, self.searched.running
        asides = [] if self.findings else [text for part in others for text in part.section.aside]
        fresh = [p for p in others if not any(_repeats(p.recipe, told.recipe) for told in self.for_period)]
        told = (text for part in _variances_first([*self.findings, *fresh]) for text in part.section.summary)
        points = [
            _bullets([*asides, *told]),
            _about_columns("running", [running] if running else [], self.overviews),
        ]
        if empty_scan and empty_scan.unjudged:
            # "Nothing stands out" would put a lasting gap down to chance.
            lasting = _about_columns("unjudged", empty_scan.unjudged, self.overviews)
            return [*points, lasting and say.joined(lasting, say("text.nothing_else"))]
        if not empty_scan:
            return points
        nothing = say.joined(
            f"**{say('text.nothing_else' if has_news else 'text.nothing')}**", say("text.searched")
        )
        return [*points, nothing] if has_news else [nothing, *points]

    def body(self) -> Iterator[str]:
        """Of the breakdowns whose groups are all alike, only the first is shown."""
        state = self.state
        alike = [
            p for p in self.parts if p.section.telling and not p.section.stands(state, p.section.telling)
        ]
        for part in self.parts:
            if any(part.section.body) and part not in alike[1:]:
                yield f"## {part.heading(state.language)}{part.section.when() if part.section.holds else ''}"
                yield from part.section.body

    def limits(self) -> list[str]:
        state, say = self.state, self.say
        # Each step over time would name the same partial periods.
        repeating = [*self._made_by(Trend), *self._made_by(TimeFinding)][1:]
        limits = [text for part in self.parts if part not in repeating for text in part.section.limits]
        if self.overviews:
            limits += _left_out(state, self.overviews[0].section, _unused_metrics(state, self.parts))
        limits.append(_about_columns("unfinished", self.searched.unfinished_columns, self.overviews))
        limits += [say("text.causes")] if self.findings else []
        return [f"## {say('text.limits')}", _bullets([*limits, say("text.method")])]


def _variances_first(parts: list[_Part]) -> list[_Part]:
    """Whoever keeps a plan beside the actual figures wants their comparison first."""
    return sorted(parts, key=lambda part: not isinstance(part.recipe, Variance))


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
    sure = {id(column) for table in state.tables for column in settled(table)}
    unsettled = [c.name for table in state.tables for c in table.columns if id(c) not in sure]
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
