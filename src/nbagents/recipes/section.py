"""One step's part of the report, put together from phrases and references."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nbagents.evidence.cells import to_value
from nbagents.evidence.ledger import Ledger
from nbagents.recipes.subject import Subject
from nbagents.recipes.wording import Wording
from nbagents.records.plan import Step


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

    def sentence(self, key: str, when: str = "", **slots: str) -> str:
        """Every wording that new data could call for is written out, each under its own condition."""
        text = self.phrase(key, **slots)
        return f"{text[:-1]}{{{{when({when})}}}}{text[-1]}" if when else text

    def phrase(self, key: str, **slots: str) -> Text:
        filled = {slot: text if isinstance(text, Text) else f"{{{{{text}}}}}" for slot, text in slots.items()}
        return Text(self.say(key, **filled))

    def paragraph(self, *sentences: str) -> None:
        self.body.append(self.joined(sentences))

    def joined(self, sentences: Sequence[str]) -> str:
        return self.say("text.space").join(filter(None, sentences))

    def chart(self, caption: str, suffix: str = "") -> None:
        path = f"charts/{self.step.number:02}/{self.subject.name}{suffix}.png"
        for name, chart in self.ledger.charts.items():
            if chart.path == path:
                self.body.append(f"{{{{chart({name})}}}} {caption}")

    def table(self, suffix: str, headings: dict[str, str], caption: str, options: str = "") -> None:
        columns = ", ".join(f"{_quoted(key)}: {_quoted(heading)}" for key, heading in headings.items())
        self.body.append(f"{{{{table({self.name(suffix)}, columns={{{columns}}}{options})}}}} {caption}")


def _quoted(text: str) -> str:
    """A string inside a reference. Nothing in it can end the reference or read as Markdown."""
    return '"' + "".join(c if c.isalnum() or c in " _-" else f"\\U{ord(c):08x}" for c in text) + '"'
