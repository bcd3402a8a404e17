"""One step's part of the report, put together from phrases and references."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nbagents.discovery.recipes.wording import Wording
from nbagents.language.expression_syntax import parse
from nbagents.language.expressions import Evaluator
from nbagents.language.numerals import Labels
from nbagents.language.values import BadExpression, Unavailable
from nbagents.records.evidence import Ledger
from nbagents.records.plan import Step
from nbagents.records.run_state import RunState
from nbagents.verification.result_cells import to_value


class Text(str):
    """Finished Markdown, where a slot would otherwise take an expression."""


class NotRecorded(LookupError):
    """A script was edited, and no longer gives what its sentences need."""


@dataclass
class Section:
    step: Step
    stem: str
    say: Wording
    ledger: Ledger
    holds: str = ""
    """The condition under which the section stands. Each of its sentences rests on it."""
    qualifier: str = ""
    """A phrase that opens each of its sentences."""
    notable: list[str] = field(default_factory=list)
    """For plain description, the conditions under which it has something to report after all."""
    telling: str = ""
    """The condition without which it only says that groups are alike."""
    tiles: list[str] = field(default_factory=list)
    """The headline figures, above the summary."""
    opening: list[str] = field(default_factory=list)
    """The figures for the summary's first paragraph."""
    size: list[str] = field(default_factory=list)
    """What follows them there."""
    rests_on: str = ""
    """A condition that holds for any table with rows."""
    summary: list[str] = field(default_factory=list)
    aside: list[str] = field(default_factory=list)
    """For the summary of a report without findings."""
    body: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)

    def name(self, suffix: str = "") -> str:
        """The report's name for one of the step's calculations."""
        for entry in self.ledger.entries.values():
            if (entry.step.number, entry.calculation.name) == (self.step.number, self.stem + suffix):
                return entry.name
        raise NotRecorded(self.stem + suffix)

    def value(self, suffix: str = "") -> Any:
        """For choosing what to show. What a sentence says rests on its condition instead."""
        found = to_value(self.ledger.entries[self.name(suffix)].calculation)
        return found.set_index(found.columns[0]) if isinstance(found, pd.DataFrame) else found

    def to_the_cent(self, total: str, suffix: str) -> str:
        """Small totals with two decimals are most likely money, though their unit may not say so."""
        found = self.value(suffix)
        totals = found["total"].dropna().tolist() if isinstance(found, pd.DataFrame) else [found or 0]
        are_cents = all(abs(each) < 10_000 and abs(each - round(each, 2)) < 1e-7 for each in totals)
        return (
            f"fmt({total}, digits=2)"
            if are_cents and any(round(each * 100) % 100 for each in totals)
            else total
        )

    def stands(self, state: RunState, condition: str = "") -> bool:
        """Whether its condition holds now, along with this one."""
        evaluator = Evaluator(self.ledger, Labels(self.ledger, state))
        try:
            return evaluator.condition(parse(self.both(condition)), is_claim=False).cell == "true"
        except (BadExpression, Unavailable):
            return False

    def when(self, condition: str = "") -> str:
        return f"{{{{when({self.both(condition)})}}}}"

    def both(self, condition: str) -> str:
        return " and ".join(filter(None, [self.holds, condition]))

    def sentence(self, key: str, when: str = "", **slots: str) -> str:
        """Every wording that new data could call for is written out, each under its own condition."""
        text: str = self.phrase(key, **slots)
        if self.qualifier:
            follows_a_comma = self.say(self.qualifier, what="").endswith(", ")
            text = self.say(self.qualifier, what=text[0].lower() + text[1:] if follows_a_comma else text)
        # After a full stop, a lower-case column name would read as more of the sentence before.
        if text[0].islower() and self.say("text.space"):
            return self.when(when) + text
        return text[:-1] + self.when(when) + text[-1]

    def titled(self, title: str, when: str = "", **slots: str) -> str:
        """A title as a caption."""
        return self.sentence("sentence.plain", when, what=self.phrase(f"title.{title}", **slots))

    def phrase(self, key: str, **slots: str) -> Text:
        filled = {slot: text if isinstance(text, Text) else f"{{{{{text}}}}}" for slot, text in slots.items()}
        return Text(self.say(key, **filled))

    def tile(self, name: str, value: str, when: str, **change: str) -> None:
        """All are expressions, so a name in words is quoted."""
        arguments = [name, value, *(f"{option}={source}" for option, source in change.items())]
        self.tiles.append(f"{{{{tile({', '.join(arguments)})}}}}{self.when(when)}")

    def paragraph(self, *sentences: str) -> None:
        self.body.append(self.say.joined(*sentences))

    def chart(self, *caption: str, suffix: str = "") -> None:
        """The condition of the caption's first sentence decides on the chart too."""
        path = f"charts/{self.step.number:02}/{self.stem}{suffix}.png"
        for name, chart in self.ledger.charts.items():
            if chart.path == path:
                self.body.append(f"{{{{chart({name})}}}} {self.say.joined(*caption)}")

    def table(self, suffix: str, headers: dict[str, str], caption: str, options: str = "") -> None:
        """`headers` are plain text. `options` are further arguments, each after a comma."""
        arguments = f"{self.name(suffix)}, columns={headers!r}, top=40{options}"
        self.body.append(f"{{{{table({arguments})}}}} {caption}")
