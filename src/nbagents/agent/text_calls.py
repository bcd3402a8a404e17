"""Calling tools in plain text, for models that can't call them natively."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from markdown_it import MarkdownIt

from nbagents.agent.tools import Json, Tool, parse_lenient_json

_NAME_KEYS = ("tool", "name", "function")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")


def instructions(tools: Sequence[Tool]) -> str:
    """The part of a system prompt that lists the tools and says how to call them in text."""
    lines = ['Every reply must call a tool, as JSON: {"tool": "NAME", "arguments": {...}}']
    for tool in tools:
        lines.append(f"- {tool.name} {_sketch(tool.parameters)}: {tool.description}")
        if tool.text_argument:
            lines.append(f"  Write {tool.text_argument} in a ``` block after the JSON.")
    taker = _takes_block(tools)
    if taker and set(taker.parameters.get("required", [])) <= {taker.text_argument}:
        lines.append(f"A ``` block alone calls {taker.name}.")
    return "\n".join(lines)


def find_call(text: str, tools: Sequence[Tool]) -> tuple[str, Json] | None:
    """The first call in a plain reply: JSON that names or fits a tool, a fenced block, or both."""
    prose, blocks = split_blocks(text)
    named = {tool.name: tool for tool in tools}
    decoded = [parse_lenient_json(block) for block in blocks]
    objects = [*_objects(prose), *(value for value in decoded if isinstance(value, dict))]
    found = next(filter(None, (_as_call(value, named) for value in objects)), None)
    plain = [block for block, value in zip(blocks, decoded, strict=True) if not isinstance(value, dict)]
    # A shorter block is usually how to install something, or the output that the model imagines.
    block = max(plain or ([] if found else blocks), key=len, default=None)
    tool = named.get(found[0]) if found else _takes_block(tools)
    if tool and tool.text_argument and block:
        arguments = found[1] if found else {}
        given = arguments.get(tool.text_argument)
        return tool.name, {
            **arguments,
            tool.text_argument: max(given or "", block, key=lambda v: len(str(v))),
        }
    return found


def code_in(text: str) -> str:
    """A reply's first fenced block, or else all of it."""
    return next(iter(split_blocks(text)[1]), text.strip().strip("`"))


def _takes_block(tools: Sequence[Tool]) -> Tool | None:
    return next((tool for tool in tools if tool.text_argument), None)


def split_blocks(text: str) -> tuple[str, list[str]]:
    """A reply's prose, and the contents of its fenced blocks."""
    lines, blocks = text.split("\n"), []
    for token in MarkdownIt().parse(text):
        if token.type == "fence" and token.map:
            start, end = token.map
            lines[start:end] = [""] * (end - start)
            blocks.append(token.content.rstrip("\n"))
    return "\n".join(lines), blocks


def _objects(prose: str) -> list[Json]:
    objects, end = [], 0
    for opening in re.finditer(r'\{\s*"', prose):
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = json.JSONDecoder(strict=False).raw_decode(prose, opening.start())
                objects.append(value)
    return objects


def _as_call(value: Json, tools: dict[str, Tool]) -> tuple[str, Json] | None:
    if isinstance(value.get("function"), dict):
        value = value["function"]
    wrapped = next((value[key] for key in _ARGUMENT_KEYS if key in value), None)
    wrapped = parse_lenient_json(wrapped) if isinstance(wrapped, str) else wrapped
    for key in _NAME_KEYS:
        if isinstance(name := value.get(key), str):
            if isinstance(wrapped, dict):
                return name, wrapped
            if name in tools:
                return name, {other: item for other, item in value.items() if other != key}
    fitting = [tool for tool in tools.values() if _fits(value, tool)]
    return (fitting[0].name, value) if len(fitting) == 1 else None


def _fits(value: Json, tool: Tool) -> bool:
    parameters = tool.parameters
    required = set(parameters.get("required", [])) - {tool.text_argument}
    return bool(value) and required <= value.keys() <= parameters["properties"].keys()


def _sketch(schema: Json) -> str:
    """A schema in a third of the tokens, and in a form that small models follow."""
    if "properties" in schema:
        required = schema.get("required", [])
        parts = [
            f"{name}{'' if name in required else '?'}: {_sketch(part)}"
            for name, part in schema["properties"].items()
        ]
        shape = "{" + ", ".join(parts) + "}"
    elif "items" in schema:
        shape = f"[{_sketch(schema['items'])}]"
    elif "additionalProperties" in schema:
        shape = f"{{string: {_sketch(schema['additionalProperties'])}}}"
    elif "enum" in schema:
        shape = "|".join(map(json.dumps, schema["enum"]))
    else:
        shape = "|".join(map(_sketch, schema.get("anyOf", []))) or schema.get("type", "any")
    return f"{shape} ({schema['description']})" if "description" in schema else shape
