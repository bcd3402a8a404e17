"""Which units may be compared, added, multiplied and divided."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, Self

from babel.numbers import is_currency

POINTS = "pp"
TIMES = "×"
PERIODS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")
_METRIC = ("mg", "g", "kg", "t", "ml", "l", "mm", "cm", "m", "km", "m²", "m³", "kwh", "°c")
MEASURES = (*_METRIC, "lb", "mile", "°f")
SPELLINGS = {
    "%": ("percent", "per cent", "pct", "Prozent", "퍼센트", "パーセント"),
    POINTS: ("percentage points", "percentage point", "%p", "Prozentpunkte", "个百分点", "ポイント"),
    TIMES: ("x", "times", "mal", "배", "倍"),
    "KRW": ("₩", "won", "원", "韩元", "ウォン"),
    "USD": ("$", "US$", "dollars", "Dollar", "달러", "美元", "ドル"),
    "EUR": ("€", "euros", "Euro", "유로", "欧元", "ユーロ"),
    "GBP": ("£",),
    "JPY": ("yen", "円", "엔", "日元"),
    "CNY": ("RMB", "yuan", "元", "위안"),
    "hour": ("h", "Stunde", "Stunden", "시간", "小时", "時間"),
    "day": ("Tag", "Tage", "Tagen", "일", "天", "日", "jour", "jours", "día", "días", "dia", "dias"),
    "week": ("Woche", "Wochen", "주", "周", "週", "semaine", "semaines", "semana", "semanas"),
    "month": ("Monat", "Monate", "Monaten", "월", "개월", "月", "个月", "mois", "mes", "meses", "mês"),
    "year": ("Jahr", "Jahre", "Jahren", "년", "年", "année", "années", "año", "años", "ano", "anos"),
    "": ("ratio", "fraction", "proportion", "count", "number", "none"),
}
_AVERAGE = r"(?:^|_)(?:avg|average|mean|median|aov)(?:_|$)"
_TALLY = re.compile(r"(?<![a-z])(rows|count|periods)\W*$")
_PLACEHOLDER = re.compile(
    r"^((amount|cost|currency|monetary|money|price|revenue|value)[ _]units?|amount|currency)(?=$|/| per )",
    re.IGNORECASE,
)
"""What a model may call an amount whose currency the data doesn't name."""
_DIVISIBLE = re.compile(
    r"(point|star|degree|lit(re|er)|met(re|er)|gram|ton|tonne|pound|ounce|gallon|acre|hectare|byte|min|hr|sec|"
    r"fte|cent|dollar|franc|peso|rupee|thousand|illion)$"
)
_COUNTERS = "건명개회곳행件人个名笔单次個回行条位家"
_ABBREVIATIONS = {"hr": "hour", "min": "minute", "sec": "second"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_PERIOD_IN_NAME = {"day": "daily|per_day", "week": "weekly|per_week", "month": "monthly|per_month"}

Powers = frozenset[tuple[str, int]]


class UnitError(ValueError):
    pass


@lru_cache(maxsize=1024)
def canonical(word: str) -> str:
    """One spelling for "won", "₩" and "KRW", and for "order" and "Orders"."""
    folded = word.strip().casefold()
    for name, spellings in SPELLINGS.items():
        if folded in (spelling.casefold() for spelling in (name, *spellings)):
            return name
    return word.strip() if is_currency(word.strip()) else singular(folded)


def singular(word: str) -> str:
    return re.sub(r"(?<=[a-z]{2}[^su])s$", "", re.sub(r"(?<=[a-z]{2}[^v])ies$", "y", word))


def _durations_in(name: str) -> set[str]:
    """Of hours_to_close, WaitMinutes or 처리시간. An English singular, as in by_month, names a period."""
    words = [word for word in _WORD.findall(name) if word.lower() not in PERIODS]
    # East Asian names have no spaces, and end in their unit.
    endings = [word[-size:] for word in words for size in (1, 2) if word[-1] >= "\u3000"]
    found = {_ABBREVIATIONS.get(word.lower().removesuffix("s"), canonical(word)) for word in words + endings}
    return found.intersection(PERIODS)


@dataclass(frozen=True)
class Unit:
    text: str = ""
    powers: Powers = frozenset()
    scale: Literal["plain", "percent", "points", "any"] = "plain"
    """A literal in a condition has the scale "any", and takes the unit of the other side."""
    period: str = ""
    """Set for one period's total, which may be compared with a mean per such period."""
    is_average: bool = False
    is_tally: bool = field(default=False, compare=False)
    """Set for a number of rows or the like, whatever its text."""
    named_durations: frozenset[str] = field(default=frozenset(), compare=False)
    """Those that a figure with no stated unit may be in, going by names. They are never printed."""

    @classmethod
    def of(cls, text: str, name: str = "", columns: Iterable[str] = ()) -> Self:
        """Parses a unit. A calculation's `name`, such as avg_daily_sales, may add "per day" to it.

        That name, or one of the `columns` behind it such as hours_to_close, may stand in for a missing one.
        """
        above, *below = (canonical(part) for part in re.split(r"/| per (?!cent)", text))
        if above in ("%", POINTS) and not below:
            return cls(above, scale="percent" if above == "%" else "points")
        is_average = bool(re.search(_AVERAGE, name.lower()))
        if is_average and above and not below:
            below = [period for period, words in _PERIOD_IN_NAME.items() if re.search(words, name.lower())]
        powers = Counter({above: 1} if above not in ("", TIMES) else {})
        powers.subtract(below)
        shown = _PLACEHOLDER.sub("", text.strip()).strip() if above not in ("", TIMES) or below else above
        is_tally = bool(_TALLY.search(name.lower()))
        names = () if text.strip() or is_tally else (name, *columns)
        durations = frozenset(duration for each in names for duration in _durations_in(each))
        return cls(
            shown, _frozen(powers), is_average=is_average, is_tally=is_tally, named_durations=durations
        )

    @property
    def is_percentage(self) -> bool:
        return self.scale in ("percent", "points")

    @property
    def has_true_zero(self) -> bool:
        """Without one, a percentage of a figure means nothing: 20 °C is not twice 10 °C."""
        return self.powers not in ({("°c", 1)}, {("°f", 1)})

    @property
    def is_bare(self) -> bool:
        """Whether it is that of a ratio, or of a number with no stated unit."""
        return self.scale == "plain" and not self.powers

    @property
    def counts_things(self) -> bool:
        """Whether it counts orders, customers or the like. A number with no unit does too."""
        return self.scale == "plain" and all(
            power == 1 and name not in PERIODS + MEASURES and not is_currency(name)
            for name, power in self.powers
        )

    @property
    def counts_whole_things(self) -> bool:
        """Whether it is a word such as "orders", of which there are no halves."""
        one = singular(self.text.casefold())
        is_plural = one != self.text.casefold() and not _DIVISIBLE.search(one)
        return self.counts_things and (is_plural or self.text in ("people", *_COUNTERS))

    @property
    def is_count(self) -> bool:
        """Whether its word or its name says that it counts."""
        return self.is_tally or self.counts_whole_things

    @property
    def currency(self) -> str:
        """The code, also for a rate such as EUR/order."""
        return next((name for name, power in self.powers if power > 0 and is_currency(name)), "")

    def per_period(self) -> Self:
        if not self.period or not self.powers or self.is_average or any(p < 0 for _, p in self.powers):
            return self
        return replace(self, powers=self.powers | {(self.period, -1)}, period="", is_average=True)

    def __str__(self) -> str:
        return self.text if self.is_percentage else _spell(self.powers) or "no unit"


TALLY = Unit(is_tally=True)


def common(a: Unit, b: Unit) -> Unit:
    """The unit of two values that are added or compared."""
    if "any" in (a.scale, b.scale):
        return b if a.scale == "any" else a
    if a.is_percentage and b.is_percentage:
        return a if a.scale == "percent" else b
    if a.scale == b.scale:
        if a.powers == b.powers or a.powers == b.per_period().powers:
            return a
        if a.per_period().powers == b.powers:
            return b
        if a.counts_things and b.counts_things and not (a.powers and b.powers):
            return a if a.powers else b
        for unstated, other in ((a, b), (b, a)):
            if unstated.is_bare and any(other.powers == {(name, 1)} for name in unstated.named_durations):
                return other
    raise UnitError(f"the units don't fit: {a} against {b}. Compare totals with totals and rates with rates")


def difference(a: Unit, b: Unit) -> Unit:
    return Unit.of(POINTS) if a.scale == b.scale == "percent" else common(a, b)


def product(a: Unit, b: Unit) -> tuple[Unit, int]:
    """The unit of a * b, and the power of 100 that the plain product needs."""
    if "any" in (a.scale, b.scale):
        return common(a, b), 0
    for factor, other in ((a, b), (b, a)):
        if factor.is_percentage:
            return other, -1
    for factor, other in ((a, b), (b, a)):
        if not factor.powers and all(power > 0 for _, power in other.powers):
            return other, 0
        if factor.is_average and other.counts_things and all(power > 0 for _, power in factor.powers):
            return replace(factor, is_average=False), 0
    return _combine(a, b, 1), 0


def quotient(a: Unit, b: Unit) -> tuple[Unit, int]:
    """The unit of a / b, and the power of 100 that the plain quotient needs."""
    if b.scale == "any":
        return a, 0
    if b.is_percentage:
        return (Unit(TIMES), 0) if a.is_percentage else (a, 1)
    if a.is_percentage or a.scale == "any" or not b.powers:
        return a, 0
    if {name for name, power in a.powers & b.powers if power > 0}:
        if a.powers == b.powers or any(name in PERIODS for name, _ in a.powers ^ b.powers):
            common(a, b)
            return Unit(TIMES), 0
    elif not a.powers:
        return Unit(), 0
    return _combine(a, b, -1), 0


_HINT = "Multiply a rate, such as KRW/order, by its count. For their signs, compare each with 0"


def _combine(a: Unit, b: Unit, sign: int) -> Unit:
    powers = Counter(dict(a.powers))
    powers.update({name: sign * power for name, power in b.powers})
    if sum(power for power in powers.values() if power > 0) > 1:
        verb = "times" if sign > 0 else "divided by"
        raise UnitError(f"{a} {verb} {b} has no meaning. {_HINT}")
    parts = [part.strip() for unit in (b, a) for part in unit.text.split("/")[:1]]
    return Unit(_spell(_frozen(powers), {canonical(part): part for part in parts}), _frozen(powers))


def _frozen(powers: Counter[str]) -> Powers:
    return frozenset((name, power) for name, power in powers.items() if power)


def _spell(powers: Powers, written: dict[str, str] | None = None) -> str:
    written = written or {}
    above = [written.get(name, name) for name, power in powers if power > 0]
    below = sorted(singular(written.get(name, name)) for name, power in powers if power < 0)
    return "/".join([*(above or [""]), *below])
