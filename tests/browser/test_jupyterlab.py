"""The notebook as a user meets it: JupyterLab in Chromium, a real kernel, and a scripted model."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import nbagents
from jupyter_lab import NOTEBOOK, ROOT, Notebook, missing
from nbagents import api
from report_reading import docx_text
from scripted_server import Fault
from scripted_team import TOTAL, role_of, sales_frame, section

pytestmark = pytest.mark.xdist_group("lab")

ASK = "run = %deepinsight --data sales.csv Where can we grow?"
MARKUP = r"<img src=x> **$5** to $10 \(a\) [b](c) www.example.com"


def steps_coded(model):
    asked = (section(request, "Your step") for request in model.requests if role_of(request) == "coder")
    return sorted(step.partition("\n")[0] for step in asked)


def rows(lab):
    return lab.page.locator(".nba-step")


def title(lab, index):
    return rows(lab).nth(index).locator("input[type=text]")


def feedback(lab):
    return lab.page.get_by_placeholder("ask for a change")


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

    rows(lab).nth(1).get_by_role("checkbox").uncheck()
    rows(lab).nth(2).get_by_role("checkbox").uncheck()
    rows(lab).nth(1).get_by_role("checkbox").check()
    expect(title(lab, 0)).to_have_value(MARKUP)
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
    assert lab.output(3).startswith(f"total {TOTAL}\n")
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
    assert "Reopened" in lab.output(1)

    # As a colleague would, with the notebook and the data alone.
    shutil.rmtree(lab.folder / "insights")
    lab.restart()
    lab.edit(1, ASK.replace("--data", "--yes --out theirs --data"))
    lab.edit(6, "print('theirs', run['total'])")
    lab.command("notebook:run-all-cells")
    lab.until(lambda: lab.output(-1) == f"theirs {TOTAL}\n")
    assert re.findall(r"_script (\w+)/", "".join(lab.sources())) == ["theirs"] * 3


def test_what_is_typed_arrives_whole_and_outlives_a_rerun_a_failure_and_a_restart(lab, model, team):
    team.scripts["Units sold"] = team.scripts["Units"]
    team.scripts["Big orders"] = 'kit.record("big", kit.load("sales")["Amount"].max(), "Largest Amount")'
    team.checks["big"] = 'SELECT max("Amount") FROM sales'
    lab.open("%deepinsight --model-retries 0 --data sales.csv Tell me something", model=model).run(0)
    lab.start(1)
    lab.type(lab.page.get_by_placeholder("Your answer"), "Growth, by region")
    lab.photograph("question")
    lab.button("Answer").click()
    lab.expect_status("Review the plan")
    assert "Answered: Growth, by region" in model.requests[-1].text
    lab.button("Cancel").click()
    lab.expect_status("Cancelled")
    # The cell ends in an error, which would take along a run that was queued before it.
    lab.wait_for(f"{NOTEBOOK}.model.cells.get(1).executionCount !== null")
    assert steps_coded(model) == []

    def expect_all_as_typed():
        expect(feedback(lab)).to_have_value("Count the orders too")
        expect(feedback(lab)).to_be_enabled()
        expect(rows(lab).nth(1).get_by_role("checkbox")).not_to_be_checked()

    lab.start(1)
    rows(lab).nth(1).get_by_role("checkbox").uncheck()
    lab.type(feedback(lab), "Count the orders too")
    lab.start(1)
    expect_all_as_typed()
    team.planner = lambda request: Fault(503, "Down")
    feedback(lab).press("Enter")
    expect(lab.page.locator(".nba-problem")).to_contain_text("Down")
    expect_all_as_typed()
    lab.photograph("review")
    del team.planner

    lab.save()
    lab.restart()
    expect(lab.page.locator(".nba-card")).to_contain_text("Run this cell again")
    lab.reload()
    expect(lab.page.locator(".jp-Notebook")).to_contain_text("Run this cell again")
    lab.start(1)
    expect_all_as_typed()
    lab.button("Approve").click()
    expect(rows(lab)).to_have_count(4)
    assert (section(model.requests[-1], "Feedback"), steps_coded(model)) == ("Count the orders too", [])
    lab.type(feedback(lab), "Bring back Regions")
    lab.button("Revise").click()
    expect(rows(lab).nth(1).get_by_role("checkbox")).to_be_checked()

    lab.type(title(lab, 2), " sold")
    rows(lab).nth(2).get_by_title("Move up").click()
    lab.button("Add a step").click()
    lab.page.keyboard.type("Big orders")
    lab.button("Approve").click()
    expect_report(lab)
    assert lab.headings() == ["Totals", "Units sold", "Regions", "Orders", "Big orders"]
    lab.photograph("passed")


def test_cells_mean_the_run_above_them_and_replace_their_own_cells(lab, model, team):
    del team.steps[1:]
    (lab.folder / "other").mkdir()
    sales_frame().replace(5, 0).replace(2, 9).to_csv(lab.folder / "other" / "sales.csv", index=False)
    sales_frame().replace(1200, 2200).to_csv(lab.folder / "june.csv", index=False)
    ask_other, question = "%deepinsight --data other/sales.csv Which sold most?", "%deepinsight Which one?"
    add, refresh, june = "Now add a section", "%deepinsight_refresh", "%deepinsight_refresh --data june.csv"
    lab.open(ASK.replace("--data", "--yes --data"), f"%deepinsight --yes {add}", refresh, june, model=model)
    lab.command("notebook:run-all-cells")
    lab.until(lambda: "14,580" in lab.output(lab.index(june)))
    lab.until(lambda: lab.headings() == ["Totals", "Orders", "Orders"])
    sources = lab.sources()
    assert "Reopened" in lab.run(lab.index(june))
    assert (lab.sources(), len(api.list_runs(lab.folder / "insights"))) == (sources, 3)
    lab.photograph("reopened")

    neighbour = Notebook(lab.server, lab.page.context.new_page(), lab.folder, "other.ipynb")
    neighbour.open(question, ask_other, model=model).run(0)
    assert "Name the data" in neighbour.run(1)
    assert "South" in neighbour.run(2)
    neighbour.page.close()

    # The first cell as the last release saved it, with no record but the keys of its cells.
    lab.page.evaluate(
        f"""() => {{
            const cell = {NOTEBOOK}.model.cells.get(1);
            const {{ runs, ...receipt }} = cell.getMetadata('nbagents');
            cell.setMetadata('nbagents', receipt);
        }}"""
    )
    lab.save()
    lab.restart()
    lab.reload()
    assert not any("nbagents_above" in cell["metadata"] for cell in lab.cells())
    lab.edit(lab.index(add), f"%deepinsight --yes {add} on orders")
    reworded = lab.run(lab.index(add))
    assert "change in the request" in reworded and "Builds on: “Where can we grow?”" in reworded
    lab.until(lambda: lab.sources()[6] != sources[6])
    assert lab.headings() == ["Totals", "Orders", "Orders"]

    lab.edit(3, lab.sources()[3].replace(".sum(), ", ".sum() + 1, "))
    lab.run(3)
    assert "lacks that edit" in lab.run(4)
    assert "Needs review" in lab.run(7)
    expect(lab.page.locator(".jp-Notebook")).to_contain_text("now has that edit")
    lab.edit(3, lab.sources()[3].replace(".sum() + 1, ", ".sum(), ").replace("EUR", "USD"))
    lab.run(3)
    lab.run(7)
    current = api.list_runs(lab.folder / "insights")[0]
    assert current.state.request.endswith("on orders")
    assert current.ledger().entries["total"].calculation.unit == "USD"
    assert "Sales came to $13,580" in docx_text(current.report)


def test_links_give_the_present_file_after_cd_elsewhere_and_untrusted(lab, model, team):
    del team.steps[1:]
    (lab.folder / "sub").mkdir()
    ask = "%cd sub\n%deepinsight --yes --out ../../x --data ../sales.csv Where can we grow?"
    lab.open(ask, "%deepinsight_refresh", model=model).run(0)
    lab.run(1)
    [run] = api.list_runs(lab.server.root / "x")

    def expect_page(text):
        lab.page.get_by_role("link", name="report.html").last.click()
        expect(lab.page.frame_locator(".jp-HTMLViewer iframe").locator("body")).to_contain_text(text)
        lab.command("docmanager:open", path=lab.name())
        lab.wait_until_connected()

    expect_page("13,580")
    (run.folder / "report.md").write_text((run.folder / "report.md").read_text() + "\n\nA new thought.")
    lab.run(lab.index("_refresh"))
    lab.photograph("refreshed")
    expect_page("A new thought.")

    lab.save()
    # Changed outside Jupyter, so that its signature no longer holds.
    lab.path.write_text(lab.path.read_text().replace("%load_ext", "%reload_ext"))
    lab.server.end_sessions()
    lab.reload()
    link = lab.page.get_by_role("link", name="report.docx").last
    expect(link).not_to_have_attribute("download", "")
    with lab.page.expect_download() as download:
        link.click()
    assert Path(download.value.path()).read_bytes() == run.report.read_bytes()


def test_an_edited_cell_reruns_is_never_deleted_and_never_overwrites_another_change(lab, model, team):
    del team.steps[2]
    lab.open(ASK.replace("--data", "--yes --data"), "print('sales' in dir())", model=model).run(0)
    lab.run(1)
    lab.until(lambda: lab.headings() == ["Totals", "Regions"])
    script, original = only_run(lab).folder / "code" / "01_totals.py", lab.sources()[3]

    lab.edit(3, original.replace('.sum(), "', '.sum() + 1, "'))
    assert re.search(rf"(?s)total {TOTAL + 1}.*total is in dispute.*out of date", lab.run(3))
    assert ".sum() + 1" in script.read_text()
    lab.expect_status("Needs review")
    assert lab.run(6) == "False\n"

    lab.restart()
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
    lab.photograph("working")
    lab.start(1)
    lab.button("Stop").click()
    lab.expect_status("Stopped")
    lab.photograph("stopped")
    lab.until(lambda: model.connections == 0)

    lab.start(1)
    expect(lab.page.locator(".nba-stream")).to_contain_text("First I will look at the")
    lab.command("notebook:interrupt-kernel")
    lab.until(lambda: lab.output(1).endswith("\nStopped."))
    assert only_run(lab).status == "stopped"

    team.silent.clear()
    lab.restart()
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
    lab.type(rows(lab).nth(0).locator("textarea"), " Twice.")
    lab.reload()
    lab.expect_status("Review the plan")
    lab.start(1)
    expect(rows(lab).nth(0).locator("textarea")).to_have_value("Total the sales. Twice.")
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
    lab.open(ASK, "run['total']", "(await run)['total']", model=model).run(0)
    lab.start(1)
    lab.type(rows(lab).nth(0).locator("textarea"), " Twice.")
    lab.start(1)
    expect(rows(lab).nth(0).locator("textarea")).to_have_value("Total the sales. Twice.")
    expect(lab.page.locator(".jp-Notebook")).to_contain_text("After a restart")
    lab.reload()
    lab.edit(1, ASK.replace("--data", "--background --data"))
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
    lab.server.add_kernel("old", PYTHONPATH=os.pathsep.join([str(Path(folder).resolve()), str(ROOT / "src")]))
    lab.open(ASK, "import ipykernel; ipykernel.version_info[0], run['total']", model=model, kernel="old")
    lab.run(0)
    lab.run(1)
    assert "hasn't finished" in lab.run(2)
    rows(lab).nth(1).get_by_role("checkbox").uncheck()
    lab.type(title(lab, 2), " in all")
    lab.run(1)
    lab.button("Approve").click()
    expect_report(lab)
    assert lab.headings() == ["Totals", "Units in all"]
    assert lab.run(6) == f"(6, {TOTAL})"


@pytest.mark.parametrize("lab_server", ["notebook"], indirect=True)
def test_in_notebook_7(lab, model, team):
    del team.steps[1]
    lab.open(ASK, "%deepinsight Which region sold most units?", model=model)
    lab.command("notebook:run-all-cells")
    lab.type(title(lab, 1), " in all")
    # The rerun queues behind the follow-up, which fails and takes the queue with it.
    lab.start(1)
    lab.until(lambda: "still going" in lab.output(2))
    expect(title(lab, 1)).to_have_value("Units in all")
    lab.command("notebook:run-all-cells")
    lab.until(lambda: lab.cells()[1]["outputs"] and not lab.cells()[2]["outputs"])
    lab.button("Approve").click()
    lab.until(lambda: lab.headings() == ["Totals", "Units in all", "Answer"])
    lab.until(lambda: "It was North" in lab.output(6))
    lab.restart()
    assert "Reopened" in lab.run(6)
