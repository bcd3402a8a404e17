"""Sets the figures of one sentence together: short where that helps, evenly, never alike, each unit once."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple

from nbagents.language.formatting import (
    SMALLEST_DECIMAL,
    choose_digits,
    format_compact,
    format_number,
    short_form,
)
from nbagents.language.numerals import mentions
from nbagents.language.phrases import phrases_for
from nbagents.language.singulars import after_one
from nbagents.language.units import singular
from nbagents.language.values import Value, are_equal
from nbagents.report.printing import PER, print_value

LEAST_SHORT_AMOUNT, LEAST_SHORT_COUNT = 100_000, 1_000_000
_LEAST_WHOLE_COUNT = 10
_SIGNIFICANT = (3, 4, 5)
_MOST_EXTRA_DECIMALS = 2
_PAIRED, _FRACTIONS, _WHOLE = 100, 10, 2
"""How many times another a figure may be, and still be taken as set against it."""
_SCALED_UNIT = re.compile(
    r"(?i:thousand|[mb]illion|\b(mio|mrd|tsd|[mb]n)\b)|000|[천만억千万亿億]|\b[kKmMT]?[A-Z]{3} ?[kKmM]\b"
    r"|\b[kKmMT] ?([A-Z]{3}\b|[$€£])|[$€£] ?[kKmMB]\b"
)
_IDENTIFIER = re.compile(r"(?<![a-z])(id|no|nr|number|code|key)\W*$", re.IGNORECASE)
_KEY = re.compile(r"\[.*\]")
_PART_OF = re.compile(r"\b(of|von|der|des?|d[oa]s|sur)\b")
_AVERAGED = re.compile(r"(?<![a-z])(avg|average|mean|median|per|daily|weekly|monthly|rate)(?![a-z])|/")


class _Precision(NamedTuple):
    decimals: int
    significant: int = 0
    """Zero for a figure that is printed in full."""
    scale: int = 1


class Typesetter:
    """Prints the values that stand at their positions in a sentence's text."""

    def __init__(
        self,
        text: str,
        values: Mapping[int, Value],
        sources: Mapping[int, str],
        language: str,
        *,
        is_short: bool,
        named: str = "",
    ) -> None:
        """`sources` are the values' references. Only where it `is_short` is an amount shortened.

        A tile's figure is `named` above it.
        """
        self._text, self._values, self._sources, self._language = text, values, sources, language
        self._is_short, self._named = is_short, named
        self._figures = {at: value for at, value in values.items() if value.is_figure}
        self._words = phrases_for(language, "numbers")

    def around(self, at: int) -> tuple[str, str]:
        return self._text[:at], self._text[at + 1 :]

    def print(self, at: int) -> str:
        value, (before, after) = self._values[at], self.around(at)
        if at not in self._figures:
            return print_value(value, self._language, before, after)
        significant = 0
        if precision := self._precisions.get(at):
            value, significant = replace(value, digits=precision.decimals), precision.significant
        return print_value(
            value, self._language, before, after, significant=significant, is_said=self._is_unit_said(at)
        )

    def words_after(self, at: int, printed: str, words: str) -> str:
        """The writer's words that follow a printed value: never "1 orders", nor "3 Mio.."."""
        if at not in self._figures:
            return words
        unit = self._figures[at].unit.text
        if printed == "1" and unit and (typed := re.match(rf" ({re.escape(unit)})\b", words, re.IGNORECASE)):
            return f" {after_one(typed[1], self._language)}{words[typed.end() :]}"
        return words.removeprefix(".") if printed.endswith(".") else words

    @cached_property
    def _precisions(self) -> dict[int, _Precision]:
        """Of the figures whose decimals the writer left open. Those that are compared get the same."""
        found = {at: self._alone(at) for at, value in self._figures.items() if value.digits is None}
        pairs = [(a, b) for a, b in combinations(found, 2) if self._are_compared(a, b)]
        pairs = [(a, b) for a, b in pairs if found[a].scale == found[b].scale]
        while uneven := next(((a, b) for a, b in pairs if found[a].decimals != found[b].decimals), None):
            decimals = max(found[at].decimals for at in uneven)
            found |= {at: found[at]._replace(decimals=decimals) for at in uneven}
        return found

    def _alone(self, at: int) -> _Precision:
        value = self._figures[at]
        significant = self._significant(value) if self._is_shortened(value, self._sources[at]) else 0
        if significant and (form := short_form(value.number, self._language, significant)):
            return _Precision(form.decimals, significant, form.scale)
        decimals = self._decimals(at)
        if abs(value.number) >= SMALLEST_DECIMAL:  # 99.97 takes more, so as not to read as 100.
            decimals = len(format_number(value.number, decimals, "en").partition(".")[2])
        return _Precision(decimals)

    def _are_compared(self, first: int, second: int) -> bool:
        """As in "from 12.5 to 13.0 days", but not in "2.5 days late over 14 days"."""
        a, b = self._figures[first], self._figures[second]
        small, large = sorted((abs(a.number), abs(b.number)))
        if not _share_a_unit(a, b) or a.is_p_value or b.is_p_value or small < SMALLEST_DECIMAL:
            return False
        wholes = [at for at in (first, second) if not self._figures[at].number % 1 and not self._is_mean(at)]
        columns = {_KEY.sub("[]", self._sources[at]) for at in (first, second)}
        between = self._text[first + 1 : second].lower()
        is_linked = re.fullmatch(self._words["between_figures"], between)
        if is_linked and wholes and _PART_OF.search(between):
            return False
        if len(columns) == 1 or a.unit.is_percentage or (is_linked and not a.unit.counts_things):
            return large <= small * _PAIRED
        if not is_linked and any(self._figures[at].unit.is_count for at in wholes):
            return False
        return large <= small * (_WHOLE if wholes and not is_linked else _FRACTIONS)

    def _is_mean(self, at: int) -> bool:
        is_named_so = self._figures[at].unit.is_average or _AVERAGED.search(self._sources[at].lower())
        return bool(is_named_so or PER.match(self.around(at)[1]))

    def _is_shortened(self, value: Value, source: str) -> bool:
        unit = value.unit
        if not self._is_short or value.is_exact or unit.is_percentage or _SCALED_UNIT.search(unit.text):
            return False
        if not unit.powers and _IDENTIFIER.search(source):
            return False
        is_count = unit.counts_whole_things or (unit.counts_things and not value.number % 1)
        return abs(value.number) >= (LEAST_SHORT_COUNT if is_count else LEAST_SHORT_AMOUNT)

    def _significant(self, value: Value) -> int:
        """The fewest digits that tell apart all figures in its unit, or 0 if they need to be in full."""
        large = [n for n in self._alike(value) if abs(n) >= LEAST_SHORT_AMOUNT * 0.99]
        for digits in _SIGNIFICANT:
            if _are_told_apart(large, partial(format_compact, language=self._language, significant=digits)):
                return digits
        return 0

    def _decimals(self, at: int) -> int:
        value = self._figures[at]
        usual = choose_digits([value.number], value.unit.text)
        is_whole = value.unit.counts_whole_things and abs(value.number) >= _LEAST_WHOLE_COUNT
        if is_whole and self._is_short and not (self._is_mean(at) or value.is_exact):
            usual = 0
        others = [n for n in self._alike(value) if not are_equal(n, value.number, 1e-9)]
        for digits in range(usual, usual + _MOST_EXTRA_DECIMALS + 1):
            own = format_number(value.number, digits, self._language)
            if all(format_number(other, digits, self._language) != own for other in others):
                return digits
        return usual

    def _alike(self, value: Value) -> list[float]:
        """The sentence's figures in the same unit."""
        return [other.number for other in self._figures.values() if _share_a_unit(value, other)]

    def _is_unit_said(self, at: int) -> bool:
        """As in "9 of the 14 incidents", "from 3 to 5 days" and "Orders rose to 120"."""
        value = self._figures[at]
        unit, text = value.unit, self._text
        if not unit.powers or unit.currency or (unit.text[:1] >= "\u3000" and unit.counts_things):
            return False
        if link := re.match(self._words["between_figures"], text[at + 1 :], re.IGNORECASE):
            end = at + 1 + link.end()
            other = self._figures.get(end)
            if other and other.unit.text and _share_a_unit(value, other):
                return True
            if unit.counts_things and text[end + bool(other) :].lstrip().startswith(unit.text):
                return True
        if not unit.counts_whole_things or singular(unit.text) == unit.text:
            return False
        others = [n for n, each in self._figures.items() if n < at and each.unit.counts_whole_things]
        start = max((n for n in others if not _share_a_unit(value, self._figures[n])), default=0)
        return mentions(f"{self._named} {text[start:at]}".casefold(), unit.text.casefold())


def _share_a_unit(a: Value, b: Value) -> bool:
    return (a.unit.powers, a.unit.scale) == (b.unit.powers, b.unit.scale)


def _are_told_apart(numbers: list[float], printed: Callable[[float], str]) -> bool:
    return all(are_equal(a, b, 1e-9) or printed(a) != printed(b) for a, b in combinations(numbers, 2))
