"""A standard run on new data, under new semantics, after edits and in another language."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.events import Approve, RunUI

pytestmark = pytest.mark.usefixtures("no_charts")


def shop(best, seed=0):
    random = np.random.default_rng(seed)
    region, channel = (
        random.choice(["North", "South", "East", "West"], 400),
        random.choice(["Web", "App"], 400),
    )
    amount = random.normal(100, 15, 400) + 60 * (region == best)
    day = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 365, 400), "D")
    return {"t": pd.DataFrame({"day": day, "region": region, "channel": channel, "amount": amount.round(2)})}


class Unticking(RunUI):
    def review(self, proposal):
        for step in proposal.plan.steps:
            step.selected = "over time" not in step.title
        return Approve(proposal.plan)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_new_data_is_searched_again_and_an_unticked_step_stays_out(analyse, refresh):
    first = analyse(shop("North"), ui=Unticking(), yes=False)
    assert "for region “North”" in first.summary
    second = refresh(first, shop("West", 1), language="de")
    assert "region „West“" in second.summary
    assert "North" not in second.document.title
    third = refresh(second, shop(None, 2), language="en")
    assert "Nothing stands out" in third.summary
    assert not any("trend" in step.recipe.name for run in (first, second, third) for step in run.plan.steps)
    assert {path.stem for path in third.folder.code.glob("0*.py")} == {step.stem for step in third.plan.steps}


def test_a_refresh_in_place_keeps_its_steps_until_the_semantics_change(analyse, refresh):
    first = analyse(shop("North"))
    same = refresh(first)
    assert (same.plan, same.text, same.state.changes) == (first.plan, first.text, [])
    assert refresh(first, means=["t.amount.add=mean"]).summary.startswith("Average amount is")


@pytest.mark.parametrize("edited", ["script", "check", "text"])
def test_edits_are_kept_and_a_finding_that_no_longer_holds_is_dropped(analyse, refresh, edited):
    first = analyse(shop("North"))
    step = first.plan.steps[1]
    path, old = {
        "script": (first.folder.script(step), "import pandas as pd"),
        "check": (next(first.folder.checks(step.number).glob("*.sql")), "NOT MATERIALIZED ("),
        "text": (first.folder.path / "report.md", "## Limits\n"),
    }[edited]
    mark = {"script": "# mine", "check": "/* mine */", "text": "\nMine."}[edited]
    edit(path, old, old + mark)
    second = refresh(first, shop("West", 1))
    assert second.titles == first.titles
    assert mark in (second.folder.path / path.relative_to(first.folder.path)).read_text(encoding="utf-8")
    assert "region “North”" not in second.text
    assert "stands out" not in second.summary
    assert "for region “North”" in refresh(second, shop("North", 2)).summary


def test_another_language_translates_all_but_an_edited_script(analyse, refresh):
    first = analyse(shop("North"))
    edit(first.folder.script(first.plan.steps[0]), "import pandas as pd", "import pandas as pd  # mine")
    second = refresh(first, language="de")
    assert "Zusammenfassung" in second.text
    assert "Die Summe von" in second.folder.script(second.plan.steps[2]).read_text(encoding="utf-8")
    assert "# mine" in second.folder.script(second.plan.steps[0]).read_text(encoding="utf-8")


@pytest.fixture
def stored(tmp_path):
    return Path(
        shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1/standard", tmp_path / "stored")
    )


def test_a_run_of_format_1_keeps_its_text_and_its_values(stored):
    text = (stored / "report.md").read_text(encoding="utf-8")
    run = nbagents.refresh(stored)
    assert (stored / "report.md").read_text(encoding="utf-8") == text
    assert (run.findings, run.files.load().changes) == ([], [])


def test_a_run_of_format_1_without_a_text_gets_one_from_todays_recipes(stored):
    (stored / "report.md").unlink()
    run = nbagents.refresh(stored)
    assert "Total revenue came to" in (stored / "report.md").read_text(encoding="utf-8")
    assert run.findings == []


def test_a_new_month_across_the_page_is_no_new_leader(tmp_path):
    sales = pd.DataFrame({"Shop": ["Quay", "Mall"], "Jan 2026": [90, 50], "Feb 2026": [80, 40]})
    sales["Mar 2026"] = [70, 45]
    run = nbagents.analyze(data={"sales": sales}, out=tmp_path, yes=True)
    later = nbagents.refresh(run, {"sales": sales.assign(**{"Apr 2026": [60, 30]})})
    assert later.changes and "now leads" not in " ".join(later.changes)


def test_a_months_actual_and_budget_are_amounts(tmp_path):
    pack = pd.DataFrame({"Team": [*"ABCD"], "Month Actual": [8391, 2467, 3157, 401]})
    pack["Month Budget"] = [8000, 2500, 3000, 400]
    pack["Variance"] = pack["Month Actual"] - pack["Month Budget"]
    text = nbagents.analyze(data={"pack": pack}, out=tmp_path, yes=True).text()
    assert "516 (3.7%) above Month Budget" in text and "Average Variance" not in text


def test_a_finding_on_two_labels_needs_no_review_on_new_data(analyse, refresh, no_charts):
    def sales(seed):
        random = np.random.default_rng(seed)
        line = random.choice(["Hardware", "Services"], 300)
        return {
            "t": pd.DataFrame({"line": line, "price": random.normal(50, 5, 300) + 20 * (line == "Hardware")})
        }

    assert "for line “Services”" in refresh(analyse(sales(0)), sales(1)).summary
