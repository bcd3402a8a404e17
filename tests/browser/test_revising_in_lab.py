"""Feedback on a report in JupyterLab: the checklist, and the cells of both versions."""

import pytest
from playwright.sync_api import expect

from nbagents import api
from revising_team import DROP, FREIGHT, RevisingTeam, by_month, net, tables

pytestmark = pytest.mark.xdist_group("lab")


@pytest.fixture
def team():
    team = RevisingTeam()
    team.replies[FREIGHT] = team.replies[FREIGHT] | team.replies[DROP] | {"drop": [3, 4]}
    return team


def test_changes_can_be_unticked_and_superseded_cells_say_so(lab, model):
    for name, frame in tables().items():
        frame.to_csv(lab.folder / f"{name}.csv", index=False)
    report = "%deepinsight --yes --data orders.csv --data products.csv Where can we grow?"
    lab.open(report, f"%deepinsight {FREIGHT}", model=model)
    lab.command("notebook:run-all-cells")
    lab.expect_status("Review the plan")
    metric, redo, _, drop = (lab.page.locator(".nba-amendment input").nth(place) for place in range(4))
    metric.uncheck()
    expect(redo).not_to_be_checked()
    metric.check()
    drop.uncheck()
    lab.photograph("revision")
    lab.button("Approve").click()

    lab.until(lambda: "dropped in" in " ".join(lab.headings()))
    revised, _ = api.list_runs(lab.folder / "insights")
    redone, dropped = (f"({fate} in {revised.folder.name})" for fate in ("redone", "dropped"))
    headings = [f"Months {redone}", f"Growth {redone}", f"Carriers {dropped}", "Pieces", "Months", "Growth"]
    lab.until(lambda: lab.headings() == headings)
    assert revised["compare"]["revenue"].tolist() == by_month(tables(), net)
    lab.photograph("revised")

    calls = len(model.requests)
    lab.restart()
    lab.command("notebook:run-all-cells")
    lab.until(lambda: "Unchanged" in lab.output(lab.index("-v2/code/02_growth.py")))
    assert "Reopened" in lab.output(lab.index(FREIGHT))
    assert (lab.headings(), len(model.requests)) == (headings, calls)
