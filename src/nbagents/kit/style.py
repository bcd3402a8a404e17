"""The one look that all charts share. It never touches the backend, so it is safe in a kernel."""

from typing import Any

from nbagents.charting.colours import INK, MUTED, PALETTE, RULE

WIDTH = 16 / 2.54
"""In inches: the text width of the report, so that type is printed at the size it was set in."""
HEIGHT = 2.9


def apply() -> None:
    # Imported here because most of a short script's time would go on it.
    import matplotlib
    from cycler import cycler

    from nbagents.kit.fonts import installed_families

    style: dict[Any, Any] = {
        "figure.figsize": (WIDTH, HEIGHT),
        "figure.facecolor": "white",
        "font.family": installed_families(),
        "font.size": 9,
        "text.color": INK,
        # At 200 dots an inch, fitting the letters to the pixels only takes time.
        "text.hinting": "no_hinting",
        # "$5 to $10" is a label, not a formula.
        "text.parse_math": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.axisbelow": True,
        "axes.edgecolor": MUTED,
        "axes.linewidth": 0.6,
        "axes.labelcolor": MUTED,
        "axes.labelpad": 6,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.spines.left": False,
        "axes.grid": True,
        "axes.grid.axis": "y",
        "grid.color": RULE,
        "grid.linewidth": 0.6,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "xtick.major.size": 3,
        "xtick.major.width": 0.6,
        "ytick.major.size": 0,
        "lines.linewidth": 1.8,
        "lines.markersize": 4,
        "legend.frameon": False,
        "image.cmap": "Blues",
    }
    matplotlib.rcParams.update(style)
