"""The part of the Coordinator's and the Planner's replies that says which files the user wants."""

from pydantic import BaseModel, Field

from nbagents.records.exports import Format


class AsksForFiles(BaseModel):
    files: list[Format] = Field([], description="Only if asked for: slides, a PDF, a spreadsheet")
    other_file: str = Field("", description="Any other output format asked for, such as Keynote")
