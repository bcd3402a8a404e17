"""The Tracker: the only writer of run.json while a run goes on. It calls no model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from nbagents.agent import count_tokens
from nbagents.events import PlanChanged, RunUI, Spent
from nbagents.records.plan import Plan, Step, StepState
from nbagents.records.run_state import Delivery, HandOff, RunState, RunStatus, Stage
from nbagents.records.usage import ModelCall, Role, Usage
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import digest, write_atomically

HAND_OFF_TOKENS: dict[Role, int] = {"coder": 1500, "validator": 800, "reporter": 1000, "auditor": 600}
SHORT_HAND_OFF_TOKENS = 300


class Tracker:
    def __init__(self, folder: RunFolder, state: RunState, ui: RunUI) -> None:
        self._folder, self._state, self._ui = folder, state, ui
        self._lock = threading.RLock()

    @contextmanager
    def changing(self) -> Iterator[RunState]:
        """Holds the state for one thread to change, and then saves it."""
        with self._lock:
            yield self._state
            self._folder.save(self._state)

    def enter(self, stage: Stage) -> None:
        with self.changing() as state:
            state.stage = stage

    def set_plan(self, plan: Plan, stage: Stage) -> None:
        with self.changing() as state:
            state.shared_state.full_plan, state.stage = plan, stage
        self.show_plan()

    def set_step_state(self, step: Step, new_state: StepState, problem: str = "") -> None:
        with self.changing() as state:
            step.state, step.problem = new_state, problem
            state.shared_state.history.append(f"step {step.number}: {new_state}")
        self.show_plan()

    def set_status(self, status: RunStatus, message: str = "") -> None:
        with self.changing() as state:
            state.status, state.message = status, message

    def set_delivery(self, delivery: Delivery) -> None:
        """Documents that are built anew have none of the rewordings that were accepted in the old ones."""
        with self.changing() as state:
            state.delivery, state.accepted_wordings = delivery, []

    def show_plan(self) -> None:
        with self._lock:
            self._ui.notify(PlanChanged(self._state.plan.model_copy(deep=True)))

    def count(self, call: ModelCall) -> None:
        with self.changing() as state:
            state.calls.append(call)
            self._ui.notify(Spent(Usage.of(state.calls)))

    def hand_off(self, hand_off: HandOff) -> None:
        self.keep_clue(hand_off)
        with self._lock:
            self._folder.save(self._state)

    def keep_clue(self, hand_off: HandOff) -> None:
        """Replaces the same role's earlier clue for the same step. It is saved with the next change."""
        # Counting loads a vocabulary, so a standard report's clues are shortened only if a Coder gets them.
        if self._state.mode != "standard":
            budget = HAND_OFF_TOKENS.get(hand_off.role, SHORT_HAND_OFF_TOKENS)
            hand_off = self.within_budget(hand_off, budget)
        with self._lock:
            shared = self._state.shared_state
            others = [
                clue for clue in shared.clues if (clue.role, clue.step) != (hand_off.role, hand_off.step)
            ]
            shared.clues = sorted([*others, hand_off], key=lambda clue: clue.step or 0)
            shared.messages = hand_off
            shared.history.append(f"{hand_off.role}: {hand_off.status}")

    def clue(self, step: Step) -> HandOff | None:
        with self._lock:
            clues = self._state.shared_state.clues
            return next((clue for clue in clues if (clue.role, clue.step) == ("coder", step.number)), None)

    def within_budget(self, hand_off: HandOff, budget: int) -> HandOff:
        """Shortens a hand-off by whole items from the end, and points to a file that has them."""
        if count_tokens(clue_text(hand_off)) <= budget:
            return hand_off
        path = self._folder.clue_overflow / f"{digest(clue_text(hand_off))[:10]}.md"
        write_atomically(path, clue_text(hand_off))
        short = hand_off.model_copy(deep=True)
        short.generated_files = [f"{self._folder.relative(path)} (this hand-off in full)"]
        while count_tokens(clue_text(short)) > budget and (
            short.key_insights[short.vital :] or short.completed_tasks
        ):
            (short.key_insights if short.key_insights[short.vital :] else short.completed_tasks).pop()
        return short


def clue_text(hand_off: HandOff) -> str:
    parts = {
        "Status": hand_off.status,
        "Completed Tasks": "; ".join(hand_off.completed_tasks),
        "Key Insights": "".join(f"\n- {insight}" for insight in hand_off.key_insights),
        "Generated Files": ", ".join(hand_off.generated_files),
    }
    return "\n".join(f"{heading}: {text}" for heading, text in parts.items() if text)
