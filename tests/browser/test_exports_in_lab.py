"""Exporting from a notebook: the card's buttons, the magic, and a follow-up in words."""

import pytest
from playwright.sync_api import expect

import nbagents
from scripted_server import call
from scripted_team import section

pytestmark = pytest.mark.xdist_group("lab")


def test_buttons_export_and_link_also_after_a_restart_and_a_follow_up_adds_no_cells(lab, model, team):
    route = team.coordinator
    team.coordinator = lambda request: (
        call("route", kind="export", files=["xlsx"])
        if section(request, "Request").endswith("in Excel")
        else route(request)
    )
    del team.steps[1:]
    ask, follow_up = "%deepinsight --yes --data sales.csv Where can we grow?", "%deepinsight Now in Excel"
    lab.open(ask, follow_up, "%deepinsight_export --to pdf", model=model)
    lab.run(0)
    lab.run(1)
    [folder] = (lab.folder / "insights").iterdir()
    expect(lab.page.locator(".nba-export-hint")).to_be_hidden()

    def links(name):
        return lab.page.locator(".nba-card").get_by_role("link", name=name, exact=True)

    lab.button("Slides").click()
    expect(links("report.pptx")).to_have_count(2)
    with lab.page.expect_download() as download:
        links("report.pptx").last.click()
    assert download.value.path().read_bytes() == (folder / "report.pptx").read_bytes()
    lab.photograph("exported")

    sources = lab.sources()
    assert "report.xlsx" in lab.run(lab.index(follow_up))
    assert "report.pdf" in lab.run(lab.index("--to pdf"))
    assert lab.sources() == sources and list((lab.folder / "insights").iterdir()) == [folder]

    lab.save()
    lab.page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    lab.reload()
    lab.button("Clean copy").click()
    expect(links("report.clean.docx")).to_have_count(2)
    assert len(nbagents.Run(folder).exports) == 5

    (folder / "report.md").write_text("# Edited")
    lab.button("PDF").click()
    expect(lab.page.locator(".nba-problem")).to_contain_text("report.md has changed")
