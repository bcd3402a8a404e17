"""A run with nobody to click: under nbclient or papermill, or in a terminal."""

from IPython.display import publish_display_data

from nbagents import api
from nbagents.events import Event, Notice, Opened, PlanChanged
from nbagents.notebook.outcome import NotebookUI
from nbagents.notebook.progress import describe_decision, describe_table
from nbagents.notebook.script_versions import note_shown
from nbagents.semantics.people import personal_in_words


class PlainUI(NotebookUI):
    def __init__(self, run: api.Run | None) -> None:
        super().__init__(run)
        self._told: set[str] = set()

    def notify(self, event: Event) -> None:
        super().notify(event)
        match event:
            case Opened(_, tables, _, _):
                for table in tables:
                    self._tell(describe_table(table))
                    for decision in table.decisions:
                        if decision.unsettled:
                            self._tell(f"  {describe_decision(decision)}")
                if personal := personal_in_words(tables):
                    self._tell(personal)
                self._tell(f"Model: {self.progress.model}")
            case PlanChanged(plan):
                for step in plan.steps:
                    if step.state in ("done", "failed"):
                        self._tell(f"Step {step.number} {step.state}: {step.title}")
            case Notice(text, _):
                self._tell(text)

    def finish(self, run: api.Run | None, error: Exception | None) -> None:
        if run:
            note_shown(run.cells())
            publish_display_data(self.outcome(run, error).bundle(with_scripts=True, with_error=False))

    def _tell(self, line: str) -> None:
        if line not in self._told:
            self._told.add(line)
            print(line + "\n", end="", flush=True)
