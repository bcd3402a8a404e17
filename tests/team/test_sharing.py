"""What real git takes from a run, and what a clone can do with it."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nbagents
from git_repository import Repository
from nbagents import api
from nbagents.events import RunUI
from nbagents.settings import Settings
from nbagents.verification.sharing.changes import upgraded_on_disk
from nbagents.verification.sharing.row_queries import passes_rows_on
from nbagents.verification.stored_runs import open_run_folder
from nbagents.workspace.git_rules import allow_only, allowed_in
from report_reading import files_of
from saved_text import saved_text
from scripted_team import sales_frame

FORMAT_1 = Path(__file__).resolve().parents[1] / "fixtures" / "format-1"
NEVER = ("data/", "tables/", "earlier/", "output.txt", "context.json", ".ipynb", "trace.jsonl", "local.json")
LISTING = (
    'rows = kit.load("sales").nlargest(2, "Amount").set_index("Date")[["Amount", "Qty"]]\n'
    'kit.record("units", rows.set_axis(["paid", "pieces"], axis=1), "The two largest sales")\n'
)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


def cloned(repository, run, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(place := repository.clone(tmp_path_factory.mktemp("clone")))
    assert run.folder.name in [each.folder.name for each in api.list_runs(place / "insights")]
    return nbagents.Run(place / "insights" / run.folder.name)


def edit(run, step, code):
    cell = run.cells()[step - 1]
    return api.rerun_script(cell.path, code, Settings(), RunUI(), based_on=api.script_digest(cell.code))


def test_a_report_of_aggregates_is_shared_whole_and_its_clone_exports_and_refreshes(
    stage, repository, tmp_path_factory, monkeypatch
):
    run = stage.analyze()
    staged = repository.staged(run.folder)
    assert {"run.json", "semantics.yaml", "report.md", "report.docx", "charts/02/regions.png"} <= staged
    assert not [name for name in staged if any(part in name for part in NEVER)]
    # Each amount is one sale's, and the regions are groups.
    columns = json.loads(run.files.state_file.read_bytes())["tables"][0]["columns"]
    assert [len(column["labels"]) for column in columns[:3]] == [0, 3, 0]
    assert len(run.state.tables[0].columns[2].labels) == 6
    assert "Git leaves out" not in repr(run)

    clone = cloned(repository, run, tmp_path_factory, monkeypatch)
    assert "is missing" in clone.audit().findings[0].message
    assert "13,580" in saved_text(clone.export("xlsx")) and clone.verdict().outcome == "needs_review"
    assert Repository(Path.cwd()).staged(clone.folder) == staged | {"report.xlsx"}
    fresh = clone.refresh({"sales": sales_frame()})
    assert (fresh.verdict().badge, fresh.text()) == ("Audit passed", run.text())
    assert fresh.state.claims == run.state.claims != {}


def test_recorded_rows_keep_the_results_and_documents_out_even_once_the_script_is_mended(
    stage, repository, tmp_path_factory, monkeypatch
):
    stage.team.scripts["Units"], stage.team.passages["units"] = LISTING, "{{table(units)}} Large sales."
    stage.team.checks["units"] = 'SELECT "Date", "Amount", "Qty" FROM sales ORDER BY 2 DESC LIMIT 2'
    run = stage.analyze(to="xlsx")
    staged = repository.staged(run.folder)
    assert {"results/02/records.json", "code/03_units.py", "checks/03/units.sql", "report.md"} <= staged
    assert not staged & {"results/03/records.json", "report.docx", "report.xlsx", "citations.json"}
    assert not re.search(r"(?<![\w.])2,?500\b", repository.staged_text())
    why = "Git leaves out report.docx, report.html, report.xlsx, because the results of “Units” hold rows"
    assert why in repr(run) and why in run._repr_html_()
    elsewhere = shutil.copytree(run.folder, tmp_path_factory.mktemp("no_repository") / run.folder.name)
    assert "Git leaves out" not in repr(nbagents.Run(elsewhere))
    rules = (run.folder / ".gitignore").read_text()
    (run.folder / ".gitignore").write_text(f"{rules}!report.docx\n")
    assert "Git leaves out report.html, report.xlsx, because" in repr(run)
    (run.folder / ".gitignore").write_text(rules)

    clone = cloned(repository, run, tmp_path_factory, monkeypatch)
    files = files_of(clone.folder)
    assert "lacks results/03/records.json" in repr(clone.audit()) and clone.summary()["audit"] != "pass"
    with pytest.raises(nbagents.InputError, match=r"lacks results/03.*--data"):
        clone.export("pdf")
    assert files_of(clone.folder) == files
    fresh = clone.refresh({"sales": sales_frame()})
    assert (fresh.verdict().badge, fresh.changes) == ("Audit passed", [])
    assert fresh["units"].equals(run["units"])

    edit(run, 3, 'kit.record("units", kit.load("sales")["Qty"].sum(), "Sum of Qty")')
    assert repository.staged(run.folder) - staged == {"results/03/records.json"}


def test_a_clone_still_knows_which_sentences_were_written_for_the_old_data(
    stage, repository, tmp_path_factory, monkeypatch
):
    sales = sales_frame().assign(Region=["North", "South", "East", "West", "Coast", "Inland"])
    stage.team.passages["total"] += " The team should visit Coast."
    clone = cloned(repository, stage.analyze(data={"sales": sales}), tmp_path_factory, monkeypatch)
    fresh = clone.refresh({"sales": sales.assign(Amount=sales["Amount"] + 1)})
    assert [finding.kind for finding in fresh.findings] == ["carried_over"]


def test_git_gets_nothing_of_a_run_until_it_has_finished(stage, repository):
    seen, coder = [], stage.team.coder
    stage.team.coder = lambda request: seen.append(repository.staged()) or coder(request)
    stage.team.steps[1:] = []
    run = stage.analyze(yes=False)
    assert (run.status, repository.staged()) == ("waiting", set())
    nbagents.resume(run, **stage.options)
    assert seen == [set()] and "run.json" in repository.staged(run.folder)


def test_new_results_of_a_script_that_is_run_by_hand_are_withdrawn(stage, repository):
    run = stage.analyze("Which region?")
    [script] = run.folder.glob("code/01*")
    for addition, is_allowed in {"": True, LISTING: False}.items():
        script.write_text(script.read_text() + addition)
        subprocess.run([sys.executable, script], check=True)
        assert ("results/01/records.json" in allowed_in(run.folder)) == is_allowed


def test_an_old_run_gets_the_new_rules_when_it_is_first_changed(repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = shutil.copytree(FORMAT_1 / "question", tmp_path / "my runs" / "old")
    with (folder / ".gitignore").open("a") as rules:
        rules.write("citations.json\n!notes.md\n")
    (folder / "notes.md").write_text("Mine.")
    before, files, run = repository.staged(folder), files_of(folder), nbagents.Run(folder)
    assert "analysis.ipynb" in before and run.audit().findings == [] and run.summary()["warnings"] == []
    assert files_of(folder) == files

    run.export("html")
    [warning] = run.summary()["warnings"]
    assert "analysis.ipynb" in warning and "analysis.ipynb" in repository.staged(folder)
    subprocess.run(shlex.split(warning.rpartition(": ")[2]), check=True)
    after = repository.staged(folder)
    assert {"run.json", "notes.md", "answer.md", "answer.html"} <= after and "citations.json" not in after
    assert not [name for name in after if any(part in name for part in NEVER)]
    assert run.summary()["warnings"] == [] and set(files) <= set(files_of(folder))


@pytest.mark.parametrize("name", ["standard", "replayed", "follow-up", "scripted"])
def test_every_old_run_keeps_its_work_and_loses_its_examples(repository, tmp_path, name):
    old = open_run_folder(shutil.copytree(FORMAT_1 / name, tmp_path / name))
    folder, staged = upgraded_on_disk(old), repository.staged(old.path)
    work = {folder.relative(path) for top in ("code", "checks") for path in folder.path.glob(f"{top}/**/*.*")}
    assert work <= staged and not [name for name in staged if any(part in name for part in NEVER)]
    assert not re.search(r'"C\d{4}"|"10250"', repository.staged_text()) and folder.load() == old.load()


def test_the_rules_name_exactly_the_allowed_files(repository, tmp_path):
    names = {"code/a b.py", "code/[x].py", "code/é*.py"}
    (tmp_path / "code").mkdir()
    for name in (*names, "code/x.py", "code/ét.py", "rows.csv"):
        (tmp_path / name).touch()
    (tmp_path / ".gitignore").write_bytes(b"# caf\xe9\r\ndata/\r\n")
    allow_only(tmp_path, {"rows.csv"})
    allow_only(tmp_path, {*names, "a\n!rows.csv"})
    assert repository.staged() == allowed_in(tmp_path) == names
    assert (tmp_path / ".gitignore").read_bytes().endswith(b"\n# caf\xe9\n")


@pytest.mark.parametrize(
    ("sql", "lists_rows"),
    [
        ("SELECT day, amount FROM orders ORDER BY 2 DESC LIMIT 20", True),
        ("SELECT day, amount FROM orders WHERE amount > (SELECT avg(amount) FROM orders)", True),
        ("SELECT day, sum(amount) OVER (ORDER BY day) FROM orders", True),
        ("WITH t AS (SELECT sum(amount) s FROM orders) SELECT day, amount / s FROM orders, t", True),
        ("SELECT 'all', sum(amount) FROM orders UNION ALL SELECT day, amount FROM (FROM orders)", True),
        ("SELECT region, sum(amount) FROM orders GROUP BY ALL", False),
        ("WITH r AS (FROM orders), g AS (SELECT day, count(*) n FROM r GROUP BY 1) FROM g", False),
        ("SELECT 'a', min(amount) FROM orders UNION ALL SELECT 'b', median(amount) FROM orders", False),
        ("SELECT region, revenue / (SELECT sum(amount) FROM orders) FROM by_region", False),
    ],
)
def test_a_check_tells_rows_from_aggregates(sql, lists_rows):
    assert passes_rows_on(sql, "duckdb", {"orders"}) == lists_rows
