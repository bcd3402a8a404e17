"""Fonts, confinement, skills and the output folder."""

import json
import shutil
import tempfile
import threading
from pathlib import Path

from nbagents.doctor.diagnosis import Diagnosis
from nbagents.doctor.probe import Probe, ProbeFailure
from nbagents.knowledge.skills import Skills
from nbagents.settings import Settings
from nbagents.workspace.linux import landlock_version
from nbagents.workspace.runner import ScriptJob, ScriptRunner, describe_confinement
from nbagents.workspace.temporary_folders import temporary_folder

_SAMPLES = {"en": "Aéñßő€ЖΩ", "zh": "销售额", "ja": "売上げデータ", "ko": "매출액"}
_EAST_ASIAN = {"zh": "Chinese", "ja": "Japanese", "ko": "Korean"}
_TRIAL = Path(__file__).with_name("confinement_trial.py")
_GIGABYTE = 1 << 30


def check_fonts(settings: Settings, probe: Probe) -> list[Diagnosis]:
    try:
        found = probe.ask("fonts", _SAMPLES)
    except ProbeFailure as failure:
        return [Diagnosis("Fonts", "failed", f"They can't be listed: {failure}", "Mend the libraries first.")]
    message = f"Charts and PDFs use {found['en'][0][0]}"
    lacking = [language for language in _EAST_ASIAN if found[language][1]]
    if not lacking:
        uses = ", ".join(f"{found[language][0][-1]} for {name}" for language, name in _EAST_ASIAN.items())
        return [Diagnosis("Fonts", "ok", f"{message}, with {uses}.")]
    names = " or ".join(_EAST_ASIAN[language] for language in lacking)
    return [
        Diagnosis(
            "Fonts",
            "failed" if (settings.language or "")[:2] in lacking else "absent",
            f"{message}. No font has {names}, so with such text charts show boxes and no PDF can be made.",
            "Install Noto Sans CJK, which is the package fonts-noto-cjk on Debian and Ubuntu.",
        )
    ]


def check_confinement(settings: Settings, stop: threading.Event) -> list[Diagnosis]:
    """Runs a script as a run would, and has it try what it must be refused."""
    with temporary_folder() as folder, ScriptRunner(settings, stop) as runner:
        decoy, results = folder / "decoy.txt", folder / "results"
        decoy.touch()
        job = ScriptJob(_TRIAL.resolve(), [], [results], folder / "output.txt", [str(decoy)])
        if not (outcome := runner.run(job)).ok:
            cure = "See that Python may start processes and use the temporary folder, or try --no-warm."
            return [Diagnosis("Confinement", "failed", f"No script can run: {outcome.last_line}", cure)]
        got_through = json.loads((results / "got_through.json").read_bytes())
    may_read = any(decoy.is_relative_to(path.expanduser().resolve()) for path in settings.allow_read)
    expected = {
        "read": may_read,
        "read through native code": may_read or not landlock_version(),
        "open a socket": settings.allow_network,
    }
    if leaks := [attempt for attempt in got_through if not expected.get(attempt)]:
        message = f"A trial script could {' and '.join(leaks)} outside its folder."
        cure = f"Keep the temporary folder ({folder.parent}) out of Python's own, or work in a container."
        return [Diagnosis("Confinement", "failed", message, cure)]
    message = f"A trial script ran, and was held to its limits. {describe_confinement(settings)}"
    if landlock_version():
        return [Diagnosis("Confinement", "ok", message)]
    cure = "With data that you don't trust, use Linux, or a container that holds nothing else."
    return [Diagnosis("Confinement", "warning", message, cure)]


def check_skills() -> list[Diagnosis]:
    found = Skills.discover(Path.cwd())
    flaws = [Diagnosis("Skills", "warning", problem, "Correct that file.") for problem in found.problems]
    if not found.skills:
        return [Diagnosis("Skills", "failed", "The built-in ones are missing.", "Install nbagents again.")]
    built_in = sum(skill.origin == "built-in" for skill in found.skills)
    own = len(found.skills) - built_in
    return flaws or [Diagnosis("Skills", "ok", f"{built_in} are built in, and {own or 'none'} added.")]


def check_output_folder(settings: Settings) -> list[Diagnosis]:
    out = settings.out.expanduser().absolute()
    try:
        nearest = next(path for path in (out, *out.parents) if path.is_symlink() or path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        cure = "Work in another folder, or name one with --out or NBAGENTS_OUT."
        return [Diagnosis("Output folder", "failed", f"{out} can't be written: {error.strerror}.", cure)]
    free = shutil.disk_usage(nearest).free / _GIGABYTE
    message = f"{out} can be {'written' if nearest == out else 'made'}, with {free:,.1f} GB free."
    if free < 1:
        return [Diagnosis("Output folder", "warning", message, "Free some space: a run copies its tables.")]
    return [Diagnosis("Output folder", "ok", message)]
