"""Realistic, model-written replies through the whole pipeline: a revised plan, a report and a follow-up."""

import pandas as pd
import pytest

import nbagents
from replay_team import FOLLOW_UP, REQUEST, ReplayTeam
from replayed_report import DATA, RevisesOnce
from report_reading import docx_text
from scripted_server import ScriptedServer


def test_the_trial_finds_the_planted_effects_and_avoids_the_partial_month(tmp_path):
    team = ReplayTeam()
    with ScriptedServer(team) as server:
        options = {"api_base": server.api_base, "out": tmp_path}
        run = nbagents.analyze(REQUEST, DATA, ui=RevisesOnce(), **options)
        answer = nbagents.analyze(FOLLOW_UP, follow=run, **options)
    assert team.unplayed == []
    for summary, verified in ((run.summary(), 33), (answer.summary(), 34)):
        assert (summary["audit"], summary["verified"], summary["withheld"]) == ("pass", verified, [])

    orders = pd.read_csv(DATA / "orders.csv").query("order_date < '2026' and not returned")
    assert run["net_revenue_2025"] == pytest.approx(orders["revenue"].sum())
    text = docx_text(run.report)
    for finding in (
        "Its daily net revenue rose 98.3%",
        "13.8% of its orders come back, against 5.2%",
        "Discounted orders hold 2.12 items on average and full-price orders 2.16",
        "A café order nets €56.42, a household order €29.35",
        "November and December bring 36.8% of the year's gift set revenue",
        "The partial month Jan 2026 is left out",
    ):
        assert finding in text
    assert answer.text().startswith("The Household segment contributed the most, with 50.5%")
