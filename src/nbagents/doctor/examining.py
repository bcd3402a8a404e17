"""Running all the checks side by side."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from typing import Any

from nbagents.agent.redaction import Redactor
from nbagents.doctor import library_checks, machine_checks
from nbagents.doctor.diagnosis import Checkup, Diagnosis
from nbagents.doctor.jupyter_checks import AskingCell, check_jupyter
from nbagents.doctor.model_checks import check_main_model_is_set, check_model
from nbagents.doctor.probe import Probe
from nbagents.errors import InputError, Stopped
from nbagents.events import RunUI
from nbagents.settings import Settings, settings_file

_Examination = tuple[str, Callable[[], list[Diagnosis]]]


def examine(
    options: Mapping[str, Any],
    cell: AskingCell | None = None,
    on_progress: Callable[[Checkup, list[str]], None] = lambda so_far, waiting_for: None,
) -> Checkup:
    """Checks what a run with these options would need. An interrupt ends it all, and raises `Stopped`."""
    settings, loading = _load_settings(options)
    ui = RunUI()
    hide_keys = Redactor([])  # A model's check hides those in its own address.
    with Probe(ui.stop) as probe:
        examinations = _examinations(settings, loading, cell, probe, ui)
        with ThreadPoolExecutor(len(examinations), "nbagents-doctor") as pool:
            try:
                started = [(name, pool.submit(check)) for name, check in examinations]
                shown = None
                while shown != []:
                    done = wait([future for _, future in started], 0.1).done
                    waiting_for = [name for name, future in started if future not in done]
                    if waiting_for != shown:
                        found = (_outcome(name, f, hide_keys) for name, f in started if f in done)
                        checkup, shown = Checkup([each for some in found for each in some]), waiting_for
                        on_progress(checkup, list(dict.fromkeys(waiting_for)))
            except KeyboardInterrupt:
                raise Stopped from None
            finally:
                ui.stop.set()
    return checkup


def _examinations(
    settings: Settings, loading: Diagnosis, cell: AskingCell | None, probe: Probe, ui: RunUI
) -> list[_Examination]:
    calls_models = bool(settings.model_uses)
    unread = Diagnosis("Model", "warning", "Not checked.", "Correct the settings first.")
    return [
        ("nbagents", library_checks.check_package),
        ("Libraries", partial(library_checks.check_libraries, probe, ui.stop, calls_models=calls_models)),
        ("Extension", partial(check_jupyter, cell, ui.stop)),
        ("Fonts", partial(machine_checks.check_fonts, settings, probe)),
        ("Confinement", partial(machine_checks.check_confinement, settings, ui.stop)),
        *((name, partial(library_checks.check_driver, name, probe)) for name in library_checks.DRIVERS),
        ("Skills", machine_checks.check_skills),
        ("Settings", lambda: [loading]),
        ("Output folder", partial(machine_checks.check_output_folder, settings)),
        ("Model", lambda: [unread] if loading.status == "failed" else check_main_model_is_set(settings)),
        *(("Model", partial(check_model, settings, *address, ui)) for address in settings.model_uses),
    ]


def _load_settings(options: Mapping[str, Any]) -> tuple[Settings, Diagnosis]:
    """Settings that can't be read give way to the defaults, so that the rest is still checked."""
    try:
        settings = Settings.load(**options)
    except InputError as error:
        return Settings.model_construct(), Diagnosis(
            "Settings", "failed", str(error), "Correct or remove it."
        )
    file = settings_file()
    message = f"{file} was read." if file.is_file() else f"There is no {file}, and none is needed."
    return settings, Diagnosis("Settings", "ok", message)


def _outcome(name: str, check: Future[list[Diagnosis]], hide_keys: Redactor) -> list[Diagnosis]:
    try:
        found = check.result()
    except Exception as error:  # A broken installation can raise anything.
        message = f"The check broke off: {type(error).__name__}: {error}"
        found = [Diagnosis(name, "failed", message, "Mend what the error names, or install nbagents again.")]
    return [replace(each, message=hide_keys(each.message), cure=hide_keys(each.cure)) for each in found]
