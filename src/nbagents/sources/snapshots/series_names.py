"""What the names of files and sheets say about whether they are parts of one table."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import takewhile

from nbagents.language.calendar_names import WIDTHS, month_names, weekday_names
from nbagents.sources.names import words_of

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "cs", "sv", "da", "fi", "tr", "id", "ru", "uk")
_COPY = (
    r"(?i)^copy of |(?:\s*\(\d{1,3}\)"
    r"|[\s_-]+(?:copy|kopie|copie|c[oó]pia|копия|コピー|복사본|副本)(?: \d+)?)+$"
)
_COUNTERS = (
    "part|pt|teil|partie|parte|page|seite|chunk|batch|shard"
    "|sheet|tabelle|feuil|hoja|foglio|planilha|blad|лист"
)
_PERIODS = "q|h|fy|w|wk|kw|week|woche|month|monat|quarter|quartal|day|年|月|日|年度|월|년|일|분기|第|季度"
_RIVALS = (
    r"\b(?:scenario|szenario|budget\w*|actuals?|forecasts?|plan|planned"
    r"|targets?|ist|soll|prognose|r[ée]el|real|presupuesto|or[çc]amento|pr[ée]vision\w*|returns?|refunds?"
    r"|retouren|retours|devoluciones|costs?|expenses?|purchases?|train|test)\b"
    "|予算|実績|返品|예산|실적|반품|预算|实际|退货"
)
_VERSION = r"\b(?:v|ver|version|rev|draft|scenario|szenario|option|variante?) #"


@dataclass(frozen=True)
class SeriesName:
    """`Sales Jan 2025` has the pattern `sales # #y`, and the numbers 2025 and 1."""

    pattern: str
    numbers: tuple[int, ...]
    is_period: bool

    @property
    def family(self) -> tuple[str, ...]:
        """Equal for the parts of one table. Versions of one table are no parts."""
        version = map(str, self.numbers) if re.search(_VERSION, self.pattern) else ()
        return *sorted(self.pattern.split()), *version

    @property
    def words(self) -> list[str]:
        """Without the words that only count the parts."""
        counting = rf"(?:\b(?:{_COUNTERS}|{_PERIODS}) )?#y?(?: (?:{_PERIODS})\b(?! #))?|[年月년월]"
        return re.sub(counting, " ", self.pattern).split()

    @property
    def rivals(self) -> frozenset[str]:
        """Words such as budget or returns, whose figures are not added to those of files without them."""
        return frozenset(re.findall(_RIVALS, self.pattern))


@lru_cache(maxsize=4096)
def series_name(name: str) -> SeriesName:
    text = re.sub(_COPY, "", unicodedata.normalize("NFKC", name))
    text = re.sub(r"(?i)\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\b|(?<=\d)(?:st|nd|rd|th)\b", "", text)
    text = re.sub("[一二三四五六七八九十]+(?=月|季)", lambda found: str(_chinese(found[0])), text)
    tokens: list[str] = []
    numbers, is_period = [], False
    for word in re.findall(r"[0-9]+|[^\s0-9]+", words_of(text)):
        is_letter = len(word) == 1 and bool(tokens and re.fullmatch(_COUNTERS, tokens[-1]))
        number = int(word[:18]) if word.isascii() and word.isdigit() else _calendar().get(word)
        if number is None and not is_letter:
            tokens.append(word)
            is_period |= bool(re.fullmatch(_PERIODS, word))
            continue
        is_year = bool(re.fullmatch(r"(19|20)\d\d(\d\d){0,2}", word))
        tokens.append("#y" if is_year else "#")
        numbers.append((not is_year, ord(word) if number is None else number))
        is_period |= is_year or word in _calendar()
    ordered = tuple(number for _, number in sorted(numbers, key=lambda pair: pair[0]))
    return SeriesName(" ".join(tokens), ordered, is_period and bool(numbers))


def shared_start(sequences: Iterable[Sequence[str]]) -> list[str]:
    """The letters, or the folders, that they all start with."""
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False))
    return [column[0] for column in columns]


def _chinese(numeral: str) -> int:
    return sum("一二三四五六七八九十".index(char) + 1 for char in numeral)


@cache
def _calendar() -> dict[str, int]:
    """The names of months and weekdays, also as they are typed without accents."""
    names = {"sept": 9, "mrz": 3, "maerz": 3}
    for language in _LANGUAGES[::-1]:
        forms = [month_names(language, width, alone=True) for width in WIDTHS]
        forms += [weekday_names(language, "wide")]
        for number, name in (pair for form in forms for pair in form.items()):
            word = name.lower().rstrip(".")
            plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
            names |= dict.fromkeys([word, plain], number)
    return names
