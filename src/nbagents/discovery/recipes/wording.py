"""The recipes' words in each report language."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml


@cache
def phrases(language: str) -> dict[str, str]:
    """By "group.key". A language that has no file gets English."""
    known = {
        path.name.removesuffix(".yaml"): path for path in files(__package__).joinpath("languages").iterdir()
    }
    path = known.get(language.replace("_", "-").partition("-")[0].lower(), known["en"])
    groups = yaml.safe_load(path.read_text(encoding="utf-8"))
    return {f"{group}.{key}": text for group, texts in groups.items() for key, text in texts.items()}


@dataclass(frozen=True)
class Wording:
    language: str
    slots: dict[str, str]
    """What any phrase may mention, such as the names of columns."""

    def __call__(self, key: str, /, **slots: object) -> str:
        return phrases(self.language)[key].format_map(self.slots | slots)
