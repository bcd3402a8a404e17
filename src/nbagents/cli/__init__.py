"""The `deepinsight` command."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import click
from rich.console import Console

from nbagents.cli.terminal import Terminal, printable
from nbagents.errors import DataInDoubt, NbagentsError, Stopped
from nbagents.settings import EXPORT_OPTIONS, OPTIONS, Option, Settings
from nbagents.workspace.runner import start_warming

if TYPE_CHECKING:
    from nbagents.api import Run
    from nbagents.events import Exported

_json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object on standard output."
)


def _settings_options(
    command: Callable[..., None], options: Sequence[Option] = OPTIONS
) -> Callable[..., None]:
    for option in reversed(options):
        if option.takes_value:
            kind = click.Choice(option.choices) if option.choices else click.STRING
            decorate = click.option(
                option.flag, option.field, type=kind, multiple=option.repeats, help=option.help
            )
        else:
            flags = f"{option.flag}/{option.negative_flag}"
            decorate = click.option(flags, option.field, default=None, help=option.help)
        command = decorate(command)
    return command


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


@click.group()
@click.version_option(package_name="nbagents-deepinsight")
def main() -> None:
    """A cited report whose numbers are computed by scripts and checked blindly.

    Exit status: 0 passed, 3 needs review, 2 bad usage or input, 1 failed.
    """


@main.command()
@click.argument("request", nargs=-1)
@click.option(
    "--data",
    multiple=True,
    metavar="PATH",
    help="A file, folder, glob, database or spark:TABLE. May be repeated.",
)
@click.option("--follow", metavar="RUN", help="Build on an earlier run, on its data.")
@_json_option
@_settings_options
def run(
    request: tuple[str, ...], data: tuple[str, ...], follow: str | None, as_json: bool, **options: Any
) -> None:
    """Answer REQUEST about some tables. Without one, make the standard analysis, with no model."""

    def work(terminal: Terminal) -> "Run":
        start_warming(settings := Settings.load(**_given(options)))
        from nbagents import api

        opened = api.open_run(" ".join(request), data, settings, previous=api.Run(follow) if follow else None)
        if not request and settings.has_model and terminal.is_interactive and not settings.yes:
            terminal.offer(api.suggest_questions(opened, settings, terminal))
        return api.carry_out(opened, settings, terminal)

    _finish(work, as_json)


@main.command()
@click.argument("folder", metavar="RUN")
@_json_option
@_settings_options
def resume(folder: str, as_json: bool, **options: Any) -> None:
    """Go on from where RUN stopped."""
    import nbagents

    _finish(lambda terminal: nbagents.resume(folder, ui=terminal, **_given(options)), as_json)


@main.command()
@click.argument("folder", metavar="RUN")
@click.option(
    "--data", multiple=True, metavar="[NAME=]PATH", help="New data, for a new run. May be repeated."
)
@click.option(
    "--rewrite", is_flag=True, help="Have the model check new definitions and reword what no longer holds."
)
@click.option("--accept-wording", is_flag=True, help="Let the sentences written for earlier data stand.")
@_json_option
@_settings_options
def refresh(
    folder: str, data: tuple[str, ...], rewrite: bool, accept_wording: bool, as_json: bool, **options: Any
) -> None:
    """Rerun the scripts and checks of RUN, and rebuild its report with no model call."""
    import nbagents

    def work(terminal: Terminal) -> "Run":
        start_warming(Settings.load(**_given(options)))
        return nbagents.refresh(
            folder,
            data or None,
            ui=terminal,
            rewrite=rewrite,
            accept_wording=accept_wording,
            **_given(options),
        )

    _finish(work, as_json)


@main.command()
@click.argument("folder", metavar="RUN")
@click.option("--accept-wording", is_flag=True, help="Stand by the words that were changed in them.")
@click.option("--ask-auditor", is_flag=True, help="Have the model read those words, and accept what holds.")
@_json_option
@_settings_options
def audit(folder: str, accept_wording: bool, ask_auditor: bool, as_json: bool, **options: Any) -> None:
    """Check the documents of RUN, as they now are, against its evidence."""
    import nbagents

    try:
        audited = nbagents.Run(folder)
        result = audited.audit(accept_wording=accept_wording, ask_auditor=ask_auditor, **_given(options))
    except NbagentsError as error:
        _fail(str(error), error.exit_status, None, as_json)
    click.echo(json.dumps(audited.summary(result)) if as_json else printable(str(result)))
    raise SystemExit(result.exit_status)


@main.command()
@click.argument("folder", metavar="RUN")
@_json_option
@partial(_settings_options, options=EXPORT_OPTIONS)
def export(folder: str, as_json: bool, **options: Any) -> None:
    """Save the report of RUN as slides, a PDF, a workbook or a clean copy, with no model call."""
    try:
        settings = Settings.load(**_given(options))
        from nbagents.api import Run, export_folder

        finished = Run(folder)
        exported = export_folder(finished.files, settings.exports, settings)
    except NbagentsError as error:
        _fail(str(error), error.exit_status, None, as_json)
    _finish_export(finished, exported, as_json)


@main.command()
@click.argument("folder", metavar="RUN")
@click.option("--save", is_flag=True, help="Save them beside the data, for later runs to start from.")
@click.option("--to", metavar="PATH", help="Save them at this path instead.")
def semantics(folder: str, save: bool, to: str | None) -> None:
    """Show what RUN takes its tables to mean."""
    import nbagents

    try:
        run = nbagents.Run(folder)
        click.echo(printable(f"Saved {run.save_semantics(to)}" if save or to else run.semantics))
    except NbagentsError as error:
        _fail(str(error), error.exit_status, None, as_json=False)


@main.command()
@_json_option
@_settings_options
def doctor(as_json: bool, **options: Any) -> None:
    """Check the installation, and make one small call to each model that is set.

    Exit status: 0 if nothing failed, otherwise 1.
    """
    try:
        from nbagents.doctor import examine

        with Console(stderr=True).status("Checking") as spinner:
            checkup = examine(
                _given(options), on_progress=lambda _, names: spinner.update(f"Checking: {', '.join(names)}")
            )
    except (Stopped, ImportError) as error:
        broken = f"The doctor itself lacks a library: {error}. Install nbagents again, which adds it."
        message = str(error) if isinstance(error, Stopped) else broken
        if as_json:
            click.echo(json.dumps({"ok": False, "checks": [], "error": message}))
        _fail(message, 1, None, as_json=False)
    click.echo(json.dumps(checkup.summary()) if as_json else printable(str(checkup)))
    raise SystemExit(1 if checkup.failures else 0)


def _finish(work: Callable[[Terminal], "Run"], as_json: bool) -> NoReturn:
    terminal = Terminal()
    try:
        with terminal:
            finished = work(terminal)
    except NbagentsError as error:
        asked = {"questions": error.questions} if isinstance(error, DataInDoubt) else {}
        _fail(str(error), error.exit_status, terminal, as_json, **asked)
    except KeyboardInterrupt:
        again = (
            f" Go on with `deepinsight resume {terminal.folder}`."
            if terminal.folder
            else " Nothing was changed."
        )
        _fail(f"Stopped.{again}", 1, terminal, as_json)
    if terminal.exported:
        _finish_export(finished, terminal.exported, as_json)
    verdict = finished.verdict()
    if as_json and verdict.state.message:
        click.echo(printable(verdict.state.message), err=True)
    from nbagents.api.summaries import as_text

    if as_json:
        click.echo(json.dumps(finished.summary(verdict)))
    else:
        click.echo(printable(as_text(verdict, was_free=not terminal.calls)))
    raise SystemExit(verdict.exit_status)


def _finish_export(finished: "Run", exported: "Exported", as_json: bool) -> NoReturn:
    from nbagents.api.summaries import export_as_text

    verdict = finished.verdict()
    if as_json:
        summary = finished.summary(verdict)
        summary |= {"files": list(map(str, exported.files)), "warnings": summary["warnings"] + exported.notes}
        click.echo(json.dumps(summary))
    else:
        click.echo(printable(export_as_text(exported, verdict)))
    raise SystemExit(verdict.exit_status)


def _fail(message: str, exit_status: int, terminal: Terminal | None, as_json: bool, **more: Any) -> NoReturn:
    click.echo(printable(f"Error: {message}"), err=True)
    if as_json:
        counts = dict.fromkeys(("verified", "mismatch", "unchecked"), 0)
        summary: dict[str, Any] = {
            "run": None,
            "report": None,
            "files": [],
            **counts,
            "audit": "needs_review",
        }
        if terminal and terminal.folder:
            from nbagents.api import Run

            summary = Run(terminal.folder).summary()
        summary |= {"model_calls": terminal.calls if terminal else 0, "error": message, **more}
        click.echo(json.dumps(summary))
    raise SystemExit(exit_status)
