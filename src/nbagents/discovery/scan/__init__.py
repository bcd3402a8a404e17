"""The search for what stands out in a run's tables."""

from nbagents.records.insights import Scan
from nbagents.semantics.querying import CountedTables


def scan(counted: CountedTables) -> Scan:
    return Scan()
