"""Text that looks like numbers or dates, and why it stays text."""

import re

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.calendar_words import common_month
from nbagents.sources.files.column_types.numbers import Leeway, NumberSpelling, number_spelling
from nbagents.sources.files.column_types.stated_units import DIMENSIONS, dimension_of
from nbagents.sources.files.column_types.text_columns import TYPED_KINDS, TextColumn

_DATE = r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d)(?![\d.])|\d+[年月년월] ?\d"
_PERIOD = r"\d{4}[- /]?(?:[QHST]\d|K?W\d\d)|(?:[QHST]\d|K?W ?\d\d)[- /]+\d{4}"
_FEW_WORDINGS = 4


def leeway_for(column: TextColumn) -> Leeway:
    """Words beside numbers are taken for units if the user says so, or if they are currencies."""
    worded = _worded(column)
    count = sum(column.shapes["text"][shape] for shape in worded)
    if not worded or 2 * (count + column.count("number")) <= column.filled:
        return ""
    if column.is_declared("number", "integer") and count >= column.count("number"):
        return "scales" if any(spelling.power for spelling in worded.values()) else "units"
    sure = {dimension_of(spelling.unit) for spelling in column.spellings.values() if spelling.unit}
    # 1kg shows what 300g is. A space shows that R 1 250,00 and 12 euros are money.
    is_spaced = any(
        " " in shape and (s.is_like_money or (len(s.unit) > 2 and not s.is_prefixed))
        for shape, s in worded.items()
    )
    allowed = sure - {""} if sure else {"money"} if is_spaced else set()
    kind_of_unit = dimension_of if "money" in allowed else DIMENSIONS.get
    is_shown = all(kind_of_unit(spelling.unit) in allowed for spelling in worded.values())
    return "units" if is_shown else ""


def why_text(column: TextColumn) -> list[Decision]:
    """A note on a column that was not read, if it looks like numbers or dates."""
    texts = column.commonest("text")

    def is_most(shapes: list[str], others: int) -> bool:
        return 2 * (sum(texts[shape] for shape in shapes) + others) > column.filled

    if column.likeliest == "date":
        return [column.note("codes.named", "date")]
    dated = [shape for shape in texts if _is_like_date(shape)]
    if dated and is_most(dated, column.count("date")):
        return [column.note("like_dates", "text", cell=column.quote(dated[0]), caution=True)]
    worded = {shape: s for shape, s in _worded(column).items() if _is_like_amount(shape, s)}
    if worded and is_most(list(worded), column.count("number")):
        units = {spelling.unit for spelling in (worded | column.spellings).values()} - {""}
        is_regular = len({spelling.unit for spelling in worded.values()}) <= _FEW_WORDINGS
        # With several units they are more likely labels, as the sizes of packs are.
        are_amounts = len(units) <= 1 and any(s.power or not s.digits.isdigit() for s in worded.values())
        cell = column.quote(next(iter(worded)))
        note = column.note("like_numbers", "number", "text", cell=cell, unsettled=are_amounts, caution=True)
        return [note] if is_regular else []
    kind = max(TYPED_KINDS[:2], key=column.count)
    if 4 * column.count(kind) >= column.filled > 0 and 0 < len(texts) <= _FEW_WORDINGS:
        return [column.note(f"words_among.{kind}", kind, cell=column.quote(next(iter(texts))), caution=True)]
    return []


def _worded(column: TextColumn) -> dict[str, NumberSpelling]:
    """The shapes that are numbers only if what stands beside them is a unit."""
    shapes = [shape for shape in column.commonest("text") if "9" in shape or shape[0] == "0"]
    return {shape: found for shape in shapes if (found := number_spelling(shape, "words"))}


def _is_like_amount(shape: str, spelling: NumberSpelling) -> bool:
    """As "12 boxes", "5k" and "<0.5" are, and "Room 12", "v1.10" and "30s" are not."""
    if shape.startswith("099"):  # A code, or a unit such as "000 hours".
        return False
    if spelling.is_prefixed:
        return bool(spelling.flag) or (spelling.is_like_money and " " in shape)
    return bool(spelling.power) or not spelling.digits.isdigit() or shape[spelling.span[1]].isspace()


def _is_like_date(shape: str) -> bool:
    if re.fullmatch(_PERIOD, shape) or re.match(rf"(?:\S+ )?(?:{_DATE})", shape):
        return True
    words = re.findall(r"[^\W\d]{3,}", shape.lower())
    return "9" in shape and 0 < len(words) <= 3 and any(map(common_month, words))
