"""Headline tiles: a name, a figure and its change. Each is checked as a typed row is."""

import ast
import re
from collections.abc import Sequence
from math import ceil

from nbagents.language.expression_syntax import arguments, parse
from nbagents.language.formatting import letters_in
from nbagents.language.numerals import Labels
from nbagents.language.phrases import phrases_for
from nbagents.language.values import BadExpression
from nbagents.report.document import Block, PrintedTable, Span, text_of
from nbagents.report.markdown import SLOT, Atom, joined, typed_atoms

MOST_TILES = 4
_LONGEST_LARGE_LABEL = 14


def tile_cells(atoms: list[Atom], language: str) -> list[list[Atom]]:
    """A tile(...) and any conditions after it, as the cells of the row that it stands for."""
    call = parse(atoms[0].source)
    if not isinstance(call, ast.Call):
        raise BadExpression('write tile("Name", value), with nothing after it')
    given = arguments(call, "name value", "before", "against", "up")
    if ("before" in given) != ("against" in given) or ("up" in given and "before" not in given):
        raise BadExpression('a change needs before=value and its name, as in against="budget"')
    value = ast.unparse(given["value"])
    cells = [[*_words(given["name"]), *atoms[1:]], [Atom(SLOT, source=value)]]
    if "before" in given:
        change = f"delta({value}, {ast.unparse(given['before'])})"
        change = f"fmt({change}, up={ast.unparse(given['up'])})" if "up" in given else change
        first, _, last = phrases_for(language, "numbers")["against"].partition("{change}")
        cells.append([*_naming(first, given), Atom(SLOT, source=change), *_naming(last, given)])
    return cells


def with_years_quoted(atoms: list[Atom], labels: Labels) -> list[Atom]:
    """A tile's words are a string, which can't hold label("2024"), so a year of the data stands for that."""
    atoms = list(atoms)
    for stray in reversed(labels.strays(joined(atoms))):
        if re.fullmatch(r"(19|20)\d\d", stray[0]) and labels.has(stray[0]):
            atoms[stray.start() : stray.end()] = [Atom(SLOT, source=f'label("{stray[0]}")')]
    return atoms


def rows_of_tiles(tiles: Sequence[list[list[Span]]]) -> list[Block]:
    """Five tiles make rows of three and two."""
    if not tiles:
        return []
    size = ceil(len(tiles) / ceil(len(tiles) / MOST_TILES))
    blocks: list[Block] = []
    for row in (tiles[start : start + size] for start in range(0, len(tiles), size)):
        lines = [[tile[n] if n < len(tile) else [] for tile in row] for n in range(max(map(len, row)))]
        blocks.append(PrintedTable(lines, [False] * len(row), is_tiles=True))
    return blocks


def is_wordy(figure: list[Span]) -> bool:
    """A long label in a figure's place is set small and wraps, so that the other tiles stay large."""
    is_amount = any(s.value and isinstance(s.value.cell, int | float) for s in figure)
    return not is_amount and letters_in(text_of(figure)) > _LONGEST_LARGE_LABEL


def large_figures(tiles: PrintedTable) -> list[list[Span]]:
    """The row of figures that share one size, with the wordy ones left empty."""
    return [[] if is_wordy(figure) else figure for figure in tiles.rows[1]]


def _words(node: ast.expr) -> list[Atom]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return typed_atoms(node.value)
    return [Atom(SLOT, source=ast.unparse(node))]


def _naming(phrase: str, given: dict[str, ast.expr]) -> list[Atom]:
    before, place, after = phrase.partition("{other}")
    return [*typed_atoms(before), *(_words(given["against"]) if place else []), *typed_atoms(after)]
