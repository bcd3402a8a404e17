"""The standard analysis: the headline, the scan's findings, and a brief description."""

from collections.abc import Iterator
from contextlib import suppress

from nbagents.discovery.recipes import choosing
from nbagents.discovery.recipes.breakdown import Breakdown
from nbagents.discovery.recipes.comparisons import Comparisons
from nbagents.discovery.recipes.concentration import Concentration
from nbagents.discovery.recipes.discretion import headcount, is_discreet
from nbagents.discovery.recipes.distribution import MOST_BANDS
from nbagents.discovery.recipes.extreme_rows import allowing_for_extremes
from nbagents.discovery.recipes.forecast import AHEAD, Forecast
from nbagents.discovery.recipes.group_finding import GroupFinding
from nbagents.discovery.recipes.kept_apart import others_over_time, parts_of
from nbagents.discovery.recipes.lasting_names import lasting_name
from nbagents.discovery.recipes.leading_measures import beside_the_headline, followed_measure
from nbagents.discovery.recipes.measured import Measured, Statistic
from nbagents.discovery.recipes.overview import Overview
from nbagents.discovery.recipes.period_columns import PeriodColumns
from nbagents.discovery.recipes.period_figure import PeriodFigure
from nbagents.discovery.recipes.period_steps import period_steps
from nbagents.discovery.recipes.plan_pairs import uncompared
from nbagents.discovery.recipes.recipe import FindingRecipe, Recipe
from nbagents.discovery.recipes.registry import decisions_of
from nbagents.discovery.recipes.relation_finding import RelationFinding
from nbagents.discovery.recipes.telling_groups import can_split, most_telling, usable_dimensions
from nbagents.discovery.recipes.time_finding import TimeFinding
from nbagents.discovery.recipes.trend import Trend
from nbagents.discovery.recipes.why_it_moved import WhyItMoved
from nbagents.discovery.recipes.wording import Wording
from nbagents.discovery.scan.ended_rows import still_open
from nbagents.discovery.scan.joining import column_at, nameable, people_of, routes, time_of
from nbagents.discovery.scan.measures import has_no_plain_figure, measures_of
from nbagents.errors import InputError
from nbagents.language.phrases import phrases_for
from nbagents.records.insights import Condition, Insight, Measure, Scan
from nbagents.records.plan import Plan, RecipeCall, Step
from nbagents.semantics.querying import CountedTables

MOST_FINDINGS = 6
MANY_FINDINGS = 3
"""With more, plain description is cut shorter."""
OTHER_TABLES = 6
PERIODS_FOR_A_FORECAST = 24
FEWEST_FOR_A_DISTRIBUTION = 20
PEOPLE_TO_A_BAND = 4


def standard_plan(counted: CountedTables, scan: Scan, language: str) -> Plan:
    of_people = {name for name in counted.backend.tables if people_of(counted, name)}
    measures = [m for m in measures_of(counted) if m.table not in of_people or _can_be_given(counted, m)]
    headline = measures[0]
    reached = routes(counted, headline.table)
    outcomes = [m for m in measures if m.is_outcome and m is not headline and m.table in reached]
    compared = Comparisons.of(counted, measures)
    findings, elsewhere = _findings(counted, scan, compared), _other_tables(counted, measures)
    unended = still_open(counted, counted.backend.tables[headline.table], measures)
    unended = [m for m in unended if _can_be_given(counted, m)]
    seconds = [
        *outcomes[:1],
        *unended,
        *(m for m in beside_the_headline(counted, measures, unended) if m not in elsewhere),
    ]
    followed = followed_measure(measures)
    is_unfinished = scan.is_unfinished(followed)
    for_period, description = list[Recipe](), list[Recipe]()
    if not (compared.stand_alone and compared.own):
        totals = [m for m in seconds if m.kind == "column" and m.add == "sum" and not unended]
        totals = [m for m in totals if compared.allow_a_trend and compared.allow_a_finding(m)]
        for_period = period_steps(counted, scan, followed, totals)
    if not compared.stand_alone:
        has_trend = compared.allow_a_trend and not is_unfinished
        over_time = _over_time(counted, scan, followed, findings) if has_trend else []
        description = [
            *(
                recipe
                for recipe in over_time
                if not (for_period and isinstance(recipe, WhyItMoved)) and is_discreet(counted, recipe)
            ),
            *(
                recipe
                for recipe in _by_group(counted, headline, list(findings.values()))
                if not (isinstance(recipe, Breakdown) and compared.cover_the_groups(recipe.by))
            ),
            *_open_by_stage(counted, unended),
            *(recipe for recipe in _background(counted, scan, headline) if is_discreet(counted, recipe)),
        ]
    in_period = compared.in_the_period()
    if compared.own and not for_period:
        (in_period or compared.own)[0].is_headline = True
    recipes: list[Recipe] = [
        *for_period,
        *in_period,
        *_opening(counted, measures, compared),
        *(
            Overview(measured=Measured.of(counted, m), is_brief=True)
            for m in seconds
            if compared.allow_a_total(m)
        ),
        *compared.variances,
        *findings.values(),
        *description,
        *(recipe for measure in elsewhere for recipe in _overviews(counted, measure)),
    ]
    numbers = {id(recipe): number for number, recipe in findings.items()}
    steps = []
    for place, recipe in enumerate(allowing_for_extremes(counted, recipes), 1):
        call = RecipeCall(
            name=recipe.key, table=recipe.measured.measure.table, decisions=decisions_of(recipe)
        )
        if isinstance(recipe, FindingRecipe | PeriodFigure | PeriodColumns):
            call.name = "finding" if isinstance(recipe, FindingRecipe) else "trend"
        if id(recipe) in numbers:
            call.columns = {"number": str(numbers[id(recipe)])}
        title, task = recipe.checklist_line(language)
        steps.append(Step(number=place, title=title, task=task, name=recipe.stem, recipe=call))
    return Plan(title=plan_title(headline.table, language), steps=steps)


def plan_title(table: str, language: str) -> str:
    say, subject = Wording(language), lasting_name(table)
    return say("title.plan", table=say.name(subject)) if subject else phrases_for(language)["untitled"]


def _overview(counted: CountedTables, measure: Measure, statistic: Statistic | None = None) -> Overview:
    people = people_of(counted, measure.table)
    of_all_rows = measure.model_copy(update={"part": None})
    time = None if people and people.have_one_row else time_of(counted, of_all_rows)
    return Overview.of(counted, Measured.of(counted, measure, statistic), time)


def _overviews(
    counted: CountedTables, measure: Measure, statistic: Statistic | None = None
) -> list[Overview]:
    """For an amount that has no plain figure, one for each of its parts."""
    if not has_no_plain_figure(counted, measure):
        return [_overview(counted, measure, statistic)]
    whole = _overview(counted, measure, "count")
    parts = [Overview(measured=measured, is_brief=True) for measured in parts_of(counted, measure)]
    parts = [part for part in parts if is_discreet(counted, part)]
    return [Overview.of(counted, parts[0].measured, whole.time), *parts[1:]] if parts else [whole]


def _opening(counted: CountedTables, measures: list[Measure], compared: Comparisons) -> list[Overview]:
    """The headline's overviews. They say if its plan covers other periods."""
    headline = measures[0]
    statistic: Statistic | None = "count" if compared.replace_the_total else None
    if compared.own:
        return [_overview(counted, headline, statistic)]
    first, *rest = _overviews(counted, headline, statistic)
    names = None if compared.variances else uncompared(counted, measures)
    if (
        names
        and first.measured.how == "count"
        and headline.per
        and not has_no_plain_figure(counted, headline)
    ):
        among = [Condition(column=headline.per, label=names[0])]
        actual = Measured.of(counted, headline.model_copy(update={"per": None}), among=among)
        alone = Overview.of(counted, actual, first.time)
        first = alone if is_discreet(counted, alone) else first
    first.uncompared = names
    return [first, *rest]


def _can_be_given(counted: CountedTables, measure: Measure) -> bool:
    """Whether enough people have a value of it."""
    try:
        return is_discreet(counted, _overview(counted, measure))
    except InputError:  # Its unit's column is empty.
        return False


def _open_by_stage(counted: CountedTables, unended: list[Measure]) -> Iterator[Recipe]:
    part = unended[0].part if unended else None
    if part and part.name == "open" and column_at(counted, part.column).distinct > len(part.labels) + 1:
        yield choosing.broken_down(counted, Measured.of(counted, unended[0]), part.column)


def _findings(counted: CountedTables, scan: Scan, compared: Comparisons) -> dict[int, FindingRecipe]:
    """By their numbers in the scan. A reversal leads, and the comparison that it overturns is left out."""
    reversals = [found for found in scan.insights if found.kind == "reversal"]

    def is_overturned(found: Insight) -> bool:
        columns = [condition.column for condition in found.where]
        return found.kind != "reversal" and any(
            r.measure == found.measure and [r.by] == columns for r in reversals
        )

    chosen: dict[int, FindingRecipe] = {}
    for number, found in sorted(enumerate(scan.insights, 1), key=lambda pair: pair[1].kind != "reversal"):
        if (
            len(chosen) < MOST_FINDINGS
            and all(map(compared.allow_a_finding, filter(None, [found.measure, found.other])))
            and not is_overturned(found)
        ):
            with suppress(InputError):
                recipe = choosing.finding(counted, found)
                if not is_discreet(counted, recipe):
                    continue
                if isinstance(recipe, GroupFinding):
                    recipe.has_chart = not any(map(recipe.shows_the_groups_of, chosen.values()))
                    if not recipe.has_chart and len(chosen) >= MANY_FINDINGS:
                        continue
                # Two that read alike would be one line of the checklist twice.
                if _headline(recipe) not in map(_headline, chosen.values()):
                    chosen[number] = recipe
    return chosen


def _headline(recipe: Recipe) -> tuple[str, str]:
    return recipe.checklist_line("en")[0], recipe.measured.measure.table


def _over_time(
    counted: CountedTables, scan: Scan, headline: Measure, findings: dict[int, FindingRecipe]
) -> Iterator[Recipe]:
    measured, time = Measured.of(counted, headline), time_of(counted, headline)
    if measured.is_one_period:
        with suppress(InputError):  # There is only one.
            yield choosing.across_columns(counted, measured)
        return
    try:
        timeline = time and choosing.latest_change(counted, scan, headline, time)
    except InputError:  # None of the rows that count has a date.
        return
    if not timeline or timeline.length < 3:
        return
    trend = Trend(measured=measured.over(timeline), timeline=timeline)
    own = [(scan.insights[number - 1], recipe) for number, recipe in findings.items()]
    own = [(found, recipe) for found, recipe in own if found.time == time and choosing.moves(found, headline)]
    moves = [recipe for _, recipe in own if isinstance(recipe, TimeFinding)]
    if all(recipe.where or recipe.measured != measured for recipe in moves):
        yield trend
    yield from _why(counted, trend, moves)
    yield from (
        Trend(measured=each.over(timeline), timeline=timeline) for each in others_over_time(counted, measured)
    )
    has_pattern = any(found.kind in ("trend", "seasonality") and not found.where for found, _ in own)
    if has_pattern and measured.how in ("sum", "count") and timeline.length >= PERIODS_FOR_A_FORECAST:
        timeline = timeline.model_copy(update={"compare": None, "lag": 1})
        yield Forecast(measured=trend.measured, timeline=timeline, ahead=AHEAD[timeline.grain])


def _why(counted: CountedTables, trend: Trend, moves: list[TimeFinding]) -> Iterator[Recipe]:
    """If the headline has really moved: as the scan found, with a subgroup that it found, or of late."""
    measured = trend.measured
    spans = [
        (move.timeline, move.where, not move.where) for move in sorted(moves, key=lambda m: bool(m.where))
    ]
    for timeline, where, is_known in [*spans[:1], (trend.timeline, [], False)]:
        if is_known or Trend(measured=measured, timeline=timeline).has_moved(counted):
            paths = usable_dimensions(counted, measured.measure)
            named = [condition.column for condition in where if condition.column in paths]
            why = choosing.explained(counted, measured, timeline, named[:1] or paths)
            is_same = any(move.measured == measured and not move.where for move in moves)
            why.is_told = is_same or timeline is trend.timeline
            if why.by or measured.how == "sum":
                yield why
            return


def _by_group(counted: CountedTables, headline: Measure, findings: list[FindingRecipe]) -> Iterator[Recipe]:
    """Not by a column whose chart or rate a finding has already."""
    measured = Measured.of(counted, headline)
    drawn = [r.where[-1].column for r in findings if isinstance(r, GroupFinding) and r.measured == measured]
    periods = counted.semantics.of(headline.table).periods
    rates = [r.measured.measure.columns[0] for r in findings if r.measured.measure.kind == "rate"]
    paths = [path for path in usable_dimensions(counted, headline) if path.column not in periods]
    paths = [path for path in paths if path not in rates]
    named = [path for path in paths if column_at(counted, path).type == "text"]
    paths = most_telling(counted, measured, named if named and measured.adds_up else paths)
    room = 2 if len(findings) > MANY_FINDINGS else 3
    # Of averages, the best have been shown, and there is no call to go on to worse ones.
    for by in [path for path in (paths if measured.adds_up else paths[:room]) if path not in drawn][:room]:
        yield choosing.broken_down(counted, measured, by)
    if (
        not measured.adds_up
        and headline.kind in ("column", "duration")
        and counted.backend.tables[headline.table].rows >= FEWEST_FOR_A_DISTRIBUTION
    ):
        spread = choosing.spread_of(counted, headline)
        if measured.is_of_people:
            people = headcount(counted, spread)
            spread.hides_few, spread.bands = True, min(MOST_BANDS, people // PEOPLE_TO_A_BAND)
            if people < FEWEST_FOR_A_DISTRIBUTION or not is_discreet(counted, spread):
                return
        yield spread


def _background(counted: CountedTables, scan: Scan, headline: Measure) -> Iterator[Recipe]:
    for found in {found.kind: found for found in reversed(scan.background)}.values():
        if found.kind == "relation":
            yield RelationFinding.of(counted, found, is_flat=True)
            continue
        by, measured = found.measure.columns[0], Measured.of(counted, headline)
        if not (
            headline.table == found.measure.table and measured.adds_up and can_split(counted, headline, by)
        ):
            measured = Measured.of(counted, found.measure, "count")
        is_anonymous = measured.is_of_people or by not in nameable(counted, measured.measure.table)
        yield Concentration(measured=measured, by=by, is_anonymous=is_anonymous)


def _other_tables(counted: CountedTables, measures: list[Measure]) -> list[Measure]:
    """A measure for each that no join ties to one before it, or that has an amount of its own."""
    reached, firsts = set(routes(counted, measures[0].table)), []
    tied = _tied_to(counted, reached)
    for measure in measures:
        is_amount = measure.add == "sum" and measure.kind != "rows"
        if measure.table not in (reached if is_amount else tied):
            firsts.append(measure)
            reached.update(routes(counted, measure.table))
            tied = _tied_to(counted, reached)
    return firsts[:OTHER_TABLES]


def _tied_to(counted: CountedTables, tables: set[str]) -> set[str]:
    """These tables, and all that a chain of joins in either direction leads to."""
    pairs = (set(link.ends[::2]) for link in counted.semantics.joins)
    wider = tables.union(*(pair for pair in pairs if pair & tables))
    return wider if wider == tables else _tied_to(counted, wider)
