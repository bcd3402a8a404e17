"""Steps that need no model: each brings its own script, checks and sentences."""

from nbagents.discovery.recipes.standard_plan import standard_plan
from nbagents.discovery.recipes.standard_text import write_report
from nbagents.discovery.recipes.subject import catalogue, validate
from nbagents.discovery.recipes.templating import Recipe, build

__all__ = ["Recipe", "build", "catalogue", "standard_plan", "validate", "write_report"]
