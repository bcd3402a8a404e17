"""The recipes' words in each report language."""

from dataclasses import dataclass

from nbagents.language.phrases import phrases_for


@dataclass(frozen=True)
class Wording:
    """Fills in the recipes' phrases in one language."""

    language: str
    slots: dict[str, str]
    """What any phrase may mention, such as the names of columns."""

    def __call__(self, key: str, /, **slots: object) -> str:
        return phrases_for(self.language, "recipes")[key].format_map(self.slots | slots)
