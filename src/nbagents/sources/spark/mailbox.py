"""How a script's calls reach the host: as files in its temporary folder, so that it needs no network."""

import json
import time
import uuid
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbagents.workspace.storage import replace_path

MOST_ROWS = 10_000
"""Of a result that a script fetches."""


class SparkError(Exception):
    """The cluster or the host refused a script's call."""


@dataclass(frozen=True)
class Mailbox:
    temporary: Path

    @property
    def path(self) -> Path:
        return self.temporary / "nbagents-spark-mailbox"

    def ask(self, method: str, request: bytes) -> list[bytes]:
        """Waits for as long as the script may run."""
        letter = self.path / f"{method}-{uuid.uuid4().hex}.request"
        _deliver(letter, request)
        while not (answer := letter.with_suffix(".reply")).exists():
            time.sleep(0.005)
        reply = json.loads(answer.read_bytes())
        answer.unlink()
        if reply["error"]:
            raise SparkError(reply["error"])
        return list(map(b64decode, reply["messages"]))

    def collect(self) -> Iterator[tuple[Path, str, bytes]]:
        """Each waiting letter, with its method and request."""
        for letter in self.path.glob("*.request"):
            request = letter.read_bytes()
            letter.unlink()
            yield letter, letter.name.partition("-")[0], request

    def answer(self, letter: Path, messages: Sequence[bytes] = (), error: str = "") -> None:
        reply = {"error": error, "messages": [b64encode(message).decode() for message in messages]}
        _deliver(letter.with_suffix(".reply"), json.dumps(reply).encode())


def _deliver(path: Path, content: bytes) -> None:
    with (draft := path.with_suffix(".draft")).open("xb") as file:
        file.write(content)
    replace_path(draft, path)
