"""A card that an earlier kernel left follows its run, in both directions."""

import re

import pytest
from playwright.sync_api import expect

from scripted_team import sales_frame

pytestmark = pytest.mark.xdist_group("lab")


def test_a_card_follows_its_run_after_a_restart_and_says_when_it_was_so(lab):
    sales_frame().to_csv(lab.folder / "sales.csv", index=False)
    lab.open("%deepinsight --yes --data sales.csv", "%deepinsight_refresh")
    lab.run(0)
    lab.run(1)
    first = lab.page.locator(".jp-CodeCell").nth(1)
    status = first.locator(".nba-status")
    expect(status).to_have_text("Audit passed")
    expect(first.locator(".nba-as-of")).to_have_text(re.compile(r"as of \d{4}-\d\d-\d\d \d\d:\d\d"))

    def expect_first_card(text):
        lab.until(lambda: lab.output(1).endswith(f"{text}."))
        lab.select(1)
        expect(status).to_have_text(text)

    lab.save()
    lab.restart()
    script = next(n for n, source in enumerate(lab.sources()) if source.startswith("%%deepinsight_script"))
    source = lab.sources()[script]
    lab.edit(script, source + "\nraise ValueError")
    lab.run(script)
    expect_first_card("Needs review")
    lab.edit(script, source + "\n# Mended.")
    lab.run(script)

    lab.save()
    lab.restart()
    lab.reload()
    lab.run(lab.index("%deepinsight_refresh"))
    expect_first_card("Audit passed")
    lab.photograph("repainted")
