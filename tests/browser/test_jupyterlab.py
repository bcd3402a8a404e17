"""The notebook as a user meets it: JupyterLab in Chromium, a real kernel, and a scripted model."""

import os
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import nbagents
from jupyter_lab import NOTEBOOK, missing
from scripted_server import Fault, ScriptedServer
from scripted_team import TOTAL, ScriptedTeam, role_of, sales_frame, section

pytestmark = pytest.mark.xdist_group("lab")

ASK = "run = %deepinsight --data sales.csv Where can we grow?"
MARKUP = r"<img src=x> **$5** to $10 \(a\) [b](c) www.example.com"


class Team(ScriptedTeam):
    """Holds back the Coder of the steps that a test names, so that the test decides what ends when."""

    def __init__(self):
        super().__init__()
        self.held = {}
        self.silent = set()

    def hold(self, title):
        return self.held.setdefault(title, threading.Event())

    def coder(self, request):
        title = section(request, "Your step").partition("\n")[0]
        if title in self.silent:
            return Fault(kind="silent", after="First I will look at the regions")
        if title in self.held:
            self.held[title].wait()
        return super().coder(request)


@pytest.fixture
def team():
    return Team()


@pytest.fixture
def model(lab, team):
    sales_frame().to_csv(lab.folder / "sales.csv", index=False)
    with ScriptedServer(team) as server:
        yield server
        for gate in team.held.values():
            gate.set()


def steps_coded(model):
    asked = (section(request, "Your step") for request in model.requests if role_of(request) == "coder")
    return sorted(step.partition("\n")[0] for step in asked)


def rows(lab):
    return lab.page.locator(".nba-step")


def expect_report(lab):
    expect(lab.page.locator(".nba-card").get_by_role("link", name="report.docx").last).to_be_visible()


def only_run(lab):
    [folder] = (lab.folder / "insights").iterdir()
    return nbagents.Run(folder)


def test_untick_and_approve_give_cells_in_order_that_survive_saving_and_run_all(lab, model, team):
    team.steps[0]["title"] = MARKUP
    team.scripts[MARKUP] = team.scripts["Totals"] + "# A long script.\n" * 30
    first_step = team.hold(MARKUP)
    lab.open(ASK, "print(run['total'] + 1)", model=model)
    lab.command("notebook:run-all-cells")
    lab.expect_status("Review the plan")
    expect(lab.page.locator(".nba-context")).to_contain_text("6 rows, 4 columns, from sales.csv")
    expect(lab.page.locator(".nba-context")).to_contain_text(model.api_base)
    expect(lab.page.locator(".nba-card")).to_contain_text("price unknown")
    assert steps_coded(model) == []

    rows(lab).nth(2).get_by_role("checkbox").uncheck()
    lab.button("Approve").click()
    lab.until(lambda: lab.headings() == ["Regions"])
    expect(lab.page.locator(".nba-item.nba-coding .nba-name")).to_have_text(MARKUP)
    assert lab.output(-1) == ""
    first_step.set()
    lab.until(lambda: lab.output(-1) == f"{TOTAL + 1}\n")

    _, _, _, totals, heading, regions, _ = lab.cells()
    assert steps_coded(model) == [MARKUP, "Regions"]
    assert heading["source"] == "#### Regions"
    assert re.match(r"%%deepinsight_script insights/\S+/code/01_totals.py\n", totals["source"])
    assert [cell["metadata"]["jupyter"]["source_hidden"] for cell in (totals, regions)] == [True, False]
    assert lab.output(3) == f"total {TOTAL}\n"
    assert "image/png" in regions["outputs"][-1]["data"]
    expect(lab.page.locator(".jp-MarkdownCell h4").first).to_have_text(f"{MARKUP}¶")
    expect(
        lab.page.locator(".jp-Notebook").locator("mjx-container, img:not([src^='data:']), h4 strong")
    ).to_have_count(0)

    sources, calls = lab.sources(), len(model.requests)
    lab.save()
    lab.server.end_sessions()
    lab.reload()
    expect(lab.page.locator(".nba-card")).to_contain_text("13,580")
    with lab.page.expect_download() as download:
        lab.page.get_by_role("link", name="report.docx").click()
    assert Path(download.value.path()).read_bytes() == only_run(lab).report.read_bytes()

    lab.edit(6, "print('again', run['total'])")
    lab.command("notebook:run-all-cells")
    lab.until(lambda: lab.output(-1) == f"again {TOTAL}\n")
    assert (lab.sources()[:-1], len(model.requests)) == (sources[:-1], calls)
    assert "up to date" in lab.output(3)


def test_a_plan_is_revised_reworded_reordered_and_added_to(lab, model, team):
    team.scripts["Units sold"] = team.scripts["Units"]
    team.scripts["Big orders"] = 'kit.record("big", kit.load("sales")["Amount"].max(), "Largest Amount")'
    team.checks["big"] = 'SELECT max("Amount") FROM sales'
    lab.open("%deepinsight --data sales.csv Tell me something", model=model).run(0)
    lab.start(1)
    lab.page.get_by_placeholder("Your answer").fill("Growth")
    lab.button("Answer").click()
    lab.button("Cancel").and_(lab.page.locator(".nba-checklist ~ * button")).click()
    lab.expect_status("Cancelled")
    assert steps_coded(model) == []

    lab.start(1)
    lab.page.get_by_placeholder("ask for a change").fill("Count the orders too")
    lab.page.get_by_placeholder("ask for a change").press("Enter")
    expect(rows(lab)).to_have_count(4)
    assert section(model.requests[-1], "Feedback") == "Count the orders too"
    rows(lab).nth(2).locator("input[type=text]").fill("Units sold")
    rows(lab).nth(2).get_by_title("Move up").click()
    expect(rows(lab).nth(1).locator("input[type=text]")).to_have_value("Units sold")
    lab.button("Add a step").click()
    rows(lab).nth(4).locator("input[type=text]").fill("Big orders")
    lab.button("Approve").click()
    expect_report(lab)
    assert lab.headings() == ["Totals", "Units sold", "Regions", "Orders", "Big orders"]


def test_an_edited_cell_reruns_is_never_deleted_and_never_overwrites_another_change(lab, model, team):
    del team.steps[2]
    lab.open(ASK.replace("--data", "--yes --data"), "print('sales' in dir())", model=model).run(0)
    lab.run(1)
    lab.until(lambda: lab.headings() == ["Totals", "Regions"])
    script, original = only_run(lab).folder / "code" / "01_totals.py", lab.sources()[3]

    lab.edit(3, original.replace('.sum(), "', '.sum() + 1, "'))
    assert re.search(rf"(?s)total {TOTAL + 1}.*total is mismatch.*out of date", lab.run(3))
    assert ".sum() + 1" in script.read_text()
    assert lab.run(6) == "False\n"

    lab.page.evaluate(f"() => {NOTEBOOK}.sessionContext.restartKernel()")
    lab.run(0)
    lab.edit(3, f"{original}\nprint('mine')")
    assert re.search(r"(?s)mine.*1 of 1 calculations verified", lab.run(3))

    script.write_text(elsewhere := script.read_text() + "print('theirs')\n")
    lab.run(1)
    assert "changed elsewhere" in lab.run(3)
    assert script.read_text() == elsewhere

    lab.edit(1, ASK.replace("--data", "--new --yes --data"))
    lab.run(1)
    lab.until(lambda: lab.headings() == ["Totals", "Totals", "Regions"])
    assert lab.sources()[3].endswith("print('mine')")


def test_stop_and_interrupt_end_the_model_call_and_the_run_resumes(lab, model, team):
    del team.steps[2]
    team.silent.add("Regions")
    lab.open(ASK, "%deepinsight_resume", model=model).run(0)
    lab.start(1)
    lab.button("Approve").click()
    lab.until(lambda: lab.headings() == ["Totals"])
    expect(lab.page.locator(".nba-card")).to_contain_text("model calls")
    lab.button("Stop").click()
    lab.expect_status("Stopped")
    lab.until(lambda: model.connections == 0)

    lab.start(1)
    expect(lab.page.locator(".nba-stream")).to_contain_text("First I will look at the")
    lab.command("notebook:interrupt-kernel")
    lab.until(lambda: lab.output(1).endswith("\nStopped."))
    assert only_run(lab).status == "stopped"

    team.silent.clear()
    lab.start(4)
    expect_report(lab)
    assert lab.headings() == ["Totals", "Regions"]
    assert lab.sources()[-1] == "%deepinsight_resume"
    assert steps_coded(model).count("Totals") == 1


def test_reloads_and_another_tab_lose_and_duplicate_nothing(lab, model, team):
    regions, units = team.hold("Regions"), team.hold("Units")
    lab.open(model=model).run(0)
    lab.command("notebook:insert-cell-below")
    lab.edit(1, ASK)
    lab.start(1)
    lab.expect_status("Review the plan")
    lab.reload()
    lab.button("Approve").click()
    lab.until(lambda: lab.headings() == ["Totals"])
    assert lab.sources()[1] == ASK

    lab.write(other := lab.folder / "other.ipynb", "1")
    lab.command("docmanager:open", path=lab.name(other))
    lab.until(lambda: lab.sources() == ["1"])
    units.set()
    lab.until(lambda: len(only_run(lab).cells()) == 2)
    lab.wait_for("[...window.jupyterapp.shell.widgets('main')].some(tab => tab.model?.cells.length === 6)")
    assert lab.sources() == ["1"]
    lab.command("docmanager:open", path=lab.name())
    lab.until(lambda: lab.headings() == ["Totals", "Units"])

    lab.save()
    lab.select(3)
    lab.command("notebook:delete-cell")
    lab.until(lambda: len(lab.cells()) == 5)
    lab.save()
    lab.page.goto("about:blank")
    regions.set()
    lab.until(lambda: only_run(lab).status == "finished")
    lab.reload()
    expect_report(lab)
    lab.until(lambda: lab.headings() == ["Totals", "Regions", "Units"])
    assert re.findall(r"code/\d+_(\w+)", "".join(lab.sources())) == ["regions", "units"]


def test_without_the_extension_scripts_show_inline_and_background_frees_the_kernel(lab, model, team):
    lab.page.route("**/lab/extensions/nbagents/**", lambda route: route.abort())
    lab.open(
        ASK.replace("--data", "--background --data"), "run['total']", "(await run)['total']", model=model
    )
    lab.run(0)
    lab.run(1)
    assert "hasn't finished" in lab.run(2)
    lab.expect_status("Review the plan")
    lab.run(1)
    lab.start(3)
    lab.button("Approve").click()
    lab.until(lambda: lab.output(3) == str(TOTAL))
    expect(lab.page.locator(".nba-script .nba-title")).to_have_text(["Totals", "Regions", "Units"])
    expect(lab.page.locator(".nba-script img")).to_be_visible()
    assert len(lab.cells()) == 4
    assert [role_of(request) for request in model.requests].count("planner") == 1


def test_on_ipykernel_6(lab, model):
    folder = os.environ.get("IPYKERNEL_6")
    if not folder:
        missing("IPYKERNEL_6 doesn't name a folder with ipykernel 6; docs/notebook.md says how to make one")
    lab.server.add_kernel("old", PYTHONPATH=str(Path(folder).resolve()))
    lab.open(ASK, "import ipykernel; ipykernel.version_info[0], run['total']", model=model, kernel="old")
    lab.run(0)
    lab.run(1)
    assert "hasn't finished" in lab.run(2)
    rows(lab).nth(1).get_by_role("checkbox").uncheck()
    lab.button("Approve").click()
    expect_report(lab)
    assert lab.headings() == ["Totals", "Units"]
    assert lab.run(6) == f"(6, {TOTAL})"
