"""The search for what stands out in a run's tables."""

from nbagents.records.insights import Scan
from nbagents.semantics.querying import CountedTables


def scan(counted: CountedTables) -> Scan:
    from nbagents.discovery.scan.searching import (
        search,
    )  # It brings in SciPy, which most commands never need.

    return search(counted)
