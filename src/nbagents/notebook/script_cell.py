"""%%deepinsight_script: a generated cell, edited and run by hand."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from nbagents import api
from nbagents.api.script_editing import stored_rerun
from nbagents.errors import InputError, NbagentsError
from nbagents.events import RunUI
from nbagents.notebook.arguments import OVERWRITE, Arguments
from nbagents.notebook.job import BackgroundJob
from nbagents.notebook.kernel import Execution
from nbagents.notebook.markup import card, escape, message_bundle, tag
from nbagents.notebook.replaced_cells import why_superseded
from nbagents.notebook.script_versions import ANY_CELL, KnownVersions
from nbagents.report.script_cells import cell_outputs
from nbagents.workspace.storage import read_utf8


def rerun(shell: InteractiveShell, arguments: Arguments, body: str, on_change: Callable[[], None]) -> None:
    """Shows the cell's results, after running it if need be. `on_change` follows a real run."""
    script = Path(arguments.path).expanduser()
    if not script.is_file():
        raise InputError(
            f"There is no script at '{arguments.path}', seen from {Path.cwd()}. "
            "The first line names one: %%deepinsight_script insights/RUN/code/01_overview.py"
        )
    run = api.Run(script.resolve().parent.parent)
    if not arguments[OVERWRITE] and (reason := why_superseded(run, script)):
        shell.display_pub.publish(message_bundle(reason, "warning"))
        return
    execution = Execution.current(shell)
    made_from = execution.stamp.get("digest")
    cell = f"{execution.cell}:{made_from}" if made_from else ANY_CELL
    versions = KnownVersions(script.resolve())
    settings, ui = arguments.settings(), RunUI()

    def file_digest() -> str:
        return api.script_digest(read_utf8(script))

    seen = versions.digests.get(cell, made_from)
    # What a script may read beyond its run can change unseen, and an option asks for a real run.
    may_reuse = not (arguments.given or settings.allow_read or settings.allow_network)
    if may_reuse and (stored := stored_rerun(script, body)):
        if seen != file_digest():
            with suppress(OSError):  # A run in a read-only folder can still be shown.
                versions.note(cell, file_digest())
        _show(shell, stored)
        return
    based_on = seen if seen and not arguments[OVERWRITE] else file_digest()
    try:
        result = BackgroundJob(
            ui, lambda: api.rerun_script(script, body, settings, ui, based_on=based_on)
        ).wait()
    finally:
        # The body is saved before it runs, so also when it then fails.
        if file_digest() == api.script_digest(body):
            versions.note(cell, file_digest())
    on_change()
    _show(shell, result)


def _show(shell: InteractiveShell, result: api.Rerun) -> None:
    for output in cell_outputs(result.cell):
        if "text" in output:
            print(output["text"], end="")
        else:
            shell.display_pub.publish(output["data"], output["metadata"])
    if not result.ok:
        raise NbagentsError(f"{result.error}\n{result.message}".strip())
    message = re.sub("`([^`]+)`", r"<code>\1</code>", escape(result.message))
    verdict = tag("div", "warning" if result.needs_attention else "success", message)
    shell.display_pub.publish({"text/html": card(verdict), "text/plain": result.message})
