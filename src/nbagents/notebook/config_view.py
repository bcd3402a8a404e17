"""What `%deepinsight_config` shows: the settings, and then the doctor's checkup."""

import os
import uuid
from collections.abc import Sequence
from functools import partial

from IPython.core.interactiveshell import InteractiveShell

from nbagents.agent.endpoint import check_address
from nbagents.agent.redaction import Redactor, without_credentials
from nbagents.doctor import AskingCell, Checkup, Diagnosis, examine
from nbagents.errors import InputError, ModelSetupError, Stopped
from nbagents.notebook.arguments import Arguments
from nbagents.notebook.kernel import Execution, interruptible
from nbagents.notebook.markup import card, escape, folded, muted, table, tag
from nbagents.notebook.outlet import Bundle
from nbagents.settings import MODEL_OPTIONS, OPTIONS, Settings, settings_file

_HEADER = ["Option", "Value", "From", "Meaning"]
_TONES = {"ok": "good", "absent": "quiet", "warning": "warn", "failed": "bad"}
_UNCHECKED = "With no options, or with a model's, this also checks the installation and calls each model."
_STYLE = """<style>
.nba-checkup { display: grid; grid-template-columns: auto auto 1fr; gap: 7px 12px; align-items: baseline; }
.nba-checkup > .nba-status { text-align: center; }
.nba-checkup > .nba-title { white-space: nowrap; }
.nba-card .nba-checkup code { user-select: all; white-space: normal; font-size: 12px; }
</style>"""


def show_config(shell: InteractiveShell, arguments: Arguments) -> None:
    # Whoever names a model here wants to try it. Any other option is no reason to spend a call.
    checks = not arguments.options or any(option.field in arguments.options for option in MODEL_OPTIONS)
    try:
        settings = arguments.settings()
    except InputError:
        if arguments.options:  # Otherwise the checkup reports it, with all the rest.
            raise
    else:
        shell.display_pub.publish(_settings_bundle(settings, arguments, [] if checks else [_UNCHECKED]))
    if checks:
        _show_checkup(shell, arguments)


def _show_checkup(shell: InteractiveShell, arguments: Arguments) -> None:
    execution = Execution.current(shell)
    cell = AskingCell(execution.has_front_end, extension_answered=execution.above is not None)
    if not execution.has_front_end:
        shell.display_pub.publish(_checkup_bundle(examine(arguments.options, cell)))
        return
    publish = partial(shell.display_pub.publish, transient={"display_id": uuid.uuid4().hex})
    latest = Checkup([])

    def show(so_far: Checkup, waiting_for: Sequence[str]) -> None:
        nonlocal latest
        latest = so_far
        unfinished = f"Checking: {', '.join(waiting_for)}…" if waiting_for else ""
        publish(_checkup_bundle(so_far, unfinished), update=True)

    publish(_checkup_bundle(latest, "Checking…"))
    try:
        with interruptible():
            examine(arguments.options, cell, show)
    except Stopped:
        publish(_checkup_bundle(latest, "Stopped before all was checked."), update=True)
        raise


def _checkup_bundle(checkup: Checkup, unfinished: str = "") -> Bundle:
    heading = tag("div", "heading", tag("span", "title", escape(unfinished or checkup.conclusion)))
    rows = tag("div", "checkup", *map(_row, checkup.diagnoses))
    return {"text/html": _STYLE + card(heading, rows), "text/plain": unfinished or str(checkup)}


def _row(found: Diagnosis) -> str:
    parts = map(escape, found.cure.split("`"))
    cure = "".join(f"<code>{part}</code>" if place % 2 else part for place, part in enumerate(parts))
    return (
        tag("span", f"status nba-{_TONES[found.status]}", found.status)
        + tag("span", "title", escape(found.name))
        + tag("div", "text", escape(found.message), tag("div", "muted", cure))
    )


def _settings_bundle(settings: Settings, arguments: Arguments, more_notes: Sequence[str]) -> Bundle:
    hide_keys = Redactor([])
    rows = [
        [
            option.flag,
            hide_keys(_setting(getattr(settings, option.field), "api_base" in option.field)),
            settings.origin_of(option.field, arguments.options),
            option.help,
        ]
        for option in OPTIONS
    ]
    chosen = [row for row in rows if row[2] != "default"]
    defaults = [row for row in rows if row[2] == "default"]
    keys = sorted(name for name in os.environ if name.endswith("_API_KEY"))
    notes = [
        f"Options win over NBAGENTS_* variables, and those over {settings_file()}.",
        f"Keys in the environment: {', '.join(keys) or 'none'}.",
        *more_notes,
    ]
    rest = folded(f"{len(defaults)} settings are at their defaults", table(_HEADER, defaults))
    lines = [" | ".join(row) for row in (_HEADER, *chosen, *defaults)]
    return {
        "text/html": card(table(_HEADER, chosen) if chosen else "", rest, *map(muted, notes)),
        "text/plain": "\n".join([*lines, *notes]),
    }


def _setting(value: object, is_address: bool) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{role}={_setting(target, is_address)}" for role, target in value.items())
    if isinstance(value, list):
        return "; ".join(map(str, value))
    if not (value and is_address):
        return "" if value is None else str(value)
    try:
        return without_credentials(check_address(str(value)))
    except ModelSetupError:  # There is no telling where a password stands in it.
        return "(not a URL)"
