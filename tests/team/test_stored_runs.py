"""Run folders of every released format must open, audit and refresh. Never rebuild one: add another."""

import shutil
from pathlib import Path

import nbagents
from report_reading import docx_text
from scripted_team import TOTAL, sales_frame

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def test_a_run_of_format_1_opens_audits_and_refreshes(tmp_path):
    run = nbagents.Run(shutil.copytree(FIXTURES / "format-1" / "scripted", tmp_path / "moved"))
    assert (run.state.format_version, run["total"], run["units"], len(run["north"])) == (1, TOTAL, 10, 3)
    assert run.charts["regions"].png.startswith(b"\x89PNG")
    assert (run.audit().findings, run.summary()["verified"]) == ([], 6)

    assert (run.refresh().changes, run.summary()["audit"], run.summary()["verified"]) == ([], "pass", 6)
    fresh = run.refresh(sales_frame().replace(1200, 2200))
    assert fresh.summary()["audit"] == "pass" and "14,580" in docx_text(fresh.report)
