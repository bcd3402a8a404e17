"""Steps that need no model: each brings its own decisions, script, checks and sentences."""

from nbagents.discovery.recipes.describing import describe
from nbagents.discovery.recipes.registry import catalogue, recipe_of, settle
from nbagents.discovery.recipes.standard_plan import plan_title, standard_plan
from nbagents.discovery.recipes.standard_text import write_report
from nbagents.discovery.recipes.standing_findings import still_holds
from nbagents.discovery.recipes.wording import languages

__all__ = [
    "catalogue",
    "describe",
    "languages",
    "plan_title",
    "recipe_of",
    "settle",
    "standard_plan",
    "still_holds",
    "write_report",
]
