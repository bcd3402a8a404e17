"""The JupyterLab extension, and whether the server and the kernel are one environment."""

import json
import re
import shutil
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from nbagents.doctor.diagnosis import Diagnosis
from nbagents.doctor.library_checks import DISTRIBUTION, python_command
from nbagents.doctor.probe import Probe, ProbeFailure

_EXTENSION = "nbagents"
_FOR_WIDGETS = {"anywidget": "anywidget", "@jupyter-widgets/jupyterlab-manager": "jupyterlab-widgets"}
"""The other extensions that a run's card needs, each with its package."""
_SERVER = re.compile(r"jupyter[-_]?(lab|notebook|server|hub)|notebook$")
_IN_A_CLONE = Path(__file__).resolve().parents[3] / "labextension" / "prebuilt"
_RELOAD = "and reload the page."


@dataclass(frozen=True)
class AskingCell:
    """The notebook cell from which the doctor was called."""

    has_front_end: bool
    extension_answered: bool


def check_jupyter(cell: AskingCell | None, stop: threading.Event) -> list[Diagnosis]:
    server = _server_python() if cell else None
    python = server or sys.executable
    try:
        with Probe(stop, server) as probe:
            seen = probe.ask("jupyter", [_EXTENSION, *_FOR_WIDGETS])
    except ProbeFailure as failure:
        cure = f"Run {python_command('pip install --upgrade jupyterlab', python)}"
        return [Diagnosis("Extension", "failed", f"JupyterLab can't be loaded: {failure}", cure)]
    # Under another front end, such as VS Code, no JupyterLab is there to answer.
    found = [_kernel(seen, cell, server), _extension(seen, python, cell if server else None)]
    if lacking := " ".join(package for name, package in _FOR_WIDGETS.items() if name not in seen["folders"]):
        cure = f"Run {python_command(f'pip install {lacking}', python)} {_RELOAD}"
        found.append(Diagnosis("Widgets", "failed", "JupyterLab lacks what shows a plan's checklist.", cure))
    return found


def _server_python() -> str | None:
    """The Python of the Jupyter server that started this kernel, if one did."""
    for process in psutil.Process().parents():
        with suppress(psutil.Error, ValueError):
            python, *arguments = process.cmdline()
            program = Path(next((word for word in arguments if not word.startswith("-")), ""))
            if _SERVER.match(program.name) and Path(python).name.lower().startswith("python"):
                # macOS names the Python that an environment was made from, so the script's folder goes first.
                home = Path(process.cwd())
                beside = program.parent.name and shutil.which("python", path=str(home / program.parent))
                return beside or shutil.which(str(home / python) if Path(python).parent.name else python)
    return None


def _kernel(seen: dict[str, Any], cell: AskingCell | None, server: str | None) -> Diagnosis:
    if server and not _is_ours(seen["prefix"]):
        message = f"It runs in {sys.prefix}, and the server in another environment, {seen['prefix']}."
        advice = "Install libraries with `%pip install`. Only extensions must be in the server's."
        return Diagnosis("Kernel", "ok", message, advice)
    if cell:
        return Diagnosis(
            "Kernel", "ok", f"It runs in {sys.prefix}{', as the server does' if server else ''}."
        )
    # Jupyter takes a bare `python` to mean its own.
    default = Path(seen["kernel"])
    if default.is_absolute() and default.parent.resolve() != Path(sys.executable).parent.resolve():
        add = python_command("ipykernel install --user --name nbagents")
        message = f"Jupyter's default kernel runs another Python, {default}, which may lack nbagents."
        return Diagnosis("Kernel", "warning", message, f"Run {add} and choose that kernel.")
    return Diagnosis("Kernel", "ok", f"Jupyter's default kernel runs in this environment, {sys.prefix}.")


def _is_ours(prefix: str) -> bool:
    return Path(prefix).resolve() == Path(sys.prefix).resolve()


def _extension(seen: dict[str, Any], python: str, cell: AskingCell | None) -> Diagnosis:
    lab, folder = f"JupyterLab {seen['version']}", seen["folders"].get(_EXTENSION)
    folder = folder and Path(folder)
    install = python_command(f"pip install --force-reinstall --no-deps {_installed_from()}", python)
    if seen["disabled"]:
        enable = [python_command(f"jupyter labextension enable {name}", python) for name in seen["disabled"]]
        cure = f"Run {' and '.join(enable)} {_RELOAD}"
        return Diagnosis("Extension", "failed", f"{lab} has disabled {', '.join(seen['disabled'])}.", cure)
    if folder and not _is_this_version(folder):
        is_own_copy = folder.resolve().is_relative_to(Path(seen["prefix"]).resolve())
        cure = f"{'Run' if is_own_copy else 'Delete that folder, run'} {install} {_RELOAD}"
        message = f"{lab} loads it from {folder}, which is incomplete or of another version of nbagents."
        return Diagnosis("Extension", "failed", message, cure)
    if cell and cell.extension_answered:
        return Diagnosis("Extension", "ok", f"It answers, in {lab}.")
    if not folder:
        message = f"{lab} in {seen['prefix']} doesn't have it, so scripts won't become cells."
        return Diagnosis("Extension", "failed", message, f"Run {install} {_RELOAD}")
    if cell and cell.has_front_end:
        message = f"It is installed in {lab}, but did not answer, so scripts won't become cells."
        cure = "Reload the page. It works in JupyterLab and Notebook 7, and not in consoles or other editors."
        return Diagnosis("Extension", "warning", message, cure)
    return Diagnosis("Extension", "ok", f"It is enabled in {lab}, and is of this version.")


def _is_this_version(folder: Path) -> bool:
    """The name of a build's entry point holds a digest of the build."""
    entry = json.loads((folder / "package.json").read_bytes())["jupyterlab"]["_build"]["load"]
    if not (folder / entry).is_file():
        return False
    if _IN_A_CLONE.is_dir():  # An editable install's copy stays as it was when the clone changes.
        return bool((_IN_A_CLONE / entry).is_file())
    return any(file.match(entry) for file in metadata.files(DISTRIBUTION) or [])


def _installed_from() -> str:
    """pip's argument for this package. Its name alone would be looked for in a public registry."""
    origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    if not origin:
        return "WHEEL-OR-URL-OF-NBAGENTS"
    if source := origin.get("vcs_info"):
        return f'"{source["vcs"]}+{origin["url"]}@{source["commit_id"]}"'
    return f'{"--editable " if origin.get("dir_info", {}).get("editable") else ""}"{origin["url"]}"'
