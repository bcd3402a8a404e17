"""What the host and a script's processes tell each other, through files in a private folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Exchange:
    """One script's temporary folder. The script itself can write only under `private`."""

    path: Path

    @property
    def order(self) -> Path:
        """The host withdraws this file to end the script."""
        return self.path / "order.json"

    @property
    def keeper(self) -> Path:
        """The id of the process that all of the script's processes descend from."""
        return self.path / "keeper"

    @property
    def status(self) -> Path:
        return self.path / "status"

    @property
    def private(self) -> Path:
        return self.path / "private"

    @property
    def home(self) -> Path:
        return self.private / "home"

    @property
    def temporary(self) -> Path:
        return self.private / "tmp"

    @property
    def error(self) -> Path:
        return self.private / "error.txt"


@dataclass(frozen=True)
class Order:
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

    def write(self, exchange: Exchange) -> None:
        exchange.order.write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, exchange: Exchange) -> Self:
        return cls(**json.loads(exchange.order.read_bytes()))
