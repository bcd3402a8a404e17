"""Runs stored checks on demand. Each becomes a view for the checks that build on it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.parquet as pq

from nbagents.records.plan import Step
from nbagents.records.results import Calculation
from nbagents.records.run_state import RunState
from nbagents.sources.snapshots.duckdb_sql import parquet, quoted
from nbagents.verification import python_check
from nbagents.verification.check_engine import Engine, literal
from nbagents.verification.compare import column_order
from nbagents.verification.query_rules import BadCheck, tables_read
from nbagents.verification.result_cells import MAX_ROWS
from nbagents.verification.verdicts import check_file, definition_digest, load_verdicts
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.runner import ScriptJob, ScriptRunner
from nbagents.workspace.storage import digest

if TYPE_CHECKING:
    from nbagents.sources.spark.cluster import Cluster


class NoCheck(BadCheck):
    """A calculation has no check for its present definition."""


@dataclass(frozen=True)
class View:
    name: str
    uses: list[str]
    by_python: bool
    """Whether a Python check fed it, directly or not."""


def calculations_in_reach(
    folder: RunFolder, state: RunState, step: Step
) -> dict[str, tuple[Step, Calculation]]:
    return {
        calculation.name: (owner, calculation)
        for owner in [*state.plan.ancestors(step), step]
        for calculation in folder.output(owner.number).calculations
    }


def assumptions_in_reach(folder: RunFolder, state: RunState, step: Step) -> dict[str, float]:
    owners = [*state.plan.ancestors(step), step]
    return {item.name: item.value for owner in owners for item in folder.output(owner.number).assumptions}


class Views:
    def __init__(
        self,
        engine: Engine,
        runner: ScriptRunner,
        folder: RunFolder,
        state: RunState,
        cluster: "Cluster | None",
    ) -> None:
        self._cluster = cluster
        self._engine, self._runner, self._folder, self._state = engine, runner, folder, state
        self._sources = {table.name: folder.snapshot(table.name) for table in state.tables if not table.spark}
        self._built: dict[str, View | BadCheck] = {}

    def of(self, step: Step, calculation: Calculation) -> View:
        name = f"{calculation.name}#{step.number}"
        if name not in self._built:
            self._built[name] = BadCheck(f"The check of {calculation.name} depends on itself.")
            try:
                self._built[name] = self._build(name, step, calculation)
            except BadCheck as error:
                self._built[name] = error
        built = self._built[name]
        if isinstance(built, BadCheck):
            raise built
        return built

    def export(self, view: View) -> Path:
        path = self._engine.scratch / f"{digest(view.name)}.parquet"
        if not path.exists():
            self._engine.execute(f"COPY {quoted(view.name)} TO {literal(path)} (FORMAT parquet)")
        return path

    def _build(self, name: str, step: Step, calculation: Calculation) -> View:
        verdict = load_verdicts(self._folder, step).get(calculation.name)
        path = verdict and check_file(self._folder, step, calculation.name, verdict)
        if not (verdict and path and path.is_file()) or verdict.definition_digest != definition_digest(
            calculation
        ):
            raise NoCheck(f"{calculation.name} has no check to build on.")
        if path.suffix == ".py":
            query, uses = self._run_python(step, calculation.name, path)
        else:
            query, uses = self._bind_sql(step, path.read_text(encoding="utf-8-sig"))
        given = list(self._engine.columns(query))
        names = [field.name for field in calculation.fields] or ["value"]
        picked = [given[position] for position in column_order(calculation, given)]
        selection = ", ".join(
            f"{quoted(old)} AS {quoted(new)}" for old, new in zip(picked, names, strict=True)
        )
        kind, limit = ("VIEW", "") if calculation.kind == "derived" else ("TABLE", f"LIMIT {MAX_ROWS + 1}")
        self._engine.execute(f"CREATE {kind} {quoted(name)} AS SELECT {selection} FROM ({query}) {limit}")
        by_python = path.suffix == ".py" or any(view.by_python for view in self._views(step, uses).values())
        return View(name, uses, by_python)

    def _views(self, step: Step, names: list[str]) -> dict[str, View]:
        reach = calculations_in_reach(self._folder, self._state, step)
        return {name: self.of(*reach[name]) for name in names if name in reach}

    def _bind_sql(self, step: Step, sql: str) -> tuple[str, list[str]]:
        reach = calculations_in_reach(self._folder, self._state, step)
        assumptions = assumptions_in_reach(self._folder, self._state, step)
        statement = re.sub(r";(\s*--[^\n]*)*\s*\Z", "", sql)
        if self._cluster:
            uses = tables_read(sql, "spark", [*self._cluster.views, *reach], assumptions)
            return self._run_on_spark(self._cluster, step, statement, uses), uses
        uses = tables_read(sql, self._engine.dialect, [*self._sources, *reach], assumptions)
        meanings = {name: f"SELECT {literal(value)}::DOUBLE AS value" for name, value in assumptions.items()}
        meanings |= {name: f"FROM {parquet(path)}" for name, path in self._sources.items()}
        meanings |= {name: f"FROM {quoted(view.name)}" for name, view in self._views(step, uses).items()}
        bindings = ", ".join(f"{quoted(name)} AS NOT MATERIALIZED ({meanings[name]})" for name in uses)
        return f"WITH {bindings} SELECT * FROM (\n{statement}\n)", uses

    def _run_on_spark(self, cluster: "Cluster", step: Step, statement: str, uses: list[str]) -> str:
        """DuckDB only holds the result, for the comparison and for the checks that build on it."""
        from nbagents.sources.spark.spark_checks import run_on_cluster

        earlier = {name: self.export(view) for name, view in self._views(step, uses).items()}
        assumptions = assumptions_in_reach(self._folder, self._state, step)
        columns = [column.name for table in self._state.tables for column in table.columns]
        script_ran = str(self._folder.records(step.number).stat().st_mtime_ns)
        result = run_on_cluster(cluster, statement, earlier, assumptions, columns, script_ran)
        path = self._engine.scratch / f"{digest(str(step.number), statement)}.parquet"
        pq.write_table(result, path)
        return f"FROM {parquet(path)}"

    def _run_python(self, step: Step, name: str, script: Path) -> tuple[str, list[str]]:
        code = script.read_text(encoding="utf-8-sig")
        # One script may check several calculations, and runs once for all of them.
        out = self._engine.scratch / digest(str(step.number), code)
        if not (out / "index.json").is_file():
            named = re.findall(r"""load\(\s*["'](\w+)["']""", code)
            inputs = self._sources | {
                key: self.export(view) for key, view in self._views(step, named).items()
            }
            harness = Path(python_check.__file__)
            arguments = [str(script), json.dumps({key: str(path) for key, path in inputs.items()}), str(out)]
            arguments += self._cluster.views if self._cluster else []
            job = ScriptJob(
                harness, [harness, script, *inputs.values()], [out], out.with_suffix(".txt"), arguments
            )
            if not (outcome := self._runner.run(job)).ok:
                raise BadCheck(outcome.error)
        index = json.loads((out / "index.json").read_text())
        if not index["loaded"]:
            raise BadCheck("Its result is a constant. Compute it from load(...).")
        if name not in index["names"]:
            raise BadCheck(f"check(load) returns no {name!r}.")
        result = out / f"{index['names'].index(name)}.parquet"
        return f"FROM {parquet(result)}", index["loaded"]
