"""Measuring and cutting text in cl100k tokens, which stand in for every model's own."""

import json
from base64 import b64decode
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

from tiktoken import Encoding

from nbagents.agent.tools import Json

# litellm's copy of the vocabulary. tiktoken's own loader would download it.
_VOCABULARY = "litellm/litellm_core_utils/tokenizers/9b5ad71b2ce5302211f9c61530b329a4922fc6a4"
_PIECES = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
_SLICE = 20_000
_FRAMING = 4
WIDEST_TOKEN = 16
"""Text with more characters per token than this is padding, and is cut without being counted."""


@cache
def _encoding() -> Encoding:
    lines = distribution("litellm").locate_file(_VOCABULARY).read_text().splitlines()
    ranks = {b64decode(token): int(rank) for token, rank in map(str.split, lines)}
    return Encoding("cl100k", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})


def count_tokens(text: str) -> int:
    # In slices, because one unbroken run of a million characters overflows the tokenizer's stack.
    slices = (text[start : start + _SLICE] for start in range(0, len(text), _SLICE))
    return sum(len(_encoding().encode_ordinary(part)) for part in slices)


def count_message_tokens(messages: Sequence[Json], tools: Sequence[Json] = ()) -> int:
    parts = [message.get("content") or "" for message in messages]
    parts += [call["function"]["arguments"] for m in messages for call in m.get("tool_calls") or []]
    parts += [json.dumps(tool, ensure_ascii=False) for tool in tools]
    return sum(count_tokens(part) + _FRAMING for part in parts)


def fits(text: str, limit: int) -> bool:
    return len(text) <= limit * WIDEST_TOKEN and count_tokens(text) <= limit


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
