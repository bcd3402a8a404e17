"""The Auditor's model: reads the finished text for what code can't judge. It changes nothing."""

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Tool
from nbagents.errors import GaveUp
from nbagents.records.ledger import Ledger
from nbagents.records.results import Finding
from nbagents.report import results_index
from nbagents.team.prompting import prompt, sections
from nbagents.team.run_context import RunContext


class Objection(BaseModel):
    quote: str = Field(description="The report's exact words")
    problem: str


class Objections(BaseModel):
    findings: list[Objection] = Field([], max_length=8)


class Auditor:
    def __init__(self, context: RunContext, ledger: Ledger) -> None:
        self._context, self._ledger = context, ledger
        self._lines_read: list[str] = []
        self._findings: list[Finding] = []
        tool = Tool("submit_findings", "Submit what would mislead.", Objections, Done)
        self._conversation = Conversation(context.models, "auditor", prompt("auditor"), [tool], max_turns=3)

    def read(self, text: str) -> list[Finding]:
        """A later draft costs only its changed lines."""
        lines = [line for line in text.splitlines() if line.strip()]
        if lines == self._lines_read:
            return self._findings
        try:
            objections = self._conversation.ask(
                self._changes(lines) if self._lines_read else self._brief(text)
            )
            self._findings = [
                Finding(kind="judgement", message=item.problem, quote=item.quote)
                for item in objections.findings
            ]
        except GaveUp as error:
            self._findings = [
                Finding(kind="failed_step", message=f"The Auditor did not read the text: {error}")
            ]
        self._lines_read = lines
        return self._findings

    def _brief(self, text: str) -> str:
        evidence = results_index(self._ledger, limit=self._context.room("auditor", 7000, 0.3))
        return sections(request=self._context.request(), evidence=evidence, report=text)

    def _changes(self, lines: list[str]) -> str:
        return sections(
            lines_now_gone="\n".join(f"{line[:60]}…" for line in self._lines_read if line not in lines),
            new_lines="\n".join(line for line in lines if line not in self._lines_read),
            task="The report was revised. Submit your findings that still stand, and any in the new lines.",
        )
