"""Who writes a step's script and its checks: a model, a recipe, or a small model asked plainly."""

import ast
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

from nbagents.agent import code_in, count_tokens
from nbagents.errors import GaveUp
from nbagents.events import Notice
from nbagents.language.python_syntax import parse_python
from nbagents.records.plan import AuthorKind, Step
from nbagents.records.results import Check, Verdict
from nbagents.records.usage import Role
from nbagents.semantics.descriptions import describe_for_checks
from nbagents.semantics.label_roles import speaks_of
from nbagents.team.blind_checks import check_blindly
from nbagents.team.clues import clues_for
from nbagents.team.prompting import prompt
from nbagents.team.recipe_steps import write_from_recipe
from nbagents.team.redoing import starting_point
from nbagents.team.roles.coder import Coder, CoderBrief
from nbagents.team.run_context import RunContext
from nbagents.team.script_bench import ScriptBench
from nbagents.workspace.helpers import own_helpers, remove_helpers, save_helpers
from nbagents.workspace.scripts import read_script, save_script

MOST_MENDS = 2
PLAIN_SCRIPTS, QUERIES_PER_SCRIPT = 3, 2


@dataclass
class Author(ABC):
    """Writes a step's script and has it checked. Either method raises GaveUp if the step can't be done."""

    context: RunContext
    step: Step
    guidance: str = ""
    """What to do differently, after a failed attempt."""
    sentence: str = field(default="", init=False)
    """The answer to a question, if `write` brought one along with the script."""

    @abstractmethod
    def write(self) -> None:
        """Leaves the step with a script that has run."""

    def check(self) -> dict[str, Verdict]:
        """Gives the script's results their verdicts."""
        return self.context.checker.verify(self.step)


class RecipeAuthor(Author):
    """Code, which brings the checks along with the script."""

    def write(self) -> None:
        write_from_recipe(self.context, self.step)


class ModelAuthor(Author):
    """A Coder and a blind Validator, with the loop that settles a mismatch between them."""

    _is_writing = False
    """Not so when a resumed step only has its script mended."""

    def write(self) -> None:
        self._is_writing = True
        if self._answers and (routed := self.context.routed_script):
            self.context.routed_script = None  # A second attempt starts afresh.
            self._coder.take_over(routed.code, routed.sentence)
        else:
            self._coder.write()
        self.sentence = self._coder.answer

    def check(self) -> dict[str, Verdict]:
        context, step = self.context, self.step
        verdicts = check_blindly(context, step, {})
        for _ in range(MOST_MENDS):
            places = {name: v for name, v in verdicts.items() if v.status == "mismatch"}
            if not places:
                break
            context.ui.notify(Notice(f"Step {step.number}: the checks dispute {', '.join(places)}. Mending."))
            disputed = {name: context.checker.stored(step, name) for name, v in places.items() if v.differing}
            if not self._mend(places):
                return super().check()
            verdicts = check_blindly(context, step, disputed)
        return verdicts

    def _mend(self, places: dict[str, Verdict]) -> bool:
        """Whether the Coder mended the script. If not, the earlier one is put back: most of it may hold."""
        context, step, folder = self.context, self.step, self.context.folder
        script, helpers = read_script(folder, step), own_helpers(folder, step.number)
        context.tracker.set_step_state(step, "coding")
        mended = True
        try:
            self._coder.mend(places)
        except GaveUp:
            mended = False
            save_script(folder, step, script)
            with context.tracker.changing():
                if helpers:
                    save_helpers(folder, step.number, helpers)
                else:
                    remove_helpers(folder, step.number)
            context.run_or_give_up(step)
        context.tracker.set_step_state(step, "checking")
        return mended

    @property
    def _answers(self) -> bool:
        return self.context.state.mode == "question" and self.step is self.context.state.plan.steps[-1]

    @cached_property
    def _coder(self) -> Coder:
        context, step, skills = self.context, self.step, self.context.skills
        # Given at once, which saves the call that would load it, unless the window is too small.
        skill = skills.load(step.skill) if step.skill in (known.name for known in skills.skills) else ""
        earlier_script = (
            f"\n\n{starting_point(context, step, step.redo)}" if step.redo and self._is_writing else ""
        )
        focus = f"{step.title} {step.task} {context.state.request}"
        brief = CoderBrief(
            request=f"{context.request()}The report's language: {context.state.language}",
            standing_notes_from_the_user=context.memory.text(),
            tables=context.profile("coder", focus, is_as_asked=step.as_asked),
            earlier_steps=clues_for(context, step),
            a_skill_for_this_step=skill if count_tokens(skill) <= context.room("coder", 4000, 0.25) else "",
            your_step=f"{step.title}\n{step.task}{earlier_script}",
            guidance_after_a_failed_attempt=self.guidance,
        )
        return Coder(context.models, brief, ScriptBench(context, step), skills, answers=self._answers)


class PlainAuthor(Author):
    """One pandas expression and, separately, one query, with no tools.

    A small model can't write a definition or repair an error. So the question is the definition, each try
    is fresh, and only agreement counts as an answer.
    """

    def write(self) -> None:
        for _ in range(PLAIN_SCRIPTS):
            for _ in range(QUERIES_PER_SCRIPT if self._write_script() else 0):
                self.context.checker.save(self.step, {"answer": Check("sql", self._ask("validator"))})
                [verdict] = self.check().values()
                if verdict.status == "verified":
                    return
                if verdict.objections:
                    raise GaveUp(f"The model's answer would mislead. {verdict.reason} Try a larger model.")
        raise GaveUp(
            f"In {PLAIN_SCRIPTS} tries, the model wrote no script and query that agree. Try a larger model."
        )

    def _ask(self, role: Role) -> str:
        context, state = self.context, self.context.state
        tables = describe_for_checks(state.tables, focus=state.request, limit=context.room(role, 600, 0.3))
        message = prompt(f"plain_{role}", tables=tables, question=context.request().strip())
        return code_in(context.models.complete(role, self.step.number, message))

    def _keep_argument(self, table: str) -> str:
        """Has `kit.load` keep the left-out rows that the question names, such as cancelled orders."""
        state = self.context.state
        left_out = state.semantics.of(table).leave_out.items()
        named = [
            column for column, labels in left_out if speaks_of(state.request, [column, *map(str, labels)])
        ]
        return f", keep={named!r}" if named else ""

    def _write_script(self) -> bool:
        context, state = self.context, self.context.state
        try:
            *earlier, last = parse_python(self._ask("coder")).body
        except (SyntaxError, ValueError):
            return False
        if not isinstance(last, ast.Expr | ast.Assign):
            return False
        result = last.value
        if isinstance(result, ast.Call) and ast.unparse(result.func) == "print" and result.args:
            result = result.args[-1]
        lines = [
            "import pandas as pd\n",
            *(
                f"{table.name} = kit.load({table.name!r}{self._keep_argument(table.name)})"
                for table in state.tables
            ),
            f"df = {state.tables[0].name}",  # A small model copies the example's name.
            *map(ast.unparse, earlier),
            f"kit.record('answer', {ast.unparse(result)}, {state.request!r}, importance='high')",
        ]
        save_script(context.folder, self.step, "\n".join(lines))
        recorded = context.folder.output(self.step.number).calculations if context.run(self.step).ok else []
        return any(item.value is not None or item.rows for item in recorded)  # Two empty results would agree.


AUTHORS: dict[AuthorKind, type[Author]] = {"model": ModelAuthor, "recipe": RecipeAuthor, "plain": PlainAuthor}
