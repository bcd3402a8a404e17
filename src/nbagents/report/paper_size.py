"""The paper that a report is printed on."""

from nbagents.language.phrases import locale_of


def is_on_letter_paper(language: str) -> bool:
    """Otherwise it is on A4."""
    return locale_of(language).territory in ("US", "CA", "MX")
