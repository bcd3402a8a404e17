"""What a report said, kept so that its next version can say what changed."""

from pydantic import BaseModel


class Edition(BaseModel):
    """The figures and findings of a report, as they stood before a refresh or a revision."""
