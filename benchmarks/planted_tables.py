"""Seeded tables with one planted effect each, and tables of noise, on four unlike subjects."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from nbagents.records.insights import Insight

FIRST_DAY = pd.Timestamp("2023-01-09")


@dataclass(frozen=True)
class Subject:
    """The names of a table's columns, and how its main number is spread."""

    name: str
    time: str
    labels: dict[str, list[str]]
    entity: str
    measure: str
    other: str
    outcome: str
    text: str
    word: str
    level: float
    spread: float
    is_skewed: bool = True
    end: str = ""
    """If set, the measure isn't a column: it is the days from `time` to this date."""


def _labels(**columns: str) -> dict[str, list[str]]:
    return {name: labels.split() for name, labels in columns.items()}


SUBJECTS = [
    Subject(
        "orders",
        "order_date",
        _labels(
            region="North South East West",
            channel="Web Shop Phone",
            category="Garden Kitchen Toys Books Sport Office",
            payment="Card Transfer Voucher Cash",
        ),
        *("customer_id", "amount", "parcel_kg", "returned", "comment", "engraved", 60, 0.6),
    ),
    Subject(
        "tickets",
        "opened_at",
        _labels(
            team="Desk Network Apps Security Field",
            origin="Mail Portal Call",
            site="Leeds Porto Graz Turku",
            device="Laptop Tablet Printer Router Handset",
        ),
        *("agent", "days_open", "affected_seats", "escalated", "summary", "firmware", 4, 0.7),
        end="closed_at",
    ),
    Subject(
        "batches",
        "made_at",
        _labels(
            plant="Ghent Lyon Brno Cork",
            shift="Early Evening Night",
            resin="Amber Basalt Cobalt Dune Ember",
            mould="Round Square Oval Ribbed",
        ),
        *("machine", "strength", "humidity", "defective", "remarks", "vibration", 410, 0.05),
        is_skewed=False,
    ),
    Subject(
        "fahrten",
        "Datum",
        _labels(
            Depot="Nord Süd Hafen Mitte Flughafen",
            Fahrzeug="Kombi Kasten Pritsche",
            Ladung="Möbel Pakete Getränke Geräte",
            Tarif="Basis Express Nacht Wochenend",
        ),
        *("Kunde", "Kosten", "Ladehöhe", "storniert", "Notiz", "umleitung", 180, 0.45),
    ),
]
_WORDS = (
    "checked again morning second quick usual front rear small large blue green spare label cover "
    "handle list note visit signed packed moved ready waiting counted sorted marked shelf door desk"
)


@dataclass
class Planted:
    """A table, and what a finding must say to count as its effect."""

    name: str
    effect: str
    frame: pd.DataFrame
    kinds: tuple[str, ...]
    columns: list[str]
    """Behind the measure. Empty for a count of rows."""
    where: dict[str, str] = field(default_factory=dict)
    start: pd.Timestamp | None = None
    peak: list[int] = field(default_factory=list)

    def is_stated_by(self, insight: Insight) -> bool:
        """The kind, the measure and the rows must be exactly right, and the time right to a month."""
        others = [*(insight.other.columns if insight.other else []), insight.by, insight.within]
        paths = [*insight.measure.columns, *filter(None, others)]
        is_timely = (
            self.start is None or abs(pd.Timestamp(insight.start or FIRST_DAY) - self.start).days <= 31
        )
        return (
            insight.kind in self.kinds
            and {path.column for path in paths} == set(self.columns)
            and {c.column.column: c.label for c in insight.where} == self.where
            and is_timely
            and (not self.peak or len(set(self.peak) ^ set(insight.peak)) <= len(self.peak) // 2)
        )


class Draft:
    """A table in the making. `level` is the measure in standard deviations, which effects add to."""

    def __init__(self, subject: Subject, seed: list[int], rows: int = 0, days: int = 0) -> None:
        self.subject, self.random = subject, np.random.default_rng(seed)
        random = self.random
        self.rows, self.days = (
            rows or int(random.integers(2000, 6000)),
            days or int(random.integers(360, 760)),
        )
        self.day = random.uniform(0, self.days, self.rows)
        self.labels = {
            name: random.choice(labels, self.rows, p=_shares(random.uniform(1, 2, len(labels))))
            for name, labels in subject.labels.items()
        }
        self.entity = random.integers(int(random.integers(40, 120)), size=self.rows)
        self.level, self.other = random.normal(size=(2, self.rows))
        self.chance = np.full(self.rows, random.uniform(0.06, 0.14))
        self.words = random.choice(_WORDS.split(), (self.rows, 4)).astype(object)

    @property
    def times(self) -> pd.DatetimeIndex:
        return (FIRST_DAY + pd.to_timedelta(self.day, "D")).floor("min")

    @property
    def measured(self) -> list[str]:
        return [self.subject.time, self.subject.end] if self.subject.end else [self.subject.measure]

    def pick(self, *places: int) -> tuple[np.ndarray, dict[str, str]]:
        """One label of each of these columns, or of any one: the rows that have them, and the labels."""
        names = [list(self.labels)[place] for place in places or [self.random.integers(4)]]
        where = {name: str(self.random.choice(self.subject.labels[name])) for name in names}
        return np.all([self.labels[name] == label for name, label in where.items()], axis=0), where

    def moment(self) -> tuple[float, pd.Timestamp]:
        day = float(self.random.integers(int(0.3 * self.days), int(0.7 * self.days)))
        return day, FIRST_DAY + pd.Timedelta(days=day)

    def frame(self) -> pd.DataFrame:
        subject = self.subject
        change = subject.spread * self.level
        measure = subject.level * (np.exp(change) if subject.is_skewed else 1 + change)
        columns = {subject.time: self.times, **self.labels, subject.entity: [f"K{n:03}" for n in self.entity]}
        if subject.end:
            columns[subject.end] = (self.times + pd.to_timedelta(measure.clip(0, 9000), "D")).floor("min")
        else:
            columns[subject.measure] = measure.round(2)
        columns[subject.other] = (20 * np.exp(0.3 * self.other)).round(1)
        columns[subject.outcome] = (self.random.random(self.rows) < self.chance).astype(int)
        columns[subject.text] = [" ".join(words) for words in self.words]
        return pd.DataFrame(columns).sort_values(subject.time, ignore_index=True)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()


def _subgroup(d: Draft) -> dict:
    rows, where = d.pick()
    d.level += 0.4 * rows * d.random.choice([-1, 1])
    return {"kinds": ("subgroup",), "columns": d.measured, "where": where}


def _rate(d: Draft) -> dict:
    rows, where = d.pick()
    d.chance[rows] *= 2.2
    return {"kinds": ("subgroup",), "columns": [d.subject.outcome], "where": where}


def _pair(d: Draft) -> dict:
    rows, where = d.pick(*d.random.choice(4, 2, replace=False))
    d.level += 0.7 * rows
    return {"kinds": ("subgroup",), "columns": d.measured, "where": where}


def _entity(d: Draft) -> dict:
    d.level += 1.2 * (d.entity == 7)
    return {"kinds": ("entity",), "columns": d.measured, "where": {d.subject.entity: "K007"}}


def _crowded(d: Draft) -> dict:
    name, labels = list(d.subject.labels.items())[2]
    d.labels[name] = d.random.choice(labels, d.rows, p=_shares(np.array([3.5] + [1] * (len(labels) - 1))))
    return {"kinds": ("subgroup",), "columns": [], "where": {name: labels[0]}}


def _trend(d: Draft) -> dict:
    d.level += 0.55 * d.day / d.days
    return {"kinds": ("trend",), "columns": d.measured}


def _growing_group(d: Draft) -> dict:
    rows, where = d.pick()
    # The density of its dates triples from the first day to the last.
    d.day[rows] = d.days * (np.sqrt(1 + 8 * d.random.random(rows.sum())) - 1) / 2
    return {"kinds": ("trend",), "columns": [], "where": where}


def _step(d: Draft) -> dict:
    day, start = d.moment()
    d.level -= 0.35 * (d.day >= day)
    return {"kinds": ("step",), "columns": d.measured, "start": start}


def _step_in_group(d: Draft) -> dict:
    (rows, where), (day, start) = d.pick(), d.moment()
    d.level += 0.7 * (rows & (d.day >= day))
    return {"kinds": ("step",), "columns": d.measured, "where": where, "start": start}


def _burst_in_group(d: Draft) -> dict:
    (rows, where), (day, start) = d.pick(), d.moment()
    # Two weeks get four times their usual rows.
    moved = rows & (d.random.random(d.rows) < 3 * 14 / d.days)
    d.day[moved] = day + d.random.uniform(0, 14, moved.sum())
    return {"kinds": ("burst",), "columns": [], "where": where, "start": start}


def _season(d: Draft) -> dict:
    d.day *= 1085 / d.days
    months = [(first + more) % 12 + 1 for first in [int(d.random.integers(12))] for more in range(3)]
    d.level += 0.4 * d.times.month.isin(months)
    return {"kinds": ("seasonality",), "columns": d.measured, "peak": months}


def _weekend(d: Draft) -> dict:
    d.level += 0.35 * (d.times.day_of_week >= 5)
    return {"kinds": ("seasonality",), "columns": d.measured, "peak": [6, 7]}


def _word(d: Draft) -> dict:
    rows = d.random.random(d.rows) < 0.06
    d.words[rows, 2] = d.subject.word
    d.level += 0.65 * rows
    return {"kinds": ("word",), "columns": d.measured, "where": {d.subject.text: d.subject.word}}


def _relation(d: Draft) -> dict:
    d.level += 0.25 * d.other
    return {"kinds": ("relation",), "columns": [*d.measured, d.subject.other]}


def _relation_in_group(d: Draft) -> dict:
    rows, where = d.pick()
    d.level += 0.45 * d.other * rows
    return {"kinds": ("relation",), "columns": [*d.measured, d.subject.other], "where": where}


def _reversal(d: Draft) -> dict:
    (by, sides), (within, groups) = list(d.subject.labels.items())[:2]
    is_hard = d.random.random(d.rows) < 0.5
    is_better = d.random.random(d.rows) < np.where(is_hard, 0.75, 0.25)
    d.labels[by], d.labels[within] = np.where(is_better, *sides[:2]), np.where(is_hard, *groups[:2])
    d.level += 0.2 * is_better - 0.9 * is_hard
    return {"kinds": ("reversal",), "columns": [*d.measured, by, within]}


EFFECTS: dict[str, Callable[[Draft], dict]] = {
    plant.__name__.strip("_"): plant
    for plant in (
        *(_subgroup, _rate, _pair, _entity, _crowded, _trend, _growing_group, _step, _step_in_group),
        *(_burst_in_group, _season, _weekend, _word, _relation, _relation_in_group, _reversal),
    )
}


def planted(effect: str, seed: int) -> Planted:
    """The seed also chooses the subject. Each entity has a slight level of its own, as real ones do."""
    subject = SUBJECTS[seed % len(SUBJECTS)]
    draft = Draft(subject, [seed, list(EFFECTS).index(effect)])
    draft.level += draft.random.normal(0, 0.08, 120)[draft.entity]
    expected = EFFECTS[effect](draft)
    return Planted(subject.name, effect, draft.frame(), **expected)


def _uneven(d: Draft) -> None:
    for name, labels in d.subject.labels.items():
        ranks = np.arange(1.0, len(labels) + 1)
        weights = [ranks[::-1], 1 / ranks, ranks**-1.5][d.random.integers(3)]
        d.labels[name] = d.random.choice(labels, d.rows, p=_shares(weights))
    d.entity = d.random.choice(200, d.rows, p=_shares(1 / np.arange(1, 201)))


def _heavy_tails(d: Draft) -> None:
    d.level, d.other = d.random.standard_t(2.5, (2, d.rows)).clip(-15, 15)
    d.chance[:] = 0.01


def _clustered(d: Draft) -> None:
    """Entities differ widely in size and level, and each belongs to one label of two columns."""
    count = int(d.random.integers(20, 200))
    d.entity = d.random.choice(count, d.rows, p=_shares(d.random.lognormal(0, 0.8, count)))
    for name in list(d.labels)[:2]:
        d.labels[name] = d.random.choice(d.subject.labels[name], count)[d.entity]
    d.level += d.random.normal(0, 0.8, count)[d.entity]
    d.other += d.random.normal(0, 0.8, count)[d.entity]
    d.chance *= d.random.lognormal(0, 0.5, count)[d.entity]


def _remembering(random: np.random.Generator, length: int, memory: float) -> np.ndarray:
    values = random.normal(size=length)
    for at in range(1, length):
        values[at] = memory * values[at - 1] + np.sqrt(1 - memory**2) * values[at]
    return values


def _autocorrelated(d: Draft) -> None:
    """The rows a day, and both numbers, each follow a level that drifts."""
    busy, level, other = (_remembering(d.random, d.days, d.random.uniform(0.6, 0.95)) for _ in range(3))
    days = d.random.choice(d.days, d.rows, p=_shares(np.exp(0.3 * busy)))
    d.day = days + d.random.random(d.rows)
    d.level += 0.5 * level[days]
    d.other += 0.5 * other[days]


def _random_walks(random: np.random.Generator) -> pd.DataFrame:
    """Prices by trading day or by month, of one share or of several."""
    is_monthly, tickers = random.random() < 0.3, ["ALDR", "BRCH", "CEDR", "DGWD"][: random.choice([1, 1, 4])]
    periods = int(random.integers(36, 96) if is_monthly else random.integers(250, 1200))
    dates = pd.date_range("2018-01-01", periods=periods, freq="MS" if is_monthly else "B")
    walks = np.exp(0.012 * random.standard_t(4, (2, len(tickers), periods)).cumsum(axis=2)).reshape(2, -1)
    return pd.DataFrame(
        {
            "date": np.tile(dates, len(tickers)),
            "ticker": np.repeat(tickers, periods),
            "close": (100 * walks[0]).round(2),
            "open_interest": (5000 * walks[1]).round(),
        }
    )


NOISES = (
    "plain",
    "small",
    "uneven",
    "heavy_tails",
    "clustered",
    "autocorrelated",
    "random_walks",
    "all_at_once",
)


def noise(kind: str, seed: int) -> pd.DataFrame:
    """A table in which nothing stands out."""
    seeds = [seed, 100 + NOISES.index(kind)]
    if kind == "random_walks":
        return _random_walks(np.random.default_rng(seeds))
    draft = Draft(SUBJECTS[seed % len(SUBJECTS)], seeds, rows=40 + seed % 7 * 40 if kind == "small" else 0)
    for spoil in (_uneven, _heavy_tails, _clustered, _autocorrelated):
        if kind in (spoil.__name__.strip("_"), "all_at_once"):
            spoil(draft)
    return draft.frame()
