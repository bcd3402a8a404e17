"""What a reader is told beside the figures: how they are defined, and the traps that they rest on."""

import re
from collections.abc import Iterable, Mapping

from nbagents.language.formatting import format_day, format_period, printable
from nbagents.language.phrases import phrases_for
from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.reporting_period import PERIOD_REFERENCE
from nbagents.records.semantics import EXTREME_ROWS, Lifting, Trap
from nbagents.report.document import Block, Document, spans_in
from nbagents.report.markdown import SHORT_WORDS
from nbagents.semantics.readings import about_columns, trap_in_words
from nbagents.semantics.traps.extreme_rows import without_figures
from nbagents.sources.names import MADE_UP
from nbagents.sources.reading_notes import in_words, phrase

_UNSHORTENED = "".join(rf"(?<!\b{word}\.)" for word in SHORT_WORDS)
DEFINITION_BREAK = re.compile(
    _UNSHORTENED + r"(?<=[^.\s]{2}\.)(?:(?<=[a-z]{5}\.)\s+|\s+(?=[^a-z]|\w*[_:]))|(?<=。)(?=.)"
)
"""Between the sentences of a definition. One may start with the name of a table or a column."""

MOST_GAPS = 5


def entries_in(blocks: Iterable[Block], ledger: Ledger) -> list[LedgerEntry]:
    """The calculations behind the values that these blocks print, in order."""
    names = dict.fromkeys(name for span in spans_in(blocks) for name in span.sources)
    return [ledger.entries[name] for name in names if name in ledger.entries]


def caveats_on(entries: Iterable[LedgerEntry], ledger: Ledger, document: Document) -> list[str]:
    """Each trap behind these calculations of a document, with what was done about it."""
    cited = [ledger.entries[name] for name in document.cited if name in ledger.entries]
    listing = [entry for entry in cited if entry.step.recipe and entry.step.recipe.name == EXTREME_ROWS]
    met: dict[int, tuple[Trap, set[Lifting]]] = {}  # A ledger's entries share the run's traps.
    for trap, lifting in (caveat for entry in entries for caveat in entry.caveats):
        met.setdefault(id(trap), (trap, set()))[1].add(lifting)
    caveats = []
    for trap, liftings in met.values():
        if trap.kind == EXTREME_ROWS and trap.column in _columns_behind(listing, trap.table):
            trap = without_figures(trap)  # The text gives verified ones.
        trap = about_columns(trap, _columns_behind(cited, trap.table))
        words = trap_in_words(trap, document.language, liftings=sorted(liftings))
        unnamed = in_words(phrase("seen.unnamed", column=r"\g<0>"), document.language)
        caveats.append(printable(MADE_UP.sub(unnamed, words)))
    return list(dict.fromkeys(caveats))


def rows_left_out(ledger: Ledger) -> str:
    """For the Auditor, since definitions don't repeat them: the rules for rows, and who does without."""
    kept: dict[str, list[str]] = {}
    for entry in ledger.entries.values():
        for trap, lifting in entry.caveats:
            if trap.key == "leave_out":
                names = kept.setdefault(f"{trap.table}: {in_words(trap.reading[0])}", [])
                names += [entry.name] if lifting else []
    return "\n".join(
        rule + (f" Not so in {', '.join(names)}." if names else "") for rule, names in kept.items()
    )


def _columns_behind(entries: Iterable[LedgerEntry], table: str) -> set[str]:
    return {name for entry in entries for name in entry.verdict.sources.get(table, ())}


def is_of_the_period(entry: LedgerEntry) -> bool:
    """Whether a figure is for the reporting period itself, and doesn't merely end with it."""
    return not {"", "start"}.isdisjoint(PERIOD_REFERENCE.findall(entry.calculation.definition))


def period_caveats(ledger: Ledger, cited: Mapping[str, str], language: str) -> list[str]:
    """For the first page: how the data lies around the period, and which figures reach past its end.

    `cited` has what to call each calculation that the report prints.
    """
    say = phrases_for(language, "periods")
    latest = sorted(ledger.gaps, key=lambda gap: gap.first, reverse=True)[:MOST_GAPS]
    gaps = [
        printable(
            say["gap"].format(
                table=gap.table,
                first=format_day(gap.first.isoformat(), language),
                last=format_day(gap.last.isoformat(), language),
            )
        )
        for gap in latest
    ]
    if not (ledger.uses_period and (period := ledger.period) and (seen := period.seen)):
        return gaps
    days = {"first": seen.first, "last": seen.last, "end": period.end}
    slots = {name: format_day(day.isoformat(), language) for name, day in days.items()}
    if seen.are_years:
        slots |= {"first": str(seen.first.year), "last": str(seen.last.year)}
    slots["period"] = format_period(period, language)
    slots["figures"] = ", ".join(
        called
        for name, called in cited.items()
        if name in ledger.entries and ledger.entries[name].verdict.counts_later_rows
    )
    holds = {
        "partly_covered": not period.is_whole,
        "later_rows" if period.is_stated else "partial_rest": period.has_later_rows,
        "counted_later": bool(slots["figures"]),
    }
    return [*gaps, *(printable(say[key].format_map(slots)) for key, is_so in holds.items() if is_so)]


def definition_of(entry: LedgerEntry) -> str:
    definition = entry.printed_definition or entry.calculation.definition
    return printable(re.sub(r"\{(\w+)\}", r"\1", definition)).strip()


def opening_sentence(entry: LedgerEntry) -> str:
    """The first sentence of a definition, which is written for a manager."""
    return sentences_of(entry)[0]


def sentences_of(entry: LedgerEntry) -> list[str]:
    """The sentences of a calculation's definition."""
    return DEFINITION_BREAK.split(definition_of(entry))
