"""What a run found, as the Reporter and the Auditor see it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.reporting_period import PERIOD_REFERENCE
from nbagents.records.results import IMPORTANCES
from nbagents.verification.shared_files import shown

# From the fullest form to the barest: rows of a table, and characters of a definition or a note.
_DETAIL = ((40, 1200), (15, 1200), (8, 400), (15, 200), (8, 120), (3, 80), (1, 40), (0, 0))
_FEWEST_LETTERS = 16
_SHORTENED = "Some rows and definitions are left out."
_Detail = tuple[int, int]
_Describe = Callable[[LedgerEntry, int, int], str]


def results_index(
    ledger: Ledger, *, limit: int = 5000, names: Sequence[str] | None = None, is_blind: bool = False
) -> str:
    """The results within `limit` tokens, but never without a high one; or those in `names`, whole.

    A blind index gives shapes, keys and definitions, and no value.
    """
    describe = _shape if is_blind else _entry
    ledger = replace(ledger, charts={}) if is_blind else ledger
    if names is not None:
        return "\n".join(
            _entry(ledger.entries[name], None, None) if name in ledger.entries else f"{name}: no such result"
            for name in names
        )
    # A derived table of format 1 has no count, and so nothing to print.
    entries = [
        entry
        for entry in ledger.entries.values()
        if entry.calculation.kind != "derived" or entry.calculation.row_count is not None
    ]
    # The less important results give up their detail first.
    for lesser, high in [
        *((detail, _DETAIL[min(place, 1)]) for place, detail in enumerate(_DETAIL)),
        *((_DETAIL[-1], detail) for detail in _DETAIL[2:]),
    ]:
        if _tokens(text := _index(ledger, entries, lesser, high, describe)) <= limit:
            return text
    ranked = sorted(entries, key=lambda entry: IMPORTANCES.index(entry.calculation.importance))
    leading = [entry for entry in ranked if entry.calculation.importance == "high"]
    kept = [describe(entry, 0, 0) for entry in leading]
    lines = [*_others(ledger, 0), *(describe(entry, 0, 0) for entry in ranked[len(leading) :])]
    room, left_out = limit - 30 - _tokens("\n".join(kept)), 0
    for line in lines:
        room -= _tokens(line + "\n")
        if room >= 0:
            kept.append(line)
        else:
            left_out += 1
    return "\n".join([*kept, f"({left_out} more are in all_results.txt.)"])


def _index(
    ledger: Ledger, entries: list[LedgerEntry], lesser: _Detail, high: _Detail, describe: _Describe
) -> str:
    lines, step, is_cut, said = [], None, False, list[str]()
    for entry in entries:
        if entry.step != step:
            step = entry.step
            lines.append(f"## {step.title}")
        rows, length = high if entry.calculation.importance == "high" else lesser
        sentences = re.split(r"(?<=[.!?]) (?=[^a-z])|(?<=。)", entry.calculation.definition)
        brief = " ".join(_unless_said(sentence, said) for sentence in sentences if sentence)
        entry = replace(entry, calculation=entry.calculation.model_copy(update={"definition": brief}))
        lines.append(line := describe(entry, rows, length))
        said += [sentence for sentence in sentences if sentence in line and sentence not in said]
        is_cut |= len(entry.calculation.rows) > rows or len(brief) > length
    return "\n".join([*lines, *_others(ledger, lesser[1]), *([_SHORTENED] if is_cut else [])])


def _unless_said(sentence: str, said: list[str]) -> str:
    """Definitions repeat each other's sentences. One that was `said` keeps only what tells it from others."""
    if sentence not in said:
        return sentence
    starts = (sentence[: space.start()] for space in re.finditer(" ", sentence))
    for start in (start for start in starts if len(start) >= _FEWEST_LETTERS):
        if sum(other.startswith(start) for other in said) == 1:
            return min(sentence, f"{start}… (as above).", key=len)
    return sentence


def _entry(entry: LedgerEntry, rows: int | None, length: int | None) -> str:
    calculation, status = entry.calculation, entry.verdict.status
    if status in ("mismatch", "stale"):
        return f"{entry.name}: {status}, so it can't be printed"
    definition = _cut(calculation.definition, length)
    about = (" (unchecked)" if status == "unchecked" else "") + (f": {definition}" if definition else "")
    if calculation.kind == "derived":
        return f"count({entry.name}) = {calculation.row_count}, the rows of a saved table{about}"
    if not calculation.is_frame:
        return f"{entry.name} = {shown(calculation, rows, digits=6)}{about}"
    header = "|".join(
        f"{f.name} ({'key' if f.is_key else f.unit})".removesuffix(" ()") for f in calculation.fields
    )
    body = shown(calculation, rows, digits=6).split("\n")[1:] or ["(no rows)"]
    return "\n".join([f"{entry.name}, a table{about}", header, *body])


def _shape(entry: LedgerEntry, rows: int, length: int) -> str:
    calculation, definition = entry.calculation, _cut(entry.calculation.definition, length)
    if not entry.verdict.is_usable:
        return f"{entry.name} can't be used"
    if calculation.kind == "derived":
        return f"count({entry.name}), the rows of a saved table: {definition}"
    if not calculation.is_frame:
        return (
            f"{entry.name} ({calculation.collection or calculation.unit or calculation.kind}): {definition}"
        )
    columns = []
    for place, field in enumerate(calculation.fields):
        # Sorted, since the rows' own order may give a ranking away.
        keys = sorted({str(row[place]) for row in calculation.rows}) if field.is_key else []
        if len(keys) > (most := 2 if field.kind == "date" else max(rows, 2)):
            keys[most - 1 : -1] = ["…"]
        # With no values to see, only its kind tells a column of 0 and 1 from one of yes and no.
        about = f"key: {', '.join(keys)}" if field.is_key else field.unit or field.kind
        columns.append(f"{field.name} ({about})")
    return f"{entry.name}, a table of {'|'.join(columns)}: {definition}"


def _others(ledger: Ledger, length: int) -> list[str]:
    usable = {name for name, e in ledger.entries.items() if e.verdict.is_usable}
    lines = [
        f"chart({name}): {_cut(f'{chart.title}. {chart.description}', max(length, 60))}"
        for name, chart in ledger.charts.items()
        if usable.issuperset(chart.shows)
    ]
    lines += [
        f"{a.kind} {name} = {a.value} {a.unit}: {a.definition}" for name, a in ledger.assumptions.items()
    ]
    if ledger.period and any(
        PERIOD_REFERENCE.search(e.calculation.definition) for e in ledger.entries.values()
    ):
        lines.append(f"period = {ledger.period.label}, the reporting period")
    lines += [f"Note: {_cut(note, max(3 * length, 200))}" for note in ledger.notes]
    return ["## Charts, assumptions and notes", *lines] if lines else []


def _cut(text: str, length: int | None) -> str:
    return text if length is None or len(text) <= length else text[:length] + ("…" if length else "")


def _tokens(text: str) -> float:
    """An estimate on the high side: figures and East Asian text take more tokens than English words."""
    return sum(
        0.25 if c.isascii() and (c.isalpha() or c == " ") else 0.7 if c.isascii() else 1.5 for c in text
    )
