"""The answer to a question: a few sentences on one step."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from nbagents.errors import GaveUp
from nbagents.events import Notice
from nbagents.language.phrases import phrases_for
from nbagents.records.evidence import Ledger
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Finding, Verdict
from nbagents.report.composing import compose
from nbagents.report.markdown import literal
from nbagents.team.authors import Author
from nbagents.team.claim_reading import ClaimReader, ClaimsRead
from nbagents.team.deliverables import Deliverable
from nbagents.team.early_answer import ReadSentence, as_if_verified, in_run_wide_names
from nbagents.team.proofs import slips
from nbagents.team.scheduling import both

_NO_RESULT = Finding(kind="structure", message="As printed, it gives no result.")


class Answer(Deliverable):
    """Worded by whoever wrote the script, or else by the Reporter, or else listed by code."""

    text_file = "answer.md"
    formats = ()

    def beside_checks(self, author: Author) -> dict[str, Verdict]:
        """The Auditor reads the script's sentence while the Validator writes the checks."""
        context, step = self.context, author.step
        if not author.sentence:
            return author.check()
        ledger, scope = as_if_verified(context.folder, context.state, step), context.scope(step)
        word = partial(self._worded, ledger, step, in_run_wide_names(author.sentence, scope, ledger))
        text, verdicts = both(context, word, author.check)
        context.read_sentence = ReadSentence(text, scope.own) if text else None
        return verdicts

    def write(self, ledger: Ledger) -> None:
        step = self.context.state.plan.steps[-1]
        read, self.context.read_sentence = self.context.read_sentence, None
        if read and self._still_holds(read, ledger, step):
            text = read.text
        else:
            self._keep(ClaimsRead({}, []))
            text = "" if step.author == "plain" else self._worded(ledger, step)
        if not text and step.author != "plain":
            notice = "No sentence passed its checks, so the results are listed instead."
            self.context.ui.notify(Notice(notice, lasts=True))
        self._save(text or _listed_results(ledger, step, self.context.state.language))
        self._deliver(ledger)

    def _still_holds(self, read: ReadSentence, ledger: Ledger, step: Step) -> bool:
        """It was read on the results as they now are, and the checks have borne those out."""
        if read.results != self.context.folder.output(step.number):
            return False
        document = compose(read.text, ledger, self.context.state)
        return not (document.findings or document.withheld)

    def _worded(self, ledger: Ledger, step: Step, draft: str = "") -> str:
        """Empty unless code and the Auditor find it sound. The Reporter may mend it once."""
        folder, state = self.context.folder, self.context.state
        numbers = [each.number for each in (step, *state.plan.ancestors(step))]
        drawn = {chart.path for number in numbers for chart in folder.output(number).charts}
        relevant = replace(
            ledger,
            entries={name: entry for name, entry in ledger.entries.items() if entry.step.number in numbers},
            charts={name: chart for name, chart in ledger.charts.items() if chart.path in drawn},
        )
        reporter = self._reporter(relevant, "answer", draft, 300)
        reader = ClaimReader(self.context, ledger, relevant)
        with suppress(GaveUp):
            draft = draft or reporter.write()
            if faults := self._faults(draft, ledger, reader, may_withhold=False):
                draft = reporter.mend(faults)
                faults = self._faults(draft, ledger, reader, may_withhold=True)
            return "" if faults else draft
        return ""

    def _faults(
        self, draft: str, ledger: Ledger, reader: ClaimReader, *, may_withhold: bool
    ) -> list[Finding]:
        """What code finds, or else the Auditor. Raises GaveUp if the Auditor can't say."""
        state = self.context.state
        document = compose(draft, ledger, state, will_be_read=True)
        if faults := [*document.findings, *([] if may_withhold else slips(document.withheld, ledger))]:
            return faults
        if not document.cited:
            return [_NO_RESULT]
        if (read := reader.read(draft)).findings:
            raise GaveUp(read.findings[0].message)
        self._keep(read)
        return compose(draft, ledger, state).findings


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
