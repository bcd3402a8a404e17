"""The fixed phrases of a report, from phrases/<language>.toml."""

import tomllib
from importlib.resources import files

from nbagents.evidence.formatting import locale_of


def phrases_for(language: str) -> dict[str, str]:
    folder = files(__package__).joinpath("phrases")
    own = folder.joinpath(f"{locale_of(language).language}.toml")
    return tomllib.loads((own if own.is_file() else folder.joinpath("en.toml")).read_text("utf-8"))
