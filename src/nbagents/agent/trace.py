"""trace.jsonl: what left the machine, and what came back."""

import json
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbagents.agent.redaction import Redactor


class Trace:
    def __init__(self, folder: Path, redact: Redactor) -> None:
        self._path = folder / "trace.jsonl"
        self._redact = redact
        self._lock = threading.Lock()

    def write(self, **entry: Any) -> None:
        entry = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), **entry}
        line = self._redact(json.dumps(entry, ensure_ascii=False, default=str)) + "\n"
        with self._lock, self._path.open("a+b") as file:
            # A killed run may have left half a line.
            if file.tell():
                file.seek(-1, 2)
                line = line if file.read(1) == b"\n" else "\n" + line
            file.write(line.encode(errors="backslashreplace"))
