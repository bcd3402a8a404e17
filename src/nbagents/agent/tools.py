"""Tools: their schemas for a model, and a model's arguments for them."""

import ast
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

T = TypeVar("T")
Json = dict[str, Any]

_PROBLEMS_SHOWN = 5
# A model writes no empty text unasked, and `parse` tells one that does.
_LEFT_OUT = ("title", "discriminator", "minLength")


@dataclass(frozen=True)
class Done(Generic[T]):
    """Ends the turn: `Conversation.ask` returns the value."""

    value: T


class ToolError(Exception):
    """Something that the model should mend. The message goes back to it."""


@dataclass(frozen=True)
class Tool:
    """A function that a model may call. `run` gets an instance of `arguments`."""

    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[Any], str | Done[Any]]
    text_argument: str | None = None
    """The argument that a fenced block fills, for a model that can't call tools natively."""
    keep: bool = False
    """Its results stay whole, and outlive summarising."""

    @cached_property
    def parameters(self) -> Json:
        schema = self.arguments.model_json_schema()
        schema.pop("description", None)
        return _lean(schema, schema.pop("$defs", {}))

    @property
    def schema(self) -> Json:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}

    def parse(self, given: Json, unmask: Callable[[str], str]) -> BaseModel:
        """Validates a model's arguments, mending plain slips, as sending one back costs a request."""
        given = _map_strings(given, unmask)
        tried: set[tuple[Any, ...]] = set()
        while True:
            try:
                return self.arguments.model_validate(given)
            except ValidationError as error:
                problems = error.errors(include_url=False)
            untried = [problem for problem in problems if (problem["loc"], problem["type"]) not in tried]
            tried.update((problem["loc"], problem["type"]) for problem in untried)
            if not sum(_mend(given, problem["loc"], problem["type"]) for problem in untried):
                lines = [f"{'.'.join(map(str, p['loc']))}: {p['msg']}".lstrip(": ") for p in problems]
                raise ToolError("; ".join(lines[:_PROBLEMS_SHOWN]))


def parse_lenient_json(text: str) -> Any:
    """JSON, also with raw line breaks in its strings or written as a Python literal. Otherwise None."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        pass
    try:
        return json.loads(json.dumps(ast.literal_eval(text.strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _lean(schema: Json, definitions: Json) -> Json:
    """The schema without what tells a model nothing, and with references inlined, as Gemini needs."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        target = {key: value for key, value in definitions.get(name, {}).items() if key != "description"}
        own = {key: value for key, value in schema.items() if key != "$ref"}
        return _lean({**(target or {"type": "object"}), **own}, {**definitions, name: {}})
    options = [option for option in schema.get("anyOf", []) if option != {"type": "null"}]
    if len(options) == 1 and "default" in schema:
        own = {key: value for key, value in schema.items() if key != "anyOf"}
        return _lean({**options[0], **own}, definitions)
    lean: Json = {}
    for key, value in schema.items():
        if key in _LEFT_OUT or (key == "default" and not value):
            continue
        if key == "properties":
            lean[key] = {name: _lean(part, definitions) for name, part in value.items()}
        elif key in ("anyOf", "oneOf", "prefixItems"):
            lean[key] = [_lean(part, definitions) for part in value]
        elif key not in ("items", "additionalProperties"):
            lean[key] = value
        elif isinstance(value, dict):
            lean[key] = _lean(value, definitions)
    return lean


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _mend(given: Json, location: tuple[int | str, ...], problem: str) -> bool:
    holder: Any = given
    try:
        for key in location[:-1]:
            holder = holder[key]
        key = location[-1]
        value = holder[key]
    except (LookupError, TypeError):
        return False
    if isinstance(holder, str):
        return False
    decoded = parse_lenient_json(value) if isinstance(value, str) else value
    if value is None and isinstance(holder, dict):
        del holder[key]
    elif problem in ("list_type", "dict_type", "model_type") and isinstance(decoded, list | dict):
        holder[key] = [decoded] if problem == "list_type" and isinstance(decoded, dict) else decoded
    elif problem == "list_type" and not str(value).lstrip().startswith("["):
        holder[key] = [] if value == "" else [value]
    elif problem == "string_type" and type(value) in (int, float):
        holder[key] = str(value)
    elif problem == "literal_error" and isinstance(value, str):
        holder[key] = value.strip().lower()
    else:
        return False
    return True
