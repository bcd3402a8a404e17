"""Tools that several roles share."""

from pydantic import BaseModel

from nbagents.agent import Tool, ToolError
from nbagents.errors import InputError
from nbagents.semantics.descriptions import describe_columns
from nbagents.team.run_context import RunContext

COLUMNS_ALWAYS_SHOWN = 20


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


def skill_tool(context: RunContext) -> Tool:
    def load(arguments: SkillName) -> str:
        try:
            return context.skills.load(arguments.name)
        except InputError as error:
            raise ToolError(str(error)) from None

    return Tool("load_skill", "Read a skill, if the work calls for its method.", SkillName, load, keep=True)


def column_tools(context: RunContext) -> list[Tool]:
    """Offered only where the profile may have left columns out."""
    if sum(len(table.columns) for table in context.state.tables) <= COLUMNS_ALWAYS_SHOWN:
        return []

    def find(arguments: ColumnPattern) -> str:
        return describe_columns(context.state.tables, arguments.pattern)

    return [Tool("find_columns", "Profile the columns whose names match.", ColumnPattern, find)]
