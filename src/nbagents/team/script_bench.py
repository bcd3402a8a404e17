"""All that a Coder can do in a run: save and run one step's script, and look at the data."""

import ast
import re
from functools import partial
from pathlib import Path

from nbagents.agent import ToolError
from nbagents.agent.readable_files import GuardedFolder
from nbagents.errors import InputError
from nbagents.language.claim_words import states_a_finding
from nbagents.language.python_syntax import parse_python
from nbagents.records.plan import Step
from nbagents.semantics.briefing import is_lifted
from nbagents.semantics.cleaning import own_labels
from nbagents.semantics.label_roles import speaks_of
from nbagents.team.prompting import column_tools
from nbagents.team.redoing import problems_with_redo
from nbagents.team.run_context import RunContext
from nbagents.verification.definitions import gives_away
from nbagents.verification.period_view import names_period, problems_with_the_period
from nbagents.workspace.helpers import save_helpers
from nbagents.workspace.scope import Scope
from nbagents.workspace.scripts import body_of, line_as_written, read_script, save_script

_MASKED_AT_EACH_END = 40_000


class ScriptBench:
    def __init__(self, context: RunContext, step: Step) -> None:
        self._context, self._folder, self.step = context, context.folder, step
        self.guidance = context.backend.guidance("coder")
        self.column_tools = column_tools(context.state.tables)
        self.readable: list[Path | GuardedFolder] = [
            *context.readable,
            GuardedFolder(context.folder.results(step.number), self._masked),
        ]
        self.profile = partial(context.profile, "coder")
        self.last_error, self._last_run = "", context.folder.script(step)
        self._was_advised = False

    def script(self) -> str:
        return body_of(read_script(self._folder, self.step))

    def run(self, code: str, helpers: str) -> None:
        """Saves and runs the step's script, or raises a ToolError."""
        if helpers.strip():
            try:
                with self._context.tracker.changing():
                    save_helpers(self._folder, self.step.number, helpers)
            except InputError as error:
                raise ToolError(str(error)) from None
        self._run_at(self._folder.script(self.step), code)

    def explore(self, code: str) -> str:
        """The same for a passing look, which leaves the step's script alone."""
        self._run_at(self._folder.exploration(self.step.number), code)
        return self.printed()

    def printed(self) -> str:
        """What the last script recorded and printed, masked."""
        output, file = self._folder.output(self.step.number), self._folder.printed(self.step.number)
        made = [item.name for item in output.calculations] + [chart.path for chart in output.charts]
        text = file.read_text(encoding="utf-8", errors="replace")
        if self._context.masker.has_columns and len(text) > 2 * _MASKED_AT_EACH_END:
            # Without the line at each cut, which may hold half a value.
            head = text[:_MASKED_AT_EACH_END].rpartition("\n")[0]
            tail = text[-_MASKED_AT_EACH_END:].partition("\n")[2]
            text = f"{head}\n[… the rest is in {self._folder.relative(file)} …]\n{tail}"
        ran = f"{self._folder.relative(self._last_run)} ran. Recorded: {', '.join(made) or 'nothing'}."
        return f"{ran}\n{self._masked(text)}"

    def problems_with_records(self) -> list[str]:
        """What would keep the script's results from being checked blindly."""
        scope = self._context.scope(self.step)
        if not scope.own.calculations:
            return ["A final script must kit.record its results. To only look, pass final=false."]
        problems = []
        if not self._was_advised:  # The script may be sound all the same, so these are said once.
            problems += self._left_out_rows_missed(scope)
            problems += self._telling_notes(scope)
            problems += problems_with_the_period(scope)
        if redo := self.step.redo:
            problems += problems_with_redo(self._context, self.step, redo, was_advised=self._was_advised)
        self._was_advised |= bool(problems)
        for item in scope.own.calculations:
            if gives_away(item.definition, item):
                problems.append(
                    f"The definition of {item.name} gives its value away. Say only how to get it; "
                    "name a label only among all the possible ones, each in quotes."
                )
            named = set(re.findall(r"\{([a-z][a-z0-9_]*)\}", item.definition))
            if names_period(item, scope):
                named.discard("period")
            if unknown := named.difference(scope.results, scope.state.parameters):
                problems.append(
                    f"The definition of {item.name} names {sorted(unknown)}, which isn't recorded."
                )
        return problems

    def _left_out_rows_missed(self, scope: Scope) -> list[str]:
        """A script that looks for cancelled orders would find none."""
        script, problems = self.script(), []
        for trap in scope.state.traps:
            labels = own_labels(scope.state.semantics.of(trap.table)).get(trap.column)
            if trap.key != "leave_out" or not labels or is_lifted(trap, scope.kept(trap.table)):
                continue
            is_used = trap.column in scope.own.reads.tables.get(trap.table, ())
            if is_used and (trap.basis != "proven" or speaks_of(script, map(str, labels))):
                problems.append(
                    f"kit.load({trap.table!r}) has no rows whose {trap.column} is in {labels}. "
                    f"To count or study them, pass keep=[{trap.column!r}]. "
                    "If they are to stay out, submit the script again."
                )
        return problems

    def _telling_notes(self, scope: Scope) -> list[str]:
        written = [
            node.value for node in ast.walk(parse_python(self.script())) if isinstance(node, ast.Constant)
        ]
        return [
            f"Nobody checks a note, so record what this one states, or cut it: {note[:200]}"
            for note in scope.own.notes
            if note not in written or states_a_finding(note, scope.state.language, scope.state.tables)
        ][:3]

    def _run_at(self, path: Path, code: str) -> None:
        save_script(self._folder, self.step, code, path)
        outcome = self._context.run(self.step, path)
        self.last_error, self._last_run = outcome.last_line, path
        if not outcome.ok:
            self._context.masker.learn_printed(self.last_error, self.step.number)
            # The Coder never sees the opening lines that the file has.
            line = rf'({re.escape(path.name)}"?, line )(\d+)'
            error = re.sub(line, lambda at: f"{at[1]}{line_as_written(code, int(at[2]))}", outcome.error)
            raise ToolError(self._masked(error))

    def _masked(self, printed: str) -> str:
        return self._context.masker.mask_printed(self._context.models.redact(printed), self.step.number)
