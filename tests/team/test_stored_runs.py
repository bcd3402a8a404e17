"""Run folders of every released format must open, audit and refresh. Never rebuild one: add another."""

import json
import re
import shutil
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest

import nbagents
from nbagents import api
from nbagents.events import RunUI
from nbagents.records.tables import FileOrigin
from nbagents.settings import Settings
from report_reading import docx_text, files_of
from scripted_team import TOTAL, sales_frame

FORMAT_1 = Path(__file__).resolve().parents[1] / "fixtures" / "format-1"
VERIFIED = {"standard": 33, "replayed": 34, "follow-up": 35, "question": 1, "scripted": 6}


@pytest.fixture
def stored(tmp_path):
    return lambda name: nbagents.Run(shutil.copytree(FORMAT_1 / name, tmp_path / name))


def cited_values(folder):
    """As the release that made the folder, or the last refresh, wrote them down."""
    citations = json.loads((folder / "citations.json").read_bytes())["citations"]
    rows = {c["name"]: c.get("rows", [[c.get("value")]]) for c in citations if c["kind"] != "derived"}
    return {(name, place): cell for name in rows for place, cell in enumerate(chain(*rows[name]))}


def without_alt_text(run):
    """A chart that is drawn again may name its axes differently."""
    return re.sub(r"\[Chart: .*\]", "[Chart]", run.text())


@pytest.mark.parametrize("name", VERIFIED)
def test_a_run_of_format_1_opens_audits_and_refreshes_to_the_same_values(stored, name):
    run = stored(name)
    files, values, text = files_of(run.folder), cited_values(run.folder), without_alt_text(run)
    assert (run.audit().findings, run.summary()["audit"], run.summary()["verified"]) == (
        [],
        "pass",
        VERIFIED[name],
    )
    assert set(run.values) == {result for result, _ in values}
    assert files_of(run.folder) == files

    assert (run.refresh().changes, run.audit().findings, run.summary()["verified"]) == (
        [],
        [],
        VERIFIED[name],
    )
    assert (cited_values(run.folder), without_alt_text(run)) == (pytest.approx(values), text)
    assert json.loads(run.files.state_file.read_bytes())["format_version"] == 2


@pytest.mark.parametrize("name", ["standard", "replayed", "question"])
def test_its_cells_still_run(stored, name):
    run = stored(name)
    for cell in run.cells():
        rerun = api.rerun_script(cell.path, cell.code, Settings(), RunUI(), based_on=None)
        assert rerun.error == ""
    # A chart that is drawn again may look different.
    assert {finding.kind for finding in run.audit().findings} <= {"outdated"}
    assert run.summary()["verified"] == VERIFIED[name]


def test_its_script_still_runs_as_plain_python(stored):
    run = stored("question")
    subprocess.run([sys.executable, run.folder / "code" / "01_answer.py"], check=True)
    assert run["answer"] == "North"
    assert run.state.tables[0].origin == FileOrigin(kind="sheet", file="sales.xlsx", sheet="March")
    assert run.refresh().summary()["audit"] == "pass"


def test_it_takes_new_data_and_a_follow_up_and_is_left_as_it_was(stored, stage):
    run = stored("scripted")
    files = files_of(run.folder)
    fresh = run.refresh(sales_frame().replace(1200, 2200))
    assert fresh.summary()["audit"] == "pass" and "14,580" in docx_text(fresh.report)
    with pytest.raises(nbagents.InputError, match="no column 'Qty'"):
        run.refresh(sales_frame().drop(columns="Qty"))
    answer = stage.analyze("Which region sold most units?", {"unused": 3}, follow=run)
    assert (answer.summary()["audit"], answer["total"], answer["answer"]) == ("pass", TOTAL, "North")
    assert files_of(run.folder) == files


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        ("code/01_totals.py", '["Amount"].sum()', '["Amount"].max()', "stale"),
        ("checks/01/total.sql", "sum", "max", "stale"),
        ("report.md", "{{total}}", "{{units}}", "altered"),
        ("report.md", "Sales came to", "Losses came to", "outdated"),
        ("report.html", "13,580", "13,850", "altered"),
        ("run.json", '"report_digest": "', '"report_digest": "0', "outdated"),
    ],
)
def test_the_upgrade_lends_no_pass_to_what_was_changed(stored, path, old, new, kind):
    run = stored("scripted")
    file = run.folder / path
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    assert kind in {
        finding.kind for finding in nbagents.Run(shutil.move(run.folder, run.folder.with_name("b"))).findings
    }
