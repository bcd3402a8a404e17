"""This package, the libraries that it needs, and the optional drivers."""

import platform
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from nbagents.doctor.diagnosis import Diagnosis
from nbagents.doctor.probe import Probe, ProbeFailure

DISTRIBUTION = "nbagents-deepinsight"
DRIVERS = {"PostgreSQL": "postgres", "MySQL": "mysql", "Spark": "spark"}
"""Each with its extra."""
# Where a library's name isn't its module's, or importing that would load none of its native code.
_MODULES = {
    "grpcio": "grpc",
    "ipython": "IPython",
    "lxml": "lxml.etree",
    "markdown-it-py": "markdown_it",
    "pillow": "PIL.Image",
    "protobuf": "google.protobuf",
    "pyspark-client": "pyspark.sql.connect.session",
    "python-docx": "docx",
    "python-pptx": "pptx",
    "python-stdnum": "stdnum",
    "pyyaml": "yaml",
    "scikit-learn": "sklearn",
}
_ALSO_SUPPLIED_BY = {"pyspark-client": "pyspark"}


def python_command(arguments: str, python: str = sys.executable) -> str:
    """A command for one environment's Python, since `pip` and `jupyter` on the PATH may be another's."""
    program = f'"{python}"' if " " in python else python
    return f"`{program} -m {arguments}`"


def check_package() -> list[Diagnosis]:
    version, python = metadata.version(DISTRIBUTION), platform.python_version()
    message = f"{version} in {Path(__file__).parents[1]}, on Python {python} ({platform.system()})."
    facts = {"version": version, "python": python, "executable": sys.executable}
    return [Diagnosis("nbagents", "ok", message, facts=facts)]


def check_libraries(probe: Probe, stop: threading.Event, *, calls_models: bool) -> list[Diagnosis]:
    needed = _requirements()
    found = [_misfit("Libraries", library) for library in needed]
    fitting = [library for library, misfit in zip(needed, found, strict=True) if not misfit]
    # litellm takes as long as all the others, so it loads beside them, unless a model's check loads it.
    slow = [library for library in fitting if library.name == "litellm"]
    with Probe(stop) as second, ThreadPoolExecutor(1) as pool:
        aside = pool.submit(_import_failures, "Libraries", [] if calls_models else slow, second)
        found += _import_failures("Libraries", [library for library in fitting if library not in slow], probe)
        found += aside.result()
    found += map(_replaced_since_import, fitting)
    if any(found):
        return list(filter(None, found))
    versions = {library.name: _version(library) for library in needed}
    main = ", ".join(f"{name} {versions[name]}" for name in ("pandas", "duckdb", "litellm"))
    message = f"All {len(needed)} are in versions that fit, among them {main}."
    return [Diagnosis("Libraries", "ok", message, facts={"versions": versions})]


def check_driver(name: str, probe: Probe) -> list[Diagnosis]:
    always = _requirements()
    needed = [library for library in _requirements(DRIVERS[name]) if library not in always]
    if not any(map(_version, needed)):
        return [Diagnosis(name, "absent", "Its optional driver is not installed.", _install(needed))]
    # They may be there for other work, so they fail only for whoever reads such a database.
    if misfits := [misfit for library in needed if (misfit := _misfit(name, library))]:
        return [Diagnosis(name, "warning", misfit.message, misfit.cure) for misfit in misfits]
    versions = ", ".join(f"{_installed_name(library)} {_version(library)}" for library in needed)
    return _import_failures(name, needed, probe) or [Diagnosis(name, "ok", f"{versions}.")]


def _requirements(extra: str = "") -> list[Requirement]:
    listed = map(Requirement, metadata.requires(DISTRIBUTION) or [])
    return [library for library in listed if not library.marker or library.marker.evaluate({"extra": extra})]


def _installed_name(library: Requirement) -> str:
    with suppress(KeyError, metadata.PackageNotFoundError):
        return metadata.distribution(_ALSO_SUPPLIED_BY[library.name]).name
    return library.name


def _version(library: Requirement) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(_installed_name(library))
    return None


def _module(library: Requirement) -> str:
    return _MODULES.get(library.name, library.name.replace("-", "_"))


def _install(libraries: Iterable[Requirement]) -> str:
    def spelt(library: Requirement) -> str:
        extras = f"[{','.join(sorted(library.extras))}]" if library.extras else ""
        return f'"{_installed_name(library)}{extras}{library.specifier}"'

    return f"Run {python_command('pip install ' + ' '.join(map(spelt, libraries)))}"


def _misfit(name: str, library: Requirement) -> Diagnosis | None:
    version = _version(library)
    if version and library.specifier.contains(version, prereleases=True):
        return None
    state = f"is {version}, and must be {library.specifier}" if version else "is not installed"
    return Diagnosis(name, "failed", f"{_installed_name(library)} {state}.", _install([library]))


def _import_failures(name: str, libraries: Iterable[Requirement], probe: Probe) -> list[Diagnosis]:
    """One for each error, since a broken library breaks all that import it."""
    broken: dict[tuple[str, bool], list[Requirement]] = {}
    for library in libraries:
        try:
            if _module(library) not in sys.modules:
                probe.ask("load", _module(library))
        except ProbeFailure as failure:
            broken.setdefault((str(failure), failure.lacks_module), []).append(library)
    found = []
    for (error, lacks_module), affected in broken.items():
        names = ", ".join(map(_installed_name, affected))
        # The same versions again, so that the cure upgrades nothing.
        same = " ".join(f"{_installed_name(library)}=={_version(library)}" for library in affected)
        cure = f"Run {python_command(f'pip install --force-reinstall --no-deps {same}')}"
        if lacks_module:
            cure = f"Run {python_command(f'pip install {same}')} to add what is missing, or else r{cure[1:]}"
        found.append(Diagnosis(name, "failed", f"{names} can't be imported: {error}", cure))
    return found


def _replaced_since_import(library: Requirement) -> Diagnosis | None:
    """As after `%pip install` in a kernel that has been at work."""
    module = sys.modules.get(_module(library).partition(".")[0])
    loaded, installed = module and vars(module).get("__version__"), _version(library)
    with suppress(InvalidVersion):
        if loaded and installed and Version(str(loaded)).release != Version(installed).release:
            message = f"{library.name} {loaded} is loaded, but {installed} is installed."
            return Diagnosis("Libraries", "warning", message, "Restart the kernel.")
    return None
