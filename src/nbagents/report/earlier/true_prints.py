"""Whether a text is a print of a value, whatever its typography."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from babel.numbers import get_decimal_symbol

from nbagents.language.formatting import MINUS, format_number, format_value
from nbagents.language.phrases import locale_of, phrases_for
from nbagents.language.units import singular
from nbagents.language.values import Value
from nbagents.report.document import UNCHECKED_MARK
from nbagents.report.printing import print_value

_NUMBER = re.compile(r"(?P<digits>\d+(?:[.,’\u202f\xa0]\d+)*)(?:×10(?P<power>[⁻⁰¹²³⁴-⁹]+))?")


def words_of(*texts: str) -> set[str]:
    """Without punctuation, which typography may change."""
    return {singular(word) for text in texts for word in re.findall(r"[^\W_]+|[%‰$€£¥₩†]", text.casefold())}


def numbers_of(*texts: str) -> list[str]:
    return [re.sub(r"[\s’]", "", found[0]) for text in texts for found in _NUMBER.finditer(text)]


class TruePrints:
    def __init__(self, language: str) -> None:
        self.language = language

    def corrected(self, text: str, value: Value, today: str) -> str:
        """`text` if it is true, or else what is true in its place. `today` is its print now."""
        if text == today or (UNCHECKED_MARK in text) != (UNCHECKED_MARK in today):
            return today
        if self.is_true(text, value):
            return text
        found = _NUMBER.search(text)
        if found and isinstance(value.cell, int | float):
            number = format_number(abs(value.cell), self._decimals(found), self.language)
            mended = text.replace(found[0], number, 1)
            with_its_unit = f"{text[: found.start()]}{number}\xa0{value.unit.text}".strip()
            return next((each for each in (mended, with_its_unit) if self.is_true(each, value)), today)
        return today

    def is_true(self, text: str, value: Value) -> bool:
        text, phrases = text.replace(UNCHECKED_MARK, ""), phrases_for(self.language)
        for kind in ("assumption", "target"):
            text = text.removesuffix(f" ({phrases[kind]})")
        if value.items and all(isinstance(item.cell, int | float) for item in value.items):
            found = list(_NUMBER.finditer(text))
            starts = [0, *(match.end() for match in found)]
            return len(found) == len(value.items) and all(
                self._is_rounded(text[start : match.start()], match, item.number)
                for start, match, item in zip(starts, found, value.items, strict=False)
            )
        if not isinstance(value.cell, int | float):
            plain = format_value(value.cell, value.kind, "", self.language)
            return text.split() in (plain.split(), print_value(value, self.language).split())
        if not (number := _NUMBER.search(text)):
            return False
        before, after = text[: number.start()], text[number.end() :]
        is_its_unit = words_of(before, after) <= self.unit_words([value])
        return is_its_unit and self._is_rounded(before, number, value.cell)

    def unit_words(self, values: Iterable[Value]) -> set[str]:
        """The words that may stand beside these values."""
        words, units = phrases_for(self.language, "numbers"), {value.unit.text for value in values}
        own = [words.get("points" if unit == "pp" else f"currency.{unit}", "") for unit in units]
        return words_of(*units, *own)

    def _is_rounded(self, before: str, number: re.Match[str], cell: float) -> bool:
        power = int(unicodedata.normalize("NFKC", number["power"] or "0").replace(MINUS, "-"))
        step = Decimal(1).scaleb(power - self._decimals(number))
        size, exact = Decimal(re.sub(r"\D", "", number["digits"])) * step, abs(Decimal(str(cell)))
        if bool(re.search(f"[-{MINUS}]", before)) != (cell < 0):
            return False
        if "<" in before or ">" in before:
            return (">" in before) == (cell < 0) and exact < size == step
        return abs(size - exact) <= step / 2 + exact * Decimal("1e-14") and bool(size) == bool(exact)

    def _decimals(self, number: re.Match[str]) -> int:
        return len(number["digits"].partition(get_decimal_symbol(locale_of(self.language)))[2])
