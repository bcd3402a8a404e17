"""The tables at the end of a report: its assumptions, and the evidence behind each citation."""

import re
from collections.abc import Mapping

from nbagents.language.formatting import NO_VALUE, printable
from nbagents.language.phrases import phrases_for
from nbagents.language.readable_names import readable_name
from nbagents.language.values import Value
from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.run_state import RunState
from nbagents.report.caveats import sentences_of
from nbagents.report.cited_cells import CitedCells, in_full
from nbagents.report.document import Document, PrintedTable, Span, anchor_of
from nbagents.report.printing import print_value, shorten

_LONGEST_LIST = 200
_IDENTIFIER = re.compile(r"""(["“][^"”]*["”])|\b[^\W_]+(?:_[^\W_]+)+\b""")


def recorded_value(entry: LedgerEntry, language: str) -> str:
    """A single value or a list. Of a table, only what it is."""
    calculation, phrases = entry.calculation, phrases_for(language)
    if not entry.verdict.is_usable:
        return NO_VALUE
    if calculation.kind == "table" and not calculation.collection:
        return phrases["table"]
    if calculation.kind == "derived":
        return phrases["derived"]
    return shorten(in_full(Value.of(entry.name, calculation), language), _LONGEST_LIST)


class EvidenceTables:
    """`numbers` has the number of each calculation and assumption that is listed."""

    def __init__(
        self, document: Document, ledger: Ledger, state: RunState, numbers: Mapping[str, str]
    ) -> None:
        self.document, self.ledger, self.state, self.numbers = document, ledger, state, numbers
        self.phrases = phrases_for(state.language)
        self._said: set[str] = set()
        self._names = {column.name for table in state.tables for column in table.columns}
        self._names |= {field.name for entry in ledger.entries.values() for field in entry.calculation.fields}
        self._names |= {*ledger.entries, *document.assumptions, *(table.name for table in state.tables)}

    def assumptions(self) -> list[PrintedTable]:
        rows = {}
        for name, number in self.numbers.items():
            if assumption := self.document.assumptions.get(name):
                value = print_value(Value.assumed(assumption, name), self.state.language)
                rows[number] = [
                    [Span(printable(assumption.definition))],
                    [_value(value, name), _value(f" ({self.phrases[assumption.kind]})", name, is_quiet=True)],
                ]
        return self._grid(rows)

    def evidence(self) -> list[PrintedTable]:
        cited, rows = CitedCells(self.document, self.ledger, self.state), {}
        for name, number in self.numbers.items():
            if entry := self.ledger.entries.get(name):
                step = self.phrases["step"].format(number=entry.step.number).replace(" ", "\xa0")
                about = [Span(f"{self._definition(entry)} "), Span(step, "quiet")]
                is_grid = entry.calculation.kind == "table" and not entry.calculation.collection
                cells, exhibits = cited.of(name) if is_grid and entry.verdict.is_usable else ("", "")
                about += [Span("\n"), Span(cells, "plain", "value", origin=name)] if cells else []
                value = [
                    _value(exhibits or ("" if cells else recorded_value(entry, self.state.language)), name)
                ]
                if (status := entry.verdict.status) != "verified":
                    value.append(_value(f"\n{self.phrases[status]}", name, is_quiet=True))
                rows[number] = [about, [span for span in value if span.text]]
        return self._grid(rows)

    def _definition(self, entry: LedgerEntry) -> str:
        """What is shown and, the first time, what its measure is. The page and the workbook have the rest."""
        first, *later = sentences_of(entry)
        new = [first, *(sentence for sentence in later[:1] if sentence not in self._said)]
        self._said.update(new)
        text = " ".join(new).replace("。 ", "。")
        return _IDENTIFIER.sub(lambda found: self._in_words(found, entry), text)

    def _in_words(self, found: re.Match[str], entry: LedgerEntry) -> str:
        """A name is written as words. A quoted label is data, and stays as it is."""
        name = found[0]
        if name not in self._names:
            return name
        words = readable_name(name)
        if found.start() and name.islower() and not words[:2].isupper():
            words = words[0].lower() + words[1:]
        return f"{words} [{self.numbers[name]}]" if name in self.numbers and name != entry.name else words

    def _grid(self, rows: dict[str, list[list[Span]]]) -> list[PrintedTable]:
        header = [[Span(self.phrases[name])] for name in ("number", "definition", "value")]
        cells = [header, *([[Span(number)], *row] for number, row in rows.items())]
        return [PrintedTable(cells, [False, False, True], anchors=list(map(anchor_of, rows)))] if rows else []


def _value(text: str, name: str, *, is_quiet: bool = False) -> Span:
    return Span(text, "quiet" if is_quiet else "plain", "value", origin=name)
