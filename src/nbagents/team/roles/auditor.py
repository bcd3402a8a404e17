"""The Auditor: reads the finished text for what code can't judge. It changes nothing."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Models, Tool
from nbagents.errors import GaveUp
from nbagents.records.results import Finding
from nbagents.team.prompting import Brief, prompt, sections


@dataclass(frozen=True)
class AuditorBrief(Brief):
    request: str
    findings_of_the_scan: str
    evidence: str
    rows_left_out: str


class Objection(BaseModel):
    quote: str = Field(description="The report's exact words")
    problem: str


class Objections(BaseModel):
    findings: list[Objection] = Field([], max_length=8)


class Auditor:
    def __init__(self, models: Models, brief: AuditorBrief) -> None:
        self._brief = brief
        self._lines_read: list[str] = []
        self._findings: list[Finding] = []
        tool = Tool("submit_findings", "Submit what would mislead.", Objections, Done)
        self._conversation = Conversation[Objections](
            models, "auditor", prompt("auditor"), [tool], max_turns=3
        )

    def read(self, text: str) -> list[Finding]:
        """What stands against a text. A later draft costs only its changed lines."""
        lines = [line for line in text.splitlines() if line.strip()]
        if lines == self._lines_read:
            return self._findings
        message = self._changes(lines) if self._lines_read else f"{self._brief}\n\n{sections(report=text)}"
        try:
            objections = self._conversation.ask(message).findings
        except GaveUp as error:
            self._lines_read = []
            cure = "A refresh with --rewrite asks again."
            return [Finding(kind="unaudited", message=f"The Auditor did not read the text: {error} {cure}")]
        self._findings = [Finding(kind="judgement", message=o.problem, quote=o.quote) for o in objections]
        self._lines_read = lines
        return self._findings

    def _changes(self, lines: list[str]) -> str:
        return sections(
            lines_now_gone="\n".join(f"{line[:60]}…" for line in self._lines_read if line not in lines),
            new_lines="\n".join(line for line in lines if line not in self._lines_read),
            task="The report was revised. Submit your findings that still stand, and any in the new lines.",
        )
