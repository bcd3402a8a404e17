"""Finds numerals that a writer typed, and tells them from the data's labels and the request's words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from nbagents.language.formatting import CURRENCY_SIGNS, format_day, printable
from nbagents.language.units import canonical, singular
from nbagents.records.evidence import Ledger
from nbagents.records.results import Assumption
from nbagents.records.run_state import RunState

DIGIT = r"[\d²³¹¼-¾⁰⁴-⁹₀-₉⅐-ↂ①-⒛❶-➓]"
NUMERAL = re.compile(rf"{DIGIT}+(?:[.,\u202f]{DIGIT}+)*")
SCALE = (
    r"(?:\s?(?:thousand|[mM]illion|billion|trillion|Mio|Mrd|Milliarde|[천백]?만 ?원|억|[千百]?万|亿|億)"
    r"|(?:[kKMB]|bn)\b)"
)
"""What would multiply the number before it."""
TERMS = ("B2B", "B2C", "D2C", "R²", "r²", "χ²", "η²", "m²", "m³", "CO2", "CO₂")
# Scripts that join words to their neighbours have no word boundary to look for.
_LETTER = re.compile(r"[^\W\u1100-\uffff]")
_SMALL_WORDS = frozenset(
    re.findall(
        r"\w+", "a an and are at by for in is of on or the to was with das der die und um von 의 的 の"
    )
)
_YEAR = re.compile(r"(19|20)\d\d")
_LEVEL = re.compile(r"(?<![\d.,])(50|68|80|90|95|99)\s?(?:%|percent)")
_PERCENTILE = re.compile(r"(?<![\d.,])(\d\d?)(?:st|nd|rd|th|e|\.|º)?[ -]pe?r[cz]entil", re.IGNORECASE)
_NORMAL_LEVELS = {"1.645": "90", "1.96": "95", "2.576": "99"}
"""A definition may give an interval by its standard errors."""
_INTERVAL = re.compile("interval|confiden|구간|区间|区間", re.IGNORECASE)
_EVERYDAY_LABELS = frozenset(["true", "false", "yes", "no", "none", "other", "total", "all", "unknown"])
_ISO_DATE = re.compile(r"\d{4}(-\d\d){0,2}")
_DATE_OR_TOKEN = re.compile(r"\d+(?:[-/]\d+){2}|\d{4}-\d\d|[A-Za-z_]\d+")


class Labels:
    """The names and labels in a run's data."""

    def __init__(self, ledger: Ledger, state: RunState) -> None:
        self._requests = " | ".join([state.request, state.clarification, *state.earlier_requests])
        self._ranges = [
            (str(column.minimum), str(column.maximum))
            for table in state.tables
            for column in table.columns
            if column.type in ("date", "datetime") and column.minimum
        ]
        self._ranges += [
            (str(column.minimum), str(column.maximum))
            for table in state.tables
            for column in table.columns
            if column.type == "integer"
            and all(_YEAR.fullmatch(str(n)) for n in (column.minimum, column.maximum))
        ]
        definitions = [item.definition for item in ledger.assumptions.values()]
        definitions += [entry.calculation.definition for entry in ledger.entries.values()]
        self._definitions = "\n".join(definitions)
        self._levels = {*_LEVEL.findall(self._definitions)}
        self._levels |= {level for z, level in _NORMAL_LEVELS.items() if z in self._definitions}
        self._levels |= {f"{a.value:g}" for a in ledger.assumptions.values() if a.unit == "%"}
        self._state = state
        self._dates: set[str] = set()
        self._values = {printable(text).strip() for text in self._collect(ledger, state)} - {""}
        self._values |= {format_day(day, state.language) for day in self._dates}
        names = [*TERMS, *(name for table in state.tables for name in (table.name, table.source))]
        names += [column.name for table in state.tables for column in table.columns]
        names += [field.name for entry in ledger.entries.values() for field in entry.calculation.fields]
        self._all = self._values | {printable(name).strip() for name in names} - {""}
        # A table of missing values has column names for keys, and those name no group.
        self._values -= set(names)
        self._by_start = defaultdict(list)
        # An answer may name a result, such as orders_2024, but only as it is spelt.
        for label in {*self._all, *(label.replace("_", " ") for label in self._all), *ledger.entries}:
            # A column called "highest" must not hide that word from the search for claims.
            if not (is_bare_number(label) or (label.isalpha() and label.islower())):
                self._by_start[label[:2]].append(label)

    def _collect(self, ledger: Ledger, state: RunState) -> Iterator[str]:
        yield from state.semantics.metrics
        for table in state.tables:
            for column in table.columns:
                if column.is_small or column.type == "text":
                    yield from column.labels
        for entry in ledger.entries.values():
            calculation = entry.calculation
            if not entry.verdict.is_usable:
                continue
            is_label = calculation.kind in ("label", "date")
            cells = [(str(calculation.kind), calculation.value)] if is_label else []
            for position, field in enumerate(calculation.fields):
                if field.is_key or field.kind != "number":
                    cells += [(field.kind, row[position]) for row in calculation.rows]
            self._dates.update(str(cell) for kind, cell in cells if kind == "date" and cell)
            yield from (str(cell) for _, cell in cells if cell is not None)

    def has(self, text: str) -> bool:
        return printable(text).strip() in self._all or self.has_date(text)

    def has_date(self, text: str) -> bool:
        """Whether the text is a day, month or year that the data covers."""
        size = len(text)
        return text in self._dates or (
            bool(_ISO_DATE.fullmatch(text))
            and any(low[:size] <= text <= high[:size] for low, high in self._ranges)
        )

    def _find(self, text: str) -> Iterator[tuple[int, int]]:
        for start in range(len(text)):
            for label in self._by_start.get(text[start : start + 2], ()):
                if text.startswith(label, start) and stands_alone(text, start, start + len(label)):
                    yield start, start + len(label)

    def names_a_value(self, text: str) -> bool:
        text = text.casefold()
        return any(mentions(text, label) for label in self._folded_values if label in text)

    @cached_property
    def _folded_values(self) -> list[str]:
        return [label.casefold() for label in self._values if len(label) > 1]

    def named_in(self, text: str) -> list[str]:
        """The labels that a text names and that new data could make something else of."""
        folded = text.casefold()
        return sorted(
            label
            for label, in_any_case in self._telling.items()
            if (mentions(folded, label.casefold()) if in_any_case else mentions(text, label))
        )

    @cached_property
    def _telling(self) -> dict[str, bool]:
        """Each such label, with whether it counts in another letter case, as all but short ones do."""
        state = self._state
        ruled = [
            str(label)
            for meaning in state.semantics.tables.values()
            for labels in (*meaning.leave_out.values(), *meaning.count.values())
            for label in labels
        ]
        in_tables = {printable(label).strip() for t in state.tables for c in t.columns for label in c.labels}
        # A script's own labels, such as "Total", are spelt out in its definitions.
        made = {label for label in self._values - in_tables if label in self._definitions or label.islower()}
        labels = self._values - made - {*ruled, *state.semantics.metrics}
        return {
            label: len(label) > 3 and not label.isupper()
            for label in labels
            if len(label) > 1 and label.casefold() not in _EVERYDAY_LABELS
        }

    def values_in(self, text: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end in self._find(text) if text[start:end] in self._values]

    def blank(self, text: str) -> str:
        """The text without its labels, so that "Best Buy" is no ranking and "500ml" no number."""
        characters = list(text)
        for start, end in self._find(text):
            characters[start:end] = "_" * (end - start)
        return "".join(characters)

    def strays(self, text: str) -> list[re.Match[str]]:
        """The typed numerals that are neither part of a label nor quoted from the request."""
        found = NUMERAL.finditer(self.blank(text))
        return [match for match in found if not (self._is_quoted(text, match) or self._is_level(text, match))]

    def is_in_request(self, text: str, match: re.Match[str]) -> bool:
        """Whether the request has that number too. Only an Auditor can tell if it is a quote."""
        wanted = (_digits(match[0]), _neighbours(text, match)[0])
        others = NUMERAL.finditer(self._requests)
        return any((_digits(other[0]), _neighbours(self._requests, other)[0]) == wanted for other in others)

    def request_gives(self, assumption: Assumption) -> bool:
        """Whether the request has an assumption's number in its unit. "Top 5 shops" gives no 5 days or 5%."""
        text, unit = self._requests, canonical(assumption.unit)
        for match in NUMERAL.finditer(_DATE_OR_TOKEN.sub(lambda found: "_" * len(found[0]), text)):
            if assumption.value not in numbers_in(match[0]):
                continue
            has_percent_sign, _, word = _neighbours(text, match)
            said = "%" if has_percent_sign else canonical(word)
            if text[: match.start()].endswith(tuple(CURRENCY_SIGNS)):
                said = canonical(text[match.start() - 1])
            if said == unit or ("%" not in (said, unit) and "" in (said, unit)):
                return True
        return False

    def _is_level(self, text: str, match: re.Match[str]) -> bool:
        """Of an interval or a percentile that a definition gives, as in "80% interval"."""
        if percentile := _PERCENTILE.match(text, match.start()):
            return percentile[1] in _PERCENTILE.findall(self._definitions)
        nearby = text[max(match.start() - 40, 0) : match.end() + 40]
        return match[0] in self._levels and _neighbours(text, match)[0] and bool(_INTERVAL.search(nearby))

    def _is_quoted(self, text: str, match: re.Match[str]) -> bool:
        """The request has the same numeral, with the same sign after it, beside the same word."""
        sign, before, after = _neighbours(text, match)
        for other in NUMERAL.finditer(self._requests):
            if other[0] == match[0]:
                their_sign, their_before, their_after = _neighbours(self._requests, other)
                if sign == their_sign and (before == their_before != "" or after == their_after != ""):
                    return True
        return False


def is_bare_number(text: str) -> bool:
    """Whether a label is only a numeral. It then can't be told from a typed figure without label()."""
    return bool(NUMERAL.fullmatch(text.strip().lstrip("+-")))


def mentions(text: str, label: str) -> bool:
    if label not in text or is_bare_number(label):
        return False
    return any(stands_alone(text, *match.span()) for match in re.finditer(re.escape(label), text))


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether text[start:end] is more than a piece of a longer word or number."""
    for edge in (start, end):
        if 0 < edge < len(text) and _LETTER.match(text[edge - 1]) and _LETTER.match(text[edge]):
            return False
    in_number = re.compile(r"\d[.,]\d")
    return not (in_number.match(text, end - 1) or (start > 1 and in_number.match(text, start - 2)))


def numbers_in(text: str) -> set[float]:
    """The numbers that a text gives in plain digits."""
    spellings = (_digits(numeral) for numeral in NUMERAL.findall(text))
    return {float(each) for each in spellings if re.fullmatch(r"[0-9]+(\.[0-9]+)?", each)}


def _digits(numeral: str) -> str:
    """The same for 1,000 and 1000, and for 2.5 and 2,5."""
    return re.sub(r"[.,\u202f](?=\d{3}(?!\d))", "", numeral).replace(",", ".")


def _neighbours(text: str, match: re.Match[str]) -> tuple[bool, str, str]:
    """Whether a percent sign follows, and the words on each side; one character where words run together."""
    before = re.search(
        rf"({_LETTER.pattern}+|\w)[ $€£₩-]{{0,2}}$", text[max(match.start() - 40, 0) : match.start()]
    )
    after = re.match(rf"(\s?%)?[ -]?({_LETTER.pattern}+|\w)?", text[match.end() :])
    assert after
    words = (before[1] if before else "", after[2] or "")
    first, second = ("" if word.casefold() in _SMALL_WORDS else singular(word.casefold()) for word in words)
    return bool(after[1]), first, second
