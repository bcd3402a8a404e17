"""What every role works with."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from nbagents.agent import Models, shorten
from nbagents.events import RunUI
from nbagents.knowledge.memory import Memory
from nbagents.knowledge.skills import Skills
from nbagents.records.plan import Step
from nbagents.records.run_state import RunState
from nbagents.records.usage import Role
from nbagents.semantics.descriptions import describe
from nbagents.semantics.partial_periods import partial_periods
from nbagents.settings import Settings
from nbagents.sources.spark.mailbox import MOST_ROWS
from nbagents.team.prompting import prompt
from nbagents.team.tracker import Tracker
from nbagents.verification.checker import Checker
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.runner import ScriptOutcome, ScriptRunner
from nbagents.workspace.scripts import run_script

if TYPE_CHECKING:
    from nbagents.sources.spark.cluster import Cluster

TABLES_WITH_EDGES_SHOWN = 8


@dataclass
class RunContext:
    folder: RunFolder
    state: RunState
    settings: Settings
    ui: RunUI
    tracker: Tracker
    models: Models
    runner: ScriptRunner
    skills: Skills
    memory: Memory
    cluster: "Cluster | None" = None

    fell_back_to_plain: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether a question is put to the model as to a small one."""
        return (self.fell_back_to_plain or self.settings.tool_calls == "plain") and not self.state.on_spark

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.folder, self.state, self.settings, self.runner, self.ui.stop, self.cluster)

    @property
    def uses_model(self) -> bool:
        return self.settings.has_model and self.state.mode != "standard"

    @property
    def readable(self) -> list[Path]:
        """What any role but the Validator may page through."""
        return [self.folder.clue_overflow, *self.skills.folders]

    def run(self, step: Step) -> ScriptOutcome:
        return run_script(self.runner, self.folder, step, self.skills.folders)

    def on_spark(self, name: str) -> str:
        """What to add to a role's prompt when the tables are on a cluster."""
        return "\n\n" + prompt(f"{name}_on_spark", rows=f"{MOST_ROWS:,}") if self.cluster else ""

    def room(self, role: Role, wanted: int, share: float) -> int:
        """Tokens for one part of a message: as wanted, or less on a small window."""
        return min(wanted, int(self.models.window(role) * share))

    def request(self) -> str:
        earlier = "".join(f"Earlier: {shorten(text, 200)}\n" for text in self.state.earlier_requests[-3:])
        now = self.models.offload_request(self.state.request)
        return f"{earlier}{'Now: ' if earlier else ''}{now}\n{self.state.clarification}"

    def profile(self, role: Role, focus: str = "", wanted: int = 1500) -> str:
        tables = describe(self.state.tables, focus=focus, limit=self.room(role, wanted, 0.2))
        parameters = [
            f"kit.parameter({name!r}) = {shorten(json.dumps(value, ensure_ascii=False), 150)}"
            for name, value in self.state.parameters.items()
        ]
        return "\n".join([tables, *self._partial_periods, *parameters])

    @cached_property
    def _partial_periods(self) -> list[str]:
        tables = self.state.tables[:TABLES_WITH_EDGES_SHOWN]
        return [line for table in tables for line in partial_periods(table, self.folder.snapshot(table.name))]
