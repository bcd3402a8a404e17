"""Taking note of the files that a request asks for."""

from nbagents.events import Notice
from nbagents.records.exports import exports_in, no_such_format
from nbagents.team.roles.wanted_files import AsksForFiles
from nbagents.team.run_context import RunContext

LONGEST_NAME = 40


def note_files(context: RunContext, asked: AsksForFiles) -> None:
    """A format that can't be written is named at once, before the plan is approved, and again at the end."""
    unknown = " ".join(asked.other_file.split())[:LONGEST_NAME]
    with context.tracker.changing() as state:
        state.want(exports_in(asked.files, clean=context.settings.clean))
        is_news = unknown and unknown not in state.unknown_formats
        state.unknown_formats += [unknown] if is_news else []
    if is_news and not state.only_files:
        context.ui.notify(Notice(no_such_format(unknown), lasts=True))
