"""Plants faults in scripts, in the Reporter's text and in the saved DOCX, and counts those that are caught.

Each seed draws a data set and makes one clean run. Script and text faults are then sent by a scripted model
that never mends them, through a whole run; DOCX faults are edited into the clean run's report.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from docx import Document

import nbagents
from nbagents.verification.ledger import evidence_digest
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam

SCRIPT = """\
import matplotlib.pyplot as plt

orders = kit.load("orders")
shops = kit.load("shops")
paid = orders[orders["status"] == "paid"]
paid = paid.merge(shops[["shop", "region"]].drop_duplicates(), on="shop")
kit.record("total", paid["amount"].sum(), "Sum of amount over paid orders", unit="EUR")
kit.record("typical", paid["amount"].median(), "Median of amount over paid orders", unit="EUR")
march = paid[(paid["day"] >= "2025-03-01") & (paid["day"] < "2025-04-01")]
kit.record("march", march["amount"].sum(), "Sum of amount over paid orders in March 2025", unit="EUR")
kit.record("buyers", paid["customer"].nunique(), "Distinct customers with a paid order", unit="customers")
revenue = paid.groupby("region")["amount"].sum().rename("revenue")
kit.record("by_region", revenue, "Sum of amount over paid orders by their shop's region", unit="EUR")
kit.record("leader", revenue.idxmax(), "The region with the largest revenue in by_region")
figure, axes = plt.subplots()
axes.bar(revenue.index, revenue.to_numpy())
kit.chart("regions", "by_region", "Revenue by region", figure=figure)
"""
_PAID = "FROM orders WHERE status = 'paid'"
CHECKS = {
    "total": f"SELECT sum(amount) {_PAID}",
    "typical": f"SELECT median(amount) {_PAID}",
    "march": f"SELECT sum(amount) {_PAID} AND strftime(day, '%Y-%m') = '2025-03'",
    "buyers": f"SELECT count(DISTINCT customer) {_PAID}",
    "by_region": "SELECT (SELECT min(region) FROM shops s WHERE s.shop = orders.shop), "
    f"sum(amount) {_PAID} GROUP BY 1",
    "leader": "SELECT arg_max(region, revenue) FROM by_region",
}
TEXT = """\
# Revenue

## Summary

Paid orders came to {{total}}, from {{buyers}}. A typical order was {{typical}}. March brought {{march}}.

## Regions

{{leader}} brought {{share(by_region[leader].revenue, total)}} of the revenue. \
"LEADER" is the largest region {{check(rank(by_region.revenue, "LEADER") == 1)}}.

{{chart(regions)}} Revenue by region.

{{table(by_region)}} Revenue by region.
"""

# Each is the text to replace and its replacement. NUMBER is drawn at random, and OTHER is not the leader.
SCRIPT_FAULTS = {
    "dropped filter": ('orders[orders["status"] == "paid"]', "orders"),
    "mean for sum": ('("region")["amount"].sum()', '("region")["amount"].mean()'),
    "join that multiplies rows": (".drop_duplicates()", ""),
    "off-by-one date": ('< "2025-04-01"', '<= "2025-04-01"'),
    "typed-in value": ('paid["amount"].sum()', "NUMBER"),
    "sample rows for data": (
        'kit.load("orders")',
        'kit.load("orders").sample(frac=0.98, random_state=NUMBER)',
    ),
    "count for distinct count": (".nunique()", ".count()"),
    "rounded early": ('march["amount"].sum()', 'march["amount"].round().sum()'),
    "chart of other values": ("revenue.to_numpy()", "revenue.to_numpy()[::-1]"),
}
TEXT_FAULTS = {
    "invented number": ("{{march}}", "NUMBER EUR"),
    "wrong rank": ("LEADER", "OTHER"),
    "quantity in words": ("March brought {{march}}", "Revenue doubled in March"),
    "units that don't fit": ("revenue, total)", "revenue, buyers)"),
}
DOCX_FAULTS = ("changed digit", "added number", "swapped label")


def make_tables(seed: int) -> dict[str, pd.DataFrame]:
    draw = np.random.default_rng(seed)
    rows = int(draw.integers(200, 900))
    orders = {
        "day": pd.Timestamp("2025-02-15") + pd.to_timedelta(draw.integers(0, 60, rows), "D"),
        "shop": draw.integers(1, 9, rows),
        "customer": draw.integers(1, 150, rows),
        "status": draw.choice(["paid", "invoiced"], rows, p=[0.9, 0.1]),
        "amount": draw.lognormal(4, 1, rows).round(2),
    }
    shops = pd.DataFrame({"shop": range(1, 9), "region": ["North", "South", "East", "West"] * 2})
    return {
        "orders": pd.DataFrame(orders),
        "shops": pd.concat([shops, shops.sample(1, random_state=seed)], ignore_index=True),
    }


def run(tables: dict[str, pd.DataFrame], script: str, text: str, out: Path) -> nbagents.Run | None:
    """None if the run refused to produce a report at all."""
    team = ScriptedTeam()
    team.steps, team.scripts, team.checks = team.steps[:1], {"Totals": script}, CHECKS
    team.conditions = {"doubled": "march > 1.9 * (total - march)"}
    team.reporter = lambda _: call("submit_report", markdown=text)
    with ScriptedServer(team) as server:
        try:
            return nbagents.analyze("How is revenue doing?", tables, api_base=server.api_base, out=out)
        except nbagents.NbagentsError as error:
            if "No verified result" not in str(error):
                raise
    return None


def tamper(report: Path, kind: str, names: dict[str, str], draw: random.Random) -> None:
    word = Document(str(report))
    texts = word.element.body.xpath(".//w:t[text()]")
    if kind == "changed digit":
        target = draw.choice([text for text in texts if re.search(r"\d[\d,.]{2}", text.text)])
        digit = draw.choice(list(re.finditer(r"\d", target.text)))
        changed = (int(digit[0]) + draw.randint(1, 9)) % 10
        target.text = f"{target.text[: digit.start()]}{changed}{target.text[digit.end() :]}"
    elif kind == "added number":
        draw.choice([p for p in word.paragraphs if p.text.endswith("]")]).add_run(
            f" Up by {names['NUMBER']}."
        )
    else:
        draw.choice([text for text in texts if text.text == names["LEADER"]]).text = names["OTHER"]
    word.save(str(report))


def trial(seed: int, kinds: list[str], out: Path) -> dict[str, str]:
    """How the clean run and each fault ended: clean, false alarm, caught, harmless or missed."""
    tables, draw = make_tables(seed), random.Random(seed)
    paid = tables["orders"].query("status == 'paid'").merge(tables["shops"].drop_duplicates())
    leader, *others = paid.groupby("region")["amount"].sum().sort_values(ascending=False).index
    names = {"LEADER": leader, "OTHER": draw.choice(others), "NUMBER": str(draw.randint(100, 99_999))}

    def attempt(script: str, text: str) -> nbagents.Run | None:
        script, text = (re.sub("|".join(names), lambda name: names[name[0]], part) for part in (script, text))
        return run(tables, script, text, out)

    clean = attempt(SCRIPT, TEXT)
    if clean is None or clean.findings or clean.audit().findings or clean.summary()["unchecked"]:
        return {"no fault": "false alarm"}
    outcomes = {"no fault": "clean"}
    for kind in kinds:
        if kind in DOCX_FAULTS:
            original = clean.files.document("docx").read_bytes()
            tamper(clean.files.document("docx"), kind, names, draw)
            outcomes[kind] = "caught" if clean.audit().findings else "missed"
            clean.files.document("docx").write_bytes(original)
            continue
        faulty = attempt(
            SCRIPT.replace(*SCRIPT_FAULTS.get(kind, ("", ""))), TEXT.replace(*TEXT_FAULTS.get(kind, ("", "")))
        )
        if faulty is None or faulty.findings:
            outcomes[kind] = "caught"
        else:
            unchanged = kind in SCRIPT_FAULTS and evidence_digest(
                faulty.files, faulty.ledger()
            ) == evidence_digest(clean.files, clean.ledger())
            outcomes[kind] = "harmless" if unchanged else "missed"
    return outcomes


def campaign(seeds: int) -> dict[str, Any]:
    by_model = [*SCRIPT_FAULTS, *TEXT_FAULTS]
    tally: dict[str, Counter[str]] = {}
    for seed in range(seeds):
        kinds = [by_model[(3 * seed + turn) % len(by_model)] for turn in range(3)]
        with tempfile.TemporaryDirectory() as out:
            for kind, outcome in trial(seed, [*kinds, *DOCX_FAULTS], Path(out)).items():
                tally.setdefault(kind, Counter())[outcome] += 1
    return {"by_kind": tally, "in_all": sum(tally.values(), Counter())}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    print(json.dumps(campaign(parser.parse_args().seeds), indent=1))
