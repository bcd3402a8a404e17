"""Turning a figure into the picture that the report shows."""

import sys
import warnings
import zlib
from pathlib import Path
from typing import BinaryIO

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from nbagents.kit import fonts, ticks
from nbagents.kit.style import WIDTH

PIXELS_ACROSS = 1260
"""200 dots an inch in the report, whatever size the figure was given."""
WIDEST = WIDTH * 1.3
_QUICK_PNG = {"compress_type": zlib.Z_RLE}
"""A chart is mostly runs of one colour, so looking only for those packs it as tightly."""


def drop_title(figure: Figure) -> list[str]:
    """Removes the figure's title, which the caption replaces. Returns the panels' titles, which stay."""
    if figure.get_suptitle():
        figure.suptitle("").set_visible(False)
    titles = [(axes, side) for axes in figure.axes for side in ("left", "center", "right")]
    titled = [(axes, side, text) for axes, side in titles if (text := axes.get_title(side))]  # type: ignore[arg-type]
    if len(titled) == 1:
        titled[0][0].set_title("", loc=titled[0][1])  # type: ignore[arg-type]
        return []
    return [text for _, _, text in titled]


def save(figure: Figure, path: Path | BinaryIO, language: str) -> str:
    """Writes the figure as a PNG. Returns advice for the user if a font is missing, or else nothing."""
    width, height = figure.get_size_inches()
    if width > WIDEST:  # its type would be too small to read on the page
        figure.set_size_inches(WIDEST, max(height * WIDEST / width, min(height, 3)))
    if type(figure.get_layout_engine()).__name__ != "ConstrainedLayoutEngine":
        figure.set_layout_engine("tight")
    words = ""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            ticks.localise(axis, language)
            words += str(axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs())))
    texts = figure.findobj(Text)
    families, missing = fonts.families_for(words + "".join(text.get_text() for text in texts), language)
    for text in texts:
        text.set_fontfamily(families)
        text.set_parse_math(False)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)
    with matplotlib.rc_context({"font.family": families}), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # one for each missing glyph
        # savefig would draw it twice, once only to lay it out.
        figure.set_dpi(PIXELS_ACROSS / max(figure.get_figwidth(), WIDTH))
        FigureCanvasAgg(figure).print_png(path, pil_kwargs=dict(_QUICK_PNG))  # type: ignore[no-untyped-call]
    return fonts.install_advice(missing) if missing else ""
