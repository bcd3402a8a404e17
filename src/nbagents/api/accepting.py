"""Accepting the words that were changed in a run's saved documents."""

from collections import Counter
from collections.abc import Sequence

from nbagents.api.execute import all_or_nothing
from nbagents.records.claims import AcceptedWording
from nbagents.report.rewordings import Rewording
from nbagents.report.verdict import derive_verdict
from nbagents.verification.sharing.changes import amending
from nbagents.workspace.folder import RunFolder


def accept_rewordings(folder: RunFolder) -> None:
    """Records that the user stands by the present rewordings. It changes no document."""
    if not any(rewording.status == "needs_review" for rewording in derive_verdict(folder).rewordings):
        return
    with all_or_nothing(), amending(folder) as folder:
        verdict = derive_verdict(folder)
        for rewording in verdict.rewordings:
            if rewording.status == "needs_review":
                rewording.status = "accepted_by_user"
        verdict.state.accepted_wordings = records_of(verdict.rewordings)
        folder.save(verdict.state)


def records_of(rewordings: Sequence[Rewording]) -> list[AcceptedWording]:
    """Of those that are accepted. A record serves once in each document."""
    records: Counter[AcceptedWording] = Counter()
    for document in dict.fromkeys(rewording.document for rewording in rewordings):
        records |= Counter(
            rewording.as_accepted(by_auditor=rewording.status == "accepted_by_auditor")
            for rewording in rewordings
            if rewording.is_accepted and rewording.document == document
        )
    return list(records.elements())
