"""The colours of charts, in pictures and in native charts alike."""

INK = "#24303c"
MUTED = "#5d6975"
RULE = "#dde2e7"
# Told apart by lightness as well as hue, for colour-blind readers and grey printers.
PALETTE = ("#24608f", "#e69433", "#45a58f", "#b8484c", "#8d7cc0", "#8fc1e3", "#7a5c42", "#a3abb4")
ACCENT = PALETTE[0]
GREY = "#b7bec6"
"""For all that is not the finding."""
GREYS = (GREY, "#dde1e5", "#8b949e")
"""For neighbours that must still be told apart."""
RISE, FALL, TOTAL = ACCENT, PALETTE[1], GREYS[2]
"""A fall isn't red, since a chart doesn't know whether it is bad."""


def paler(colour: str, strength: float = 0.4) -> str:
    """The colour mixed with white."""
    return "#" + bytes(round(255 - strength * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()


def is_grey(colour: str) -> bool:
    return colour in GREYS
