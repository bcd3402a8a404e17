"""The Reporter: writes prose with references, and never a value."""

from pydantic import BaseModel

from nbagents.agent import Conversation, Done, Tool, ToolError
from nbagents.records.ledger import Ledger
from nbagents.records.results import Finding
from nbagents.report import results_index
from nbagents.team.prompting import prompt, sections
from nbagents.team.run_context import RunContext
from nbagents.team.shared_tools import Edits, skill_tool


class Text(BaseModel):
    markdown: str


class Names(BaseModel):
    names: list[str]


class Reporter:
    def __init__(self, context: RunContext, ledger: Ledger, draft: str = "") -> None:
        self._context, self._ledger, self._draft = context, ledger, draft
        self._is_answer = context.state.mode == "question"
        self._briefed = False
        tools: list[Tool] = [
            Tool("submit_report", "Submit the whole text.", Text, self._submit, "markdown"),
            Tool("edit_report", "Replace passages of your text, and submit it.", Edits, self._edit),
            Tool("open_results", "See results that the index cut short.", Names, self._open),
        ]
        system = [prompt("answer" if self._is_answer else "reporter"), prompt("report_language")]
        if not self._is_answer:
            tools.append(skill_tool(context))
            system.append(sections(skills=context.skills.catalogue()))
        self._conversation = Conversation(
            context.models, "reporter", "\n\n".join(system), tools, max_turns=6, readable=context.readable
        )

    def write(self) -> str:
        return self._ask(
            "Change the earlier report as the request now asks, and keep the rest." * bool(self._draft)
        )

    def mend(self, findings: list[Finding]) -> str:
        listed = "\n".join(f"- {f.message}" + (f' In: "{f.quote}"' if f.quote else "") for f in findings)
        return self._ask(f"The audit found:\n{listed}\nMend each, or cut the sentence.")

    def _ask(self, message: str) -> str:
        if not self._briefed:
            message, self._briefed = f"{self._brief()}\n\n{message}".strip(), True
        self._draft = str(self._conversation.ask(message))
        return self._draft

    def _brief(self) -> str:
        context = self._context
        return sections(
            tables=context.profile("reporter", wanted=300 if self._is_answer else 600),
            results=results_index(self._ledger, limit=context.room("reporter", 9000, 0.35)),
            gaps="\n".join(finding.message for finding in self._ledger.findings),
            left_out_by_the_user="\n".join(context.state.plan.removed),
            standing_notes_from_the_user=context.memory.text(),
            earlier_report=self._draft,
            request=context.request()
            + (f"Write in: {context.settings.language}" if context.settings.language else ""),
        )

    def _submit(self, text: Text) -> Done[str]:
        if not text.markdown.strip():
            raise ToolError("The text is empty.")
        return Done(text.markdown)

    def _edit(self, changes: Edits) -> Done[str]:
        return self._submit(Text(markdown=changes.applied_to(self._draft)))

    def _open(self, wanted: Names) -> str:
        return results_index(self._ledger, names=wanted.names)
