"""Feedback on a report, in a real kernel."""

import pytest

from nbagents import api
from real_kernel import Kernel, Page
from revising_team import FREIGHT, RevisingTeam, by_month, net, tables
from scripted_server import ScriptedServer

pytestmark = pytest.mark.xdist_group("kernel")


def test_the_next_cell_means_the_revision_and_running_again_is_free(tmp_path, monkeypatch, request):
    for name, frame in tables().items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    team = RevisingTeam()
    del team.steps[1:]
    with ScriptedServer(team) as model:
        monkeypatch.setenv("NBAGENTS_API_BASE", model.api_base)
        kernel = Kernel(cwd=tmp_path)
        request.addfinalizer(kernel.close)
        kernel.text("%load_ext nbagents")
        report = "%deepinsight --yes --data orders.csv --data products.csv Where can we grow?"
        page = Page(kernel, report, f"run = %deepinsight --yes {FREIGHT}", "%deepinsight_semantics")
        page.run(0)
        assert "where-can-we-grow-v2/report.docx" in page.run(1)
        assert str(by_month(tables(), net)) in kernel.text("run['compare']['revenue'].tolist()")
        assert "without freight" in page.run(2)

        calls = len(model.requests)
        assert "Reopened" in page.run(0) and "Reopened" in page.run(1) and len(model.requests) == calls
        assert "-v2 | v2, current |" in kernel.text("%deepinsight_runs")

        new, old = (run.cells()[0] for run in api.list_runs(tmp_path / "insights"))
        old_shows, new_shows = (
            kernel.text(f"%%deepinsight_script {cell.path}\n{cell.code}print('edited')")
            for cell in (old, new)
        )
        assert "Not run: this step was redone in" in old_shows and "1 of 1 calculations verified" in new_shows
        assert "edited" not in (tmp_path / old.path).read_text()
