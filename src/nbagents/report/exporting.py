"""Writes a run's other formats and clean copies from what it last delivered."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from nbagents.errors import NbagentsError
from nbagents.records.exports import Export, merged
from nbagents.records.results import Finding
from nbagents.records.run_state import Delivery
from nbagents.report.renderers import RENDERERS
from nbagents.report.verdict import RunVerdict, derive_verdict, frame_of
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import file_digest


def standing_exports(folder: RunFolder, delivery: Delivery | None) -> list[Export]:
    """Those that the next delivery is to have too. One that the user has deleted is forgotten."""
    if delivery is None:
        return []
    return [each for each in delivery.exports if each.problem or folder.export(delivery, each).is_file()]


def exported_files(folder: RunFolder, delivery: Delivery | None) -> list[Path]:
    standing = standing_exports(folder, delivery)
    return [folder.export(delivery, each) for each in standing if delivery and not each.problem]


def write_export(
    verdict: RunVerdict, folder: RunFolder, wanted: Export, warnings: Sequence[Finding] = ()
) -> Export:
    """Saves one file in `folder` and reads it back. The `verdict` must not have read any saved document."""
    delivery = verdict.state.delivery
    assert delivery and verdict.document
    export = Export(format=wanted.format, form=wanted.form, warnings=list(warnings))
    frame, path = frame_of(verdict, verdict.document, export), folder.export(delivery, export)
    RENDERERS[export.format].render(frame, folder, path)
    read = RENDERERS[export.format].read_back(frame, folder, path)
    export.digest = "" if read.alterations or read.rewordings else file_digest(path)
    return export


def keep_if_edited(folder: RunFolder, path: Path, digest: str) -> Path | None:
    """Copies a file that isn't as it was written, or that nbagents never wrote, into earlier/."""
    return folder.keep_copy(path) if file_digest(path) not in ("", digest) else None


def export_after_delivery(folder: RunFolder, wanted: Iterable[Export]) -> list[Export]:
    """Rebuilds these files. One that can't be made is removed and says why, and costs the run nothing."""
    if not (wanted := merged(wanted)):
        return []
    verdict, made = derive_verdict(folder, "never"), []
    delivery = verdict.state.delivery
    assert delivery
    for export in (each for each in wanted if not delivery.includes(each)):
        keep_if_edited(folder, path := folder.export(delivery, export), export.digest)
        try:
            made.append(write_export(verdict, folder, export))
        except Exception as error:
            path.unlink(missing_ok=True)
            problem = str(error) if isinstance(error, NbagentsError) else repr(error)
            made.append(Export(format=export.format, form=export.form, problem=problem))
    return made
