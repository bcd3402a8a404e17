"""The doctor's checks of libraries, the extension and the machine, each with something really broken."""

import json
import shutil
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from nbagents.doctor import jupyter_checks, library_checks, machine_checks
from nbagents.doctor.jupyter_checks import AskingCell
from nbagents.doctor.probe import Probe
from nbagents.errors import InputError
from nbagents.settings import Settings, settings_file

PREBUILT = Path(__file__).resolve().parents[2] / "labextension" / "prebuilt"
NEVER = threading.Event()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs made-up distributions ahead of the real ones."""

    def add(name, version="1.0", code="", requires=()):
        folder = tmp_path / f"{name.replace('-', '_')}-{version}.dist-info"
        folder.mkdir()
        fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requires)]
        (folder / "METADATA").write_text("\n".join(fields))
        (tmp_path / f"{name}.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)

    return add


def test_each_broken_library_is_named_with_its_cure(install, monkeypatch):
    codes = {
        "crashing": "import os; os._exit(139)",
        "mismatched": "raise ValueError('numpy.dtype size changed')",
        "dependent": "import mismatched",
        "incomplete": "import never_installed",
        "chatty": "print('hello')",
        "upgraded": "",
        "outdated": "",
    }
    for name, code in codes.items():
        install(name, code=code)
    needed = [*list(codes)[:-1], "outdated>=2", "gone>=3", "elsewhere; sys_platform == 'other'"]
    install("nbagents-deepinsight", requires=needed)
    monkeypatch.setitem(sys.modules, "upgraded", SimpleNamespace(__version__="0.9"))
    with Probe(NEVER) as probe:
        found = library_checks.check_libraries(probe, NEVER, calls_models=False)
    expected = [
        ("failed", "outdated is 1.0, and must be >=2", 'pip install "outdated>=2"'),
        ("failed", "gone is not installed", 'pip install "gone>=3"'),
        ("failed", "crashing can't be imported: Python crashed", "--no-deps crashing==1.0"),
        ("failed", "mismatched, dependent can't be imported: ValueError: numpy", "--no-deps mismatched==1.0"),
        ("failed", "No module named 'never_installed'", "pip install incomplete==1.0"),
        ("warning", "upgraded 0.9 is loaded, but 1.0 is installed", "Restart"),
    ]
    for each, (status, message, cure) in zip(found, expected, strict=True):
        assert each.status == status and message in each.message and cure in each.cure


def test_only_a_driver_that_is_there_and_broken_fails(install):
    install("old")
    install("broken", code="raise ImportError('no libpq')")
    extras = ["gone[rsa]>=1; extra == 'mysql'", "old>=2; extra == 'spark'", "broken; extra == 'postgres'"]
    install("nbagents-deepinsight", requires=extras)
    with Probe(NEVER) as probe:
        found = {name: library_checks.check_driver(name, probe)[0] for name in library_checks.DRIVERS}
    statuses = {name: each.status for name, each in found.items()}
    assert statuses == {"PostgreSQL": "failed", "MySQL": "absent", "Spark": "warning"}
    assert 'pip install "gone[rsa]>=1"' in found["MySQL"].cure


def test_a_disabled_extension_and_a_default_kernel_of_another_python(tmp_path, monkeypatch):
    files = {
        "labconfig/page_config.json": {"disabledExtensions": {"nbagents": True}},
        "kernels/python3/kernel.json": {"argv": [str(tmp_path / "python")], "display_name": "Other"},
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(json.dumps(content))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path))
    kernel, extension = jupyter_checks.check_jupyter(None, NEVER)
    assert kernel.status == "warning" and "ipykernel install" in kernel.cure
    assert extension.status == "failed" and "labextension enable nbagents" in extension.cure


def test_a_server_that_has_no_extensions(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import jupyter_core.paths\njupyter_core.paths.jupyter_path = lambda *folders: []"
    )
    monkeypatch.syspath_prepend(tmp_path)
    _, extension, widgets = jupyter_checks.check_jupyter(None, NEVER)
    assert extension.status == "failed" and "pip install --force-reinstall --no-deps" in extension.cure
    assert widgets.status == "failed" and "pip install anywidget jupyterlab-widgets" in widgets.cure


def extension_in(folder, cell=None):
    seen = {"version": "4.7.0", "prefix": sys.prefix, "folders": {"nbagents": folder}, "disabled": []}
    return jupyter_checks._extension(seen, "/server/bin/python", cell)


def test_an_extension_that_is_missing_silent_or_of_another_version(tmp_path):
    missing = extension_in(None)
    assert missing.status == "failed" and "/server/bin/python -m pip install" in missing.cure
    assert extension_in(PREBUILT, AskingCell(True, extension_answered=False)).status == "warning"
    assert extension_in(PREBUILT, AskingCell(False, extension_answered=False)).status == "ok"

    older = shutil.copytree(PREBUILT, tmp_path / "nbagents")
    [entry] = older.glob("static/remoteEntry.*")
    entry.rename(entry.with_name("remoteEntry.0.js"))
    manifest = older / "package.json"
    manifest.write_text(manifest.read_text().replace(entry.name, "remoteEntry.0.js"))
    stale = extension_in(older, AskingCell(True, extension_answered=True))
    assert stale.status == "failed" and str(older) in stale.message and "Delete" in stale.cure


def test_a_missing_font_fails_only_for_the_language_of_the_reports(monkeypatch):
    monkeypatch.setitem(machine_checks._SAMPLES, "ko", "\U00030000")  # No common font has this ideograph.
    with Probe(NEVER) as probe:
        found = [machine_checks.check_fonts(Settings(language=code), probe)[0] for code in ("de", "ko")]
    assert [each.status for each in found] == ["absent", "failed"]
    assert "Korean" in found[0].message and "fonts-noto-cjk" in found[0].cure


def test_confinement_is_tried_and_a_leak_fails(monkeypatch, tmp_path):
    def check(**options):
        return machine_checks.check_confinement(Settings(**options), NEVER)[0]

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert check(allow_network=True, allow_read=[tmp_path]).status != "failed"
    # As if the temporary folder were inside the installation.
    monkeypatch.setattr("nbagents.workspace.script_environment.font_folders", lambda: [tmp_path])
    leak = check()
    assert leak.status == "failed" and "could read" in leak.message


def test_an_output_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    [found] = machine_checks.check_output_folder(Settings(out=tmp_path / "file" / "runs"))
    assert found.status == "failed" and "--out" in found.cure


@pytest.mark.parametrize(
    "content", [b"model = ", b"model = '\xff'", b"api_key = 'sk-secret'", b"parallel = 0"]
)
def test_a_bad_settings_file_is_named(content, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    settings_file().parent.mkdir()
    settings_file().write_bytes(content)
    with pytest.raises(InputError) as raised:
        Settings.load()
    assert str(settings_file()) in str(raised.value) and "sk-secret" not in str(raised.value)


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("NBAGENTS_VALIDATE", "some")
    with pytest.raises(InputError, match="--validate in NBAGENTS_VALIDATE"):
        Settings.load()
