"""The Validator: writes checks from definitions. Its brief has no place for code, output or a value."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, ConfigDict

from nbagents.agent import Conversation, Done, Models, Tool, ToolError, count_tokens
from nbagents.errors import GaveUp
from nbagents.records.results import Assumption, Calculation, Check, Field
from nbagents.semantics.descriptions import BlindSchema
from nbagents.team.prompting import prompt, sections

MOST_TURNS = 4

TryChecks = Callable[[dict[str, Check]], dict[str, str]]
"""Saves and runs checks, and says why any can't run. Whether one agrees never comes back."""


class Definition(BaseModel):
    """All that the Validator learns of a calculation: its name, its shape and its words."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    name: str
    definition: str
    kind: str
    unit: str
    fields: list[Field]

    @classmethod
    def of(cls, calculation: Calculation) -> Self:
        return cls(**calculation.model_dump(include=set(cls.model_fields)))

    def __str__(self) -> str:
        columns = {field: f'"{field.name}" {_form(field.kind, field.unit)}'.strip() for field in self.fields}
        keys = ", ".join(text for field, text in columns.items() if field.is_key)
        others = ", ".join(text for field, text in columns.items() if not field.is_key)
        shape = "; ".join(filter(None, [f"a row per {keys}" if keys else "a table", others]))
        shape = shape if columns else _form(self.kind, self.unit) or "number"
        return f"- {self.name} ({shape}): {self.definition}"


class ValidatorBrief(BaseModel):
    """Assumptions and parameters were declared, not computed, so their values give nothing away."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    dialect: str
    about_the_backend: str
    tables: BlindSchema
    meaning: str = ""
    parameters: str
    assumptions: list[Assumption]
    views_checked_already: list[Definition]
    results_to_check: list[Definition]

    def __str__(self) -> str:
        return sections(
            tables=f"{self.tables}\n{self.meaning}",
            parameters=self.parameters,
            assumptions="\n".join(
                f"- {a.name} = {a.value} {a.unit}: {a.definition}" for a in self.assumptions
            ),
            views_checked_already="\n".join(map(str, self.views_checked_already)),
            results_to_check="\n".join(map(str, self.results_to_check)),
        )


class WrittenCheck(BaseModel):
    name: str
    sql: str = ""
    python: str = ""
    also: list[str] = []
    impossible: str = ""

    def check(self) -> Check:
        if self.sql.strip():
            return Check("sql", self.sql)
        if self.python.strip():
            return Check("py", self.python)
        if self.impossible.strip():
            return Check("none", self.impossible, "impossible")
        raise ToolError(f"Give {self.name} its sql or python.")


class WrittenChecks(BaseModel):
    checks: list[WrittenCheck]


def write_checks(models: Models, brief: ValidatorBrief, step: int, try_checks: TryChecks) -> None:
    """Asks, in a fresh conversation, until each result has a check that runs or the Validator gives up."""
    problems = {item.name: "It has no check." for item in brief.results_to_check}
    written: dict[str, Check] = {}

    def submit(submitted: WrittenChecks) -> Done[None]:
        new = {name: item.check() for item in submitted.checks for name in (item.name, *item.also)}
        written.update({name: check for name, check in new.items() if name in problems})
        for name in written:
            problems.pop(name, None)
        problems.update(try_checks(written))
        if problems:
            listed = "\n".join(f"- {name}: {problem}" for name, problem in problems.items())
            raise ToolError(f"Send again only these:\n{listed}")
        return Done(None)

    system = prompt("validator", brief.about_the_backend, dialect=brief.dialect)
    tool = Tool("submit_checks", "Run the checks.", WrittenChecks, submit)
    with suppress(GaveUp):
        Conversation[None](models, "validator", system, [tool], step=step, max_turns=MOST_TURNS).ask(
            str(brief)
        )


def in_batches(calculations: list[Calculation], tokens: int) -> Iterator[list[Calculation]]:
    """As many at a time as fit in a brief."""
    batch: list[Calculation] = []
    for item in calculations:
        if batch and sum(count_tokens(str(Definition.of(each))) for each in [*batch, item]) > tokens:
            yield batch
            batch = []
        batch.append(item)
    yield from filter(None, [batch])


def _form(kind: str, unit: str) -> str:
    return {"number": unit and f"in {unit}", "date": "date or time"}.get(kind, kind)
