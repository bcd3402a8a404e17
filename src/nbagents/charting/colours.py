"""The colours of charts, in pictures and in native charts alike. The report's theme starts from them."""

INK = "#24303c"
MUTED = "#5d6975"
RULE = "#dde2e7"
PALETTE = ("#24608f", "#e69433", "#3f9c86", "#8c2f39", "#8fc7f0", "#a67fd0", "#ecd96f", "#3a2a4d")
"""Any two of them, or one and the grey, stay apart with each kind of colour blindness."""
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


def ink_on(colour: str) -> str:
    """For figures that are written on this colour."""
    return INK if _brightness(colour) > 140 else "#ffffff"


def legible(colour: str) -> str:
    """The colour, dark enough for words on white."""
    if is_grey(colour):
        return MUTED
    strength = min(115 / max(_brightness(colour), 1), 1)
    return "#" + bytes(round(strength * part) for part in bytes.fromhex(colour[1:])).hex()


def _brightness(colour: str) -> float:
    red, green, blue = bytes.fromhex(colour[1:])
    return 0.299 * red + 0.587 * green + 0.114 * blue
