"""Knowing when a step's script, or its checks, would give just what they gave before.

A seal is a digest of all that went into a piece of work and all that came out. Work gets none if it may have
read something that no record shows, and work without a seal that holds is always done again.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal

from nbagents.records.plan import Step
from nbagents.records.run_state import RunState
from nbagents.records.semantics import Link
from nbagents.semantics.column_roles import settled
from nbagents.settings import Settings
from nbagents.sources.seams import Backend
from nbagents.verification.binding import Binding, cleaning_in, cutoff_of, load_verdicts
from nbagents.verification.hidden_inputs import python_has_hidden_inputs, sql_has_hidden_inputs
from nbagents.verification.period_view import VIEW
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.helpers import helpers_used, imports_behind
from nbagents.workspace.scope import Scope
from nbagents.workspace.scripts import body_of, read_script
from nbagents.workspace.storage import digest, file_digest, write_atomically

Work = Literal["script", "checks"]
_PACKAGE = Path(__file__).resolve().parents[1]
_script_has_hidden_inputs = lru_cache(maxsize=32)(python_has_hidden_inputs)


class Seals:
    """The seals of one run's steps. They lie with the checks, where no script can write."""

    def __init__(self, folder: RunFolder, state: RunState, settings: Settings, backend: Backend) -> None:
        self._folder, self._state, self._backend = folder, state, backend
        self._reads_elsewhere = settings.allow_read or settings.allow_network or not backend.gives_pandas

    def begin(self, step: Step, work: Work) -> Callable[[], None]:
        """A function that seals the work once it is done, unless its code or inputs were edited meanwhile."""

        def given() -> str:
            state, code = self._state, self._code(step, work)
            return repr((code, state.language, state.period, state.semantics, state.parameters))

        def seal() -> None:
            stored, new = self._stored(step), self._present(step, work) if given() == before else ""
            if stored.get(work, "") != new:
                write_atomically(self._file(step), json.dumps(stored | {work: new}), waits_for_disk=False)

        before = given()
        return seal

    def holds(self, step: Step, work: Work) -> bool:
        """Whether the work would give what it gave. Ask once the steps that it builds on are up to date."""
        stored = self._stored(step).get(work)
        return bool(stored) and stored == self._present(step, work)

    def _file(self, step: Step) -> Path:
        return self._folder.checks(step.number) / "seals.json"

    def _stored(self, step: Step) -> dict[str, str]:
        try:
            return dict(json.loads(self._file(step).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _present(self, step: Step, work: Work) -> str:
        """The seal of the work as it now stands. Empty if it can't be sealed."""
        if self._reads_elsewhere or (code := self._code(step, work)) is None:
            return ""
        scope = Scope(self._folder, self._state, step)
        parts = self._of_script(scope) if work == "script" else self._of_checks(scope)
        return "" if parts is None else digest(self._installation, code, *parts)

    def _code(self, step: Step, work: Work) -> str | None:
        """The script with its helpers, or all the checks. None if it has hidden inputs."""
        folder = self._folder
        if work == "script":
            script = read_script(folder, step)
            helpers = helpers_used(folder, script)
            code = "\n".join([body_of(script), *imports_behind(folder, script, helpers), *helpers])
            return None if _script_has_hidden_inputs(code, folder.helpers.stem) else code
        checks = {}
        for path in sorted(folder.checks(step.number).glob("*")):
            if path.suffix in (".sql", ".py") and path.is_file():
                checks[path.name] = text = path.read_text(encoding="utf-8-sig", errors="replace")
                if python_has_hidden_inputs(text) if path.suffix == ".py" else sql_has_hidden_inputs(text):
                    return None
        return repr(checks)

    def _of_script(self, scope: Scope) -> list[str] | None:
        state, reads = self._state, scope.own.reads
        # A warning asks the user to mend something, such as a font, and the next run is to show if they have.
        if reads.files or scope.own.warnings:
            return None
        made = [path for each in self._folder.step_folders(scope.step.number) for path in each.rglob("*")]
        # A script can also find out that a name is not there.
        names = [*scope.tables, *state.parameters, *scope.results, str(state.period is None)]
        return [
            Binding(scope).script,
            state.language,
            repr(names),
            repr(state.period) if reads.period else "",
            *self._tables(scope, reads.tables),
            *(f"{self._folder.relative(path)} {file_digest(path)}" for path in sorted(made)),
        ]

    def _of_checks(self, scope: Scope) -> list[str] | None:
        state, step, binding = self._state, scope.step, Binding(scope)
        stored = load_verdicts(self._folder, step)
        judged = [(item, stored[item.name]) for item in scope.own.calculations if item.name in stored]
        # A check runs those of the earlier results that it names.
        behind = [self._stored(earlier).get("checks", "") for earlier in state.plan.ancestors(step)]
        if not (all(behind) and all(verdict.is_usable for _, verdict in judged)):
            return None
        used = {name for _, verdict in judged for name in (*verdict.uses, *verdict.sources)}
        statements = (state.stated_in_file, state.stated, state.suggested)
        return [
            *behind,
            file_digest(self._folder.records(step.number)),
            file_digest(self._folder.verdicts(step.number)),
            *(binding.of(item, verdict) for item, verdict in judged),
            repr((step.author, step.as_asked, step.recipe is None, state.period is None)),
            repr((state.semantics.metrics, [part.get("metrics") for part in statements])),
            repr(state.period) if VIEW in used else "",
            *self._tables(scope, used),
            *(repr(trap) for trap in state.traps if trap.table in used),
        ]

    def _tables(self, scope: Scope, names: Iterable[str]) -> Iterator[str]:
        """What these tables put into a seal. Each counts whole, as pandas can use a column unpicked."""
        cutoff = cutoff_of(self._state)
        for name in sorted(scope.tables.keys() & set(names)):
            table, dating = scope.tables[name], cutoff.tables.get(name)
            yield self._backend.version(name)
            yield table.model_dump_json(include={"name", "columns", "index"})
            # A recipe writes these into its script, which a seal that holds would keep as it is.
            yield repr((table.remarks, [column.name for column in settled(table)]))
            yield repr(self._state.semantics.of(name))
            yield repr((cutoff.last_day, dating)) if dating else ""
            for _, whole in cleaning_in(scope, name).wholes:
                yield self._backend.version(whole.table.name) + str(whole)
            if dating and isinstance(dating.by, Link):
                yield from self._tables(scope, [dating.by.ends[2]])

    @cached_property
    def _installation(self) -> str:
        """That at the first seal and that of now, since a kernel that outlives an upgrade mixes both."""
        return _first_installation() + _installation()


def _installation() -> str:
    """Changes with Python, with any installed library and with nbagents, even if that is edited in place."""
    libraries: set[str] = set()
    for entry in sys.path:
        with suppress(OSError):
            libraries.update(each.name for each in os.scandir(entry) if each.name.endswith("-info"))
    own = [
        (name, (status := os.stat(f"{folder}/{name}")).st_size, status.st_mtime_ns)  # noqa: PTH116 (faster)
        for folder, _, names in os.walk(_PACKAGE)
        for name in names
        if name.endswith((".py", ".toml", ".yaml"))
    ]
    return digest(sys.version, repr(time.tzname), repr(sorted(libraries)), repr(sorted(own)))


_first_installation = cache(_installation)
