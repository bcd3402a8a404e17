"""Help with the user's own cells: a model, a masker and a sandbox, with no run and nothing left behind."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from nbagents.agent import Models
from nbagents.agent.endpoint import describe_address
from nbagents.agent.redaction import HIDDEN
from nbagents.errors import BudgetError, GaveUp, InputError, ModelError
from nbagents.events import RunUI
from nbagents.records.usage import ModelCall
from nbagents.settings import Settings, settings_file
from nbagents.team.cell_briefing import TRACEBACK_TOKENS, HelpRequest, masked_within, prepare_briefing
from nbagents.team.cell_trial import Trial, try_cell
from nbagents.team.roles.cell_helper import CellHelper, HelpKind, Suggestion, repair_request
from nbagents.team.roles.coordinator import TriageBrief, choose_help
from nbagents.team.variable_privacy import VariableMasker
from nbagents.workspace.runner import ScriptRunner
from nbagents.workspace.temporary_folders import temporary_folder

MOST_REPAIRS = 2
TRIAL_SECONDS = 30
_TRIAGE_TOKENS = 200


@dataclass
class HelpProgress:
    """All that has been sent, spent and answered so far."""

    model: str = ""
    contents: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)
    suggestion: Suggestion | None = None
    trial: Trial | None = None
    repairs: int = 0
    warnings: list[str] = field(default_factory=list)


class HelpUI(RunUI):
    def __init__(self) -> None:
        super().__init__()
        self.progress = HelpProgress()

    def begin(self, activity: str) -> None:
        """`progress` has changed, and this is what happens next."""


def help_with_cell(request: HelpRequest, settings: Settings, ui: HelpUI) -> None:
    """Leaves the answer in `ui.progress`."""
    if not settings.has_model:
        raise InputError(
            "Help with a cell needs a model, and none is set. "
            "Run %env NBAGENTS_MODEL=anthropic/claude-sonnet-5-5 (with ANTHROPIC_API_KEY set), "
            "or pass --model, or --api-base for a local server, "
            f'or put model = "..." in {settings_file()}.'
        )
    progress = ui.progress
    with _models(request.namespace, settings, ui) as (models, masker):
        briefing, helper = prepare_briefing(request, models, masker), CellHelper(models, request.kind)
        endpoint = models.endpoint("coder")
        progress.model = models.redact(describe_address(endpoint.model, endpoint.api_base))
        progress.contents, progress.messages = briefing.contents, [models.mask(str(briefing.brief))]
        ui.begin("Writing")
        if request.kind == "explain":
            progress.suggestion = helper.ask(progress.messages[0])
            return
        # The runner warms up while the model writes.
        with ScriptRunner(_for_trials(settings), ui.stop, warm_up="pandas") as runner:
            progress.suggestion = helper.ask(progress.messages[0])
            while progress.suggestion.code:
                ui.begin("Trying it on copies")
                progress.trial = try_cell(progress.suggestion.code, request.namespace, runner)
                if progress.trial.outcome != "failed" or not _repair(
                    helper, progress.trial, models, masker, ui
                ):
                    break
        if HIDDEN in progress.suggestion.code:
            progress.warnings.append(
                f"The model never saw your key: put it back where the cell says {HIDDEN}."
            )


def kind_of_help(
    request: str, situation: str, namespace: Mapping[str, object], settings: Settings, ui: HelpUI
) -> HelpKind | None:
    """One small call, which sees the request and `situation` only. None for a request about the data."""
    with _models(namespace, settings, ui) as (models, _):
        return choose_help(models, TriageBrief(situation, masked_within(models, request, _TRIAGE_TOKENS)))


def _repair(helper: CellHelper, trial: Trial, models: Models, masker: VariableMasker, ui: HelpUI) -> bool:
    """Whether there is a new cell to try. If not, the last one stands, with its failure."""
    progress = ui.progress
    if progress.repairs == MOST_REPAIRS:
        return False
    detail = masked_within(models, trial.detail, TRACEBACK_TOKENS, masker.mask_strictly)
    progress.messages.append(repair_request(detail))
    ui.begin("Repairing")
    try:
        repaired = helper.ask(progress.messages[-1])
    except BudgetError:
        progress.messages.pop()
        progress.warnings.append("A repair would have passed a cap on calls, tokens or cost.")
        return False
    except (GaveUp, ModelError) as error:
        progress.warnings.append(f"It could not be repaired. {error}")
        return False
    progress.suggestion, progress.trial, progress.repairs = repaired, None, progress.repairs + 1
    return True


@contextmanager
def _models(
    namespace: Mapping[str, object], settings: Settings, ui: HelpUI
) -> Iterator[tuple[Models, VariableMasker]]:
    masker, calls = VariableMasker(namespace, settings.exclude, is_on=settings.mask), ui.progress.calls
    with temporary_folder() as scratch:
        models = Models(settings, scratch, ui, calls, calls.append, masker.mask, masker.unmask)
        models.retry_advice = "ask again"
        try:
            yield models, masker
        except BudgetError:
            raise BudgetError(
                "Asking would pass --max-calls, --max-tokens or --max-cost. Raise the cap."
            ) from None


def _for_trials(settings: Settings) -> Settings:
    """The user hasn't seen this code yet, so it gets nothing that they have opened to a run's scripts."""
    seconds = settings.script_timeout if "script_timeout" in settings.model_fields_set else TRIAL_SECONDS
    return settings.model_copy(update={"allow_network": False, "allow_read": [], "script_timeout": seconds})
