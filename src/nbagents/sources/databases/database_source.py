"""A database as a source."""

from typing import Self

from nbagents.sources.snapshots.local_source import FoundTable, LocalSource, ReadContext


class DatabaseSource(LocalSource):
    @classmethod
    def recognise(cls, name: str | None, value: object) -> Self | None:
        return None

    @property
    def shown(self) -> str:
        return ""

    def find_tables(self, context: ReadContext) -> list[FoundTable]:
        return []
