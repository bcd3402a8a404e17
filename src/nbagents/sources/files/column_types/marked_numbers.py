"""Numbers with a footnote's flag, or with a mark for debit or credit."""

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.shapes import pattern_of
from nbagents.sources.files.column_types.text_columns import TextColumn
from nbagents.sources.reading_notes import excerpt, listed

_SIDES = ("debit", "credit")


def negative_side(column: TextColumn) -> str:
    """Debits, as on a bank's statement; or credits where only they are marked, as on a card's."""
    for side in _SIDES:
        if side in column.recalled:
            return side
    return "credit" if _sides(column) == {"credit"} and _has_unmarked(column) else "debit"


def notes_on_marks(column: TextColumn, *, has_flags_elsewhere: bool) -> list[Decision]:
    """Says how the marks are read, or asks where they could be something else."""
    is_declared = column.is_declared("number", "integer", *_SIDES)
    spellings, notes = column.spellings, []

    def question(shape: str) -> list[Decision]:
        return [column.note("unclear_marks", "number", "text", cell=column.quote(shape), unsettled=True)]

    if flagged := {shape: spelling.flag for shape, spelling in spellings.items() if spelling.flag}:
        # 12 b may be a house, and a column of 12 p pence.
        varies = len({spelling.flag for spelling in spellings.values()}) > 1
        has_fractions = any(not spelling.digits.isdigit() for spelling in spellings.values())
        lettered = [shape for shape, flag in flagged.items() if flag.isalpha()]
        if lettered and not (is_declared or has_flags_elsewhere or (varies and has_fractions)):
            return question(lettered[0])
        flags = listed(map(excerpt, sorted(set(flagged.values()))))
        count = sum(column.shapes["number"][shape] for shape in flagged)
        notes.append(column.note("flags", "text", flags=flags, count=count, caution=True))
    if tagged := {shape: spelling for shape, spelling in spellings.items() if spelling.tag}:
        tags, has_unmarked = {spelling.tag for spelling in tagged.values()}, _has_unmarked(column)
        if len(_sides(column)) == 2:
            is_clear = not has_unmarked
        else:  # Alone, C may be degrees, and Cr ten million rupees.
            is_clear = all(len(tag) > 1 for tag in tags) and (has_unmarked or not tags & {"Cr", "cr"})
        if not (is_clear or is_declared):
            return question(next(iter(tagged)))
        side = negative_side(column)
        negative = sorted({spelling.tag for spelling in tagged.values() if spelling.side == side})
        key, marks = ("negative_marks", negative) if negative else ("positive_marks", sorted(tags))
        notes.append(column.note(key, "text", marks=listed(map(excerpt, marks)), caution=True))
    return notes


def sides_to_remember(column: TextColumn) -> list[str]:
    """So that a month with only refunds gives them the same sign."""
    return [negative_side(column)] if _sides(column) or column.remembered(_SIDES) else []


def _sides(column: TextColumn) -> set[str]:
    return {spelling.side for spelling in column.spellings.values()} - {""}


def _has_unmarked(column: TextColumn) -> bool:
    """Whether an amount other than zero has no side."""
    bare = "|".join(f"{pattern_of(shape)}$" for shape, s in column.spellings.items() if not s.tag)
    return bool(bare) and column.matches(bare) > column.matches(r"^[^\pL1-9]*0[^\pL1-9]*$")
