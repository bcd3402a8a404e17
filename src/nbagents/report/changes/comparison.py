"""All that changed between two editions, the most important first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from nbagents.language.formatting import format_day, printable
from nbagents.language.phrases import phrases_for
from nbagents.records.editions import Edition
from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState
from nbagents.report.changes.category_changes import CategoryChanges, NewLeader
from nbagents.report.changes.edition_taking import edition_of
from nbagents.report.changes.figure_names import FigureNames
from nbagents.report.changes.moved_figures import MovedFigure, MovedFigures
from nbagents.report.changes.paired_results import PairedResults
from nbagents.report.changes.printed_expressions import shown_results
from nbagents.report.document import Document
from nbagents.report.printing import shorten
from nbagents.sources.personal.value_patterns import without_private

MOST_FIGURES, MOST_OF_A_KIND, LONGEST_QUOTE = 10, 4, 220


@dataclass(frozen=True)
class Comparison:
    """What changed, printed in the language of the report."""

    baseline: Edition
    language: str
    is_news: bool
    """Whether the data, the period or the version is another. Otherwise the run was only edited."""
    lead: str
    """What is compared with what."""
    periods: tuple[str, str] | None = None
    """Then and now, if they differ."""
    is_like_for_like: bool = False
    """Whether the data is the same or the period has moved on. Other data may cover any span."""
    meanings: list[str] = field(default_factory=list)
    """These come before the figures, which they explain."""
    figures: list[MovedFigure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    to_look_at: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.meanings or self.figures or self.notes or self.to_look_at)

    @property
    def header(self) -> list[str]:
        phrases = phrases_for(self.language, "changes")
        return [
            phrases["header.figure"],
            *(self.periods or (phrases["header.then"], phrases["header.now"])),
            phrases["header.change"],
        ]

    def without(self, told: "Comparison") -> "Comparison":
        """Less the changes that another comparison has told in the same words."""
        said = set(told.lines())
        rows = {(figure.name, figure.then, figure.now) for figure in told.figures}
        meanings, notes, to_look_at = (
            [line for line in lines if line.replace("\xa0", " ") not in said]
            for lines in (self.meanings, self.notes, self.to_look_at)
        )
        figures = [figure for figure in self.figures if (figure.name, figure.then, figure.now) not in rows]
        return replace(self, meanings=meanings, figures=figures, notes=notes, to_look_at=to_look_at)

    def lines(self) -> list[str]:
        """As plain text. There are none if nothing changed."""
        colon = phrases_for(self.language)["colon"]
        figures = [
            f"{figure.name}{colon}{figure.then} → {figure.now}"
            + (f" ({figure.change})" if figure.change else "")
            for figure in self.figures
        ]
        lines = [
            *([self.lead] if self.periods else []),
            *self.meanings,
            *figures,
            *self.notes,
            *self.to_look_at,
        ]
        return [line.replace("\xa0", " ") for line in lines]


class Comparer:
    """Compares a report, with the `findings` against it, with its earlier editions."""

    def __init__(
        self, document: Document, ledger: Ledger, state: RunState, findings: Sequence[Finding]
    ) -> None:
        self.document, self.ledger, self.state, self.findings = document, ledger, state, findings
        self.now = edition_of(document, ledger, state)
        self.phrases = phrases_for(state.language, "changes")

    def latest(self) -> Comparison | None:
        """What the latest refresh or revision changed."""
        return self._compare(earlier) if (earlier := self.state.earlier_edition) else None

    def standing(self) -> Comparison | None:
        """What the documents show.

        Mending a sentence or a script doesn't make June's report one about the mending: it is still set
        against May's, with June's figures as they now are. So is a revision that moves no figure.
        """
        if (latest := self.latest()) is None:
            return None
        earlier = latest.baseline
        if earlier.baseline is None or not earlier.has_same_data(self.now):
            return latest
        kept = self._compare(_in_language_of(self.now, earlier.baseline, earlier))
        if not kept.is_news:
            kept = replace(kept, lead=self.phrases["since.earlier_edit"])
        has_moved = bool(latest.figures or latest.meanings)
        if latest.is_news:
            return latest if has_moved or kept.baseline.has_same_data(self.now) else kept
        return latest if has_moved and not kept.is_news else kept

    def for_a_summary(self) -> list[Comparison]:
        """The latest, and then what the documents add about another period, other data or another version."""
        latest, standing = self.latest(), self.standing()
        if latest is None or standing is None:
            return []
        more = standing.without(latest)
        return [latest, more] if more.is_news and not more.is_empty else [latest]

    def _compare(self, then: Edition) -> Comparison:
        now, results = self.now, PairedResults(then, self.now, self.ledger, self.state)
        names = FigureNames(results)
        categories = CategoryChanges(results, names, self.document)
        leaders, labels = categories.leaders(), list(categories.comings_and_goings())
        figures, untold = self._figures(results, names, leaders)
        notes = [
            *self._few([leader.sentence for leader in leaders]),
            *self._few(labels),
            *self._insights(results),
            *self._results(results, categories),
        ]
        if untold and (then.has_same_data(now) or not (figures or notes)):
            notes.append(self._naming("also", list(map(results.in_words, untold)), categories))
        periods = results.periods
        return Comparison(
            baseline=then,
            language=now.language,
            is_news=results.is_revision or not then.has_same_data(now),
            lead=self._lead(then, periods),
            periods=periods,
            is_like_for_like=bool(periods) or then.data == now.data,
            meanings=[
                *self._queries(then),
                *(list(self._metrics(then)) or self._few(list(self._definitions(results)))),
            ],
            figures=figures,
            notes=notes,
            to_look_at=[*self._few(self._newly_withheld(then)), *self._few(self._doubted())],
        )

    def _lead(self, then: Edition, periods: tuple[str, str] | None) -> str:
        if periods:
            return self.phrases["since.period"].format(then=periods[0], now=periods[1])
        if then.data != self.now.data:
            return self.phrases["since.day" if self._queries(then) else "since.data"].format(
                day=format_day(then.created.isoformat(), self.now.language)
            )
        if then.version < self.now.version:
            return self.phrases["since.version"].format(version=then.version)
        return self.phrases["since.edit"]

    def _figures(
        self, results: PairedResults, names: FigureNames, leaders: list[NewLeader]
    ) -> tuple[list[MovedFigure], list[str]]:
        """The title's, the summary's, then other results'. Gives also those that differ and got no row."""
        moved, kept = MovedFigures(results, names), self.now.results
        figures = [
            *moved.of_assumptions(),
            *moved.in_summary([*self.document.blocks[:1], *self.document.summary]),
        ]
        told = {
            name
            for figure in figures
            for name in figure.sources
            if name in kept and kept[name].calculation.is_frame
        }
        changed = [name for name in self._for_readers() if results.differs(name)]
        others = sorted(
            (name for name in changed if name not in told),
            key=lambda name: (kept[name].calculation.importance != "high", not kept[name].is_prominent),
        )
        # New data moves nearly everything, while whatever an edit moves is worth knowing.
        takes_all = results.then.has_same_data(self.now) or not figures
        for name in others:
            # A recipe calls nearly all of its results high.
            is_headline = kept[name].calculation.importance == "high" and not kept[name].recipe
            if (takes_all or is_headline) and (figure := moved.of_result(name)):
                figures.append(figure)
        # A result that names the leader says what the line about its table says.
        led = {(leader.then, leader.now) for leader in leaders}
        unique: dict[tuple[str, ...], MovedFigure] = {}
        # A tile and a sentence may print one figure with different decimals.
        firsts = {f.expression: f for f in reversed(figures)}
        for each in (f for f in figures if f is firsts[f.expression] and ((f.then,), (f.now,)) not in led):
            # Two results often hold one figure. Only small counts and labels agree by chance.
            is_telling = sum(map(str.isdigit, each.then + each.now)) > 3
            unique.setdefault(("" if is_telling else each.name, each.then, each.now), each)
        shown = list(unique.values())[:MOST_FIGURES]
        told = {name for f in figures if f in shown or f not in unique.values() for name in f.sources}
        return shown, [name for name in changed if name not in told]

    def _for_readers(self) -> list[str]:
        """The results, less those that only decide what the text says. A recipe has many such statistics."""
        shown = shown_results(self.document, self.ledger)
        return [
            name
            for name, kept in self.now.results.items()
            if name in shown or not (kept.recipe or name in self.document.cited)
        ]

    def _queries(self, then: Edition) -> list[str]:
        edited = (name for name, query in self.now.queries.items() if then.queries.get(name, query) != query)
        return [self.phrases["query_edited"].format(name=printable(name)) for name in edited]

    def _metrics(self, then: Edition) -> Iterator[str]:
        for name, new in self.now.metrics.items():
            old, words = then.metrics.get(name), printable(name).replace("_", " ")
            if old is None or (old.means, old.sql) != (new.means, new.sql):
                # Where only the formula has changed, the words would say nothing.
                sides = [m.sql if old and old.means == new.means else m.means for m in (old or new, new)]
                was, now = (shorten(side, LONGEST_QUOTE).rstrip(".。") for side in sides)
                phrase = self.phrases["redefined" if old else "defined"]
                yield phrase.format(what=words[:1].upper() + words[1:], then=was, now=now)

    def _definitions(self, results: PairedResults) -> Iterator[str]:
        for name, old_name in (
            results.earlier_names.items() if results.then.language == self.now.language else ()
        ):
            old, new = results.earlier[name], self.now.results[name]
            if old.calculation.definition != new.calculation.definition and results.differs(name):
                was, now = results.in_earlier_words(old_name), results.in_words(name)
                yield self.phrases["reworded" if was != now else "refined"].format(then=was, now=now)

    def _insights(self, results: PairedResults) -> list[str]:
        if results.then.insights is None or self.now.insights is None:
            return []
        then, now = (
            {found.identity: found for found in side} for side in (results.then.insights, self.now.insights)
        )
        # A revision's text is written with the new findings in view.
        new = [
            self.phrases["found" if found.has_step or results.is_revision else "found_uncovered"].format(
                what=found.headline
            )
            for identity, found in now.items()
            if identity not in then
        ]
        gone = [
            self.phrases["not_found"].format(what=f.headline) for key, f in then.items() if key not in now
        ]
        return [*self._few(new), *self._few(gone)]

    def _results(self, results: PairedResults, categories: CategoryChanges) -> list[str]:
        """Those that have come, gone or fallen into dispute. A recipe's come and go with new data."""
        then, now = results.then, self.now
        own = {
            side: [
                name
                for name, kept in edition.results.items()
                if kept.is_prominent and (not kept.recipe or then.has_same_data(now))
            ]
            for side, edition in (("then", then), ("now", now))
        }
        paired = set(results.earlier_names.values())
        groups = {
            "disputed": [
                results.in_words(name)
                for name, kept in now.results.items()
                if not kept.is_usable and (name not in results.earlier or results.earlier[name].is_usable)
            ],
            "settled": [
                results.in_words(name)
                for name, old in results.earlier.items()
                if not old.is_usable and now.results[name].is_usable
            ],
            "added": [results.in_words(name) for name in own["now"] if name not in results.earlier],
            "dropped": [results.in_earlier_words(name) for name in own["then"] if name not in paired],
        }
        return [self._naming(phrase, names, categories) for phrase, names in groups.items() if names]

    def _naming(self, phrase: str, names: list[str], categories: CategoryChanges) -> str:
        quoted = [self.phrases["quoted"].format(text=name) for name in dict.fromkeys(names)]
        return self.phrases[phrase].format(names=categories.listed(quoted))

    def _newly_withheld(self, then: Edition) -> list[str]:
        passages = (passage for passage in self.now.withheld if passage not in then.withheld)
        return [self.phrases["withheld"].format(passage=shorten(text, LONGEST_QUOTE)) for text in passages]

    def _doubted(self) -> list[str]:
        kinds = phrases_for(self.now.language)
        doubts: dict[str, str] = {}
        for kind in ("false_claim", "carried_over"):
            for finding in self.findings:
                if finding.kind == kind and finding.quote:
                    doubts.setdefault(shorten(without_private(finding.quote), LONGEST_QUOTE), kinds[kind])
        return [self.phrases["look"].format(why=why, quote=quote) for quote, why in doubts.items()]

    def _few(self, lines: list[str]) -> list[str]:
        if len(lines) <= MOST_OF_A_KIND + 1:
            return lines
        return [*lines[:MOST_OF_A_KIND], self.phrases["more_alike"].format(count=len(lines) - MOST_OF_A_KIND)]


def _in_language_of(now: Edition, baseline: Edition, earlier: Edition) -> Edition:
    """A baseline whose definitions follow those of the `earlier` edition into another language."""
    if earlier.language == now.language:
        return baseline
    translated = {
        kept.calculation.definition: now.results[name].calculation.definition
        for name, kept in earlier.results.items()
        if name in now.results
    }
    baseline = baseline.model_copy(deep=True, update={"language": now.language})
    for kept in baseline.results.values():
        kept.calculation.definition = translated.get(kept.calculation.definition, kept.calculation.definition)
    return baseline
