"""Fitting words into a picture. Lengths are in points, and are estimated, since measuring text is slow."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from nbagents.charting.chart_words import LETTERS_ACROSS
from nbagents.language.formatting import letters_in

SMALL = 8
"""The size of the figures on a chart."""
LINE = 10
LONGEST_LABEL = 34


def width_of(text: str) -> float:
    """In small type."""
    return SMALL * (
        0.58 * letters_in(text)
        - 0.3 * sum(map(text.count, ".,\xa0\u202f il"))
        + 0.3 * sum(map(text.count, "%MW"))
    )


def fitted(text: str, letters: int) -> str:
    """A long name loses its middle, since names that are alike often differ at the end."""
    text = " ".join(text.split())
    if letters_in(text) <= letters:
        return text
    kept = max((letters - 1) * len(text) // letters_in(text), 2)
    tail = kept // 3
    return f"{text[: kept - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"


def wrapped(name: str, letters: int = LONGEST_LABEL) -> str:
    """On two lines at most."""
    first, *_ = textwrap.wrap(name, max(1, letters * len(name) // max(letters_in(name), 1))) or [""]
    rest = name.strip().removeprefix(first)
    return f"{first}\n{fitted(rest, letters)}" if rest else first


def spread_out(wanted: Sequence[float], gap: float, highest: float) -> list[float]:
    """Places at least `gap` apart, between 0 and `highest`, each as near as may be to the one wanted."""
    order = sorted(range(len(wanted)), key=wanted.__getitem__)
    runs: list[list[float]] = []

    def start(run: list[float]) -> float:
        length = gap * (len(run) - 1)
        return max(min(sum(run) / len(run) - length / 2, highest - length), 0)

    for n in order:
        runs.append([wanted[n]])
        while len(runs) > 1 and start(runs[-2]) + gap * len(runs[-2]) > start(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    places = dict(zip(order, (start(run) + gap * n for run in runs for n in range(len(run))), strict=True))
    return [places[n] for n in range(len(wanted))]


def add_legend(figure: Figure, entries: Sequence[tuple[str, Any]]) -> None:
    names = [fitted(name, LONGEST_LABEL) for name, _ in entries]
    across = max(1, (LETTERS_ACROSS + 16) // (max(map(letters_in, names)) + 6))
    legend = figure.legend(
        [handle for _, handle in entries],
        ["-"] * len(names),
        loc="outside lower center",
        ncols=across,
        handlelength=1.1,
        columnspacing=1.4,
        handletextpad=0.5,
    )
    # Set afterwards, since matplotlib hides an entry whose name starts with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
