"""run.json"""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, JsonValue

from nbagents.records.claims import AcceptedWording, Claim
from nbagents.records.editions import Edition
from nbagents.records.exports import Export, FileRequest, merged
from nbagents.records.insights import Scan
from nbagents.records.plan import Plan
from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.results import Finding
from nbagents.records.revisions import Revision
from nbagents.records.semantics import Semantics, Trap, Understanding
from nbagents.records.tables import Table
from nbagents.records.usage import ModelCall, Role

FORMAT_VERSION = 2

Mode = Literal["report", "question", "standard"]
TextFile = Literal["report.md", "answer.md"]
RunStatus = Literal["new", "waiting", "running", "stopped", "failed", "cancelled", "finished"]
Stage = Literal[
    "routing", "planning", "review", "amending", "analysis", "follow_up", "writing", "auditing", "done"
]


class HandOff(BaseModel):
    """What a role leaves for the others when it is done."""

    role: Role
    step: int | None = None
    status: Literal["done", "failed"] = "done"
    completed_tasks: list[str] = []
    key_insights: list[str] = []
    vital: int = 0
    """How many of the insights, from the first, are never cut to fit a budget."""
    generated_files: list[str] = []


class SharedState(BaseModel):
    """All that the agents share."""

    messages: HandOff | None = None
    """The last hand-off."""
    clues: list[HandOff] = []
    full_plan: Plan = Plan()
    history: list[str] = []


class Delivery(BaseModel):
    """What the run last handed over, and what that was built from."""

    text_file: TextFile
    is_by_model: bool = True
    documents: dict[str, str] = {}
    """For each format, the digest of its file as it was read back and found right. An answer has none."""
    layout: int = 1
    """That of report.docx and report.html. Those of an earlier one are not compared with today's."""
    text_digest: str = ""
    evidence_digest: str = ""
    row_files: dict[str, str] = {}
    """The digest of each snapshot and derived table, so that a copy without them can be exported."""
    exports: list[Export] = []
    """The other files that were built from the same text and evidence."""
    tied_wordings: list[str] = []
    """The sentences that name a label which nothing checks. A copy without the rows can't tell them."""

    def includes(self, export: Export) -> bool:
        """Whether that file is one of the `documents`, which every delivery builds."""
        return export.form == "whole" and export.format in self.documents

    def digest_of(self, export: Export) -> str:
        if self.includes(export):
            return self.documents[export.format]
        return next((each.digest for each in self.exports if each.key == export.key), "")

    def record(self, export: Export) -> None:
        if self.includes(export):
            self.documents[export.format] = export.digest
        else:
            self.exports = [*(each for each in self.exports if each.key != export.key), export]


class LeftOut(BaseModel):
    """The files that git doesn't get and that a clone may miss, as patterns that name nobody."""

    work: list[str] = []
    """A refresh needs these."""
    results: list[str] = []
    """A refresh makes these again."""


class RunState(BaseModel):
    """All that a run knows of itself, apart from what its steps recorded."""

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
    parent_folder: str = ""
    """Where that run is, seen from the folder that holds this one."""
    parent_created: datetime | None = None
    """Tells that run from a later one of the same name."""
    refreshed_from: str = ""
    """For a refresh on new data, the digest of the scripts, checks and text that it started from."""
    refreshed_to: str = ""
    """The same digest as the latest refresh left it."""
    revision: Revision | None = None
    """Set if the request is feedback on an earlier report. A refresh on new data keeps it."""
    inherited_steps: list[int] = []
    """The steps that a follow-up took over, already done."""
    inherited_scripts: dict[int, str] = {}
    """The digest of each one's script as it was taken over."""
    fingerprint: str = ""
    """Equal for the same request on the same data."""
    memory_digest: str = ""
    """Of the memory that the run was told. Empty if there was none."""
    models: list[str] = []
    """Each choice of models that has worked on the run."""
    mode: Mode | None = None
    language: str = "en"
    tables: list[Table] = []
    working_folder: str = ""
    """Where the paths of its sources start, seen from the folder that holds this run."""
    semantics_file: str = ""
    """The file that --semantics named, from the working folder."""
    stated_in_file: dict[str, Any] = {}
    """What the semantics.yaml beside the data says of these tables."""
    stated: dict[str, Any] = {}
    """What the user has said since, in the same shape: by an option, an answer or an edit."""
    suggested: dict[str, Any] = {}
    """What a Planner has added."""
    understanding: Understanding | None = None
    """None until the tables have been looked at, as in a run of format 1."""
    scan: Scan | None = None
    """None until these tables have been searched under these semantics."""
    period: ReportingPeriod | None = None
    """None if no table has dates."""
    parameters: dict[str, JsonValue] = {}
    excluded: list[str] = []
    """Columns dropped before the snapshot, and from any new data."""
    changes: list[str] = []
    """What the latest refresh or revision changed."""
    earlier_edition: Edition | None = None
    """What the report said before that."""
    standard_text_digest: str = ""
    """report.md as the standard analysis wrote it."""
    delivery: Delivery | None = None
    to_export: list[Export] = []
    """The files that the next delivery is to have beside its documents."""
    unknown_formats: list[str] = []
    """Those that the request asks for, and that can't be written."""
    only_files: FileRequest | None = None
    """Set if this follow-up has turned out to ask for nothing else."""
    file_requests: dict[str, FileRequest] = {}
    """What such follow-ups of this run have meant, by their words."""
    auditor_findings: list[Finding] = []
    """They stand until an Auditor has read the text again."""
    claims: dict[str, Claim] = {}
    """Of each sentence that an Auditor has read, by its wording with the references in it."""
    carried_over: list[str] = []
    """The wordings that were written for other data, and that nobody has read against this data."""
    accepted_wordings: list[AcceptedWording] = []
    suggestions: list[str] = []
    """Questions that a model offered for this data."""
    rounds: int = 0
    """How many of its rounds the Supervisor has used."""
    status: RunStatus = "new"
    stage: Stage = "routing"
    message: str = ""
    """Why a run is waiting, stopped or failed, and how to go on."""
    shared_state: SharedState = SharedState()
    calls: list[ModelCall] = []
    left_out: LeftOut | None = None
    """Set in the form that git gets, which is all that a clone knows."""

    def want(self, exports: list[Export]) -> None:
        self.to_export = merged(self.to_export, exports)

    @property
    def semantics(self) -> Semantics:
        return self.understanding.semantics if self.understanding else Semantics()

    @property
    def traps(self) -> list[Trap]:
        return self.understanding.traps if self.understanding else []

    @property
    def questions(self) -> list[Trap]:
        return [trap for trap in self.traps if trap.choices]

    @property
    def version(self) -> Revision | None:
        """Its place among a report's versions. A refresh on new data is the first of its own."""
        return None if self.refreshed_from else self.revision

    @property
    def awaits_its_name(self) -> bool:
        """Whether it has just turned out to be a revision, and its folder is yet to be named so."""
        return bool(self.revision and not self.revision.number)

    @property
    def report_request(self) -> str:
        """What its report answers, which feedback doesn't change."""
        return self.revision.request if self.revision else self.request

    @property
    def plan(self) -> Plan:
        return self.shared_state.full_plan


class LocalState(BaseModel):
    """run.local.json: the whole state of a finished run, whose run.json is fit for git."""

    state: RunState
    stands_for: list[str]
    """Digests of run.json. Once git has put another there, this state is no longer the run's."""
