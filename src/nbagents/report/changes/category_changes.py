"""New leaders, and categories that have come or gone."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from nbagents.language.expression_syntax import called
from nbagents.language.formatting import format_items
from nbagents.language.period_values import period_value
from nbagents.language.values import ResultTable, Unavailable, Value
from nbagents.records.editions import Edition
from nbagents.records.results import Calculation
from nbagents.report.changes.edition_results import evaluated
from nbagents.report.changes.figure_names import FigureNames, Unnamed
from nbagents.report.changes.paired_results import PairedResults
from nbagents.report.changes.printed_expressions import printed_nodes
from nbagents.report.document import Document
from nbagents.report.printing import print_value, shorten

MOST_LABELS, LONGEST_LABEL = 5, 60


@dataclass(frozen=True)
class NewLeader:
    then: tuple[str, ...]
    now: tuple[str, ...]
    sentence: str


class CategoryChanges:
    def __init__(self, results: PairedResults, names: FigureNames, document: Document) -> None:
        self.results, self.names, self.phrases = results, names, names.phrases
        rankings = (node for node in printed_nodes(document) if called(node) in ("top", "max", "rank"))
        columns = (node.args[0] for node in rankings if isinstance(node, ast.Call) and node.args)
        self.ranked = list({ast.dump(column): column for column in columns if self._ranks(column)}.values())
        self.ranked_tables = [n.id for c in self.ranked for n in ast.walk(c) if isinstance(n, ast.Name)]
        # A recipe has tables for its own use, whose keys mean nothing to a reader.
        self.tables = {
            name: pair
            for name in dict.fromkeys([*self.ranked_tables, *results.now.results])
            if (kept := results.now.results.get(name))
            and kept.is_prominent
            and (not kept.recipe or name in self.ranked_tables)
            and (pair := results.comparable(name))
            and pair[1].is_frame
            and not results.is_of_the_past(name)
        }

    def _ranks(self, column: ast.expr) -> bool:
        """A recipe's `place` only puts periods in order, and the latest is no leader."""
        match column:
            case ast.Attribute(ast.Name(name), "place") if kept := self.results.now.results.get(name):
                return not kept.recipe
        return True

    def leaders(self) -> list[NewLeader]:
        """By each column that the text ranks, and by the first of any other table of categories."""
        columns = [*self.ranked]
        for name, (_, table) in self.tables.items():
            amounts = [field.name for field in table.fields if field.kind == "number" and not field.is_key]
            if amounts and len(table.keys) == 1 and name not in self.ranked_tables:
                columns.append(ast.Attribute(ast.Name(name), amounts[0]))
        found: dict[object, NewLeader] = {}
        for column in map(self.names.pinned, columns):
            top = ast.Call(ast.Name("top"), [column], [])
            then, now = (evaluated(side, top) for side in (self.results.before, self.results.after))
            old, new = self._categories(then), self._categories(now)
            if (
                old
                and new
                and set(old) != set(new)
                and isinstance(now, Value)
                and not self._is_old_news(column)
            ):
                with suppress(Unnamed):
                    sentence = self._leader_sentence(self.names.of(column), old, new)
                    found.setdefault((old, new, now.sources), NewLeader(old, new, sentence))
        return list(found.values())

    def comings_and_goings(self) -> Iterator[str]:
        """Each label is named once. It is said of the table, which may hold only the first few."""
        told: set[tuple[str, str]] = set()
        for name, (old, new) in self.tables.items():
            then, now = self._labels(name, old, self.results.then), self._labels(name, new, self.results.now)
            for key in (key for key in now if key in then):
                for phrase, own, other in (("appeared", now, then), ("vanished", then, now)):
                    if labels := [x for x in own[key] if x not in other[key] and (phrase, x) not in told]:
                        told.update((phrase, label) for label in labels)
                        what = self.results.in_words(name)
                        yield self.phrases[phrase].format(what=what, labels=self.listed(labels))

    def listed(self, labels: Sequence[str]) -> str:
        shown = list(labels[:MOST_LABELS])
        if more := len(labels) - len(shown):
            shown.append(self.phrases["more"].format(count=more))
        return format_items(shown, self.names.language)

    def _is_old_news(self, column: ast.expr) -> bool:
        """Whether it is about the period before, so that the last report has told of it."""
        names = [
            n.id for n in ast.walk(column) if isinstance(n, ast.Name) and n.id in self.results.now.results
        ]
        if names and all(map(self.results.is_of_the_past, names)):
            return True
        match column:
            case ast.Attribute(ast.Name(name), field):
                return self.results.has_moved_back(name, field)
            case ast.Subscript(ast.Name(name), ast.Constant(str(field))):
                return self.results.has_moved_back(name, field)
        return False

    def _labels(self, name: str, calculation: Calculation, edition: Edition) -> dict[str, dict[str, None]]:
        """For each key of categories. Of a table by period, only the reported period's rows count."""
        table, keys = ResultTable(name, calculation), calculation.keys
        for place in range(len(keys)) if edition.reported_period else ():
            with suppress(Unavailable):
                table = table.slice([*[None] * place, period_value(edition.period)])
                keys = [key for position, key in enumerate(keys) if position != place]
                break
        return {
            key.name: dict.fromkeys(map(self._printed, table.column(key.name).values))
            for key in keys
            if key.kind == "label"
        }

    def _categories(self, top: Value | Unavailable | None) -> tuple[str, ...]:
        """The best month is no leader."""
        leaders = (top.items or [top]) if isinstance(top, Value) else []
        return tuple(self._printed(leader) for leader in leaders if leader.kind == "label")

    def _printed(self, label: Value) -> str:
        return shorten(print_value(label, self.names.language), LONGEST_LABEL)

    def _leader_sentence(self, what: str, then: Sequence[str], now: Sequence[str]) -> str:
        return self.phrases["leader"].format(
            what=what,
            now=self.phrases["lead_shared" if now[1:] else "lead"].format(labels=self.listed(now)),
            then=self.phrases["led_shared" if then[1:] else "led"].format(labels=self.listed(then)),
        )
