"""Questions about the data, as choices in the checklist."""

import pytest
from playwright.sync_api import expect

import trap_tables

pytestmark = pytest.mark.xdist_group("lab")


def test_a_clicked_choice_settles_a_question_and_a_rerun_reopens_the_run(lab):
    frame = trap_tables.plain(trap_tables.void_rows)
    frame.loc[::40, "amount"] = 999
    frame.to_csv(lab.folder / "orders.csv", index=False)
    lab.open("%deepinsight --data orders.csv", "%deepinsight_semantics --save")
    lab.run(0)
    lab.start(1)
    lab.expect_status("Review the plan")
    expect(lab.page.locator(".nba-context")).to_contain_text("Rows whose status is “cancelled” are left out")
    expect(lab.page.get_by_role("radio", checked=True)).to_have_count(0)
    lab.photograph("question")
    lab.page.get_by_label("Every value of amount is read as it stands.").check()
    lab.button("Approve").click()
    expect(lab.page.locator(".nba-card")).to_contain_text("Your answer changed the plan")
    expect(lab.page.get_by_role("radio")).to_have_count(0)
    lab.button("Approve").click()
    lab.expect_status("Audit passed")
    expect(lab.page.locator(".nba-card").first).not_to_contain_text("Your answer changed the plan")
    paid = frame[frame["status"] == "paid"]["amount"].sum()
    expect(lab.page.locator(".nba-card").first).to_contain_text(f"{paid:,}")
    lab.photograph("settled")

    lab.run(lab.index("%deepinsight_semantics"))
    assert "missing: []" in (lab.folder / "semantics.yaml").read_text()
    lab.run(1)
    expect(lab.page.locator(".nba-remark").first).to_contain_text("Reopened")


def test_a_column_is_marked_as_personal_at_plan_review(lab):
    frame = trap_tables.plain(trap_tables.void_rows)
    frame["email"] = [f"buyer{row}@example.com" for row in range(len(frame))]
    frame["crew"] = [("Okonkwo", "Adeyemi")[row % 2] for row in range(len(frame))]
    frame.to_csv(lab.folder / "orders.csv", index=False)
    lab.open("%deepinsight --data orders.csv")
    lab.run(0)
    lab.start(1)
    lab.expect_status("Review the plan")
    lab.page.get_by_text("Personal data: email (e-mail or phone).").click()
    lab.page.get_by_label("crew", exact=True).select_option("secret")
    lab.photograph("classes")
    lab.button("Approve").click()
    expect(lab.page.locator(".nba-personal")).to_contain_text("crew (secret)")
    lab.button("Approve").click()
    lab.expect_status("Audit passed")
    [run] = (lab.folder / "insights").glob("*/run.json")
    assert "Okonkwo" not in run.read_text(encoding="utf-8")
