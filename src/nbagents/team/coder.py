"""The Coder: writes one step's script, in a conversation that no other step sees."""

import re
from importlib.metadata import version

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Tool, ToolError, count_tokens
from nbagents.errors import Declined, GaveUp, InputError
from nbagents.records.plan import Step
from nbagents.team.clues import clues_for
from nbagents.team.prompting import prompt, sections
from nbagents.team.run_context import RunContext
from nbagents.team.shared_tools import Edits, column_tools, skill_tool
from nbagents.verification.check_views import assumptions_in_reach, calculations_in_reach
from nbagents.verification.definitions import gives_away
from nbagents.workspace.helpers import save_helpers
from nbagents.workspace.scripts import body_of, read_script, save_script

MOST_TURNS = 8


class Look(BaseModel):
    code: str


class Script(Look):
    final: bool = Field(True, description="False to see what it prints and go on")
    helpers: str = Field(
        "", description="Functions for later steps too, importable from coder_analysis_utils"
    )


class Text(BaseModel):
    text: str


class Coder:
    def __init__(self, context: RunContext, step: Step, guidance: str = "") -> None:
        self._context, self._step, self._guidance = context, step, guidance
        self._conversation: Conversation | None = None
        self._last_error = ""

    def write(self) -> None:
        self._ask("")

    def mend(self, disputed: dict[str, list[str]]) -> None:
        places = "\n".join(f"- {name}: {'; '.join(where)}" for name, where in disputed.items())
        self._ask(
            f"Independent checks, written from your definitions, differ at:\n{places}\n"
            "Mend the script where it doesn't do what the definition says, or sharpen the definition "
            "where it can be read another way."
        )

    def _ask(self, message: str) -> None:
        if self._conversation is None:
            self._conversation = self._start()
            script = body_of(read_script(self._context.folder, self._step)) if message else ""
            message = "\n\n".join(filter(None, [self._brief(), sections(your_script=script), message]))
        try:
            self._conversation.ask(message)
        except GaveUp as error:
            last_line = self._last_error.strip().rpartition("\n")[2]
            raise type(error)(f"{error} {last_line}".strip()) from None

    def _start(self) -> Conversation:
        context = self._context
        system = (
            prompt("coder", pandas=version("pandas"))
            + context.on_spark("coder")
            + "\n\n"
            + sections(skills=context.skills.catalogue())
        )
        tools: list[Tool] = [
            Tool("write_and_execute", "Save this step's script and run it.", Script, self._submit, "code"),
            Tool(
                "edit_and_execute", "Replace passages of the script, and run it as final.", Edits, self._edit
            ),
            Tool("explore", "Have a colleague dig into a question and conclude.", Text, self._explore),
            Tool("give_up", "Say why the data can't support this step.", Text, _give_up),
            skill_tool(context),
            *column_tools(context),
        ]
        readable = [*context.readable, context.folder.results(self._step.number)]
        return Conversation(
            context.models,
            "coder",
            system,
            tools,
            step=self._step.number,
            max_turns=MOST_TURNS,
            readable=readable,
        )

    def _brief(self) -> str:
        context, step = self._context, self._step
        return sections(
            request=f"{context.request()}The report's language: {context.state.language}",
            standing_notes_from_the_user=context.memory.text(),
            tables=context.profile("coder", f"{step.title} {step.task}"),
            earlier_steps=clues_for(context, step),
            a_skill_for_this_step=self._skill(),
            your_step=f"{step.title}\n{step.task}",
            guidance_after_a_failed_attempt=self._guidance,
        )

    def _skill(self) -> str:
        """Given at once, which saves the call that would load it, unless the window is too small."""
        skills, room = self._context.skills, self._context.room("coder", 4000, 0.25)
        text = skills.load(self._step.skill) if self._step.skill in (s.name for s in skills.skills) else ""
        return text if count_tokens(text) <= room else ""

    def _edit(self, changes: Edits) -> str | Done[None]:
        return self._submit(
            Script(code=changes.applied_to(body_of(read_script(self._context.folder, self._step))))
        )

    def _submit(self, script: Script) -> str | Done[None]:
        if script.helpers.strip():
            try:
                with self._context.tracker.changing():
                    save_helpers(self._context.folder, self._step.number, script.helpers)
            except InputError as error:
                raise ToolError(str(error)) from None
        printed = self._execute(script)
        if not script.final:
            return printed
        if problems := self._problems_with_records():
            raise ToolError("\n".join(problems))
        return Done(None)

    def _execute(self, script: Look) -> str:
        folder, step = self._context.folder, self._step
        save_script(folder, step, script.code)
        outcome = self._context.run(step)
        self._last_error = outcome.error
        if not outcome.ok:
            raise ToolError(outcome.error)
        output = folder.output(step.number)
        made = [item.name for item in output.calculations] + [chart.path for chart in output.charts]
        printed = folder.printed(step.number).read_text(encoding="utf-8", errors="replace")
        path = folder.relative(folder.script(step))
        return f"{path} ran. Recorded: {', '.join(made) or 'nothing'}.\n{printed}"

    def _problems_with_records(self) -> list[str]:
        context = self._context
        calculations = context.folder.output(self._step.number).calculations
        if not calculations:
            return ["A final script must kit.record its results. To only look, pass final=false."]
        known = {
            *calculations_in_reach(context.folder, context.state, self._step),
            *assumptions_in_reach(context.folder, context.state, self._step),
            *context.state.parameters,
        }
        problems = []
        for item in calculations:
            if gives_away(item.definition, item):
                problems.append(
                    f"The definition of {item.name} gives its value away. Say only how to get it; "
                    "name a label only among all the possible ones, each in quotes."
                )
            if unknown := set(re.findall(r"\{([a-z][a-z0-9_]*)\}", item.definition)) - known:
                problems.append(
                    f"The definition of {item.name} names {sorted(unknown)}, which isn't recorded."
                )
        return problems

    def _explore(self, question: Text) -> str:
        """The digging stays in a conversation of its own, and only the conclusion comes back."""
        context = self._context
        tools: list[Tool] = [
            Tool("write_and_execute", "Run a script.", Look, self._execute, "code"),
            Tool("conclude", "Give the conclusion.", Text, lambda conclusion: Done(conclusion.text)),
            *column_tools(context),
        ]
        brief = sections(tables=context.profile("coder", question.text), question=question.text)
        system = prompt("explorer", pandas=version("pandas")) + context.on_spark("coder")
        explorer = Conversation(
            context.models, "coder", system, tools, step=self._step.number, max_turns=MOST_TURNS
        )
        try:
            return str(explorer.ask(brief))
        except GaveUp as error:
            raise ToolError(f"No conclusion: {error}") from None


def _give_up(reason: Text) -> str:
    raise Declined(reason.text)
