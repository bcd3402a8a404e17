"""What the Auditor took each sentence of a text to claim."""

from pydantic import BaseModel


class Claim(BaseModel):
    """One sentence's meaning, in the language of references. With no field set, it claims nothing."""

    values: list[str] = []
    """For each value that it prints, the one that its words describe. Empty for a label that they don't."""
    condition: str = ""
    """What else must hold."""
    objection: str = ""
    """Why no result could bear it out."""


class AcceptedWording(BaseModel, frozen=True):
    """A sentence that was reworded in a saved document, and that may stand."""

    old: str
    new: str
    by_auditor: bool = False
    """Otherwise by the user."""
