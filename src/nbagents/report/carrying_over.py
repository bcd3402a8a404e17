"""Taking a text over to new data."""

from nbagents.report.composing import compose
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.folder import RunFolder


def wordings_tied_to_the_data(earlier: RunFolder) -> list[str]:
    """The sentences that name a label or a period which nothing checks. Any still flagged is among them."""
    state = earlier.load()
    if not (state.delivery and earlier.text_digest(state.delivery.text_file)):
        return []
    document = compose(earlier.text(state.delivery.text_file), load_ledger(earlier, state), state)
    noted = {*state.carried_over, *state.delivery.tied_wordings}
    return [s.wording for s in document.sentences if s.unchecked_names or s.wording in noted]
