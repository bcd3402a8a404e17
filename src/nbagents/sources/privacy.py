"""Taking e-mail addresses, phone numbers, card numbers and secrets out of a text for a reader."""

from nbagents.sources.personal.value_patterns import private_matches


def without_private(text: str) -> str:
    for match in reversed(list(private_matches(text))):
        text = f"{text[: match.start()]}…{text[match.end() :]}"
    return text
