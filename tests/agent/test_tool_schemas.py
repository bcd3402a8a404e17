"""Every tool in the source, as each provider gets it, against the rules that the provider documents."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel

import nbagents
from agent_rig import DONE
from nbagents.agent import Done, Tool, ToolError
from nbagents.agent.streaming import ModelRequest
from nbagents.discovery.recipes.registry import OFFERS
from nbagents.team.roles.planner import RecipeColumns, WantedRecipe
from provider_wires import WIRES
from scripted_server import ScriptedServer

SOURCE = Path(nbagents.__file__).parent
# Bedrock, OpenAI and Anthropic allow these characters, and Gemini wants a letter or underscore first.
TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,62}")
# Vertex's rule, which is within Anthropic's.
PROPERTY_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
GEMINI_KEYWORDS = {
    *("type", "format", "title", "description", "nullable", "default", "enum", "anyOf", "items", "pattern"),
    *("properties", "required", "propertyOrdering", "minimum", "maximum"),
    *("minItems", "maxItems", "minLength", "maxLength"),
}
DECLARATIONS = {
    "openai": lambda body: [(t["function"], t["function"]["parameters"]) for t in body["tools"]],
    "responses": lambda body: [(t, t["parameters"]) for t in body["tools"]],
    "azure": lambda body: [(t, t["parameters"]) for t in body["tools"]],
    "anthropic": lambda body: [(t, t["input_schema"]) for t in body["tools"]],
    "bedrock": lambda body: [
        (t["toolSpec"], t["toolSpec"]["inputSchema"]["json"]) for t in body["toolConfig"]["tools"]
    ],
    "gemini": lambda body: [(t, t["parameters"]) for t in body["tools"][0]["function_declarations"]],
}


def tools_in_the_source():
    """One for each `Tool(...)`. Where a variable gives its arguments, one for each model of its module."""
    for path in sorted(SOURCE.rglob("*.py")):
        if "Tool(" not in (text := path.read_text("utf-8")):
            continue
        names = vars(import_module(".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)))
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Tool":
                name, description, arguments = node.args[:3]
                named = names.get(ast.unparse(arguments))
                own = [v for v in names.values() if is_form(v) and v.__module__ == names["__name__"]]
                forms = [named] if is_form(named) else own
                assert forms, f"The arguments of the tool at {path}:{node.lineno} weren't found."
                told = getattr(description, "value", "")
                for form in forms:
                    yield Tool(name.value, told if isinstance(told, str) and told else "Do it.", form, Done)


def is_form(value):
    return isinstance(value, type) and issubclass(value, BaseModel) and bool(value.model_fields)


def parts_of(schema, path=""):
    yield path, schema
    for name, part in schema.get("properties", {}).items():
        yield from parts_of(part, f"{path}.{name}")
    for part in [*schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        yield from parts_of(part, f"{path}[]")


def broken_rules(schema, provider):
    if schema.get("type") != "object" or {"anyOf", "oneOf", "allOf", "enum", "not"} & set(schema):
        yield "the top level must be a plain object"
    for path, part in parts_of(schema):
        properties = part.get("properties", {})
        rules = {
            "no type": "type" in part or "anyOf" in part,
            "an object with open keys": part.get("type") != "object"
            or (properties and not part.get("additionalProperties")),
            "an array without items": part.get("type") != "array" or "items" in part,
            "requires what it lacks": set(part.get("required", [])) <= set(properties),
            "a property's name": all(map(PROPERTY_NAME.fullmatch, properties)),
            "nested too deep": path.count(".") <= 10,
            "a reference": "$ref" not in part,
        }
        if provider == "gemini":
            rules |= {
                "a keyword that Gemini lacks": set(part) <= GEMINI_KEYWORDS,
                "a choice that isn't text": all(isinstance(one, str) and one for one in part.get("enum", [])),
            }
        yield from (f"{path}: {rule}" for rule, holds in rules.items() if not holds)


def meaning(schema):
    """What a model needs, and litellm must not strip."""
    kept = ("type", "enum", "const", "required", "description")
    return {path: [part.get(key) or None for key in kept] for path, part in parts_of(schema)}


@pytest.fixture(scope="module")
def tools():
    found = list(tools_in_the_source())
    assert {"route", "submit_plan", "write_and_execute", "read_file"} <= {tool.name for tool in found}
    assert {"DraftPlan", "DraftRevision"} <= {tool.arguments.__name__ for tool in found}
    return [Tool(f"{t.name}_{n}", t.description, t.arguments, t.run) for n, t in enumerate(found)]


@pytest.mark.parametrize("provider", DECLARATIONS)
def test_every_tool_arrives_whole_and_keeps_the_providers_rules(rig, tools, provider):
    with ScriptedServer([DONE], WIRES[provider]) as server:
        models, go = rig(server).models, [{"role": "user", "content": "Go."}]
        models.caller.call(ModelRequest(models.endpoint("coder"), "coder", 1, go, [t.schema for t in tools]))
    for tool, (declared, schema) in zip(tools, DECLARATIONS[provider](server.requests[0].body), strict=True):
        assert declared["name"] == tool.name and TOOL_NAME.fullmatch(tool.name)
        assert 0 < len(declared["description"]) <= 1024
        assert declared.get("strict") is (False if provider in ("responses", "azure") else None)
        Draft202012Validator.check_schema(schema)
        assert not list(broken_rules(schema, provider)), tool.name
        assert meaning(schema) == meaning(tool.parameters), tool.name


def test_the_rules_catch_an_object_with_open_keys():
    class Open(BaseModel):
        columns: dict[str, str]

    schema = Tool("open", "Open.", Open, Done).parameters
    assert list(broken_rules(schema, "openai")) == [".columns: an object with open keys"]


def test_a_recipe_is_asked_for_with_named_parameters():
    offered = {name.rstrip("?") for offer in OFFERS.values() for name in offer.parameters.split()}
    assert set(RecipeColumns.model_fields) == offered
    tool, asked = Tool("ask", "Ask.", WantedRecipe, Done), {"name": "finding", "table": "sales"}
    parsed = tool.parse({**asked, "columns": {"number": 2, "by": None, "date": ""}}, str)
    assert parsed.model_dump() == {**asked, "columns": {"number": "2"}}
    with pytest.raises(ToolError, match=r"columns\.where"):
        tool.parse({**asked, "columns": {"where": "North"}}, str)
