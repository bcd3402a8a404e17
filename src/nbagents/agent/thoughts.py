"""Keeping the signed thoughts that litellm drops or reorders, since providers refuse them once changed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from nbagents.agent.tools import Json

_BREAKS = "breaks_after_calls"
_TEXT_OF = {"reasoning.text": "text", "reasoning.summary": "summary"}


def lost_thoughts(chunks: Sequence[Any]) -> Json:
    """What to add to the message that litellm builds from a stream's chunks."""
    deltas = [choice.delta for chunk in chunks for choice in chunk.choices]
    found: Json = {"reasoning_details": _joined_details(deltas), _BREAKS: list(_breaks(deltas))}
    return {name: value for name, value in found.items() if value}


def in_written_order(message: Json, takes_parts: bool) -> list[Json]:
    """A message as litellm must get it.

    It puts a message's calls after all its thoughts, but joins consecutive messages to Claude in order.
    """
    whole = {name: value for name, value in message.items() if name != _BREAKS}
    if not (takes_parts and _BREAKS in message and "thinking_blocks" in message):
        return [whole]
    parts = []
    for (text, thought, call), ends in pairwise([[0, 0, 0], *message[_BREAKS], [None, None, None]]):
        thoughts = [
            {**block, "text_offset": block.get("text_offset", 0) - text}
            for block in message["thinking_blocks"][thought : ends[1]]
        ]
        part = {
            "role": "assistant",
            "content": message.get("content", "")[text : ends[0]],
            "thinking_blocks": thoughts,
            "tool_calls": message["tool_calls"][call : ends[2]],
        }
        parts.append({name: value for name, value in part.items() if value})
    return parts


def _breaks(deltas: Sequence[Any]) -> Iterator[list[int]]:
    """Where a call is followed by a thought or by text: the characters, thoughts and calls before that."""
    characters = thoughts = calls = 0
    is_after_call = False
    for delta in deltas:
        blocks = getattr(delta, "thinking_blocks", None) or []
        if is_after_call and (blocks or delta.content):
            yield [characters, thoughts, calls]
        characters += len(delta.content or "")
        thoughts += sum(bool(block.get("signature") or block.get("data")) for block in blocks)
        calls += sum(bool(call.function.name) for call in delta.tool_calls or [])
        is_after_call = bool(delta.tool_calls) or (is_after_call and not (blocks or delta.content))


def _joined_details(deltas: Sequence[Any]) -> list[Json]:
    """OpenRouter's `reasoning_details`. A thought's text comes in pieces, and its signature last."""
    joined: list[Json] = []
    for piece in (piece for delta in deltas for piece in getattr(delta, "reasoning_details", None) or []):
        last, text = joined[-1] if joined else {}, _TEXT_OF.get(piece.get("type"))
        goes_on = all(last.get(key) == piece.get(key) for key in ("type", "index"))
        if text and goes_on and not last.get("signature"):
            whole_text = (last.get(text) or "") + (piece.get(text) or "")
            last.update({key: value for key, value in piece.items() if value}, **{text: whole_text})
        else:
            joined.append(dict(piece))
    return joined
