"""The search for what stands out in a run's tables."""

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from nbagents.records.insights import Scan
from nbagents.semantics.querying import CountedTables


def scan(counted: CountedTables) -> Scan:
    # It brings in SciPy, which most commands never need.
    from nbagents.discovery.scan.searching import search

    # The matrices are small, so more threads would only spin.
    with threadpool_limits(1, "blas"):
        return search(counted)
