"""A copy of a finished run, on next month's data."""

import re
import shutil
from datetime import datetime
from typing import Any

from nbagents.api.opening import fingerprint, split_data, staging
from nbagents.api.reading import read_inputs
from nbagents.api.run import Run
from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.settings import Settings
from nbagents.workspace.copying import copy_snapshots, copy_work
from nbagents.workspace.folder import RunFolder

_FAMILIES = {"integer": "number", "datetime": "date"}


def copy_with_new_data(earlier: Run, data: Any, settings: Settings) -> Run:
    """A table that isn't given again stays as it was."""
    state = earlier.state
    with staging() as staged:
        paths, variables = split_data(data)
        inputs = read_inputs(paths, variables, staged, settings, has_request=True, earlier=state.tables)
        new = {table.name: table for table in inputs.tables}
        _require_what_the_scripts_use(earlier, new)
        out = settings.out if "out" in settings.model_fields_set else earlier.folder.parent
        folder = RunFolder.create(out, state.request or " ".join(table.name for table in state.tables))
        shutil.move(staged, folder.data)
    copy_snapshots(earlier.files, folder, [table for table in state.tables if table.name not in new])
    copy_work(earlier.files, folder, state)
    state.tables = [new.get(table.name, table) for table in state.tables]
    state.parameters |= inputs.parameters
    state.excluded = list(dict.fromkeys([*state.excluded, *settings.exclude]))
    state.created, state.follows, state.calls = datetime.now().astimezone(), earlier.folder.name, []
    state.fingerprint = fingerprint(state, settings)
    folder.save(state)
    return Run(folder.path)


def _require_what_the_scripts_use(earlier: Run, new: dict[str, Table]) -> None:
    old = {table.name: table for table in earlier.state.tables}
    if strangers := [table.source for name, table in new.items() if name not in old]:
        raise InputError(
            f"Can't tell which table {strangers[0]} replaces. "
            f"Name it as one of: {', '.join(old)}; or leave it out."
        )
    files = [*earlier.files.code.glob("*.py"), *earlier.folder.glob("checks/*/*.sql")]
    code = "\n".join(path.read_text(encoding="utf-8-sig") for path in files)
    problems = []
    for name, table in new.items():
        types = {column.name: column.type for column in table.columns if column.missing < table.rows}
        for column in old[name].columns:
            spellings = {column.name, repr(column.name)[1:-1], column.name.replace('"', '""')}
            if not any(re.search(rf"""["'.`]{re.escape(text)}(?!\w)""", code) for text in spellings):
                continue
            now = types.get(column.name, column.type)
            if column.name not in (other.name for other in table.columns):
                problems.append(f"{table.source} has no column {column.name!r}, which the analysis uses.")
            elif _FAMILIES.get(now, now) != _FAMILIES.get(column.type, column.type):
                why = [f"{d.text} {d.option}" for d in table.decisions if d.column == column.name]
                problems.append(" ".join([f"{column.name!r} was {column.type} and is now {now}.", *why]))
    if problems:
        raise InputError(" ".join([*problems, "Nothing was run."]))
