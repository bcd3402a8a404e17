"""Builds a run's documents from its text and its evidence, and audits them."""

import json
from collections.abc import Callable

from nbagents.records.evidence import Ledger
from nbagents.records.run_state import Delivery
from nbagents.report.framing import LAYOUT
from nbagents.report.renderers import RENDERERS
from nbagents.report.verdict import RunVerdict, derive_verdict, frame_of, read_documents
from nbagents.verification.ledger import evidence_digest
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import file_digest, write_atomically


def publish(
    folder: RunFolder, ledger: Ledger, delivery: Delivery, record: Callable[[Delivery], None]
) -> RunVerdict:
    """Renders each of a delivery's documents with the verdict in it. `record` saves it in run.json."""
    delivery.layout = LAYOUT
    delivery.text_digest = folder.text_digest(delivery.text_file)
    delivery.evidence_digest = evidence_digest(folder, ledger)
    delivery.row_files = {folder.relative(path): file_digest(path) for path in folder.row_files()}
    record(delivery)
    verdict = derive_verdict(folder, "never")
    sentences = verdict.document.sentences if verdict.document else []
    delivery.tied_wordings = [sentence.wording for sentence in sentences if sentence.unchecked_names]
    if verdict.document and delivery.documents:
        frame = frame_of(verdict, verdict.document)
        for name in delivery.documents:
            RENDERERS[name].render(frame, folder, folder.document(name))
        for name in read_documents(verdict, frame, delivery.documents):
            delivery.documents[name] = file_digest(folder.document(name))
    record(delivery)
    findings = [finding.model_dump() for finding in verdict.findings]
    audit = {"findings": findings, "withheld": verdict.withheld, "figures_read": verdict.figures_read}
    write_atomically(folder.audit_file, json.dumps(audit, ensure_ascii=False, indent=1))
    return verdict
