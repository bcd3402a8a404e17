"""Saves a step's checks, runs them, and writes the verdicts."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path

from nbagents.errors import BadCheck
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Cell, Check, Field, Verdict
from nbagents.records.run_state import RunState
from nbagents.records.semantics import Metric
from nbagents.settings import Settings
from nbagents.sources.seams import Backend
from nbagents.sources.snapshots.duckdb_sql import parquet, quoted
from nbagents.verification.binding import (
    Binding,
    check_file,
    cutoff_of,
    definition_digest,
    load_verdicts,
    save_verdicts,
)
from nbagents.verification.check_engine import CheckEngine, CheckEngines, open_engine
from nbagents.verification.check_views import CheckView, CheckViews, NoCheck, source_columns
from nbagents.verification.compare import (
    PYTHON_TOLERANCE,
    SQL_TOLERANCE,
    Difference,
    differences,
    differing_cells,
)
from nbagents.verification.compare_derived import derived_differences
from nbagents.verification.meaning_guard import objections, unfair_comparisons
from nbagents.verification.metric_rules import require_metrics
from nbagents.verification.period_view import READ_THE_VIEW, names_period
from nbagents.verification.query_rules import joins_tables
from nbagents.verification.seals import Seals
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.runner import ScriptRunner
from nbagents.workspace.scope import Scope
from nbagents.workspace.storage import read_utf8, write_atomically

PLACES_KEPT = 12
EXAMPLES_OF_A_COLUMN = 3


@dataclass(frozen=True)
class Checker:
    """Keeps and runs the checks of one run."""

    folder: RunFolder
    state: RunState
    settings: Settings
    runner: ScriptRunner
    stop: threading.Event
    backend: Backend

    @cached_property
    def seals(self) -> Seals:
        return Seals(self.folder, self.state, self.settings, self.backend)

    @cached_property
    def engines(self) -> CheckEngines:
        return CheckEngines(self.backend, self.settings, self.stop)

    @property
    def _defined_metrics(self) -> dict[str, Metric]:
        """Those that somebody defined. One that code proposed gives way to the request."""
        state = self.state
        named = {
            name
            for part in (state.stated_in_file, state.stated, state.suggested)
            for name in part.get("metrics", {})
        }
        return {name: metric for name, metric in state.semantics.metrics.items() if name in named}

    def save(self, step: Step, checks: dict[str, Check]) -> None:
        """Binds each check to the definition that it was written for."""
        verdicts = load_verdicts(self.folder, step)
        for calculation in self.folder.output(step.number).calculations:
            if (check := checks.get(calculation.name)) is None:
                continue
            verdict = Verdict(status="unchecked", definition_digest=definition_digest(calculation))
            path = self.folder.checks(step.number) / f"{calculation.name}.{check.kind}"
            for suffix in (".sql", ".py"):
                path.with_suffix(suffix).unlink(missing_ok=True)
            if check.kind == "none":
                verdict.reason, verdict.excuse = check.text, check.excuse
            else:
                write_atomically(path, check.text.strip() + "\n")
                verdict.check = self.folder.relative(path)
            verdicts[calculation.name] = verdict
        save_verdicts(self.folder, step, verdicts)

    def stored(self, step: Step, name: str) -> Check:
        verdict = load_verdicts(self.folder, step)[name]
        if (path := check_file(self.folder, step, name, verdict)) is None:
            return Check("none", verdict.reason, verdict.excuse)
        return Check("py" if path.suffix == ".py" else "sql", read_utf8(path))

    def verify(self, step: Step) -> dict[str, Verdict]:
        """Runs all of a step's checks. One that can't run leaves its calculation stale."""
        stored, scope = load_verdicts(self.folder, step), Scope(self.folder, self.state, step)
        binding, verdicts, seal = Binding(scope), {}, self.seals.begin(step, "checks")
        with self.engines.borrowed() as engine:
            views = CheckViews(scope, self.backend, engine, self.runner)
            for calculation in scope.own.calculations:
                verdict = stored.get(calculation.name) or Verdict(status="unchecked")
                verdict.status, verdict.differing, verdict.uses = "unchecked", [], {}
                verdict.sources, verdict.objections = {}, []
                if verdict.definition_digest != definition_digest(calculation):
                    verdict.reason, verdict.excuse = "Its definition is new, and has no check yet.", None
                elif verdict.check:
                    self._judge(verdict, engine, views, scope, calculation)
                verdicts[calculation.name] = verdict
            self._hold_to_meaning(scope, verdicts, views)
            self._find_later_rows(scope, verdicts, engine)
        for calculation in scope.own.calculations:
            verdicts[calculation.name].digest = binding.of(calculation, verdicts[calculation.name])
        # A calculation that has gone keeps its check, in case it comes back.
        gone = {name: old.model_copy(update={"digest": ""}) for name, old in stored.items()}
        save_verdicts(self.folder, step, gone | verdicts)
        seal()
        return verdicts

    def both_sides(self, step: Step) -> dict[str, list[Difference]]:
        """What script and check gave where they disagree. It is never stored, so no model can come by it."""
        stored, scope = load_verdicts(self.folder, step), Scope(self.folder, self.state, step)
        disputed = {name for name, verdict in stored.items() if verdict.differing}
        if not (items := [item for item in scope.own.calculations if item.name in disputed]):
            return {}
        sides = {}
        with self.engines.borrowed() as engine:
            views = CheckViews(scope, self.backend, engine, self.runner)
            for item in items:
                with suppress(BadCheck):
                    view = views.of(step, item)
                    if item.kind == "derived":
                        files = [self.folder.derived(step.number, item.name), views.export(view.name)]
                        with open_engine(files, self.settings, self.stop) as referee:
                            sides[item.name] = _examples(referee, files, item, stored[item.name])
                    else:
                        rows = engine.execute(f"FROM {quoted(view.name)}")
                        sides[item.name] = list(differing_cells(item, rows, _tolerance(view)))
        return sides

    def _hold_to_meaning(self, scope: Scope, verdicts: dict[str, Verdict], views: CheckViews) -> None:
        """Disputes the calculations that go against the semantics."""
        step, dialect = scope.step, self.backend.dialect
        earlier = [
            v.sources
            for other in self.state.plan.ancestors(step)
            for v in load_verdicts(self.folder, other).values()
        ]
        # With no check to go by, a result may rest on all that its script read.
        reads = scope.own.reads
        read = source_columns(scope, reads.tables, earlier if reads.results else [])
        for verdict in verdicts.values():
            verdict.sources = verdict.sources or {name: sorted(columns) for name, columns in read.items()}
        fellows = [*earlier, *(verdict.sources for verdict in verdicts.values())]
        for item in scope.own.calculations:
            if not (verdict := verdicts[item.name]).is_usable:
                continue
            view = views.of(step, item) if verdict.status == "verified" else None
            # Only its check can tell an average from a test, so one that is yet to be written gets its turn.
            has_had_its_turn = verdict.definition_digest == definition_digest(item)
            queries, may_average = (view.queries, view.may_average) if view else ((), has_had_its_turn)
            # A recipe joins only along the semantics' own joins.
            has_join = step.author != "recipe" and any(joins_tables(sql, dialect.parser) for sql in queries)
            trips = partial(views.trips, step, item)
            verdict.objections = objections(
                scope,
                verdict.sources,
                trips,
                dialect,
                has_join=has_join,
                may_average=may_average,
                fits_a_mean=partial(views.fits_a_mean, step, item) if view else lambda _: False,
            )
            if item.kind != "derived" and step.author != "recipe":
                verdict.objections += unfair_comparisons(scope, verdict.sources, fellows)
            if verdict.objections:
                verdict.status, verdict.reason = "mismatch", " ".join(verdict.objections)

    def _find_later_rows(self, scope: Scope, verdicts: dict[str, Verdict], engine: CheckEngine) -> None:
        """Runs each check again without the rows after a stated period, to see if they made a difference."""
        cut = {} if scope.step.recipe else cutoff_of(self.state).tables
        as_of = CheckViews(scope, self.backend, engine, self.runner, as_of_period=True)
        for item in scope.own.calculations:
            verdict = verdicts[item.name]
            verdict.counts_later_rows = verdict.is_usable and bool(cut.keys() & verdict.sources.keys())
            if not verdict.counts_later_rows:
                continue
            try:
                view = as_of.of(scope.step, item)
                if item.kind == "derived":
                    rows = engine.execute(f"SELECT count(*) FROM {quoted(view.name)}")
                    verdict.counts_later_rows = rows[0][0] != item.row_count
                else:
                    rows = engine.execute(f"FROM {quoted(view.name)}")
                    verdict.counts_later_rows = bool(differences(item, rows, _tolerance(view)))
            except BadCheck:  # Only its definition is left to go by.
                verdict.counts_later_rows = not names_period(item, scope)

    def _judge(
        self, verdict: Verdict, engine: CheckEngine, views: CheckViews, scope: Scope, item: Calculation
    ) -> None:
        step = scope.step
        try:
            view = views.of(step, item)
            if names_period(item, scope) and not view.reads_period:
                raise BadCheck(READ_THE_VIEW)
            if step.author == "model" and not (step.as_asked or view.by_python or item.kind == "derived"):
                require_metrics(item, self._defined_metrics, view.queries, self.backend.dialect.parser)
            tolerance = _tolerance(view)
            if item.kind == "derived":
                files = [self.folder.derived(step.number, item.name), views.export(view.name)]
                # A second engine, because the one that runs checks may never open the Coder's files.
                with open_engine(files, self.settings, self.stop) as referee:
                    places = derived_differences(referee, files[0], files[1], tolerance)
                    if not places and item.row_count not in (None, _row_count(referee, files[1])):
                        places = ["the number of rows"]
            else:
                places = differences(item, engine.execute(f"FROM {quoted(view.name)}"), tolerance)
        except NoCheck as error:
            verdict.reason, verdict.excuse = str(error), error.excuse
        except BadCheck as error:
            verdict.status, verdict.reason = "stale", f"The check can't run. {error}"
        else:
            verdict.uses, verdict.differing, verdict.excuse = view.uses, places[:PLACES_KEPT], None
            verdict.sources = {name: sorted(columns) for name, columns in view.sources.items()}
            verdict.status = "mismatch" if places else "verified"
            verdict.reason = "The script and its independent check disagree." if places else ""


def _tolerance(view: CheckView) -> float:
    return PYTHON_TOLERANCE if view.by_python else SQL_TOLERANCE


def _row_count(engine: CheckEngine, file: Path) -> Cell:
    return engine.execute(f"SELECT count(*) FROM {parquet(file)}")[0][0]


def _examples(
    engine: CheckEngine, files: list[Path], item: Calculation, verdict: Verdict
) -> list[Difference]:
    """Of a derived table and its twin: their sizes, or a few values that only one of them holds."""
    ours, theirs = (_row_count(engine, file) for file in files)
    if ours != theirs:
        return [Difference("", Field(name="rows", kind="number"), ours, theirs)]
    examples = []
    for field in (field for field in item.fields if f"column {field.name}" in verdict.differing):
        column = f"round({quoted(field.name)}, 9)" if field.kind == "number" else quoted(field.name)
        sides = [f"SELECT {column} FROM {parquet(file)}" for file in files]
        only = [
            [row[0] for row in engine.execute(f"{a} EXCEPT ALL {b} ORDER BY 1 LIMIT {EXAMPLES_OF_A_COLUMN}")]
            for a, b in (sides, sides[::-1])
        ]
        examples += [Difference("", field, *pair) for pair in zip_longest(*only)]
    return examples
