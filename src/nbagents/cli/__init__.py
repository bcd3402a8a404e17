"""The `deepinsight` command."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import click

from nbagents.cli.terminal import Terminal, printable
from nbagents.errors import NbagentsError
from nbagents.options import OPTIONS
from nbagents.settings import Settings

if TYPE_CHECKING:
    from nbagents.api import Run

_EXIT_STATUS = {"waiting": 2, "stopped": 1, "cancelled": 1}
_json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object on standard output."
)


def _settings_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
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
    """A cited Word report in which every number was computed twice.

    Exit status: 0 passed, 3 needs review, 2 bad usage or input, 1 failed.
    """


@main.command()
@click.argument("request", nargs=-1)
@click.option(
    "--data", multiple=True, metavar="PATH", help="A file, folder, glob or spark:TABLE. May be repeated."
)
@click.option("--follow", metavar="RUN", help="Build on an earlier run, on its data.")
@_json_option
@_settings_options
def run(
    request: tuple[str, ...], data: tuple[str, ...], follow: str | None, as_json: bool, **options: Any
) -> None:
    """Answer REQUEST about some tables. Without one, make the standard analysis, with no model."""

    def work(terminal: Terminal) -> "Run":
        from nbagents import api

        settings = Settings.load(**_given(options))
        opened = api.open_run(
            " ".join(request), data, {}, settings, previous=api.Run(follow) if follow else None
        )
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
@click.option("--data", multiple=True, metavar="PATH", help="New data, for a new run. May be repeated.")
@click.option(
    "--rewrite", is_flag=True, help="Have the model check new definitions and reword what no longer holds."
)
@_json_option
@_settings_options
def refresh(folder: str, data: tuple[str, ...], rewrite: bool, as_json: bool, **options: Any) -> None:
    """Rerun the scripts and checks of RUN, and rebuild its report with no model call."""
    import nbagents

    def work(terminal: Terminal) -> "Run":
        refreshed = nbagents.refresh(folder, data or None, ui=terminal, rewrite=rewrite, **_given(options))
        terminal.show_changes(refreshed.changes)
        return refreshed

    _finish(work, as_json)


@main.command()
@click.argument("folder", metavar="RUN")
@_json_option
def audit(folder: str, as_json: bool) -> None:
    """Check the report.docx of RUN, as it now is, against its evidence."""
    import nbagents

    try:
        audited = nbagents.Run(folder)
        result = audited.audit()
    except NbagentsError as error:
        _fail(str(error), error.exit_status, None, as_json)
    lines = [f"Read {result.figures_read} figures: {result.outcome.replace('_', ' ')}."]
    lines += [
        f"- {finding.message}" + (f" (“{finding.quote}”)" if finding.quote else "")
        for finding in result.findings
    ]
    click.echo(json.dumps(audited.summary(result)) if as_json else printable("\n".join(lines)))
    raise SystemExit(3 if result.findings else 0)


def _finish(work: Callable[[Terminal], "Run"], as_json: bool) -> NoReturn:
    terminal = Terminal()
    try:
        with terminal:
            finished = work(terminal)
    except NbagentsError as error:
        _fail(str(error), error.exit_status, terminal, as_json)
    except KeyboardInterrupt:
        again = f" Go on with `deepinsight resume {terminal.folder}`." if terminal.folder else ""
        _fail(f"Stopped.{again}", 1, terminal, as_json)
    summary = finished.summary()
    if as_json and summary["message"]:
        click.echo(printable(summary["message"]), err=True)
    click.echo(json.dumps(summary) if as_json else printable(repr(finished)))
    raise SystemExit(_EXIT_STATUS.get(finished.status, 0 if summary["audit"] == "pass" else 3))


def _fail(message: str, exit_status: int, terminal: Terminal | None, as_json: bool) -> NoReturn:
    click.echo(printable(f"Error: {message}"), err=True)
    if as_json:
        counts = dict.fromkeys(("verified", "mismatch", "unchecked"), 0)
        summary = {"run": None, "report": None, **counts, "audit": "needs_review", "model_calls": 0}
        if terminal and terminal.folder:
            from nbagents.api import Run

            summary = Run(terminal.folder).summary() | {
                "model_calls": terminal.calls,
                "audit": "needs_review",
            }
        click.echo(json.dumps(summary | {"error": message}))
    raise SystemExit(exit_status)
