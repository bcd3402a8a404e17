"""What the host and a script's processes tell each other, through files in a temporary folder."""

from dataclasses import dataclass
from pathlib import Path


class ControlFolder:
    """The paths in one script's temporary folder. The script itself can write only under `private`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.spec = path / "spec.json"  # The host removes it to end the script.
        self.keeper = path / "keeper"  # The id of the ancestor of all of the script's processes.
        self.status = path / "status"
        self.private = path / "private"
        self.home = self.private / "home"
        self.temporary = self.private / "tmp"
        self.error = self.private / "error.txt"


@dataclass(frozen=True)
class SandboxSpec:
    """A script to run, and all that it may do. The paths in `readable` and `writable` are resolved."""

    script: str
    args: list[str]
    folder: str
    readable: list[str]
    writable: list[str]
    network: bool
    file_bytes: int
    landlock: bool
    fork: bool
