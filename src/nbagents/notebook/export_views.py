"""A finished card's export buttons, and the card that links what was exported."""

import html
import re

from nbagents import api
from nbagents.api import summaries
from nbagents.api.lineage import relative_path
from nbagents.events import Exported
from nbagents.notebook.markup import card, escape, heading, muted, tag
from nbagents.notebook.outlet import Bundle

BUTTON_METADATA = {"nbagents_export": True}
"""Marks what a click gives, for labextension/src/exports.ts."""
_BUTTONS = {
    "Slides": "--to pptx --no-clean",
    "PDF": "--to pdf --no-clean",
    "Workbook": "--to xlsx --no-clean",
    "Clean copy": "--to docx --clean",
}


def export_offer(run: api.Run) -> str:
    """The extension shows the buttons in place of the line that says what to type."""
    place, name = relative_path(run.folder, summaries.notebook_folder()), run.files.shown
    buttons = "".join(
        f'<button class="nba-button" value="{options}">{label}</button>'
        for label, options in _BUTTONS.items()
    )
    quoted = f'"{name}"' if re.search(r"\s", name) else name
    magic = f"<code>%deepinsight_export {escape(quoted)} --to pptx</code>"
    return (
        f'<div class="nba-export-buttons" style="display:none" title="{html.escape(place)}">'
        f"{tag('span', 'muted', 'Export')}{buttons}</div>"
        f'<div class="nba-export-hint nba-muted">For slides, run {magic}. '
        "It also takes pdf, xlsx and --clean.</div>"
    )


def exported_bundle(exported: Exported) -> Bundle:
    verdict = api.Run(exported.folder).verdict()
    links = " · ".join(map(summaries.file_link, exported.files))
    place = f"<p>Exported {links} in <code>{escape(verdict.folder.shown)}</code></p>"
    return {
        "text/html": card(
            # Unlike the run's own card, this one is never painted again, so it must not promise a pass.
            heading(verdict.badge, "warn", "") if verdict.findings else "",
            place,
            *(tag("p", "warning", escape(note)) for note in exported.notes),
            *(muted(f"Needs review: {finding}") for finding in verdict.findings),
        ),
        "text/plain": summaries.export_as_text(exported, verdict),
    }
