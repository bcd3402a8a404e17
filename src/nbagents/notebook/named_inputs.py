"""The files and variables that a magic names. No other variable is looked at."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from inspect import ismodule
from pathlib import Path
from typing import Self

from nbagents.errors import InputError
from nbagents.sources.databases.connecting import for_any_thread
from nbagents.sources.inputs import recognise

_BACKTICKED = re.compile(r"`([^`\n]+)`")
_DATA_FILE = re.compile(r"\.(csv|tsv|xlsx?|parquet|jsonl?)$", re.IGNORECASE)


def refuse_data_as_request(request: str, namespace: Mapping[str, object]) -> None:
    """A request that opens with a file, or is only a folder or a variable, has left out --data."""
    first, rest = [*request.split(maxsplit=1), "", ""][:2]
    is_alone = not rest and (first in namespace or os.path.isdir(first))  # noqa: PTH112 (it takes any text)
    if is_alone or os.path.isfile(first) or (not rest and _DATA_FILE.search(first)):  # noqa: PTH113
        raise InputError(f"To analyse {first}, name it with --data: %deepinsight --data {request}")


@dataclass
class NamedInputs:
    paths: list[str] = field(default_factory=list)
    variables: dict[str, object] = field(default_factory=dict)

    @classmethod
    def find(cls, data: Sequence[str], request: str, namespace: Mapping[str, object]) -> Self:
        inputs = cls()
        for item in data:
            inputs._add(item, namespace)
        for name in _BACKTICKED.findall(request):
            # A column called `date` or `time` doesn't mean the class or module of that name.
            is_data = name in namespace and not callable(namespace[name]) and not ismodule(namespace[name])
            if is_data and name not in data and f"`{name}`" not in data:
                inputs.variables[name] = for_any_thread(name, namespace[name])
        return inputs

    @property
    def has_tables(self) -> bool:
        """Whether there is more than parameters."""
        return bool(self.paths or recognise(self.variables)[0])

    def _add(self, item: str, namespace: Mapping[str, object]) -> None:
        backticked = _BACKTICKED.fullmatch(item)
        name = backticked[1] if backticked else item
        is_path = not backticked and os.path.exists(item)  # noqa: PTH110 (it takes any text)
        if name in namespace and is_path:
            raise InputError(
                f"--data {name} is both a variable and a path. "
                f"Write --data `{name}` for the variable, or --data ./{name} for the path."
            )
        if name in namespace:
            value = namespace[name]
            if isinstance(value, Path) or (isinstance(value, str) and os.path.isfile(value)):  # noqa: PTH113
                self.paths.append(str(value))
            else:
                self.variables[name] = for_any_thread(name, value)
        elif is_path or not (backticked or item.isidentifier()):
            self.paths.append(item)
        else:
            close = get_close_matches(name, [*namespace, *(path.name for path in Path().iterdir())], n=1)
            advice = f"Did you mean {close[0]}?" if close else "Run the cell that makes it first."
            raise InputError(
                f"There is no variable called {name}, and no such file in {Path.cwd()}. {advice}"
            )
