"""Runs stored checks on demand. Each becomes a view for the checks that build on it."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from nbagents.errors import BadCheck
from nbagents.records.plan import Step
from nbagents.records.results import MAX_ROWS, Calculation, Excuse
from nbagents.semantics.cleaning import in_views
from nbagents.semantics.cutoff import Cutoff
from nbagents.sources.seams import Backend, CheckQuery
from nbagents.sources.snapshots.duckdb_sql import literal, parquet, quoted
from nbagents.verification import python_check
from nbagents.verification.averaging import python_may_average, sql_may_average
from nbagents.verification.binding import (
    check_file,
    cleaning_in,
    cutoff_in,
    cutoff_of,
    definition_digest,
    load_verdicts,
)
from nbagents.verification.check_engine import CheckEngine
from nbagents.verification.compare import column_order
from nbagents.verification.fitted_means import Halving, any_figure_halved, python_fits, sql_fits
from nbagents.verification.period_view import VIEW, period_in, view_sql
from nbagents.verification.probes import TRIPPED, Probe
from nbagents.verification.query_rules import columns_named, tables_read
from nbagents.workspace.runner import ScriptJob, ScriptRunner
from nbagents.workspace.scope import Scope
from nbagents.workspace.storage import digest, read_utf8

Uses = dict[str, list[str]]


class NoCheck(BadCheck):
    """A calculation has no check for its present definition, so neither has one that builds on it."""

    def __init__(self, name: str, excuse: Excuse | None = None) -> None:
        super().__init__(f"{name} has no check to build on.")
        self.excuse = excuse


@dataclass(frozen=True)
class CheckView:
    name: str
    uses: Uses
    by_python: bool
    """Whether a Python check fed it, directly or not."""
    sources: dict[str, set[str]]
    """The source tables and columns behind it."""
    queries: tuple[str, ...]
    """Its SQL, and that of the checks behind it."""
    reads_period: bool
    """Whether it, or a check behind it, reads the period's view."""
    may_average: bool
    """Whether it, or a check behind it, may add up or average. A statistical test need not."""
    fits: bool
    """Whether it, or a check behind it, fits a model."""


class CheckViews:
    """The results of the checks within one step's reach, each computed at most once."""

    def __init__(
        self,
        scope: Scope,
        backend: Backend,
        engine: CheckEngine,
        runner: ScriptRunner,
        probe: Probe | None = None,
        *,
        as_of_period: bool = False,
        halving: Halving | None = None,
    ) -> None:
        """With `as_of_period`, no check sees a row after the end of the stated period."""
        self._as_of_period, self._halving = as_of_period, halving
        self._scope, self._folder, self._state = scope, scope.folder, scope.state
        self._backend, self._engine, self._runner, self._probe = backend, engine, runner, probe
        self._built: dict[str, CheckView | BadCheck] = {}
        self._probed: dict[Probe, CheckViews] = {}
        self._halved: dict[Halving, CheckViews] = {}

    def trips(self, step: Step, calculation: Calculation, probe: Probe) -> bool | None:
        """Whether a probe trips on a calculation's check. None if the check can't be run under it."""
        if probe not in self._probed:
            self._probed[probe] = CheckViews(self._scope, self._backend, self._engine, self._runner, probe)
        try:
            view = self._probed[probe].of(step, calculation)
            self._engine.execute(f"SELECT count(COLUMNS(*)) FROM {quoted(view.name)}")
        except BadCheck as error:
            return True if TRIPPED in str(error) else None
        return False

    def fits_a_mean(self, step: Step, calculation: Calculation, probe: Probe) -> bool:
        """Whether a check takes a mean of the probe's column from a model. In doubt, it does."""
        if calculation.kind == "derived" or not self.of(step, calculation).fits:
            return False
        if (halving := Halving(probe.table, probe.column)) not in self._halved:
            self._halved[halving] = CheckViews(
                self._scope, self._backend, self._engine, self._runner, halving=halving
            )
        try:
            before, after = (
                self._engine.execute(f"FROM {quoted(views.of(step, calculation).name)}")
                for views in (self, self._halved[halving])
            )
        except BadCheck:
            return True
        return any_figure_halved(before, after, len(calculation.keys))

    def of(self, step: Step, calculation: Calculation) -> CheckView:
        name = f"{calculation.name}#{step.number}" + (f"#{digest(repr(self._probe))}" if self._probe else "")
        name += "#as_of" if self._as_of_period else ""
        name += f"#{digest(*self._halving)}" if self._halving else ""
        if name not in self._built:
            self._built[name] = BadCheck(f"The check of {calculation.name} depends on itself.")
            try:
                self._built[name] = self._build(name, Scope(self._folder, self._state, step), calculation)
            except BadCheck as error:
                self._built[name] = error
        if isinstance(built := self._built[name], BadCheck):
            raise built
        return built

    def export(self, view: str) -> Path:
        """Saves a view as Parquet."""
        path = self._engine.scratch / f"{digest(view)}.parquet"
        if not path.exists():
            self._engine.execute(f"COPY {quoted(view)} TO {literal(path)} (FORMAT parquet)")
        return path

    def _build(self, name: str, scope: Scope, calculation: Calculation) -> CheckView:
        verdict = load_verdicts(self._folder, scope.step).get(calculation.name)
        if not verdict or verdict.definition_digest != definition_digest(calculation):
            raise NoCheck(calculation.name)
        path = check_file(self._folder, scope.step, calculation.name, verdict)
        if path is None or not path.is_file():
            raise NoCheck(calculation.name, None if path else verdict.excuse)
        queries = () if path.suffix == ".py" else (_without_ending(read_utf8(path)),)
        if self._probe and not queries:
            raise BadCheck("A check in Python can't be probed.")
        query, uses = (
            self._run_sql(scope, *queries) if queries else self._run_python(scope, calculation.name, path)
        )
        if calculation.kind != "derived":  # Kept first, so that it is planned only once.
            self._engine.create("TABLE", f"{name}#rows", f"FROM ({query}) LIMIT {MAX_ROWS + 1}")
            query = f"FROM {quoted(name + '#rows')}"
        given = list(self._engine.columns(query))
        names = [field.name for field in calculation.fields] or ["value"]
        picked = [given[position] for position in column_order(calculation, given)]
        selection = ", ".join(
            f"{quoted(old)} AS {quoted(new)}" for old, new in zip(picked, names, strict=True)
        )
        self._engine.create("VIEW", name, f"SELECT {selection} FROM ({query})")
        behind = list(self._views(scope, uses).values())
        by_python = not queries or any(view.by_python for view in behind)
        sources = source_columns(scope, uses, [view.sources for view in behind])
        queries_behind = (query for view in behind for query in view.queries)
        reads_period = VIEW in uses or any(view.reads_period for view in behind)
        if queries:
            parser = self._backend.dialect.parser
            may_average, fits = sql_may_average(queries[0], parser), sql_fits(queries[0], parser)
        else:
            code = read_utf8(path)
            may_average, fits = python_may_average(code, _data_names(scope)), python_fits(code)
        may_average |= any(view.may_average for view in behind)
        fits |= any(view.fits for view in behind)
        return CheckView(
            name, uses, by_python, sources, (*queries, *queries_behind), reads_period, may_average, fits
        )

    def _cutoff(self, scope: Scope) -> Cutoff:
        return cutoff_of(self._state) if self._as_of_period else cutoff_in(scope)

    def _views(self, scope: Scope, names: Iterable[str]) -> dict[str, CheckView]:
        reach = scope.calculations
        return {name: self.of(*reach[name]) for name in names if name in reach}

    def _run_sql(self, scope: Scope, sql: str) -> tuple[str, Uses]:
        columns = _columns_in(scope)
        dialect, assumptions, period = self._backend.dialect, scope.assumptions, period_in(scope)
        constants = [*assumptions, *([VIEW] if period else [])]
        names, named = (
            tables_read(sql, dialect.parser, columns, constants),
            columns_named(sql, dialect.parser),
        )
        views = {name: view for name in names if name in scope.tables and (view := self._rows(scope, name))}
        views |= {VIEW: view_sql(period)} if period and VIEW in names else {}
        sql = self._probe.watching(sql, dialect) if self._probe else sql
        sql = in_views(sql, views, self._state.semantics, dialect)
        check = CheckQuery(
            sql=self._cutoff(scope).around(sql, dialect),
            assumptions={name: assumptions[name].value for name in names if name in assumptions},
            earlier={name: view.name for name, view in self._views(scope, names).items()},
            export=self.export,
            scratch=self._engine.scratch,
            occasion=str(self._folder.records(scope.step.number).stat().st_mtime_ns),
        )
        uses = {
            name: [column for column in columns.get(name, []) if column.lower() in named] for name in names
        }
        return self._backend.run_check(check), uses

    def _rows(self, scope: Scope, name: str) -> str:
        """The query for a source table as a check sees it. Empty if that is the table itself."""
        cleaning, dialect = cleaning_in(scope, name), self._backend.dialect
        if self._halving and self._halving.table == name:
            return self._halving.view(scope.tables[name], cleaning.sql(dialect), dialect)
        if self._probe is None:
            return cleaning.sql(dialect) if cleaning else ""
        measures = self._state.semantics.of(name).measures
        return self._probe.view(scope.tables[name], cleaning.sql(dialect), measures, dialect)

    def _run_python(self, scope: Scope, name: str, script: Path) -> tuple[str, Uses]:
        # One script may check several calculations, and runs once for all of them.
        occasion = f"{scope.step.number} {self._as_of_period} {self._halving}"
        out = self._engine.scratch / digest(occasion, read_utf8(script))
        if not (out / "index.json").is_file():
            self._run_harness(scope, script, out)
        index = json.loads((out / "index.json").read_text())
        if not index["uses"].keys() - {VIEW, *scope.assumptions}:
            raise BadCheck("Its result is a constant. Compute it from load(...).")
        if name not in index["names"]:
            raise BadCheck(f"check(load) returns no {name!r}.")
        return "FROM " + parquet(out / f"{index['names'].index(name)}.parquet"), index["uses"]

    def _run_harness(self, scope: Scope, script: Path, out: Path) -> None:
        """Runs it again with each view that it turns out to load."""
        harness, inputs_file, wanted = Path(python_check.__file__), out.with_suffix(".json"), out / "wanted"
        inputs = python_check.CheckInputs(
            tables=self._state.tables,
            snapshots=self._folder.data,
            semantics=self._state.semantics,
            kept={name: scope.kept(name) for name in scope.tables},
            period=period_in(scope),
            assumptions={name: assumed.value for name, assumed in scope.assumptions.items()},
            is_cut_off=bool(self._cutoff(scope).tables),
            halved=dict([self._halving] if self._halving else []),
        )
        while True:
            inputs_file.write_text(inputs.model_dump_json(), encoding="utf-8")
            readable = [script, inputs_file, *self._backend.files(), *inputs.views.values()]
            arguments = [str(script), str(inputs_file), str(out)]
            outcome = self._runner.run(
                ScriptJob(harness, readable, [out], out.with_suffix(".txt"), arguments)
            )
            name = wanted.read_text(encoding="utf-8") if wanted.is_file() else ""
            if name not in scope.calculations or name in inputs.views:
                break
            inputs.views[name] = self.export(self.of(*scope.calculations[name]).name)
        if not outcome.ok:
            raise BadCheck(outcome.error)


def source_columns(
    scope: Scope, uses: Mapping[str, Iterable[str]], behind: Iterable[Mapping[str, Iterable[str]]] = ()
) -> dict[str, set[str]]:
    """The source tables and columns among `uses`, and those `behind` the results that it names."""
    sources: dict[str, set[str]] = {}
    for name, columns in (
        item for each in (uses, *behind) for item in each.items() if item[0] in scope.tables
    ):
        sources.setdefault(name, set()).update(columns)
    # A column keeps its name through derived tables.
    passed_on = {column for name, columns in uses.items() if name not in scope.tables for column in columns}
    for name, found in sources.items():
        found.update(passed_on.intersection(column.name for column in scope.tables[name].columns))
    return sources


def _columns_in(scope: Scope) -> dict[str, list[str]]:
    """The columns of each table and result that a check can read."""
    columns = {name: [field.name for field in item.fields] for name, (_, item) in scope.calculations.items()}
    return columns | {name: [column.name for column in table.columns] for name, table in scope.tables.items()}


def _data_names(scope: Scope) -> set[str]:
    return {name for table, columns in _columns_in(scope).items() for name in (table, *columns)}


def _without_ending(sql: str) -> str:
    return re.sub(r";(\s*--[^\n]*)*\s*\Z", "", sql)
