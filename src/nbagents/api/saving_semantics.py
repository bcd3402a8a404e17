"""Saving a run's semantics beside its data, where later runs start from them."""

from pathlib import Path

from nbagents.errors import InputError, file_trouble
from nbagents.semantics.semantics_file import SemanticsFile, as_yaml, remarks_on, settled_part
from nbagents.sources.project import Project
from nbagents.team.meanings import file_beside
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


def save_semantics(folder: RunFolder, to: Path | None) -> Path:
    """Writes the semantics in force. What the file says of other tables stays, and a copy of it is kept."""
    state = folder.load()
    if state.understanding is None or folder.has_edited_semantics(state):
        raise InputError(f"Refresh {folder.shown} first, so that its semantics.yaml is the one in force.")
    path = to or file_beside(state.tables[0], Project.of(folder, state))
    if path is None:
        raise InputError("This run's data is outside its project. Say where to save the semantics.")
    content = settled_part(state.understanding, state.tables, is_for_later_data=True)
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Say where to save the semantics.")
    try:
        if path.exists():
            others = SemanticsFile.read(path).apart_from(state.tables)
            for key in ("tables", "metrics"):
                content[key] = others.get(key, {}) | content.get(key, {})
            content["joins"] = [*others.get("joins", []), *content.get("joins", [])]
            folder.keep_copy(path)
        content = {key: value for key, value in content.items() if value}
        remarks = remarks_on(trap for trap in state.traps if not trap.lapses)
        write_atomically(path, as_yaml(content, remarks))
    except OSError as error:
        raise InputError(file_trouble(error)) from None
    return path
