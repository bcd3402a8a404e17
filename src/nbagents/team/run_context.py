"""One run's parts, wired together, for the code that directs the roles."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from babel import Locale, UnknownLocaleError

from nbagents.agent import Models, shorten
from nbagents.discovery.recipes import describe as describe_insight
from nbagents.discovery.standing_out import what_stands_out
from nbagents.errors import GaveUp, InputError
from nbagents.events import Notice, RunUI
from nbagents.knowledge.memory import Memory
from nbagents.knowledge.requests_to_remember import remembered_from
from nbagents.knowledge.skills import Skills
from nbagents.records.evidence import Ledger
from nbagents.records.insights import Scan
from nbagents.records.plan import Step
from nbagents.records.run_state import RunState
from nbagents.records.usage import Role
from nbagents.report.script_cells import write_notebook
from nbagents.semantics.briefing import meaning_in_brief, period_in_brief
from nbagents.semantics.descriptions import describe
from nbagents.semantics.event_dates import partial_periods
from nbagents.semantics.querying import CountedTables
from nbagents.settings import Settings
from nbagents.sources.masking.run_masker import RunMasker
from nbagents.sources.seams import Backend
from nbagents.team.early_answer import ReadSentence, RoutedScript
from nbagents.team.period_choice import find_period, set_period
from nbagents.team.tracker import Tracker
from nbagents.verification.checker import Checker
from nbagents.verification.ledger import load_ledger
from nbagents.verification.shared_files import write_shared_files
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.runner import ScriptOutcome, ScriptRunner
from nbagents.workspace.scope import Scope
from nbagents.workspace.script_series import ScriptSeries
from nbagents.workspace.scripts import run_script, script_job
from nbagents.workspace.storage import digest

TABLES_WITH_EDGES_SHOWN = 8
FINDINGS_TOLD = 8
FEEDBACK_TOLD = 12
_LATER_WINS = "What a later request changes or drops of an earlier one needs no answer.\n"
_TOKENS = (
    "Scripts get personal columns' real values; you see only tokens. A token in a plain string "
    "(not in `query`) becomes its value. A _PART token is only some words of a value."
)
_ALL_ELSE = (
    "Code tested averages and rates against chance, across groups, periods and words. A peak, leader or gap "
    "that is not listed here may be chance. Unless a result tests it, state it plainly, "
    "as neither unusual nor only chance. This search is no result, so a report can't cite it."
)
_UNJUDGED = "Groups of {} differ lastingly, which may reflect only their size."
_UNFINISHED = "Recent rows have not had time to end, so their {} can't be compared with older rows'."


def memory_digest(memory: Memory) -> str:
    """Changes with what runs are told to remember. Empty if that is nothing."""
    return digest(text) if (text := memory.text()) else ""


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
    backend: Backend
    masker: RunMasker
    routed_script: RoutedScript | None = None
    """Left by the routing stage, for the first author of the answering step to take."""
    read_sentence: ReadSentence | None = None
    """The Answer's own, kept from its step's checks until it is written."""
    series: ScriptSeries | None = None
    """While there is one, the scripts that recipes write share its processes."""

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.folder, self.state, self.settings, self.runner, self.ui.stop, self.backend)

    def close(self) -> None:
        """Ends what was kept from one step to the next."""
        self.checker.engines.close()

    @property
    def readable(self) -> list[Path]:
        """What any role but the Validator may page through."""
        return [self.folder.clue_overflow, *self.skills.folders]

    @property
    def counted(self) -> CountedTables:
        return CountedTables(self.backend, self.state.semantics, self.state.period)

    def scan(self) -> Scan:
        """What stands out in the tables. It is searched for once, and kept with the run."""
        if (found := self.state.scan) is None:
            found = what_stands_out(self.counted)
            with self.tracker.changing() as state:
                state.scan = found
        return found

    def findings_in_brief(self) -> str:
        """The scan's findings, numbered, and what follows for all else."""
        found, month = self.scan(), self.state.semantics.calendar.year_starts
        lines = [
            f"{n}. {describe_insight(insight, 'en', month)}"
            for n, insight in enumerate(found.insights[:FINDINGS_TOLD], 1)
        ]
        if found.unjudged:
            lines.append(_UNJUDGED.format(", ".join(path.column for path in found.unjudged[:FINDINGS_TOLD])))
        if len(found.insights) <= FINDINGS_TOLD:
            lines = [*(lines or ["Nothing stands out."]), _ALL_ELSE]
        if found.unfinished:
            lines.append(_UNFINISHED.format(", ".join(p.column for p in found.unfinished_columns)))
        return "\n".join(lines)

    def scope(self, step: Step) -> Scope:
        return Scope(self.folder, self.state, step)

    def run(self, step: Step, path: Path | None = None) -> ScriptOutcome:
        """Runs a step's script, or the one at `path` in its place."""
        seal = self.checker.seals.begin(step, "script")
        outcome = run_script(self.runner, self.folder, step, self.skills.folders, path)
        if outcome.ok and path in (None, self.folder.script(step)):
            seal()
        return outcome

    def run_or_give_up(self, step: Step) -> None:
        if not (outcome := self.run(step)).ok:
            raise GaveUp(outcome.last_line)

    def run_ready_made(self, step: Step) -> None:
        """Runs the script that a recipe has just written. Raises GaveUp if it fails."""
        if self.series:
            seal = self.checker.seals.begin(step, "script")
            if self.series.run(script_job(self.folder, step, [])):
                return seal()
        return self.run_or_give_up(step)

    def gather(self) -> Ledger:
        """Reads the evidence, and rebuilds the run's shared files from it."""
        ledger = load_ledger(self.folder, self.state)
        write_shared_files(self.folder, ledger)
        write_notebook(self.folder, self.state, ledger)
        return ledger

    def room(self, role: Role, wanted: int, share: float) -> int:
        """Tokens for one part of a brief: as wanted, or a share of a small window."""
        return min(wanted, int(self.models.window(role) * share))

    def request(self) -> str:
        """The request for a brief, after those that it follows and before what the user added."""
        requests, revision = self.state.earlier_requests, self.state.revision
        # Each round of feedback on a report still holds, and so does what the report was first asked.
        told = [*requests[:1], *requests[1:][-FEEDBACK_TOLD:]] if revision else requests[-3:]
        earlier = _LATER_WINS if revision else ""
        earlier += "".join(f"Earlier: {shorten(text, 200)}\n" for text in told)
        now = self.models.offload_request(self.state.request)
        return self.masker.mask_request(
            f"{earlier}{'Now: ' if earlier else ''}{now}\n{self.state.clarification}"
        )

    def profile(self, role: Role, focus: str = "", wanted: int = 1500, *, is_as_asked: bool = False) -> str:
        """The tables and parameters for a brief, with most detail on what `focus` names."""
        tables = describe(self.state.tables, focus=focus, limit=self.room(role, wanted, 0.2))
        parameters = [
            f"kit.parameter({name!r}) = {shorten(json.dumps(value, ensure_ascii=False), 150)}"
            for name, value in self.state.parameters.items()
        ]
        meaning = meaning_in_brief(
            self.state.semantics, self.state.traps, is_as_asked=is_as_asked, loads=role == "coder"
        )
        if (period := self.state.period) and not is_as_asked:
            meaning.append(period_in_brief(period, loads=role == "coder"))
        if role == "coder" and self.masker.has_columns:
            meaning.append(_TOKENS)
        return "\n".join([tables, *meaning, *self._partial_periods, *parameters])

    def profile_of_what_was_read(self, role: Role, wanted: int) -> str:
        """The profile, in which the tables that the finished steps read come first."""
        read = (
            name for step in self.state.plan.done for name in self.folder.output(step.number).reads.tables
        )
        return self.profile(role, " ".join(read), wanted)

    def adopt_language(self, code: str) -> None:
        """Takes a model's reading of the request's language, unless an option names one."""
        try:
            language = self.settings.language or str(Locale.parse(code.replace("-", "_")))
        except (ValueError, UnknownLocaleError):
            return
        with self.tracker.changing() as state:
            state.language = language

    def adopt_period(self, named: str) -> bool:
        """Takes a model's reading of the period that the request names, unless one is settled already.

        True if that leaves out rows which the scan had searched.
        """
        period = self.state.period
        if not named.strip() or period is None or period.is_stated or self.state.plan.done:
            return False
        try:
            period = find_period(self.state, self.backend, named.strip(), self.settings.confirm)
        except InputError as error:
            self.ui.notify(Notice(f"The request seems to be for {named}. {error}", lasts=True))
            return False
        with self.tracker.changing() as state:
            set_period(state, self.backend, period)
        return self.state.scan is None

    def remember(self, user_words: str, models_pick: str) -> None:
        """Saves what the user asked to keep. A model may point at their words, but supplies none."""
        for text in remembered_from(user_words, models_pick or None):
            try:
                self.ui.notify(Notice(f"Remembered in {self.memory.add(text)}: {text}", lasts=True))
                with self.tracker.changing() as state:
                    state.memory_digest = memory_digest(self.memory)
            except InputError as error:
                self.ui.notify(Notice(f"Not remembered: {error}", lasts=True))

    @cached_property
    def _partial_periods(self) -> list[str]:
        tables = self.state.tables[:TABLES_WITH_EDGES_SHOWN]
        whole = CountedTables(self.backend, self.state.semantics)
        return [line for table in tables for line in partial_periods(table, whole)]
