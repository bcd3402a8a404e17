"""Chat messages as plain text: their size, and quoting them."""

import json
from collections.abc import Sequence

from nbagents.agent.tokens import count_tokens
from nbagents.agent.tools import Json, decode

_FRAMING = 4


def quote(message: Json) -> str:
    lines = [f"[{message['role']}]", message.get("content") or ""]
    for call in message.get("tool_calls") or []:
        lines.append(f"Called {call['function']['name']} with:")
        arguments = decode(call["function"]["arguments"])
        for name, value in arguments.items() if isinstance(arguments, dict) else ():
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines.append(f"{name}: {shown}")
    return "\n".join(filter(None, lines))


def size(messages: Sequence[Json], tools: Sequence[Json] = ()) -> int:
    parts = [message.get("content") or "" for message in messages]
    parts += [call["function"]["arguments"] for m in messages for call in m.get("tool_calls") or []]
    parts += [json.dumps(tool, ensure_ascii=False) for tool in tools]
    return sum(count_tokens(part) + _FRAMING for part in parts)
