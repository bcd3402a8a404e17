"""How values are spread: histograms and boxes."""

import numpy as np
from matplotlib.patches import Patch

from nbagents.charting.colours import MUTED, legible, paler
from nbagents.kit.drawing.lettering import fitted
from nbagents.kit.drawing.pane import Pane, colours_of, numbers_of

_BOX = 0.56


def draw_histogram(pane: Pane) -> None:
    """The bands are equally wide, and each key is the lower edge of one."""
    pane.scale(pane.all_numbers())
    for series in pane.main:
        look = {"align": "edge", "edgecolor": "white", "linewidth": 0.6, "color": colours_of(series)}
        pane.bars(pane.places, numbers_of(series), pane.step, alpha=1 if len(pane.main) == 1 else 0.6, **look)
        if len(pane.main) > 1:
            pane.legend.append((series.name, Patch(color=series.colour, alpha=0.6)))


def draw_boxes(pane: Pane) -> None:
    """The median's figure stands beside its box, or past the whisker of one that lies."""
    least, lower, middle, upper, most = map(numbers_of, pane.main)
    median, places, is_lying = pane.main[2], pane.places, pane.chart.is_horizontal
    colours = colours_of(median)
    inks = [legible(colour) for colour in colours]
    pane.scale(pane.all_numbers(), from_zero=False)
    whiskers = pane.axes.hlines if is_lying else pane.axes.vlines
    whiskers(places, least, most, color=MUTED, linewidth=0.7, zorder=1)
    reach = pane.step * _BOX / 2
    for end in (least, most):
        pane.strokes(end, places - reach / 3, places + reach / 3, color=MUTED, linewidth=0.7)
    pane.bars(places, upper - lower, 2 * reach, lower, color=[paler(c, 0.55) for c in colours], zorder=2)
    pane.strokes(middle, places - reach, places + reach, color=inks, linewidth=1.8, zorder=3)
    if is_lying and not pane.panel.title:
        beside = {"xycoords": pane.axes.get_yaxis_transform(), "fontsize": 8, "va": "center_baseline"}
        pane.axes.annotate(
            fitted(median.name, 14), (1.02, 1), (0, 2), "axes fraction", "offset points", color=MUTED
        )
        for place, text in enumerate(median.texts):
            pane.axes.annotate(text or "–", (1.02, place), weight=pane.weight(place), **beside)  # type: ignore[arg-type]
    elif not is_lying and max(pane.extent(text)[0] for text in median.texts) <= pane.slot * (1 - _BOX) - 2:
        for place in np.flatnonzero(~np.isnan(middle)).tolist():
            at = places[place] + reach * 1.1
            pane.write(median.texts[place], at, middle[place], 0, ha="left", weight=pane.weight(place))
