"""A cell's shape is its text with each digit made a 9, bar a leading 0.

A million numbers or dates have a few dozen shapes. Python interprets each shape once, and Arrow does
the rest, so a column is typed from all of its values at the speed of a copy.
"""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.sources.files.distinct_cells import text_buffers

LONGEST = 80
"""No number or date is longer."""
_NINES = bytes.maketrans(b"012345678", b"9" * 9)


def shape_of(text: str) -> str:
    shape = text.encode().translate(_NINES).decode()
    return "0" + shape[1:] if text.startswith("0") else shape


def pattern_of(shape: str) -> str:
    """A regular expression for the cells that start with this shape."""
    return "^" + "".join(r"\d" if char in "09" else rf"\x{{{ord(char):x}}}" for char in shape)


def shapes_of(cells: pa.Array) -> pa.Array:
    offsets, data = text_buffers(cells)
    data, offsets = data[offsets[0] : offsets[-1]], offsets - offsets[0]
    digit = data - np.uint8(ord("0")) < 10
    shaped = data + digit * (np.uint8(ord("9")) - data)
    firsts = offsets[:-1][offsets[:-1] < len(data)]
    shaped[firsts[data[firsts] == ord("0")]] = ord("0")
    valid = cells.is_valid().buffers()[1] if cells.null_count else None
    return pa.Array.from_buffers(
        pa.string(), len(cells), [valid, pa.py_buffer(offsets), pa.py_buffer(shaped)]
    )


def by_shape(cells: pa.Array) -> Iterator[tuple[str, npt.NDArray[np.intp], pa.Array]]:
    """Each shape, with the positions and the cells that have it."""
    encoded = shapes_of(cells).dictionary_encode()
    shapes = encoded.dictionary.to_pylist()
    if len(shapes) == 1 and not cells.null_count:
        yield shapes[0], np.arange(len(cells)), cells
        return
    codes = encoded.indices.fill_null(len(shapes)).to_numpy()
    # numpy sorts small integers in one pass.
    order = np.argsort(codes.astype(np.min_scalar_type(len(shapes))), kind="stable")
    for shape, positions in zip(shapes, np.split(order, np.cumsum(np.bincount(codes))), strict=False):
        yield shape, positions, cells.take(positions)


def part(cells: pa.Array, shape: str, span: tuple[int, int]) -> pa.Array:
    """The same stretch of cells that share a shape."""
    if span == (0, len(shape)):
        return cells
    start, stop = (len(shape[:end].encode()) for end in span)
    return pc.binary_slice(cells.view(pa.binary()), start, stop).view(pa.string())
