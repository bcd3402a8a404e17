"""The Reporter: writes prose with references, and never a value."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from nbagents.agent import Conversation, Done, Models, Tool, ToolError
from nbagents.errors import GaveUp
from nbagents.knowledge.skills import Skills
from nbagents.records.results import Finding
from nbagents.team.prompting import Brief, Edits, prompt, sections, skill_tool
from nbagents.team.roles.planner import NewStep
from nbagents.team.roles.proofreader import Proof, ProofBrief, proofread

_REVISE = (
    "Change the earlier report as the request now asks. Keep the rest, and its title while that is true."
)


@dataclass(frozen=True)
class ReporterBrief(Brief):
    tables: str
    findings_of_the_scan: str
    results: str
    gaps: str
    left_out_by_the_user: str
    standing_notes_from_the_user: str
    earlier_report: str
    what_was_revised: str
    request: str


class ReportText(BaseModel):
    markdown: str


class ResultNames(BaseModel):
    names: list[str]


class Reporter:
    """Writes what the prompt named `task` asks for.

    `open_results` gives results in full, by name; `proof` a draft as it is printed; and `ask_for` the results
    of one more step.
    """

    def __init__(
        self,
        models: Models,
        brief: ReporterBrief,
        task: str,
        open_results: Callable[[list[str]], str],
        readable: Sequence[Path],
        skills: Skills | None,
        *,
        proof: Callable[[str], Proof] | None = None,
        ask_for: Callable[[NewStep], str] | None = None,
    ) -> None:
        self._models, self._brief = models, brief
        self._unsent, self._draft = str(brief), brief.earlier_report
        self._open_results, self._proof, self._ask_for = open_results, proof, ask_for
        tools = [
            Tool("submit_report", "Submit the whole text.", ReportText, self._submit, "markdown"),
            Tool("edit_report", "Replace passages of your text, and submit it.", Edits, self._edit),
            Tool("open_results", "See results that the index cut short.", ResultNames, self._open),
        ]
        if ask_for:
            offer = "Have a missing figure or chart made. You may ask once."
            tools.append(Tool("ask_for", offer, NewStep, self._ask_once))
        if skills:
            tools.append(skill_tool(skills))
        system = prompt(
            task, prompt("report_language"), sections(skills=skills.catalogue() if skills else "")
        )
        self._conversation = Conversation[str](
            models, "reporter", system, tools, max_turns=8, readable=readable
        )

    def write(self) -> str:
        """Gives the text, after its proof has been read."""
        draft = self._ask(_REVISE if self._draft else "")
        if self._proof:
            with suppress(GaveUp):
                self._read_proof(self._proof(draft))
        self._ask_for = None  # The Auditor is given the results once.
        return self._draft

    def _read_proof(self, proof: Proof) -> None:
        """A new text with no fault is read apart, which saves sending all of the results again."""
        brief = self._brief
        if proof.has_faults or brief.earlier_report:
            self._ask(proof.text)
            return
        told = ProofBrief(brief.standing_notes_from_the_user, brief.request, self._draft, proof.text)
        if (changes := proofread(self._models, told)).edits:
            self._draft = changes.applied_to(self._draft)
            self._unsent = f"Your text now has these edits: {changes.model_dump_json()}"

    def _open(self, wanted: ResultNames) -> str:
        return self._open_results(wanted.names)

    def _ask_once(self, wanted: NewStep) -> str:
        ask_for, self._ask_for = self._ask_for, None
        if ask_for is None:
            raise ToolError("You may ask only once, and before the audit. Write with what there is.")
        return ask_for(wanted)

    def mend(self, findings: list[Finding]) -> str:
        listed = "\n".join(f"- {f.message}" + (f' In: "{f.quote}"' if f.quote else "") for f in findings)
        return self._ask(f"The audit found:\n{listed}\nMend each, or cut the sentence.")

    def _ask(self, message: str) -> str:
        message, self._unsent = f"{self._unsent}\n\n{message}".strip(), ""
        self._draft = self._conversation.ask(message)
        return self._draft

    def _submit(self, text: ReportText) -> Done[str]:
        if not text.markdown.strip():
            raise ToolError("The text is empty.")
        return Done(text.markdown)

    def _edit(self, changes: Edits) -> Done[str]:
        return self._submit(ReportText(markdown=changes.applied_to(self._draft)))
