"""The recipes' words in each report language, and those for columns, labels and measures."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Self

from nbagents.discovery.recipes.lasting_names import lasting_name
from nbagents.discovery.recipes.literals import slug
from nbagents.discovery.recipes.measured import Measured, noun_of
from nbagents.discovery.recipes.value_translation import translate
from nbagents.language.formatting import format_items
from nbagents.language.phrases import catalogue_language, phrases_for
from nbagents.records.insights import ColumnPath, Condition, Measure, Part
from nbagents.records.semantics import Label
from nbagents.records.tables import Table
from nbagents.semantics.column_roles import words_in
from nbagents.semantics.label_roles import among
from nbagents.sources.names import MADE_UP
from nbagents.sources.reading_notes import in_words, phrase

_ONLY_NAMES = {"name", "title", "label", "description"}
"""A column of another table that is called one of these reads as that table."""


@dataclass(frozen=True)
class Wording:
    """Fills in the recipes' phrases in one language."""

    language: str
    escape: Callable[[str], str] = str
    """Applied to all text from the data."""
    slots: dict[str, str] = field(default_factory=dict)
    """What any phrase may mention."""
    tables: Sequence[Table] = ()
    """The run's tables. Without them, a table's name is given in full."""

    def __call__(self, key: str, /, **slots: object) -> str:
        return phrases_for(self.language, "recipes")[key].format_map(self.slots | slots)

    def having(self, **slots: str) -> Self:
        return replace(self, slots=self.slots | slots)

    def about(self, measured: Measured, where: Sequence[Condition] | None = None, name: str = "") -> Self:
        """Adds the measure's words. They say which rows it is taken of: `where`, or else all that count."""
        measure, conditions = measured.measure, measured.conditions if where is None else where
        say = self.having(table=self.name(self._lasting(measure.table)), items=measured.noun or "rows")
        say = say.having(item=say.slots["items"].removesuffix("s"))
        m = name or self.measure(measure, is_one_period=measured.is_one_period)
        form: str = "net" if measured.sign and measured.how == "sum" else measured.how
        if measured.share_with:
            form, m = "share", say.who([measured.share_with])
        elif measure.part and measure.kind in ("rate", "rows"):
            form = f"{measure.part.name}_{measure.kind}"
        elif measure.kind == "rate" and not _is_yes(measure):
            form = "share"
        elif measure.kind in ("rate", "per_entity"):
            form = measure.kind
        elif form == "level" or (form == "sum" and {"total", "sum"} & set(words_in(m))):
            form = "named"  # "Total order total" would stutter.
        elif form == "mean" and ({"avg", "average", "mean"} & set(words_in(m)) or _is_a_stated_mean(measure)):
            form = "named"
        elif form == "mean" and measure.add in ("sum", "last") and not measure.part:
            form = "per_row"  # It could be taken for the average of a day's or a customer's total.
        # Only English, since other languages would have to know the noun's gender and plural.
        say = say.having(m=m)
        opening = phrases_for(self.language, "recipes")[f"metric.{form}"]
        slots = {
            "metric": say(f"metric.{form}"),
            "heading": say(f"heading.{form}", m=capital(m) if form == "named" else m),
        }
        slots["Metric"] = capital(opening).format_map(say.slots | {"m": capital(m) if form == "named" else m})
        slots["whole"] = say(f"whole.{form if form in ('sum', 'count') else 'named'}")
        if measured.is_per_week:
            slots = {key: say("metric.weekly", what=text) for key, text in slots.items()}
        if conditions:
            slots = {
                key: say("metric.among", what=text, who=say.who(conditions)) for key, text in slots.items()
            }
        return say.having(**slots)

    def name(self, name: str) -> str:
        """A name as words, if it holds nothing but letters, which are safe to set apart."""
        if MADE_UP.fullmatch(name):
            return in_words(phrase("seen.unnamed", column=self.escape(name)), self.language)
        if re.fullmatch(r"[^\W\d]+", name) and name.strip("_"):
            name = " ".join(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", name).split())
        return self.escape(name)

    def _lasting(self, table: str) -> str:
        """A table's name without the period in it, unless that tells it from another table."""
        names = [lasting_name(other.name) for other in self.tables]
        return name if (name := lasting_name(table)) and names.count(name) == 1 else table

    def column(self, path: ColumnPath) -> str:
        if path.column == "column_1":  # A blank corner stands over the rows' labels.
            return self("name.row_label")
        if path.column.lower() in _ONLY_NAMES:
            table = self.name(self._lasting(path.table))
            if table != self.slots.get("table"):
                return table
        return self.name(path.column)

    def kinds(self, path: ColumnPath) -> dict[str, str]:
        """What a column's values are, as `by` and, in English, in the plural: customer id gives customers."""
        noun, by = noun_of(path.column), self.column(path)
        if noun and catalogue_language(self.language) == "en":
            return {"by": noun, "groups": f"{noun}s"}
        return {"by": by, "groups": f"values of {by}"}

    def label(self, label: Label) -> str:
        if isinstance(label, bool):
            return phrases_for(self.language, "numbers")[str(label).lower()]
        return self.escape(label_text(label))

    def who(self, conditions: Sequence[Condition]) -> str:
        return self.listed(
            [
                self(
                    f"name.{'word' if c.is_word else 'label'}",
                    by=self.column(c.column),
                    label=self.label(c.label),
                )
                for c in conditions
            ]
        )

    def others(self, column: ColumnPath, rival: str) -> str:
        """The rows that some are set against: those with the only other label, if there is one."""
        return self.who([Condition(column=column, label=rival)]) if rival else self("name.rest")

    def listed(self, items: Sequence[str]) -> str:
        return format_items(items, self.language)

    def joined(self, *sentences: str) -> str:
        return self("text.space").join(filter(None, sentences))

    def measure(self, measure: Measure, *, is_one_period: bool = False) -> str:
        """What a measure is of, without how it adds up."""
        if (part := measure.part) and measure.kind in ("rate", "rows"):
            return self(f"heading.{part.name}_{measure.kind}")
        if part:
            return self(f"part.{part.name}", m=self.measure(measure.model_copy(update={"part": None})))
        names = [self.name(path.column) for path in measure.columns]
        match measure.kind:
            case "product" if measure.name.endswith("value"):
                return self("name.value")
            case "rows" | "product" | "margin":
                return self(f"name.{measure.kind}")
            case "duration":
                return self("name.duration", start=names[0], end=names[1])
            case "metric":
                return self.name(re.sub(r"\d+", "", measure.stated_name or measure.name).strip())
            case "rate" if not _is_yes(measure):
                return self("name.label", by=names[0], label="/".join(map(self.label, measure.labels)))
        return self("name.period", at=names[0]) if is_one_period else names[0]

    def meaning(self, measured: Measured) -> str:
        """One plain sentence on how the figure comes about. It names columns as the table does."""
        measure = measured.measure
        table = self._lasting(measure.table)
        slots = {"formula": _in_words(measure.value), "table": table, "key": measure.key}
        slots |= {"sign": measured.sign, "date": measured.moment.column if measured.moment else ""}
        form: str = measured.how
        if measured.share_with:
            form, slots["who"] = "rate", self.who([measured.share_with])
        elif (part := measure.part) and measure.kind == "rate" and part.name == "left":
            form, slots["who"] = "rate", self._rows_of(part)
        elif measure.kind in ("rate", "per_entity"):
            form, labels = measure.kind, "/".join(map(self.label, measure.labels))
            slots["who"] = self("name.label", by=measure.columns[0].column, label=labels)
        elif measure.means:
            form, slots["means"] = "stated", self.escape(measure.means.rstrip(".。"))
        elif measured.is_weighted:
            form, slots["weight"] = "weighted", _in_words(measure.weight)
        elif measure.row_order:
            form = "last_entry"
        elif measured.series:
            form, slots["members"] = "members", self.listed([path.column for path in measured.series.members])
        elif form == "sum":
            form = "net" if measured.sign else "once" if measure.add == "once_per" else form
        if (part := measure.part) and not (measure.kind == "rate" and part.name == "left"):
            slots["table"] = self("part.among", what=table, who=self._rows_of(part))
        if conditions := measured.conditions:
            slots["table"] = self("metric.among", what=slots["table"], who=self.who(conditions))
        whole = measured.model_copy(update={"is_per_week": False})
        meaning = self.about(whole, [], self.slots.get("m", ""))(f"meaning.{form}", **slots)
        return self.joined(meaning, self("meaning.weekly") if measured.is_per_week else "")

    def _rows_of(self, part: Part) -> str:
        labels, until = "/".join(map(self.label, part.labels)), "_until" if part.until else ""
        date = (part.date or part.column).column
        if not labels:
            return self(f"part.{'undated' if part.is_the_rest else 'dated'}{until}", date=date)
        named = self("part.other" if part.is_the_rest else "name.label", by=part.column.column, label=labels)
        return (
            self("part.or_later" if part.is_the_rest else "part.not_later", who=named, date=date)
            if until
            else named
        )


def languages() -> list[str]:
    """Those that have phrases."""
    return [folder.name for folder in (files("nbagents.language") / "catalogue").iterdir() if folder.is_dir()]


def group_stem(by: ColumnPath) -> str:
    """A grouping's part of a calculation's name."""
    return slug(by.column if MADE_UP.fullmatch(by.column) else Wording("en").column(by), "group")


def label_text(label: Label) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def _is_a_stated_mean(measure: Measure) -> bool:
    """Its name says all, as "on-time share" does."""
    return measure.kind == "metric" and measure.add == "mean"


def _is_yes(rate: Measure) -> bool:
    """Whether a rate can go by its column's name alone."""
    return all(label == 1 or among([str(label)], "affirmative") for label in rate.labels)


def _in_words(value: str) -> str:
    return translate(value, lambda _: "").words


def capital(text: str) -> str:
    """Leaves a name such as iPhone alone, and one with digits, which passes the audit only as it is spelt."""
    is_plain = text.partition(" ")[0].islower() and not any(map(str.isnumeric, text))
    return text[:1].upper() + text[1:] if is_plain else text
