"""What a refresh or a revision changed, for a reader."""

from contextlib import suppress

from pydantic import ValidationError

from nbagents.records.editions import Edition
from nbagents.report.changes.comparison import Comparer
from nbagents.report.document import Document
from nbagents.report.verdict import RunVerdict, derive_verdict
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


def keep_edition(verdict: RunVerdict) -> None:
    """Notes what a run has just delivered, since an edited script replaces its results at once."""
    write_atomically(verdict.folder.edition, _edition(verdict).model_dump_json())


def take_edition(folder: RunFolder) -> Edition | None:
    """What a finished run said when it last delivered. Its next version keeps this as `earlier_edition`."""
    with suppress(FileNotFoundError, ValidationError):  # A run of format 1 has kept none.
        return Edition.model_validate_json(folder.edition.read_bytes())
    # A clone that git gave none has no usable results to take one from.
    return None if folder.load().left_out else _edition(derive_verdict(folder))


def what_changed(verdict: RunVerdict) -> list[str]:
    """A line for each change since the `earlier_edition` of a run that has just delivered."""
    comparison = comparer_for(verdict).latest() if verdict.state.earlier_edition else None
    return comparison.lines() if comparison else []


def comparer_for(verdict: RunVerdict) -> Comparer:
    return Comparer(_document(verdict), verdict.ledger, verdict.state, verdict.findings)


def _edition(verdict: RunVerdict) -> Edition:
    comparer = comparer_for(verdict)
    standing = comparer.standing()
    baseline = (
        standing.baseline.model_copy(update={"baseline": None, "later_terms": {}}) if standing else None
    )
    return comparer.now.model_copy(update={"baseline": baseline})


def _document(verdict: RunVerdict) -> Document:
    """A run whose text is lost still has results to compare."""
    return verdict.document or Document("", verdict.state.language, [], [], [], {}, {}, frozenset())
