"""What the Auditor took each sentence of a text to claim."""

from pydantic import BaseModel


class Claim(BaseModel):
    """One sentence's meaning, in the language of references."""

    values: list[str] = []
    """For each value that it prints, the one that its words describe. Empty for a label that they don't."""
    condition: str = ""
    """What else must hold."""
    objection: str = ""
    """Why no result could bear it out."""
    quotes: dict[str, int | float] = {}
    """The assumptions whose values it types, with those values."""
    words: str = ""
    """The sentence as it was read, without its values. Empty if it has none."""


class AcceptedWording(BaseModel, frozen=True):
    """A sentence that was reworded in a saved document, and that may stand."""

    old: str
    new: str
    by_auditor: bool = False
    """Otherwise by the user."""
