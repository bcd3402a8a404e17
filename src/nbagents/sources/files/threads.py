"""Keeping both the reading and the typing of a table on several cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import pyarrow as pa

T = TypeVar("T")
U = TypeVar("U")


def map_in_threads(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Works on several columns at once, which pays since Arrow releases the interpreter's lock."""
    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        return list(pool.map(work, items))


def prefetched(items: Iterator[T]) -> Iterator[T]:
    """Makes the next item in a thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(list, islice(items, 1))
        while ready := upcoming.result():
            upcoming = pool.submit(list, islice(items, 1))
            yield ready.pop()
