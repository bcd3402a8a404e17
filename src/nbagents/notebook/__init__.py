"""The Jupyter interface. Loading it imports next to nothing: each magic brings in what it needs."""

from IPython.core.interactiveshell import InteractiveShell

from nbagents.notebook.help_magics import CellHelpMagics
from nbagents.notebook.magics import DeepInsightMagics
from nbagents.notebook.syntax import AwaitRuns, keep_requests_verbatim


def register(shell: InteractiveShell) -> None:
    if DeepInsightMagics.__name__ in shell.magics_manager.registry:
        return
    magics = DeepInsightMagics(shell)
    shell.register_magics(magics, CellHelpMagics(shell))
    shell.input_transformers_cleanup.insert(0, keep_requests_verbatim)
    shell.input_transformers_post.append(AwaitRuns(shell))
    shell.set_hook("complete_command", _complete, re_key=r"\s*(\w+\s*=\s*)?%%?deepinsight")


def _complete(shell: InteractiveShell, event: object) -> list[str]:
    from nbagents.notebook.arguments import completions

    return completions(event.text_until_cursor)  # type: ignore[attr-defined]
