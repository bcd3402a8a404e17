"""A question for a small model: one pandas expression and, separately, one query, with no tools.

Such a model can't write a definition or repair an error. So the question is the definition, each try is
fresh, and only agreement counts as an answer.
"""

import ast

from nbagents.agent import code_in
from nbagents.errors import GaveUp
from nbagents.records.plan import Step
from nbagents.records.results import Verdict
from nbagents.records.usage import Role
from nbagents.semantics.descriptions import describe_for_checks
from nbagents.team.prompting import prompt
from nbagents.team.run_context import RunContext
from nbagents.verification.checker import Check
from nbagents.workspace.scripts import save_script

SCRIPTS, QUERIES_PER_SCRIPT = 3, 2
NAME = "answer"


def answer_plainly(context: RunContext, step: Step) -> dict[str, Verdict]:
    for _ in range(SCRIPTS):
        context.tracker.set_step_state(step, "coding")
        if not _write_script(context, step):
            continue
        for _ in range(QUERIES_PER_SCRIPT):
            context.checker.save(step, {NAME: Check("sql", _ask(context, "validator", step))})
            verdicts = context.checker.verify(step)
            if all(verdict.status == "verified" for verdict in verdicts.values()):
                return verdicts
    raise GaveUp(f"In {SCRIPTS} tries, the model wrote no script and query that agree. Try a larger model.")


def _ask(context: RunContext, role: Role, step: Step) -> str:
    question = context.state.request
    tables = describe_for_checks(context.state.tables, focus=question, limit=context.room(role, 600, 0.3))
    message = prompt(f"plain_{role}", tables=tables, question=context.request().strip())
    return code_in(context.models.complete(role, step.number, message))


def _write_script(context: RunContext, step: Step) -> bool:
    try:
        *earlier, last = ast.parse(_ask(context, "coder", step)).body
    except (SyntaxError, ValueError):
        return False
    if not isinstance(last, ast.Expr | ast.Assign):
        return False
    result = last.value
    if isinstance(result, ast.Call) and ast.unparse(result.func) == "print" and result.args:
        result = result.args[-1]
    lines = [
        "import pandas as pd\n",
        *(f"{table.name} = kit.load({table.name!r})" for table in context.state.tables),
        f"df = {context.state.tables[0].name}",  # A small model copies the example's name.
        *map(ast.unparse, earlier),
        f"kit.record({NAME!r}, {ast.unparse(result)}, {context.state.request!r}, importance='high')",
    ]
    save_script(context.folder, step, "\n".join(lines))
    if not context.run(step).ok:
        return False
    # Two empty results would agree.
    return any(
        item.value is not None or item.rows for item in context.folder.output(step.number).calculations
    )
