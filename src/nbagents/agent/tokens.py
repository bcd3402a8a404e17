"""Measuring and cutting text in cl100k tokens, which stand in for every model's own."""

import json
from collections.abc import Sequence

from nbagents.agent.tools import Json
from nbagents.agent.vocabulary import encoding

_SLICE = 20_000
_FRAMING = 4
WIDEST_TOKEN = 16
"""Text with more characters per token than this is padding, and is cut without being counted."""


def count_tokens(text: str) -> int:
    # In slices, because one unbroken run of a million characters overflows the tokenizer's stack.
    slices = (text[start : start + _SLICE] for start in range(0, len(text), _SLICE))
    return sum(len(encoding().encode_ordinary(part)) for part in slices)


def count_message_tokens(messages: Sequence[Json], tools: Sequence[Json] = ()) -> int:
    parts = [message.get("content") or "" for message in messages]
    parts += [call["function"]["arguments"] for m in messages for call in m.get("tool_calls") or []]
    parts += [json.dumps(tool, ensure_ascii=False) for tool in tools]
    return sum(count_tokens(part) + _FRAMING for part in parts)


def fits(text: str, limit: int) -> bool:
    return len(text) <= limit * WIDEST_TOKEN and count_tokens(text) <= limit


def ends_of(text: str, limit: int) -> str:
    """Far more of both ends than `shorten` keeps, so that a huge text can be masked before it is cut."""
    reach = limit * WIDEST_TOKEN
    return text if len(text) <= 2 * reach else f"{text[:reach]}\n{text[-reach:]}"


def shorten(text: str, limit: int, note: str = "shortened") -> str:
    """The text itself, or its head and tail around `[… note …]`, within `limit` tokens."""
    if fits(text, limit):
        return text
    gap = f"\n[… {note} …]\n"
    length = min(len(text), limit * WIDEST_TOKEN // 2)
    while length > 1:
        short = _head(text, length // 2) + gap + _tail(text, length // 2)
        if (size := count_tokens(short)) <= limit:
            return short
        length = min(length - 1, int(length * 0.97 * limit / size))
    return gap.strip() if fits(gap.strip(), limit) else ""


def _head(text: str, length: int) -> str:
    """Whole lines where that loses little, so that a number is not cut in two."""
    end = text.rfind("\n", length // 2, length)
    return text[:end] if end > 0 else text[:length]


def _tail(text: str, length: int) -> str:
    start = text.find("\n", len(text) - length, len(text) - length // 2)
    return text[start + 1 :] if start > 0 else text[-length:]
