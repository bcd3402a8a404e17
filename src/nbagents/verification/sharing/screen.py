"""Telling whether texts hold a personal value."""

import re
from collections.abc import Iterable, Sequence

from nbagents.records.run_state import RunState
from nbagents.sources.masking.masker import Masker
from nbagents.sources.masking.token_book import TOKEN

GAP = "…"
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.+-]+)?")


class Screen:
    """Asks a masker, which from then on knows each value that was found, whatever becomes of the data."""

    def __init__(self, masker: Masker, state: RunState) -> None:
        self._masker, self._cleaned = masker, dict[str, str]()
        self.found: set[str] = set()
        # It is stricter with what a user has typed, such as a name in small letters.
        masker.mask_request("\n".join([*state.earlier_requests, state.request, state.clarification]))

    def holds_any(self, texts: Iterable[str]) -> bool:
        """A date by itself says nothing of whose it is."""
        joined = "\n|\n".join(text for text in dict.fromkeys(texts) if not _DAY.fullmatch(text))
        return self.cleaned(joined) != joined

    def cleaned(self, text: str) -> str:
        """The text with gaps for its personal values."""
        if text not in self._cleaned:
            self._cleaned[text] = TOKEN.sub(self._gap, self._masker.mask(text))
        return self._cleaned[text]

    def changes(self, texts: Sequence[str]) -> dict[str, str]:
        """Those that hold any, each with gaps. Most hold none, so they are asked about together."""
        if not self.holds_any(texts):
            return {}
        if half := len(texts) // 2:
            return self.changes(texts[:half]) | self.changes(texts[half:])
        return {texts[0]: self.cleaned(texts[0])}

    def _gap(self, token: re.Match[str]) -> str:
        if (value := self._masker.unmask(token[0])) == token[0]:
            return value
        self.found.add(value)
        return GAP
