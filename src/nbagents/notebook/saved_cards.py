"""Cards that an earlier kernel left on the page. The extension paints them again when a run changes."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import comm

from nbagents.api import summaries
from nbagents.errors import InputError
from nbagents.notebook.cell_runs import Json, RunLink
from nbagents.notebook.outcome import OutcomeCard
from nbagents.notebook.progress import Progress, describe_parent
from nbagents.workspace.storage import digest

SAVED_CARDS_TARGET = "nbagents.saved_cards"


def repaint_saved_cards(live: Collection[str]) -> None:
    """Asks the page for its cards, and answers with those that have lapsed. `live` ones paint themselves."""
    line = comm.create_comm(target_name=SAVED_CARDS_TARGET)

    def answer(message: dict[str, Any]) -> None:
        lapsed = {}
        for outlet, saved in message["content"]["data"]["cards"]:
            with suppress(InputError):  # Its run is damaged.
                if outlet not in live and (card := _if_lapsed(saved)):
                    lapsed[outlet] = card
        line.close(lapsed)

    line.on_msg(answer)


def saved_form(card: OutcomeCard) -> Json | None:
    """What a finished card keeps in the notebook, so that any kernel can paint it again."""
    if not (card.run and card.is_finished):
        return None
    says = digest(summaries.as_text(card.verdict))
    return {"run": RunLink.to(card.run).stored(), "says": says, "suggestions": list(card.suggestions)}


def _if_lapsed(saved: Json) -> Json | None:
    if (run := RunLink.read(saved["run"], Path()).open()) is None:
        return None
    progress = Progress(run.state.tables, parent=describe_parent(run))
    card = OutcomeCard(run, None, progress, saved["suggestions"])
    if (now := saved_form(card)) in (None, saved):
        return None
    return {"data": card.bundle(with_scripts=False, with_error=True), "saved": now}
