"""Column widths that fit a table's content."""

import re
import unicodedata

from nbagents.report.document import PrintedTable, text_of

PADDING = 230
"""In twentieths of a point, like all widths here: a cell's margins, and a little to spare."""
WIDER_FONT = 1.2
"""Where the document's font is missing, its stand-in may be this much wider."""


def natural_widths(grid: PrintedTable, points: float) -> tuple[list[float], list[float]]:
    """What each column needs so as to break no word, and so as to break no line."""
    least, most = [], []
    for header, *cells in ([text_of(cell) for cell in column] for column in zip(*grid.rows, strict=True)):
        lines = [line for cell in cells for line in cell.split("\n")]
        words = [word for line in (header, *lines) for word in re.split(r" |(?<=[\u3000-\u9fff])", line)]
        least.append(max(_ems(word) for word in words) * points * 20 + PADDING)
        most.append(max([_ems(header) * 1.06, *map(_ems, lines)]) * points * 20 + PADDING)
    return least, most


def column_widths(grid: PrintedTable, points: float, page: int) -> list[int]:
    least, most = natural_widths(grid, points * WIDER_FONT)
    if sum(least) > page:
        least, most = natural_widths(grid, points)
    if sum(most) <= page:
        if grid.anchors:
            most[1] += page - sum(most)  # the appendix's definitions take the rest
            return [int(width) for width in most]
        # A small table stretched over the page would leave its numbers far from their labels.
        spare = (page if sum(most) > page * 0.45 else page * 0.6) - sum(most)
        return [int(width + spare / len(most)) for width in most]
    if sum(least) > page:
        # Only the widest words break, so that numbers stay whole.
        cap = max(least)
        while sum(min(width, cap) for width in least) > page:
            cap *= 0.98
        return [int(min(width, cap)) for width in least]
    widths = list(least)
    if grid.anchors:  # The values take what they need, up to a fifth, and the definitions the rest.
        widths[-1] = max(least[-1], min(most[-1], page * 0.2, page - sum(least[:-1])))
        widths[1] += page - sum(widths)
        return [int(width) for width in widths]
    by_need = sorted(range(len(most)), key=lambda column: most[column] - least[column])
    for served, column in enumerate(by_need):
        widths[column] += min(most[column] - least[column], (page - sum(widths)) / (len(most) - served))
    return [int(width) for width in widths]


def _ems(text: str) -> float:
    return sum(map(_letter_ems, text))


def _letter_ems(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    if letter in " .,:;'ijlft\xa0":
        return 0.3
    return 0.68 if letter.isupper() or letter in "mw%" else 0.53
