"""Help with a cell in JupyterLab: the Fix button, and what the cell above means."""

import pytest
from playwright.sync_api import expect

from scripted_server import ScriptedServer
from scripted_team import section

pytestmark = pytest.mark.xdist_group("lab")

SETUP = "import pandas as pd\norders = pd.DataFrame({'Region': ['N', 'S'], 'Amount': [10, 20]})"
BROKEN, FIXED = "total = orders['amount'].sum()", "total = orders['Amount'].sum()"


def reply(request):
    return (
        f"It is `Amount`. <img src=x>\n```python\n{FIXED}\n```"
        if "Fix the cell" in request.system
        else "It adds."
    )


def test_fixing_and_explaining_go_by_the_page(lab):
    with ScriptedServer(reply) as model:
        setup = f"%env NBAGENTS_API_BASE={model.api_base}\n{SETUP}"
        lab.open(setup, BROKEN, "1 / 0", "40 + 2", "%deepinsight_explain", "%deepinsight_code")
        buttons = lab.page.locator(".nba-fix")
        for index in (1, 2, 3):  # The extension is not loaded yet.
            lab.run(index)
        expect(buttons).to_have_count(2)

        buttons.first.click()
        lab.until(lambda: FIXED in lab.sources())
        assert lab.sources()[2:6] == [BROKEN, "%deepinsight_fix", FIXED, "1 / 0"]
        assert lab.cells()[4]["execution_count"] is None
        assert BROKEN in section(model.requests[0], "Cell") and "KeyError" in model.requests[0].text
        lab.expect_status("Tried on copies")
        expect(lab.page.locator(".nba-added .nba-changed")).to_have_text("Amount")
        expect(lab.page.locator(".nba-card img")).to_have_count(0)

        before, count = lab.sources(), lab.cells()[3]["execution_count"]
        buttons.first.click()
        lab.until(lambda: lab.cells()[3]["execution_count"] not in (None, count))
        assert lab.sources() == before and len(model.requests) == 2

        assert "It adds." in lab.run(7)
        assert "40 + 2" in section(model.requests[2], "Cell")
        assert "Say what the cell should do" in lab.run(8)
        expect(buttons).to_have_count(2)

        lab.edit(5, "1 / 1")
        lab.run(5)
        expect(buttons).to_have_count(1)
        lab.save()
        saved = lab.path.read_text()
        assert "nbagents_page" not in saved and "nba-fix" not in saved
        lab.reload()
        expect(buttons).to_have_count(1)

        lab.edit(0, "pass")
        buttons.first.click()
        lab.until(lambda: lab.sources()[:2] == ["%load_ext nbagents", "pass"] and len(model.requests) == 4)
