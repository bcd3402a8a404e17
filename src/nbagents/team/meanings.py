"""Keeping a run's semantics up to date with what the user says, in a file, an option or an answer."""

from collections.abc import Sequence
from pathlib import Path

from nbagents.errors import InputError
from nbagents.records.run_state import RunState
from nbagents.records.semantics import Understanding
from nbagents.records.tables import DatabaseOrigin, Table
from nbagents.semantics.personal_classes import apply_classes
from nbagents.semantics.semantics_file import (
    SemanticsFile,
    as_yaml,
    edits_between,
    remarks_on,
    settled_part,
)
from nbagents.semantics.statements import (
    Statement,
    counting_what_was_dropped,
    from_item,
    leaves,
    merged,
    place_of,
)
from nbagents.semantics.traps.specimen import Suspicion
from nbagents.semantics.understanding import understand
from nbagents.semantics.validation import Mistake, checked, still_applying
from nbagents.settings import Settings
from nbagents.sources.files.locating import as_path, as_recorded
from nbagents.sources.project import Project, remember_path
from nbagents.sources.seams import Backend
from nbagents.verification.ledger import columns_used
from nbagents.workspace.folder import SEMANTICS_FILE, RunFolder
from nbagents.workspace.storage import digest, write_atomically


def file_beside(table: Table, project: Project | None) -> Path | None:
    """Where a table's semantics.yaml would be. For one that is no file, that is the working folder.

    `project` is that of a stored run, which can't have a file read that is not its to name.
    """
    start = project.working_folder if project else Path()
    database = table.origin.path if isinstance(table.origin, DatabaseOrigin) else ""
    data = start / as_path(next((origin.path for origin in table.files), database) or SEMANTICS_FILE)
    path = data.parent / SEMANTICS_FILE
    if project and not project.may_read(data) and path.parent != Path.cwd():
        return None
    return as_path(as_recorded(path, Path.cwd(), Path.cwd()))


class Statements:
    """What the user now says about a run's tables. Gathering it changes `state`, and touches no table.

    Args:
        state: The run, with the tables that it is about to use.
        settings: May name a file, and hold `--means` items.
        folder: Where the run is stored, if it is. Its own semantics.yaml may have been edited.
    """

    def __init__(self, state: RunState, settings: Settings, folder: RunFolder | None = None) -> None:
        self.state, self._folder, before = state, folder, (state.stated_in_file, state.stated)
        paths = _semantics_files(state, settings, Project.of(folder) if folder else None)
        self._files = list(map(SemanticsFile.read, paths))
        in_files = merged({}, *(file.about(state.tables) for file in self._files))
        state.stated_in_file = in_files if paths else still_applying(state.stated_in_file, state.tables)
        state.stated = still_applying(merged(state.stated, self._shortened(self._edits())), state.tables)
        state.suggested = still_applying(state.suggested, state.tables)
        self.add(settings.means)
        self.have_changed = before != (state.stated_in_file, state.stated)

    def add(self, items: Sequence[str]) -> None:
        """Takes `--means` items."""
        state = self.state
        for item in items:
            try:
                state.stated = merged(
                    state.stated, self._shortened(checked(from_item(item, state.tables), state.tables))
                )
            except Mistake as mistake:
                raise InputError(f"Bad option --means {item}: {mistake}") from None

    def apply(self, backend: Backend, scripts_in: RunFolder | None) -> None:
        """Examines the tables, and puts the semantics in force. `scripts_in` has the scripts so far."""
        state, earlier = self.state, self.state.understanding
        used = columns_used(scripts_in, state) if scripts_in else {}

        def hold_back(table: Table, suspicion: Suspicion) -> bool:
            return table.name in used and _could_break_scripts(earlier, table, suspicion, used[table.name])

        try:
            stated = merged(state.stated_in_file, state.stated)
            apply_classes(backend := backend.describing(state.tables), stated)
            state.understanding = understand(
                backend, stated, suggested=state.suggested, language=state.language, hold_back=hold_back
            )
        except Mistake as mistake:
            file = next((file for file in reversed(self._files) if mistake.place in file.lines), None)
            raise (
                file.error(mistake) if file else InputError(f"The semantics can't be used: {mistake}")
            ) from None
        if earlier is None or earlier.semantics != state.semantics:
            state.scan = None

    def _shortened(self, stated: Statement) -> Statement:
        return counting_what_was_dropped(stated, self.state.semantics.model_dump())

    def _edits(self) -> Statement:
        if not (
            self._folder
            and (stored := self._folder.load()).understanding
            and self._folder.has_edited_semantics(stored)
        ):
            return {}
        self._files.append(
            file := SemanticsFile.read(self._folder.semantics, self._folder.final_path / SEMANTICS_FILE)
        )
        written = checked(settled_part(stored.understanding, stored.tables), stored.tables)
        return edits_between(written, file.about(stored.tables))


def _semantics_files(state: RunState, settings: Settings, project: Project | None) -> list[Path]:
    """The file that --semantics names, or named for an earlier run; otherwise those beside the data."""
    start = project.working_folder if project else Path.cwd()
    if settings.semantics:
        remember_path(settings.semantics)
        state.semantics_file = as_recorded(settings.semantics, Path.cwd(), start)
        return [as_path(settings.semantics)]
    if state.semantics_file:
        named = start / as_path(state.semantics_file)
        return [named] if project and project.may_read(named) and named.is_file() else []
    beside = dict.fromkeys(file_beside(table, project) for table in state.tables)
    return [path for path in beside if path and path.is_file()]


def _could_break_scripts(
    earlier: Understanding | None, table: Table, suspicion: Suspicion, used: set[str]
) -> bool:
    """Whether a new rule could upset the scripts: one that counts cancelled orders would count none."""
    if earlier is None:
        return True
    in_force = dict(leaves(earlier.semantics.model_dump())).get(
        place_of(table, suspicion.column, suspicion.key)
    )
    about = (table.name, suspicion.column, suspicion.key)
    was_asked = any((trap.table, trap.column, trap.key) == about for trap in earlier.traps if trap.choices)
    is_judgement = suspicion.key == "leave_out" and suspicion.basis != "proven" and suspicion.column in used
    return in_force in (None, [], "keep") and (was_asked or is_judgement)


def write_semantics(folder: RunFolder, state: RunState) -> None:
    """Writes the run's semantics.yaml, and notes in `state` what it held."""
    if understanding := state.understanding:
        text = as_yaml(settled_part(understanding, state.tables), remarks_on(understanding.traps))
        write_atomically(folder.semantics, text)
        understanding.file_digest = digest(text)
