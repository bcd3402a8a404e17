"""The Coder: writes one step's script, in a conversation that no other step sees."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Models, Tool, ToolError, shorten
from nbagents.errors import Declined, GaveUp
from nbagents.knowledge.skills import Skills
from nbagents.records.results import Verdict
from nbagents.team.prompting import Brief, Edits, pandas_in_scripts, prompt, sections, skill_tool

if TYPE_CHECKING:
    from nbagents.team.script_bench import ScriptBench

MOST_TURNS = 8
_DIFFERENCES = (
    "Independent checks, written from your definitions, differ at:\n{}"
    "Mend the script where it doesn't do what the definition says, or sharpen the definition "
    "where it can be read another way."
)
_OBJECTIONS = "These go against what the data means:\n{}Mend the script and the definitions."


@dataclass(frozen=True)
class CoderBrief(Brief):
    request: str
    standing_notes_from_the_user: str
    tables: str
    earlier_steps: str
    a_skill_for_this_step: str
    your_step: str
    guidance_after_a_failed_attempt: str


class Exploration(BaseModel):
    code: str


class Script(Exploration):
    final: bool = Field(True, description="False to see what it prints and go on")
    helpers: str = Field(
        "", description="Functions for later steps too, importable from coder_analysis_utils"
    )


class AnsweringScript(Script):
    answer: str = ""


class Remark(BaseModel):
    text: str


def on_scripts(about_the_backend: str, skills: Skills, *, answers: bool) -> str:
    """How to write a script, and if it `answers` a question, the sentence that goes with it."""
    return prompt(
        "scripts",
        about_the_backend,
        prompt("early_answer") if answers else "",
        sections(skills=skills.catalogue()),
        pandas=pandas_in_scripts(),
    )


class Coder:
    def __init__(
        self, models: Models, brief: CoderBrief, bench: "ScriptBench", skills: Skills, *, answers: bool
    ) -> None:
        self._models, self._bench, self._unsent = models, bench, str(brief)
        self.answer = ""
        """The latest sentence that came with a script."""
        form = AnsweringScript if answers else Script
        tools = [
            Tool("write_and_execute", "Save this step's script and run it.", form, self._submit, "code"),
            Tool(
                "edit_and_execute", "Replace passages of the script, and run it as final.", Edits, self._edit
            ),
            Tool("explore", "Have a colleague dig into a question and conclude.", Remark, self._explore),
            Tool("give_up", "Say why the data can't support this step.", Remark, _give_up),
            skill_tool(skills),
            *bench.column_tools,
        ]
        system = prompt("coder", on_scripts(bench.guidance, skills, answers=answers))
        self._conversation = Conversation[None](
            models,
            "coder",
            system,
            tools,
            step=bench.step.number,
            max_turns=MOST_TURNS,
            readable=bench.readable,
        )

    def write(self) -> None:
        self._ask()

    def take_over(self, code: str, answer: str) -> None:
        """Runs a script that came with the routing. The model is asked only if that won't do."""
        try:
            self._submit(AnsweringScript(code=code, answer=answer))
        except ToolError as error:
            self._ask(sections(your_script=code, your_answer=answer, to_mend=shorten(str(error), 1000)))

    def mend(self, disputed: dict[str, Verdict]) -> None:
        """Says where the checks differ, and never what they gave."""
        places = [f"- {name}: {'; '.join(v.differing)}\n" for name, v in disputed.items() if v.differing]
        objections = [f"- {name}: {v.reason}\n" for name, v in disputed.items() if v.objections]
        self._ask(
            sections(your_script=self._bench.script() if self._unsent else ""),
            _DIFFERENCES.format("".join(places)) if places else "",
            _OBJECTIONS.format("".join(objections)) if objections else "",
        )

    def _ask(self, *parts: str) -> None:
        message, self._unsent = "\n\n".join(filter(None, [self._unsent, *parts])), ""
        try:
            self._conversation.ask(message)
        except GaveUp as error:
            raise type(error)(f"{error} {self._bench.last_error}".strip()) from None

    def _edit(self, changes: Edits) -> str | Done[None]:
        return self._submit(Script(code=changes.applied_to(self._bench.script())))

    def _submit(self, script: Script) -> str | Done[None]:
        if isinstance(script, AnsweringScript):
            self.answer = script.answer.strip() or self.answer
        self._bench.run(script.code, script.helpers)
        if not script.final:
            return self._bench.printed()
        if problems := self._bench.problems_with_records():
            raise ToolError("\n".join(problems))
        return Done(None)

    def _explore(self, question: Remark) -> str:
        """The digging has a conversation and a script of its own, and only the conclusion comes back."""
        bench = self._bench
        tools = [
            Tool(
                "write_and_execute",
                "Run a script.",
                Exploration,
                lambda look: bench.explore(look.code),
                "code",
            ),
            Tool("conclude", "Give the conclusion.", Remark, Done),
            *bench.column_tools,
        ]
        system = prompt("explorer", bench.guidance, pandas=pandas_in_scripts())
        explorer = Conversation[Remark](
            self._models, "coder", system, tools, step=bench.step.number, max_turns=MOST_TURNS
        )
        try:
            return explorer.ask(sections(tables=bench.profile(question.text), question=question.text)).text
        except GaveUp as error:
            raise ToolError(f"No conclusion: {error}") from None


def _give_up(reason: Remark) -> str:
    raise Declined(reason.text)
