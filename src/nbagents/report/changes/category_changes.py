"""New leaders, and categories that have come or gone."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbagents.language.expressions import called
from nbagents.language.formatting import format_items
from nbagents.language.values import ResultTable
from nbagents.records.results import Calculation
from nbagents.report.changes.figure_names import FigureNames
from nbagents.report.changes.paired_results import PairedResults
from nbagents.report.changes.printed_expressions import printed_nodes
from nbagents.report.document import Document
from nbagents.report.printing import print_value, shorten
from nbagents.verification.compare import SQL_TOLERANCE, same

MOST_LABELS, LONGEST_LABEL = 5, 60
_RANKINGS = ("top", "max", "rank")


@dataclass(frozen=True)
class NewLeader:
    table: str
    then: tuple[str, ...]
    now: tuple[str, ...]
    sentence: str


class CategoryChanges:
    def __init__(self, results: PairedResults, names: FigureNames, document: Document) -> None:
        self.results, self.names, self.phrases = results, names, names.phrases
        self.ranked = _ranked_columns(document)
        # A recipe has tables for its own use, whose keys mean nothing to a reader.
        self.tables = {
            name: pair
            for name in dict.fromkeys([*(table for table, _ in self.ranked), *results.now.results])
            if name in results.now.results
            and (kept := results.now.results[name]).is_prominent
            and (not kept.recipe or any(table == name for table, _ in self.ranked))
            and (pair := results.comparable(name))
            and pair[1].is_frame
        }

    def leaders(self) -> list[NewLeader]:
        """By each column that the text ranks, or else by a table's first."""
        found: dict[tuple[tuple[str, ...], ...], NewLeader] = {}
        for name, (old, new) in self.tables.items():
            if any(key.kind != "label" for key in new.keys):
                continue
            amounts = [field.name for field in new.fields if field.kind == "number" and not field.is_key]
            first = amounts[:1] if len(new.keys) == 1 else []
            for column in [c for table, c in self.ranked if table == name and c in amounts] or first:
                then, now = (self._leaders(name, side, column) for side in (old, new))
                if then and now and set(then) != set(now):
                    sentence = self._leader_sentence(self.names.of_column(name, column), then, now)
                    found.setdefault((then, now, (name,)), NewLeader(name, then, now, sentence))
        return list(found.values())

    def comings_and_goings(self) -> Iterator[str]:
        """Each label is named once. It is said of the table, which may hold only the first few."""
        told: set[tuple[str, str]] = set()
        for name, (old, new) in self.tables.items():
            for position in (n for n, key in enumerate(new.keys) if key.kind == "label"):
                then, now = (
                    dict.fromkeys(key[position] for key in self._keys(name, side)) for side in (old, new)
                )
                for phrase, own, other in (("appeared", now, then), ("vanished", then, now)):
                    if labels := [x for x in own if x not in other and (phrase, x) not in told]:
                        told.update((phrase, label) for label in labels)
                        what = self.results.in_words(name)
                        yield self.phrases[phrase].format(what=what, labels=self.listed(labels))

    def listed(self, labels: Sequence[str]) -> str:
        shown = list(labels[:MOST_LABELS])
        if more := len(labels) - len(shown):
            shown.append(self.phrases["more"].format(count=more))
        return format_items(shown, self.names.language)

    def _keys(self, name: str, calculation: Calculation) -> list[list[str]]:
        table = ResultTable(name, calculation)
        columns = [table.column(key.name).values for key in calculation.keys]
        return [
            [shorten(print_value(part, self.names.language), LONGEST_LABEL) for part in key]
            for key in zip(*columns, strict=True)
        ]

    def _leaders(self, name: str, calculation: Calculation, column: str) -> tuple[str, ...]:
        if not (calculation.keys and (table := ResultTable(name, calculation)).find_field(column)):
            return ()
        cells = [value.cell for value in table.column(column).values]
        best = max((cell for cell in cells if isinstance(cell, int | float)), default=None)
        rows = zip(self._keys(name, calculation), cells, strict=True)
        return tuple(
            " / ".join(key) for key, cell in rows if best is not None and same(cell, best, SQL_TOLERANCE)
        )

    def _leader_sentence(self, what: str, then: Sequence[str], now: Sequence[str]) -> str:
        return self.phrases["leader"].format(
            what=what,
            now=self.phrases["lead_shared" if now[1:] else "lead"].format(labels=self.listed(now)),
            then=self.phrases["led_shared" if then[1:] else "led"].format(labels=self.listed(then)),
        )


def _ranked_columns(document: Document) -> list[tuple[str, str]]:
    """The tables and columns whose leader the text prints, in its order."""
    found = []
    for node in (node for node in printed_nodes(document) if called(node) in _RANKINGS):
        match node:
            case ast.Call(args=[ast.Attribute(ast.Name(table), column), *_]):
                found.append((table, column))
            case ast.Call(args=[ast.Subscript(ast.Name(table), ast.Constant(str() as column)), *_]):
                found.append((table, column))
    return list(dict.fromkeys(found))
