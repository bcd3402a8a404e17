"""Exporting a finished run, as a transaction. It needs no model, no script and none of the data."""

from collections.abc import Sequence
from dataclasses import replace

from nbagents.api.execute import all_or_nothing
from nbagents.api.refreshing import require_finished
from nbagents.api.templates import Templates, new_to, read_templates, store_templates
from nbagents.errors import InputError
from nbagents.events import Exported, Notice, RunUI
from nbagents.records.exports import FORMATS, Export, merged
from nbagents.records.results import Finding
from nbagents.records.run_state import Delivery
from nbagents.report.exporting import exported_files, keep_if_edited, standing_exports, write_export
from nbagents.report.framing import LAYOUT
from nbagents.report.verdict import RunVerdict, derive_verdict
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.verification.sharing.changes import changing
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import file_digest

_WORD = Export(format="docx")


def export_folder(folder: RunFolder, wanted: Sequence[Export], settings: Settings) -> Exported:
    """Writes all of these files, or none."""
    if not wanted:
        raise InputError(f"Name a format with --to: {', '.join(FORMATS)}.")
    return _export(folder, wanted, settings)


def _export(folder: RunFolder, wanted: Sequence[Export], settings: Settings) -> Exported:
    require_finished(folder)
    templates, notes = dict(new_to(folder, read_templates(settings))), []
    if all(export.format != "docx" for export in wanted) and templates.pop("docx", b""):
        notes.append(f"{settings.templates['docx']} was not used, since no Word file was exported.")
    with all_or_nothing(), changing(folder) as draft:
        folder = _as_delivered(folder)
        present = derive_verdict(folder)
        _refuse_if_outdated(present, wanted)
        verdict = derive_verdict(folder, "never")
        delivery = verdict.state.delivery
        assert delivery
        rebuilt = merged(wanted, _that_must_follow(present, delivery, wanted, templates))
        names = [folder.export(delivery, export).name for export in rebuilt]
        warnings = _warnings_for_a_clean_copy(present, names)
        store_templates(draft, templates)
        for export, name in zip(rebuilt, names, strict=True):
            if copy := keep_if_edited(draft, folder.path / name, delivery.digest_of(export)):
                notes.append(f"{name} may have had your edits, so it is kept as {draft.relative(copy)}.")
            delivery.record(write_export(verdict, draft, export, () if export.form == "whole" else warnings))
        if any(map(delivery.includes, rebuilt)):
            delivery.layout = LAYOUT
        draft.save(verdict.state)
    reworded = dict.fromkeys(each.document for each in present.rewordings if each.document not in names)
    notes += [
        f"The words that were changed in {name} are not in this export. "
        f"To have them in every format, put them in {delivery.text_file} and refresh the run."
        for name in reworded
    ]
    return Exported(folder.path, [folder.path / name for name in names], notes)


def export_what_is_missing(folder: RunFolder, settings: Settings, ui: RunUI) -> None:
    """Gives a reopened run the files and the slide template that are asked for. A failure doesn't hide it."""
    delivery = folder.load().delivery
    if delivery is None or not (settings.exports or "pptx" in settings.templates):
        return
    try:
        present = exported_files(folder, delivery)
        missing = [
            export
            for export in settings.exports
            if not (delivery.includes(export) or folder.export(delivery, export) in present)
        ]
        if missing or "pptx" in new_to(folder, read_templates(settings)):
            for note in _export(folder, missing, settings).notes:
                ui.notify(Notice(note, lasts=True))
    except InputError as error:
        ui.notify(Notice(f"Nothing was exported. {error}", lasts=True))


def _as_delivered(folder: RunFolder) -> RunFolder:
    """The folder, with the recorded digests standing in for the rows that a git clone lacks."""
    delivery = folder.load().delivery
    recorded = {
        folder.path / name: digest for name, digest in (delivery.row_files if delivery else {}).items()
    }
    return replace(folder, absent={path: digest for path, digest in recorded.items() if not path.exists()})


def _refuse_if_outdated(verdict: RunVerdict, wanted: Sequence[Export]) -> None:
    """Refuses a run whose report is out of date, since an export would contradict it."""
    if reason := next((f.message for f in verdict.findings if f.kind == "outdated"), None):
        backend = backend_for(verdict.state.tables, verdict.folder.data)
        options = [f"--to {export.format}" for export in wanted if export.form != "evidence"]
        options += ["--clean"] if any(export.form == "clean" for export in wanted) else []
        options += [] if all(map(backend.version, backend.tables)) else ["--data PATH"]
        raise InputError(
            f"{reason} This does both: deepinsight refresh {verdict.folder.shown} {' '.join(options)}"
        )


def _that_must_follow(
    verdict: RunVerdict, delivery: Delivery, wanted: Sequence[Export], templates: Templates
) -> list[Export]:
    """The other files to rebuild: a run has one template for each format, and one layout."""
    folder = verdict.folder
    own = [Export(format=suffix) for suffix in FORMATS if suffix in delivery.documents]
    others = [
        e for e in [*own, *standing_exports(folder, delivery)] if e.format in templates and not e.problem
    ]
    if delivery.layout < LAYOUT and any(map(delivery.includes, [*wanted, *others])):
        others += own
    if _WORD in others and _WORD not in wanted and _has_edits(verdict, delivery):
        raise InputError(
            "That would rebuild report.docx too, and you have edited it. "
            "Export with --to docx first, which keeps a copy of yours."
        )
    return others


def _has_edits(verdict: RunVerdict, delivery: Delivery) -> bool:
    """Whether the Word file was edited. A run of format 1 has no digest of it, and goes by its words."""
    path = verdict.folder.document("docx")
    if digest := delivery.digest_of(_WORD):
        return file_digest(path) not in ("", digest)
    return any(rewording.document == path.name for rewording in verdict.rewordings)


def _warnings_for_a_clean_copy(verdict: RunVerdict, rebuilt: Sequence[str]) -> list[Finding]:
    """What keeps the run from passing, apart from its evidence. Changed words are not repeated."""
    message = "The data is not with this copy of the run, so the results could not be held against it."
    without_data = [Finding(kind="stale", subject="data/", message=message)] if verdict.folder.absent else []
    return without_data + [
        Finding(
            kind="altered", subject=name, message=f"{name} is no longer as it was built from the evidence."
        )
        for name in verdict.faulty_files
        if name not in rebuilt
    ]
