"""The lines of a cancelled order are left out with it, for scripts and for checks."""

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.workspace.folder import RunFolder

ORDERS = 300


def shop(seed=0):
    random = np.random.default_rng(seed)
    orders = pd.DataFrame({"order_id": range(1, ORDERS + 1)})
    orders["day"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 181, ORDERS), "D")
    orders["status"] = random.choice(["delivered", "cancelled"], ORDERS, p=[0.85, 0.15])
    lines = pd.DataFrame({"order_id": orders["order_id"].repeat(3).to_numpy()})
    lines["amount"] = np.random.default_rng(0).integers(1, 90, len(lines))
    lines.loc[0, "order_id"] = 9999  # It has no order, and stays.
    return {"orders": orders, "order_items": lines}


def total(tables, until="2099"):
    orders, lines = tables["orders"], tables["order_items"]
    gone = orders.loc[(orders["status"] == "cancelled") | (orders["day"] >= until), "order_id"]
    return lines.loc[~lines["order_id"].isin(gone), "amount"].sum()


def test_the_total_lacks_them_and_follows_a_change_in_the_orders_alone(tmp_path):
    run = nbagents.analyze(data=shop(), out=tmp_path)
    assert run.findings == [] and run.values["order_items_overview_total"] == total(shop())
    later = run.refresh({"orders": shop(1)["orders"]})
    assert later.findings == [] and later.values["order_items_overview_total"] == total(shop(1))
    for_may = later.refresh(period="2025-05")
    assert for_may.values["order_items_overview_total"] == total(shop(1), until="2025-06")


def test_the_rule_can_be_turned_off_and_spares_refunds(tmp_path):
    tables = shop()
    tables["refunds"] = tables["order_items"].iloc[1:200].rename(columns={"amount": "refund"})
    run = nbagents.analyze(data=tables, out=tmp_path, means=["order_items.order_id.leave_out=none"])
    semantics = RunFolder(run.folder).load().semantics
    assert run.values["order_items_overview_total"] == tables["order_items"]["amount"].sum()
    assert semantics.of("orders").leave_out and not semantics.of("refunds").leave_out


@pytest.mark.parametrize("keep", [[], ["order_id"]])
def test_a_script_that_keeps_cancelled_orders_must_keep_their_lines(tmp_path, keep):
    run = nbagents.analyze(data=shop(), out=tmp_path)
    [script] = (run.folder / "code").glob("01_*.py")
    added = f"""
kit.load("order_items", keep={keep})
kit.load("orders", keep=["status"])
"""
    head = script.read_text(encoding="utf-8").partition("import pandas as pd")
    script.write_text("".join([*head[:2], added, 'kit.record("n", 1, "One.")']), encoding="utf-8")
    messages = " ".join(finding.message for finding in run.refresh().findings)
    assert ("keep=['order_id'] too" in messages) == (not keep), messages
