"""run.json"""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, JsonValue

from nbagents.records.plan import Plan
from nbagents.records.tables import Table
from nbagents.records.usage import ModelCall, Role

FORMAT_VERSION = 1

Mode = Literal["report", "question", "standard"]
RunStatus = Literal["new", "waiting", "running", "stopped", "failed", "cancelled", "finished"]
Stage = Literal["routing", "planning", "review", "analysis", "follow_up", "writing", "auditing", "done"]


class HandOff(BaseModel):
    role: Role
    step: int | None = None
    status: Literal["done", "failed"] = "done"
    completed_tasks: list[str] = []
    key_insights: list[str] = []
    generated_files: list[str] = []


class SharedState(BaseModel):
    """All that the agents share."""

    messages: HandOff | None = None
    """The last hand-off."""
    clues: list[HandOff] = []
    full_plan: Plan = Plan()
    history: list[str] = []


class RunState(BaseModel):
    format_version: int = FORMAT_VERSION
    created: datetime
    request: str = ""
    """Empty for the standard analysis."""
    clarification: str = ""
    """What the user added: the answer to a question, and feedback on the plan."""
    earlier_requests: list[str] = []
    """For a follow-up, the requests that it builds on, oldest first."""
    follows: str | None = None
    """The name of the run that this one follows up or refreshes."""
    inherited_steps: list[int] = []
    """The steps that a follow-up took over, already done."""
    fingerprint: str = ""
    """Equal for the same request on the same data."""
    mode: Mode | None = None
    language: str = "en"
    tables: list[Table] = []
    parameters: dict[str, JsonValue] = {}
    excluded: list[str] = []
    """Columns dropped before the snapshot, and from any new data."""
    changes: list[str] = []
    """What the latest refresh changed."""
    standard_text_digest: str = ""
    """report.md as the standard analysis wrote it."""
    report_digest: str = ""
    """The evidence that the report was last built from."""
    suggestions: list[str] = []
    """Questions that a model offered for this data."""
    status: RunStatus = "new"
    stage: Stage = "routing"
    message: str = ""
    """Why a run is waiting, stopped or failed, and how to go on."""
    shared_state: SharedState = SharedState()
    calls: list[ModelCall] = []

    @property
    def plan(self) -> Plan:
        return self.shared_state.full_plan

    @property
    def on_spark(self) -> bool:
        return any(table.spark for table in self.tables)
