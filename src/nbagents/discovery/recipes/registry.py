"""Every recipe, and those that a Planner may ask for by name."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import JsonValue

from nbagents.discovery.recipes import choosing
from nbagents.discovery.recipes.asked import Asked
from nbagents.discovery.recipes.breakdown import Breakdown
from nbagents.discovery.recipes.concentration import Concentration
from nbagents.discovery.recipes.distribution import Distribution
from nbagents.discovery.recipes.extreme_rows import ExtremeRows
from nbagents.discovery.recipes.forecast import Forecast
from nbagents.discovery.recipes.group_finding import GroupFinding
from nbagents.discovery.recipes.overview import Overview
from nbagents.discovery.recipes.period_columns import PeriodColumns
from nbagents.discovery.recipes.period_figure import PeriodFigure
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.relation_finding import RelationFinding
from nbagents.discovery.recipes.relationships import Relationships
from nbagents.discovery.recipes.reversal_finding import ReversalFinding
from nbagents.discovery.recipes.season_finding import SeasonFinding
from nbagents.discovery.recipes.time_finding import TimeFinding
from nbagents.discovery.recipes.trend import Trend
from nbagents.discovery.recipes.variance import Variance
from nbagents.discovery.recipes.why_it_moved import WhyItMoved
from nbagents.errors import InputError
from nbagents.records.insights import Scan
from nbagents.records.plan import RecipeCall
from nbagents.semantics.querying import CountedTables

RECIPES: tuple[type[Recipe], ...] = (
    Overview,
    ExtremeRows,
    PeriodFigure,
    Trend,
    PeriodColumns,
    Breakdown,
    Concentration,
    Distribution,
    Relationships,
    WhyItMoved,
    Forecast,
    Variance,
    GroupFinding,
    TimeFinding,
    SeasonFinding,
    RelationFinding,
    ReversalFinding,
)


@dataclass(frozen=True)
class Offer:
    settle: Callable[[Asked], Recipe]
    parameters: str
    """An optional one ends in a question mark."""
    gives: str


OFFERS = {
    "overview": Offer(choosing.overview, "measure? date?", "total, rows, dates, missing values"),
    "trend": Offer(choosing.trend, "date measure?", "by period, growth, partial periods"),
    "breakdown": Offer(choosing.breakdown, "by measure? date?", "per group; with date, share shifts"),
    "concentration": Offer(choosing.concentration, "by measure?", "top 10 and top fifth"),
    "distribution": Offer(choosing.distribution, "measure", "quartiles, histogram"),
    "relationships": Offer(choosing.relationships, "measure", "correlations"),
    "finding": Offer(choosing.numbered_finding, "number", "a listed finding, charted"),
    "why_it_moved": Offer(
        choosing.why_it_moved, "date measure? by?", "latest change by segment, volume, mix, rate"
    ),
    "forecast": Offer(choosing.forecast, "date measure? ahead?", "with interval, backtest"),
}


def catalogue() -> str:
    lines = [
        f"{name}({offer.parameters.replace(' ', ', ')}): {offer.gives}" for name, offer in OFFERS.items()
    ]
    return "\n".join(
        [*lines, "`columns` maps each parameter to its column or number. No measure counts rows. No filters."]
    )


def settle(call: RecipeCall, counted: CountedTables, scan: Callable[[], Scan]) -> RecipeCall:
    """A Planner's call with its decisions made. Raises InputError if the recipe can't be run like this."""
    if (offer := OFFERS.get(call.name)) is None:
        raise InputError(f"There is no recipe {call.name!r}. Recipes: {', '.join(OFFERS)}.")
    if call.table not in counted.backend.tables:
        raise InputError(f"There is no table {call.table!r}. Tables: {', '.join(counted.backend.tables)}.")
    given = {key: name for key, name in call.columns.items() if name}
    required = [name for name in offer.parameters.split() if not name.endswith("?")]
    optional = [name[:-1] for name in offer.parameters.split() if name.endswith("?")]
    if call.name == "trend" and counted.semantics.of(call.table).periods:
        required, optional = [], [*required, *optional]
    if not set(required) <= set(given) <= {*required, *optional}:
        raise InputError(
            f"The recipe {call.name} needs the columns {required} and may have {optional}, "
            f"but got {list(given)}."
        )
    try:
        recipe = offer.settle(Asked(counted, scan, call.table, given))
    except InputError as error:
        raise InputError(f"The recipe {call.name} can't be used: {error}") from None
    return call.model_copy(update={"decisions": decisions_of(recipe)})


def decisions_of(recipe: Recipe) -> dict[str, JsonValue]:
    return {"recipe": recipe.key, **recipe.model_dump(mode="json", exclude_defaults=True)}


def recipe_of(call: RecipeCall | None) -> Recipe | None:
    """None for a step of format 1, which stored no decisions."""
    key = call.decisions.get("recipe") if call else None
    kind = next((kind for kind in RECIPES if kind.key == key), None)
    return kind.model_validate(call.decisions) if kind and call else None
