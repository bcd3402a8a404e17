"""What a run hands over, by its mode: a report, an answer, or the standard report."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

from nbagents.errors import GaveUp
from nbagents.events import Notice
from nbagents.language.phrases import phrases_for
from nbagents.records.evidence import Ledger
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Finding
from nbagents.records.run_state import Delivery, HandOff, TextFile
from nbagents.report.composing import compose
from nbagents.report.markdown import literal
from nbagents.report.publishing import publish
from nbagents.report.verdict import RunVerdict
from nbagents.team.results_index import results_index
from nbagents.team.roles.auditor import Auditor, AuditorBrief
from nbagents.team.roles.reporter import Reporter, ReporterBrief
from nbagents.team.run_context import RunContext
from nbagents.workspace.storage import write_atomically

MOST_RETRIES = 2


@dataclass
class Deliverable(ABC):
    """Turns a run's evidence into its text, and that into audited documents."""

    context: RunContext
    text_file: ClassVar[TextFile] = "report.md"
    formats: ClassVar[tuple[str, ...]] = ("docx", "html")
    uses_model: ClassVar[bool] = True
    is_supervised: ClassVar[bool] = False
    """Whether a Supervisor decides on failed steps, and may add some."""

    @abstractmethod
    def write(self, ledger: Ledger) -> None:
        """Writes the text for the first time, and delivers it."""

    def refresh(self, ledger: Ledger, *, rewrite: bool) -> None:
        """Delivers again on new evidence. The text stays, unless a model may `rewrite` it."""
        if rewrite:
            self._keep_copy_of_text()
            self._rewrite(ledger)
        else:
            self._deliver(ledger)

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

    def _deliver(self, ledger: Ledger) -> RunVerdict:
        folder, tracker = self.context.folder, self.context.tracker
        documents = dict.fromkeys(self.formats, "")
        delivery = Delivery(text_file=self.text_file, is_by_model=self.uses_model, documents=documents)
        verdict = publish(folder, ledger, delivery, tracker.set_delivery)
        tracker.hand_off(
            HandOff(
                role="auditor",
                completed_tasks=[f"Audit: {len(verdict.findings)} findings"],
                key_insights=[finding.message for finding in verdict.findings],
                generated_files=[folder.audit_file.name],
            )
        )
        return verdict

    def _reporter(self, ledger: Ledger, task: str, draft: str, table_tokens: int) -> Reporter:
        context, language = self.context, self.context.settings.language
        brief = ReporterBrief(
            tables=context.profile("reporter", wanted=table_tokens),
            results=results_index(ledger, limit=context.room("reporter", 9000, 0.35)),
            gaps="\n".join(finding.message for finding in ledger.findings),
            left_out_by_the_user="\n".join(context.state.plan.removed),
            standing_notes_from_the_user=context.memory.text(),
            earlier_report=draft,
            request=context.request() + (f"Write in: {language}" if language else ""),
        )
        skills = context.skills if self.formats else None
        return Reporter(
            context.models,
            brief,
            task,
            lambda names: results_index(ledger, names=names),
            context.readable,
            skills,
        )


class Report(Deliverable):
    """Written by the Reporter, and read by the Auditor."""

    is_supervised = True

    def write(self, ledger: Ledger) -> None:
        self._audit(ledger, is_drafted=self.context.state.stage == "auditing")

    def _rewrite(self, ledger: Ledger) -> None:
        self._audit(ledger, is_drafted=True)

    def _audit(self, ledger: Ledger, *, is_drafted: bool) -> None:
        context = self.context
        draft = context.folder.text(self.text_file) if context.folder.text_digest(self.text_file) else ""
        reporter = self._reporter(ledger, "reporter", draft, 600)
        evidence = results_index(ledger, limit=context.room("auditor", 7000, 0.3))
        auditor = Auditor(context.models, AuditorBrief(context.request(), evidence))
        if not is_drafted:
            draft = self._save(reporter.write())
            context.tracker.enter("auditing")
        for retries_left in range(MOST_RETRIES, -1, -1):
            context.state.auditor_findings = auditor.read(compose(draft, ledger, context.state).plain_text())
            verdict = self._deliver(ledger)
            mendable = [finding for finding in verdict.findings if finding.is_about_text]
            mendable += [] if is_drafted else _slips(verdict.withheld, ledger)
            if not mendable or not retries_left:
                break
            context.ui.notify(Notice(f"The audit sent the draft back with {len(mendable)} to mend."))
            try:
                draft = self._save(reporter.mend(mendable))
            except GaveUp:
                break
        context.tracker.hand_off(HandOff(role="reporter", generated_files=[self.text_file, "report.docx"]))


class Answer(Deliverable):
    """A few sentences on the last step. If the model can't word them soundly, code lists the results."""

    text_file = "answer.md"
    formats = ()

    def write(self, ledger: Ledger) -> None:
        step = self.context.state.plan.steps[-1]
        draft = "" if step.author == "plain" else self._worded(ledger, step)
        document = compose(draft, ledger, self.context.state)
        is_sound = document.cited and not document.findings
        self._save(draft if is_sound else _listed_results(ledger, step, self.context.state.language))
        self._deliver(ledger)

    def _worded(self, ledger: Ledger, step: Step) -> str:
        folder, state = self.context.folder, self.context.state
        steps = [step, *state.plan.ancestors(step)]
        drawn = {chart.path for each in steps for chart in folder.output(each.number).charts}
        relevant = replace(
            ledger,
            entries={name: entry for name, entry in ledger.entries.items() if entry.step in steps},
            charts={name: chart for name, chart in ledger.charts.items() if chart.path in drawn},
        )
        reporter = self._reporter(relevant, "answer", "", 300)
        with suppress(GaveUp):
            document = compose(draft := reporter.write(), ledger, state)
            findings = [*document.findings, *_slips(document.withheld, ledger)]
            return reporter.mend(findings) if findings else draft
        return ""


def _slips(withheld: list[str], ledger: Ledger) -> list[Finding]:
    """On sound results, a sentence that can't be computed is the writer's mistake, such as a wrong key."""
    return (
        [] if ledger.findings else [Finding(kind="bad_reference", message=f"Withheld: {t}") for t in withheld]
    )


def _listed_results(ledger: Ledger, step: Step, language: str) -> str:
    def listed(name: str, calculation: Calculation) -> str:
        if calculation.kind == "derived":
            rows = phrases_for(language)["rows"].format(count=f"{{{{count({name})}}}}")
            return f"{literal(name)} ({rows})"
        if calculation.is_frame:
            return f"{{{{table({name})}}}} {literal(name)}"
        return f"{literal(name)}: {{{{{name}}}}}"

    own = [entry for entry in ledger.entries.values() if entry.step.number == step.number]
    return "\n\n".join(listed(entry.name, entry.calculation) for entry in own)
