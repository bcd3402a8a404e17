"""What a run hands over, and its usual kind: a model's report."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from nbagents.errors import GaveUp
from nbagents.events import Notice
from nbagents.records.evidence import Ledger
from nbagents.records.plan import Step
from nbagents.records.results import Verdict
from nbagents.records.run_state import Delivery, HandOff, TextFile
from nbagents.report.caveats import rows_left_out
from nbagents.report.composing import compose
from nbagents.report.exporting import export_after_delivery
from nbagents.report.publishing import publish
from nbagents.report.verdict import RunVerdict
from nbagents.report.what_changed import keep_edition, what_changed
from nbagents.team.authors import Author
from nbagents.team.claim_reading import ClaimReader, ClaimsRead
from nbagents.team.proofs import proof_of, slips
from nbagents.team.results_index import results_index
from nbagents.team.revising import revision_note
from nbagents.team.roles.auditor import Auditor, AuditorBrief
from nbagents.team.roles.planner import NewStep
from nbagents.team.roles.proofreader import Proof
from nbagents.team.roles.reporter import Reporter, ReporterBrief
from nbagents.team.run_context import RunContext
from nbagents.team.scan_headlines import name_insights
from nbagents.team.scheduling import both
from nbagents.workspace.storage import write_atomically

MOST_RETRIES = 2


@dataclass
class Deliverable(ABC):
    """Turns a run's evidence into its text, and that into audited documents."""

    context: RunContext
    add_step: Callable[[NewStep], None] | None = None
    """Carries out one more step, where the Reporter may ask for one."""
    text_file: ClassVar[TextFile] = "report.md"
    formats: ClassVar[tuple[str, ...]] = ("docx", "html")
    uses_model: ClassVar[bool] = True
    is_supervised: ClassVar[bool] = False
    """Whether a Supervisor decides on failed steps, and may add some."""

    @abstractmethod
    def write(self, ledger: Ledger) -> None:
        """Writes the text for the first time, and delivers it."""

    def beside_checks(self, author: Author) -> dict[str, Verdict]:
        """Has a step checked, and meanwhile does what need not wait for that."""
        return author.check()

    def refresh(self, ledger: Ledger, *, rewrite: bool) -> None:
        """Delivers again on new evidence. The text stays, unless a model may `rewrite` it."""
        if rewrite:
            self._keep_copy_of_text()
            self._rewrite(ledger)
        else:
            self._deliver(ledger)

    def export(self) -> None:
        """Writes the other files that are wanted, once the text is final."""
        exports = export_after_delivery(self.context.folder, self.context.state.to_export)
        with self.context.tracker.changing() as state:
            assert state.delivery
            state.delivery.exports, state.to_export = exports, []

    def translate(self, language: str) -> list[Step] | None:
        """Gives the steps to write anew in another language, or None if the text can't follow."""
        delivery = self.context.state.delivery
        was_edited = delivery and delivery.text_digest != self.context.folder.text_digest(self.text_file)
        return [] if was_edited else None

    def _rewrite(self, ledger: Ledger) -> None:
        self.write(ledger)

    def _keep_copy_of_text(self) -> None:
        if (path := self.context.folder.path / self.text_file).is_file():
            self.context.folder.keep_copy(path)

    def _save(self, text: str) -> str:
        write_atomically(self.context.folder.path / self.text_file, text)
        return text

    def _keep(self, read: ClaimsRead) -> None:
        """A sentence that the Auditor failed to read keeps the claim that it had."""
        state = self.context.state
        state.claims = (state.claims if read.findings else {}) | read.claims
        state.carried_over = [
            wording for wording in state.carried_over if read.findings and wording not in read.claims
        ]

    def _deliver(self, ledger: Ledger) -> RunVerdict:
        folder, tracker = self.context.folder, self.context.tracker
        documents = dict.fromkeys(self.formats, "")
        delivery = Delivery(text_file=self.text_file, is_by_model=self.uses_model, documents=documents)
        name_insights(self.context)
        verdict = publish(folder, ledger, delivery, tracker.set_delivery)
        keep_edition(verdict)
        self.context.state.changes = what_changed(verdict)
        tracker.hand_off(
            HandOff(
                role="auditor",
                completed_tasks=[f"Audit: {len(verdict.findings)} findings"],
                key_insights=[finding.message for finding in verdict.findings],
                generated_files=[folder.audit_file.name],
            )
        )
        return verdict

    def _reporter(self, ledger: Ledger, task: str, draft: str, table_tokens: int, **offers: Any) -> Reporter:
        context, language, self._ledger = self.context, self.context.settings.language, ledger
        brief = ReporterBrief(
            tables=context.profile_of_what_was_read("reporter", table_tokens),
            findings_of_the_scan=context.findings_in_brief() if self.formats else "",
            results=results_index(ledger, limit=context.room("reporter", 9000, 0.35)),
            gaps="\n".join(finding.message for finding in ledger.findings),
            left_out_by_the_user="\n".join(context.state.plan.removed),
            standing_notes_from_the_user=context.memory.text(),
            earlier_report=draft,
            what_was_revised=revision_note(context),
            request=context.request() + (f"Write in: {language}" if language else ""),
        )
        skills = context.skills if self.formats else None
        return Reporter(
            context.models,
            brief,
            task,
            lambda names: results_index(self._ledger, names=names),
            context.readable,
            skills,
            **offers,
        )


class Report(Deliverable):
    """Written by the Reporter, and read by the Auditor."""

    is_supervised = True

    def write(self, ledger: Ledger) -> None:
        self._audit(ledger, is_drafted=self.context.state.stage == "auditing")

    def _rewrite(self, ledger: Ledger) -> None:
        self._audit(ledger, is_drafted=True)

    def _proof(self, draft: str) -> Proof:
        context = self.context
        return proof_of(draft, self._ledger, context.state, f"{context.request()} {context.memory.text()}")

    def _ask_for(self, wanted: NewStep) -> str:
        """Gives what the new step recorded."""
        before = self._ledger
        if self.add_step:
            self.add_step(wanted)
        self._ledger = after = self.context.gather()
        new = replace(
            after,
            entries={name: entry for name, entry in after.entries.items() if name not in before.entries},
            charts={name: chart for name, chart in after.charts.items() if name not in before.charts},
        )
        return (
            results_index(new, limit=1500) if new.entries else "The data can't give that. Write without it."
        )

    def _audit(self, ledger: Ledger, *, is_drafted: bool) -> None:
        context = self.context
        draft = context.folder.text(self.text_file) if context.folder.text_digest(self.text_file) else ""
        reporter = self._reporter(
            ledger,
            "reporter",
            draft,
            600,
            proof=self._proof,
            ask_for=self._ask_for if self.add_step else None,
        )
        if not is_drafted:
            draft = self._save(reporter.write())
            ledger = self._ledger
            context.tracker.enter("auditing")
        evidence = results_index(ledger, limit=context.room("auditor", 7000, 0.3))
        brief = AuditorBrief(context.request(), context.findings_in_brief(), evidence, rows_left_out(ledger))
        auditor = Auditor(context.models, brief)
        reader = ClaimReader(context, ledger)
        for retries_left in range(MOST_RETRIES, -1, -1):
            self._have_read(draft, ledger, auditor, reader)
            verdict = self._deliver(ledger)
            mendable = [finding for finding in verdict.findings if finding.is_about_text]
            mendable += [] if is_drafted else slips(verdict.withheld, ledger)
            if not mendable or not retries_left:
                break
            context.ui.notify(Notice(f"The audit sent the draft back with {len(mendable)} to mend."))
            try:
                draft = self._save(reporter.mend(mendable))
            except GaveUp:
                break
        context.tracker.hand_off(HandOff(role="reporter", generated_files=[self.text_file, "report.docx"]))

    def _have_read(self, draft: str, ledger: Ledger, auditor: Auditor, reader: ClaimReader) -> None:
        """Judging needs the values and checking must not see them, so they are two conversations."""
        state = self.context.state
        text = compose(draft, ledger, state, will_be_read=True).plain_text()
        objections, read = both(self.context, partial(auditor.read, text), partial(reader.read, draft))
        self._keep(read)
        state.auditor_findings = [*objections, *read.findings]
