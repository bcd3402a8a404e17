"""Steps that need no model: each brings its own script, checks and sentences."""

from nbagents.recipes.building import Recipe, build
from nbagents.recipes.planning import standard_plan
from nbagents.recipes.subject import catalogue, validate
from nbagents.recipes.writing import write_report

__all__ = ["Recipe", "build", "catalogue", "standard_plan", "validate", "write_report"]
