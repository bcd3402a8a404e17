"""A refresh never quotes the earlier file's note as the new one's."""

from shutil import copytree

import pytest

import nbagents
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam, sales_frame


def export(folder, note):
    folder.mkdir()
    (folder / "sales.csv").write_text(f"{note}\n\n" * bool(note) + sales_frame().to_csv(index=False))
    return folder / "sales.csv"


def text_of(run):
    return (run.folder / "report.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder, team = tmp_path_factory.mktemp("notes"), ScriptedTeam()
    recipe = {"name": "overview", "table": "sales", "columns": {"measure": "Amount"}}
    team.steps = [{"name": "overview", "title": "Overview", "task": "Describe it.", "recipe": recipe}]
    team.passages = {
        "sales_overview_total": "Sales came to {{sales_overview_total}}.\n\n"
        "The file says {{bottom(sales_overview_remarks.place, 1)}}."
    }
    with ScriptedServer(team) as server:
        data = export(folder / "old", "Provisional figures")
        run = nbagents.analyze("Where can we grow?", data, api_base=server.api_base, out=folder / "runs")
    assert run.verdict().outcome == "pass" and "Provisional figures" in text_of(run)
    return run


def test_a_planned_overview_quotes_the_new_files_note(first, tmp_path):
    run = nbagents.refresh(first.folder, export(tmp_path / "new", "Audited figures"))
    assert list(run.values["sales_overview_remarks"]["remark"]) == ["Audited figures"]
    assert run.verdict().outcome == "pass"


def test_a_note_that_has_gone_is_not_quoted(first, tmp_path):
    run = nbagents.refresh(first.folder, export(tmp_path / "new", ""))
    assert "sales_overview_remarks" not in run.values
    assert "The file says Provisional" not in run.verdict().document.plain_text()


@pytest.mark.parametrize("note", ["Audited figures", ""])
def test_an_old_note_in_an_edited_script_is_not_verified(first, tmp_path, note):
    edited = copytree(first.folder, tmp_path / "runs" / first.folder.name)
    script = next((edited / "code").glob("01_*.py"))
    script.write_text(script.read_text(encoding="utf-8") + "print(row_count)\n", encoding="utf-8")
    run = nbagents.refresh(edited, export(tmp_path / "new", note))
    statuses = {name: entry.verdict.status for name, entry in run.verdict().ledger.entries.items()}
    assert [name for name, status in statuses.items() if status != "verified"] == ["sales_overview_remarks"]
    assert "print(row_count)" in next((run.folder / "code").glob("01_*.py")).read_text(encoding="utf-8")
