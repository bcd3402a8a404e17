"""One step's part of the report, put together from phrases and references."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nbagents.discovery.recipes.subject import Subject
from nbagents.discovery.recipes.wording import Wording
from nbagents.records.evidence import Ledger
from nbagents.records.plan import RecipeCall, Step
from nbagents.verification.result_cells import to_value


class Text(str):
    """Finished Markdown, where a slot would otherwise take an expression."""


@dataclass
class Section:
    step: Step
    subject: Subject
    say: Wording
    ledger: Ledger
    summary: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)

    def name(self, suffix: str = "") -> str:
        """The report's name for one of the step's calculations, or "" if it has none."""
        own = (entry for entry in self.ledger.entries.values() if entry.step.number == self.step.number)
        return next((entry.name for entry in own if entry.calculation.name == self.subject.name + suffix), "")

    def value(self, suffix: str = "") -> Any:
        """For choosing what to show. What a sentence says rests on its condition instead."""
        found = to_value(self.ledger.entries[self.name(suffix)].calculation)
        return found.set_index(found.columns[0]) if isinstance(found, pd.DataFrame) else found

    def fellows(self, recipe: str) -> list[RecipeCall]:
        """The finished steps that apply a recipe to the same measure."""
        own = (recipe, self.subject.table.name, self.subject.measure and self.subject.measure.name)
        calls = (entry.step.recipe for entry in self.ledger.entries.values())
        return [
            call for call in calls if call and (call.name, call.table, call.columns.get("measure")) == own
        ]

    def sentence(self, key: str, when: str = "", **slots: str) -> str:
        """Every wording that new data could call for is written out, each under its own condition."""
        text = self.phrase(key, **slots)
        condition = f"{{{{when({when})}}}}" if when else ""
        # After a full stop, a lower-case column name would read as more of the sentence before.
        if text[0].islower() and self.say("text.space"):
            return condition + text
        return text[:-1] + condition + text[-1]

    def phrase(self, key: str, **slots: str) -> Text:
        filled = {slot: text if isinstance(text, Text) else f"{{{{{text}}}}}" for slot, text in slots.items()}
        return Text(self.say(key, **filled))

    def paragraph(self, *sentences: str) -> None:
        self.body.append(self.joined(sentences))

    def joined(self, sentences: Sequence[str]) -> str:
        return self.say("text.space").join(filter(None, sentences))

    def chart(self, *caption: str, suffix: str = "") -> None:
        """The condition of the caption's first sentence decides on the chart too."""
        path = f"charts/{self.step.number:02}/{self.subject.name}{suffix}.png"
        for name, chart in self.ledger.charts.items():
            if chart.path == path:
                self.body.append(f"{{{{chart({name})}}}} {self.joined(caption)}")
