"""What roles share: their prompts, the form of a brief, and some tools."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files
from string import Template

from pydantic import BaseModel

from nbagents.agent import Tool, ToolError
from nbagents.errors import InputError
from nbagents.knowledge.skills import Skills
from nbagents.records.tables import Table
from nbagents.semantics.descriptions import describe_columns

COLUMNS_ALWAYS_SHOWN = 20
LIBRARIES = ("numpy", "scipy", "scikit-learn", "statsmodels")


def prompt(name: str, *additions: str, **values: str) -> str:
    """prompts/NAME.md with its `$values` and `$libraries` filled in, and any further paragraphs."""
    text = files("nbagents.team").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8")
    if "$libraries" in text:
        values["libraries"] = installed_libraries()
    return "\n\n".join(filter(None, [Template(text).safe_substitute(values).strip(), *additions]))


def pandas_in_scripts() -> str:
    """Its version, as scripts find it to behave."""
    found = version("pandas")
    return f"{found} (with the defaults of 3)" if found.startswith("2.") else found


def installed_libraries() -> str:
    """Those that a script may use beside pandas, with their versions. None is imported to find out."""
    found = []
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            found.append(f"{name} {'.'.join(version(name).split('.')[:2])}")
    return ", ".join(found)


def sections(**parts: str) -> str:
    """Headed sections, in order. Empty ones cost nothing."""
    return "\n\n".join(
        f"# {heading.replace('_', ' ').capitalize()}\n{text.strip()}"
        for heading, text in parts.items()
        if text
    )


@dataclass(frozen=True)
class Brief:
    """All that a role is told of the run. Each field is a section of its first message."""

    def __str__(self) -> str:
        return sections(**vars(self))


class SkillName(BaseModel):
    name: str


class ColumnPattern(BaseModel):
    pattern: str


class Edit(BaseModel):
    old: str
    new: str


class Edits(BaseModel):
    edits: list[Edit]

    def applied_to(self, text: str) -> str:
        for edit in self.edits:
            if (times := text.count(edit.old)) != 1:
                raise ToolError(
                    f"No edit was made: what you wrote holds this {times} times, not once: {edit.old}"
                )
            text = text.replace(edit.old, edit.new)
        return text


def skill_tool(skills: Skills) -> Tool:
    def load(arguments: SkillName) -> str:
        try:
            return skills.load(arguments.name)
        except InputError as error:
            raise ToolError(str(error)) from None

    return Tool("load_skill", "Read a skill, if the work calls for its method.", SkillName, load, keep=True)


def column_tools(tables: Sequence[Table]) -> list[Tool]:
    """A search of the columns, offered only where the profile may have left some out."""

    def find(arguments: ColumnPattern) -> str:
        return describe_columns(tables, arguments.pattern)

    is_wide = sum(len(table.columns) for table in tables) > COLUMNS_ALWAYS_SHOWN
    return (
        [Tool("find_columns", "Profile the columns whose names match.", ColumnPattern, find)]
        if is_wide
        else []
    )
