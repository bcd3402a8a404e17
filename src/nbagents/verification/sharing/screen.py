"""Telling whether a text holds a personal value."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nbagents.records.tables import Table
from nbagents.sources.backends import backend_for
from nbagents.sources.masking.table_masker import TableMasker

GAP = "…"
_TOKEN = re.compile(r"<[A-Z_]+_\d+>")
_JOINT = re.compile(r"(?<=[^\W\d_])[_-](?=[^\W\d_])")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.+-]+)?")


class Screen:
    """Asks a Masker, and notes the values that it finds. `known` are those found in earlier data."""

    def __init__(self, tables: Sequence[Table], snapshots: Path, known: Iterable[str] = ()) -> None:
        self.found = set(known)
        backend = backend_for(tables, snapshots)
        self.has_data = all(backend.version(table.name) for table in tables)
        self._masker = TableMasker(tables, snapshots)
        for value in self.found:
            self._masker.hide(value)
        self._cleaned: dict[str, str] = {}

    def holds_any(self, texts: Iterable[str]) -> bool:
        # Every text is read, so that every value is noted.
        return sum(self.cleaned(text) != text for text in texts) > 0

    def cleaned(self, text: str) -> str:
        """The text with gaps for its personal values. A date by itself says nothing of whose it is."""
        if text not in self._cleaned:
            clean = text if _DAY.fullmatch(text) else self._with_gaps(text)
            # A name may be spelt as in a file's name or a variable's.
            spaced = _JOINT.sub(" ", clean)
            is_clean = spaced == clean or self._with_gaps(spaced) == spaced
            self._cleaned[text] = clean if is_clean else GAP
        return self._cleaned[text]

    def _with_gaps(self, text: str) -> str:
        def gap(token: re.Match[str]) -> str:
            if (value := self._masker.unmask(token[0])) == token[0]:
                return value
            self.found.add(value)
            return GAP

        return _TOKEN.sub(gap, self._masker.mask(text))
