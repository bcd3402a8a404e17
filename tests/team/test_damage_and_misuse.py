"""Damaged files, and a follow-up that is given data: each gets a clear message or a safe way on."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from IPython.core.interactiveshell import InteractiveShell

import nbagents
from nbagents import api
from nbagents.cli import main
from nbagents.errors import InputError
from nbagents.notebook.script_versions import KnownVersions
from report_reading import files_of
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam, sales_frame

NOT_JSON_OBJECTS = [b"", b'{"a": "b', b"[1]", b"null", b"\xff\xfe"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with pytest.MonkeyPatch.context() as patch, ScriptedServer(ScriptedTeam()) as server:
        patch.chdir(folder)
        sales_frame().to_csv("sales.csv", index=False)
        nbagents.analyze("Where can we grow?", "sales.csv", api_base=server.api_base)
    return folder


@pytest.fixture
def run(project, tmp_path):
    shutil.copytree(project, tmp_path, dirs_exist_ok=True)
    return nbagents.Run(next(tmp_path.glob("insights/*/run.json")).parent)


def test_a_follow_up_on_other_data_is_refused_with_the_way_to_do_it(stage, run):
    sales_frame().replace(1200, 2200).to_csv("sales.csv", index=False)
    before = files_of(stage.out)
    with pytest.raises(InputError, match=r"this data differs.*run\.refresh\(data\)"):
        stage.analyze("Which region sold most units?", "sales.csv", follow=run)
    for request in (["Which region?"], []):
        options = ["--follow", str(run.folder), "--data", "sales.csv", "--api-base", stage.server.api_base]
        result = CliRunner().invoke(main, ["run", *request, *options])
        assert result.exit_code == 2 and f"deepinsight refresh {run.files.shown}" in result.output
    assert (files_of(stage.out), stage.server.requests) == (before, [])


def test_a_follow_up_may_name_the_same_data_again(stage, run):
    answer = stage.analyze("Which region sold most units?", "sales.csv", follow=run)
    assert (answer.state.inherited_steps, answer.summary()["audit"]) == ([1, 2, 3], "pass")


@pytest.mark.parametrize("content", [*NOT_JSON_OBJECTS, b'{"": 3}'])
def test_a_damaged_record_of_the_cells_versions_is_begun_anew(tmp_path, content):
    script = tmp_path / "code" / "01_totals.py"
    KnownVersions(script).note("cell", "old")
    (tmp_path / ".cells" / "01_totals.json").write_bytes(content)
    KnownVersions(script).note("other", "new")
    assert KnownVersions(script).digests == {"other": "new"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("code/01_totals.py", "# café".encode("cp1252"), "01_totals.py is not UTF-8"),
        ("checks/01/total.sql", "SELECT 1".encode("utf-16"), "total.sql is not UTF-8"),
        ("data/sales.parquet", b"", "sales.parquet, is damaged"),
        ("data/sales.parquet", b"PAR1 and no more", "sales.parquet, is damaged"),
    ],
)
def test_a_refresh_names_the_damaged_file_and_changes_nothing(run, name, content, message):
    (run.folder / name).write_bytes(content)
    before = files_of(run.folder)
    with pytest.raises(InputError, match=message):
        run.refresh()
    assert files_of(run.folder) == before


def test_a_damaged_snapshot_is_mended_as_the_message_says(stage, run):
    (run.folder / "data/sales.parquet").write_bytes(b"PAR1")
    sales_frame().replace(1200, 1300).to_csv("sales.csv", index=False)
    with pytest.raises(InputError, match="delete it and refresh the run with --data"):
        run.refresh("sales.csv")
    (run.folder / "data/sales.parquet").unlink()
    assert run.refresh("sales.csv").summary()["audit"] == "pass"


@pytest.mark.parametrize("content", NOT_JSON_OBJECTS)
def test_a_damaged_swap_is_named(run, content):
    (run.folder / ".nbagents-pending/ready").mkdir(parents=True)
    (run.folder / ".nbagents-pending/removed.json").write_bytes(content)
    with pytest.raises(InputError, match="nbagents-pending is damaged"):
        nbagents.audit(run.folder)


@pytest.mark.parametrize("content", [b"", b"null", b"[1]"])
def test_an_audit_names_the_damaged_text_of_a_template(run, content):
    (run.folder / "template_text.json").write_bytes(content)
    assert "template_text.json is damaged" in str(run.audit())


@pytest.mark.parametrize("content", NOT_JSON_OBJECTS)
def test_a_run_of_format_1_names_its_damaged_file(tmp_path, content):
    folder = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1/scripted", tmp_path / "old")
    (folder / "audit_findings.json").write_bytes(content)
    with pytest.raises(InputError, match=r"audit_findings\.json is damaged"):
        nbagents.audit(folder)


def test_a_damaged_run_hides_no_other(stage, run):
    no_state, no_script = (shutil.copytree(run.folder, stage.out / name) for name in ("state", "script"))
    (no_state / "run.local.json").write_bytes(b"")
    (no_script / "code/01_totals.py").write_bytes(b"\xff")
    assert {each.folder for each in api.list_runs(stage.out)} == {run.folder, no_script}
    shell, shown = InteractiveShell(), []
    shell.display_pub.publish = lambda data, *rest, **options: shown.append(data)
    shell.run_line_magic("load_ext", "nbagents")
    shell.run_line_magic("deepinsight_runs", "")
    listing = shown[0]["text/plain"]
    assert run.folder.name in listing and "01_totals.py is not UTF-8" in listing
