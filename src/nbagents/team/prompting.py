"""Reading prompts, and laying out the first message of a conversation."""

from importlib.resources import files
from string import Template


def prompt(name: str, **values: str) -> str:
    text = files("nbagents.team").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8")
    return Template(text).safe_substitute(values).strip()


def sections(**parts: str) -> str:
    """Headed sections, in order. Empty ones cost nothing."""
    return "\n\n".join(
        f"# {heading.replace('_', ' ').capitalize()}\n{text.strip()}"
        for heading, text in parts.items()
        if text
    )
