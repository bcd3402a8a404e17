"""The scan's findings, as models and readers are told of them."""

from nbagents.discovery.recipes.step_figures import as_its_step_has_it
from nbagents.discovery.scan import scan
from nbagents.records.insights import Scan
from nbagents.semantics.querying import CountedTables


def what_stands_out(counted: CountedTables) -> Scan:
    found = scan(counted)
    found.insights = [as_its_step_has_it(counted, insight) for insight in found.insights]
    return found
