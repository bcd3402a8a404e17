"""Pieces of DrawingML, as text. Whatever comes from a report goes through `escape`."""

from html import escape

from pptx.oxml.ns import nsdecls

from nbagents.report.slides.deck import Box

NAMESPACES = nsdecls("a", "c", "p", "r")
NO_FILL = "<a:noFill/>"
NO_LINE = f"<a:ln>{NO_FILL}</a:ln>"
EMU_PER_POINT = 12700
LIGHT = 0.55
"""The lightness above which a colour needs black on it, or under it."""


def emu(points: float) -> int:
    return round(points * EMU_PER_POINT)


def themed(name: str, opacity: float = 1) -> str:
    """A colour of the theme, which follows a company's template."""
    alpha = f'<a:alpha val="{round(opacity * 100_000)}"/>' if opacity < 1 else ""
    return f'<a:schemeClr val="{name}">{alpha}</a:schemeClr>'


def fixed(colour: str, opacity: float = 1) -> str:
    alpha = f'<a:alpha val="{round(opacity * 100_000)}"/>' if opacity < 1 else ""
    return f'<a:srgbClr val="{escape(colour.removeprefix("#").upper())}">{alpha}</a:srgbClr>'


def lighter(name: str, strength: float) -> str:
    """A colour of the theme, mixed with white."""
    kept = round(strength * 100_000)
    return (
        f'<a:schemeClr val="{name}"><a:lumMod val="{kept}"/><a:lumOff val="{100_000 - kept}"/></a:schemeClr>'
    )


TEXT = themed("tx1")
QUIET = lighter("tx1", 0.75)
HAIRLINE = lighter("tx1", 0.16)
ACCENT = themed("accent1")


def lightness(rgb: bytes) -> float:
    return (0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]) / 255


def solid(colour: str) -> str:
    return f"<a:solidFill>{colour}</a:solidFill>"


def stroke(colour: str, points: float, *, tag: str = "ln", dash: str = "") -> str:
    dashes = f'<a:prstDash val="{dash}"/>' if dash else ""
    return f'<a:{tag} w="{emu(points)}">{solid(colour) if colour else NO_FILL}{dashes}</a:{tag}>'


def placed(box: Box, tag: str = "a:xfrm") -> str:
    left, top, width, height = map(emu, box)
    return f'<{tag}><a:off x="{left}" y="{top}"/><a:ext cx="{max(width, 0)}" cy="{max(height, 0)}"/></{tag}>'


def rectangle(box: Box) -> str:
    return f'{placed(box)}<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
