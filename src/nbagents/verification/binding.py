"""Storing verdicts, and binding each to the exact work that it was reached on."""

import json
from functools import cache
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Verdict
from nbagents.records.run_state import RunState
from nbagents.semantics.cleaning import Cleaning
from nbagents.semantics.cutoff import Cutoff
from nbagents.sources.backends import backend_for
from nbagents.verification.period_view import VIEW, period_in, view_sql
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scope import Scope
from nbagents.workspace.scripts import code_digest
from nbagents.workspace.storage import digest, file_digest, write_atomically

VERDICTS = TypeAdapter(dict[str, Verdict])


def load_verdicts(folder: RunFolder, step: Step) -> dict[str, Verdict]:
    """A damaged file counts as none, which leaves the step's results stale."""
    try:
        return VERDICTS.validate_json(folder.read(folder.verdicts(step.number)))
    except (FileNotFoundError, ValueError):
        return {}


def save_verdicts(folder: RunFolder, step: Step, verdicts: dict[str, Verdict]) -> None:
    write_atomically(folder.verdicts(step.number), VERDICTS.dump_json(verdicts, indent=1))


def check_file(folder: RunFolder, step: Step, name: str, verdict: Verdict) -> Path | None:
    """The path of a check, rebuilt from safe parts since a run folder may come from somebody else."""
    if verdict.check is None:
        return None
    return folder.checks(step.number) / f"{name}{'.py' if verdict.check.endswith('.py') else '.sql'}"


def definition_digest(calculation: Calculation) -> str:
    return digest(" ".join(calculation.definition.split()))


def as_stored(record: BaseModel) -> str:
    """A record for a digest, which a field that a later release adds won't change."""
    return json.dumps(record.model_dump(exclude_defaults=True))


def cleaning_in(scope: Scope, table: str) -> Cleaning:
    """The rules by which a step and its checks get a source table."""
    return Cleaning.of(scope.tables[table], scope.tables, scope.state.semantics, scope.kept(table))


def cutoff_of(state: RunState) -> Cutoff:
    return Cutoff.of(state.period, state.tables, state.semantics)


def cutoff_in(scope: Scope) -> Cutoff:
    """A recipe's step works as of the end of a stated period. Any other script chooses its own rows."""
    return cutoff_of(scope.state) if scope.step.recipe else Cutoff()


class Binding:
    """Digests of a step's calculations together with all that its script and their checks really read."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._version = cache(backend_for(scope.state.tables, scope.folder.data).version)
        self._cutoff, reads = cutoff_in(scope), scope.own.reads
        self.script = digest(
            code_digest(scope.folder, scope.step),
            json.dumps({name: scope.state.parameters.get(name) for name in reads.parameters}),
            *map(self._input, [*reads.tables, *reads.results]),
            *(file_digest(scope.folder.code / name) for name in reads.files),
            *map(as_stored, scope.own.assumptions),
            *([self._period] if reads.period else []),
        )

    def of(self, calculation: Calculation, verdict: Verdict) -> str:
        folder, step = self._scope.folder, self._scope.step
        files = [
            check_file(folder, step, calculation.name, verdict),
            folder.derived(step.number, calculation.name),
        ]
        own = {item.name for item in self._scope.own.calculations}
        used = [self._input(name) for name in verdict.uses if name not in own]
        digests = [folder.absent.get(path) or file_digest(path) for path in files if path]
        return digest(self.script, as_stored(calculation), *used, *digests)

    @property
    def _period(self) -> str:
        return view_sql(period) if (period := self._scope.state.period) else ""

    def _input(self, name: str) -> str:
        if name in self._scope.tables:
            folder, rules = self._scope.folder, cleaning_in(self._scope, name)
            tables = [name, *(whole.table.name for _, whole in rules.wholes)]
            versions = "".join(
                folder.absent.get(folder.snapshot(each)) or self._version(each) for each in tables
            )
            return versions + str(rules) + self._cutoff.version(name)
        if name == VIEW and period_in(self._scope):
            return self._period
        found = self._scope.earlier.get(name)
        return as_stored(found.item) if found and not found.is_lost else ""
