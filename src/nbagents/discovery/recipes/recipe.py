"""What every recipe has: its decisions, its script and checks, and its sentences."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

from pydantic import BaseModel

from nbagents.discovery.recipes import typical_rows
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.section import NotRecorded, Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import with_clause
from nbagents.discovery.recipes.wording import Wording, label_text
from nbagents.discovery.scan.joining import column_at
from nbagents.errors import InputError
from nbagents.records.insights import Condition
from nbagents.records.tables import Table
from nbagents.semantics.querying import CountedTables

SMALL_GROUP = 30


class Recipe(BaseModel, ABC):
    """Its fields are its decisions, which the plan stores."""

    measured: Measured
    key: ClassVar[str]
    """Tells its stored decisions from those of other recipes."""

    @property
    @abstractmethod
    def stem(self) -> str:
        """The start of the names of its calculations."""

    @abstractmethod
    def build(self, code: StepCode) -> None:
        """Writes the script, with a check for each calculation."""

    def write(self, section: Section) -> None:
        """Writes its part of the standard report, if that has a use for it."""

    def wording(self, say: Wording) -> Wording:
        """Adds what its phrases may mention."""
        return say.about(self.measured)

    def title(self, say: Wording) -> str:
        """`say` is its own wording."""
        return say(f"title.{self.key}")

    @abstractmethod
    def task(self, say: Wording) -> str:
        """What its step does. `say` is its own wording."""

    def checklist_line(self, language: str) -> tuple[str, str]:
        """Its step's title and task."""
        say = self.wording(Wording(language))
        return self.title(say), self.task(say)

    def free_stem(self, tables: Sequence[Table]) -> str:
        """A calculation can't have a table's name."""
        return f"the_{self.stem}" if any(table.name.startswith(self.stem) for table in tables) else self.stem

    def code(self, tables: Sequence[Table], language: str) -> StepCode:
        code = StepCode(self.free_stem(tables), self.wording(Wording(language, tables=tables)), tables)
        self.build(code)
        return code

    def preview(self, counted: CountedTables, *suffixes: str) -> list[dict[str, Any]]:
        """The rows of one of its checks, or of several side by side, for a decision that depends on them."""
        code = self.code(list(counted.backend.tables.values()), "en")
        wanted = ", ".join(f'"{code.stem}{suffix}"' for suffix in suffixes or [""])
        clauses = {name: f'"{name}" AS ({query})' for name, query in code.checks.items()}
        return self.measured.rows_of(counted, f"{with_clause(wanted, clauses)} SELECT * FROM {wanted}")


class FindingRecipe(Recipe, ABC):
    """Shows one of the scan's findings. Its title says what was found."""

    where: list[Condition] = []
    rival: str = ""
    """The label of the rows that it is set against, if they share one."""
    gap: float = 0
    """The difference that was found. On other data, the finding stands while half of it is left."""
    is_turned: bool = False
    """Extreme values turn its averages round, so its `gap` is that between the typical rows."""

    @abstractmethod
    def claim(self, say: Wording) -> str:
        """What was found. `say` is its own wording."""

    def title(self, say: Wording) -> str:
        return say("extremes.title", what=self.claim(say)) if self.is_turned else self.claim(say)

    @property
    def can_be_swayed(self) -> bool:
        """Whether it compares averages of numbers that may be extreme."""
        measured = self.measured
        return measured.how == "mean" and measured.measure.kind != "rate" and not measured.share_with

    def face(self, counted: CountedTables, way: float) -> None:
        """Sees that its gap has the sign of `way`, if need be without the extreme values."""
        if self.gap * way < 0 and self.can_be_swayed:
            field, self.is_turned = typical_rows.typical_field(self.measured), True
            sides = {row["side"]: row[field] for row in self.preview(counted, "_typical") if row["swayed"]}
            self.keep_gap(sides.get("inside"), sides.get("rest"))
        if self.gap * way < 0:
            raise InputError("The measure's own figures go against the finding.")

    def keep_gap(self, found: float | None, against: float | None) -> None:
        if found is None or against is None or found == against:
            raise InputError("The finding makes no difference to the measure's own figure.")
        self.gap = float(f"{found - against:.3g}")

    def find_rival(self, counted: CountedTables, own: Condition) -> None:
        column = column_at(counted, own.column)
        others = [label for label in column.labels if label != label_text(own.label)]
        is_complete = not column.missing and own.column.table == self.measured.measure.table
        if is_complete and column.type in ("text", "integer") and column.distinct == 2 and len(others) == 1:
            self.rival = others[0]

    def still_apart(self, section: Section, found: str, against: str) -> str:
        if self.is_turned:
            found, against = typical_rows.typical_figures(section, typical_rows.typical_field(self.measured))
        high, low = (found, against) if self.gap > 0 else (against, found)
        return f"{high} - {low} > {abs(self.gap) / 2:g}"

    def state(self, section: Section, found: str, *more: str, brief: str = "") -> str:
        """Gives the finding in the body, and it or its `brief` in the summary, with any extreme values.

        Returns what its chart's caption has to say of those.
        """
        extremes = caption = ""
        with suppress(NotRecorded):  # Counts and rates have none.
            extremes = typical_rows.say_extremes(section, self.measured)
            caption = section.sentence("extremes.drawn", typical_rows.when_swayed(section))
        section.summary.append(section.say.joined(brief or found, extremes))
        section.paragraph(found, extremes, *more)
        return caption

    @property
    def direction(self) -> str:
        return "up" if self.gap > 0 else "down"
