"""Which version of a script each cell last saw, so that no cell overwrites a change that it hasn't seen."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from nbagents import api
from nbagents.workspace.storage import write_atomically

ANY_CELL = ""
"""Stands for the cells that carry no stamp: typed, pasted as text, or sent by another front end."""
_DIGESTS = TypeAdapter(dict[str, str])


class KnownVersions:
    """Kept in the run folder, so that it outlives the kernel."""

    def __init__(self, script: Path) -> None:
        self._file = script.parent.parent / ".cells" / f"{script.stem}.json"
        try:
            self.digests = _DIGESTS.validate_json(self._file.read_bytes())
        except (FileNotFoundError, ValidationError):
            # A cell then goes by its own stamp, and a script that it replaces is kept in earlier/.
            self.digests = {}

    def note(self, cell: str, digest: str) -> None:
        self.digests[cell] = digest
        write_atomically(self._file, json.dumps(self.digests))


def note_shown(scripts: Iterable[api.ScriptCell]) -> None:
    for script in scripts:
        versions = KnownVersions(Path(script.path))
        if ANY_CELL not in versions.digests:
            # A run in a read-only folder can still be shown.
            with suppress(OSError):
                versions.note(ANY_CELL, api.script_digest(script.code))
