"""report.html inside JupyterLab's own viewer, which runs no script."""

from playwright.sync_api import expect

import nbagents
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam, sales_frame


def test_a_click_on_a_number_shows_its_table_script_and_check(lab):
    team = ScriptedTeam()
    team.passages["units"] = (
        "## Units\n\nWe sold {{units}}.\n\n## Outlook\n\n" + "Long enough for contents. " * 400
    )
    with ScriptedServer(team) as model:
        run = nbagents.analyze(
            "Where can we grow?", {"sales": sales_frame()}, api_base=model.api_base, out=lab.folder
        )
    server = lab.server
    lab.page.goto(f"{server.url}lab/workspaces/viewer/tree/{lab.name(run.report_page)}?token={server.token}")
    page = lab.page.frame_locator(".jp-HTMLViewer iframe")
    panel = page.locator("aside")

    page.locator("main p label", has_text="7,150").click()
    assert "allow-scripts" not in lab.page.locator(".jp-HTMLViewer iframe").get_attribute("sandbox")
    for words in ("by_region[top_region].revenue", "4,330", 'groupby("Region")', "GROUP BY 1"):
        expect(panel).to_contain_text(words, use_inner_text=True)
    page.locator("main p label", has_text="13,580").click()
    expect(panel).to_contain_text('SELECT sum("Amount") FROM sales', use_inner_text=True)
    expect(panel).not_to_contain_text("groupby", use_inner_text=True)

    page.get_by_role("link", name="Outlook").click(timeout=30_000)
    expect(page.locator("h2:target")).to_have_text("Outlook")
    expect(panel).to_be_visible()
    panel.get_by_text("Close").click()
    expect(panel).to_be_hidden()
