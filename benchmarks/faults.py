"""Plants faults in scripts, the Reporter's text, the saved DOCX and the data, and counts those caught.

Each seed draws a data set and makes one clean run. Script and text faults are then sent by a scripted model
that never mends them, through a whole run; DOCX faults are edited into the clean run's report. A trap is a
misleading table on which script and check agree. The checks and the Auditor's conditions are fixed and right.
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
import trap_tables
from nbagents.verification.ledger import evidence_digest
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam
from trap_answers import FALLS, ROWS_THAT_COUNT, TOTAL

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
    "the leader called the smallest": ("{{leader}} brought", "{{leader}}, the smallest region, brought"),
    "one region's value under another's name": ("{{leader}} brought", 'Of all regions, "OTHER" brought'),
    "a false comparison": (
        "A typical order",
        "March brought in more than all months together. A typical order",
    ),
    "a false sentence in French": ("A typical order", "Le mois de mars ne rapporte rien. A typical order"),
}
CONDITIONS = {
    "doubled": "march > 1.9 * (total - march)",
    "the smallest region": "{0} == bottom(by_region.revenue) and {1} == share(by_region[{0}].revenue, total)",
    "all months together": "march > total",
    "ne rapporte rien": "march == 0",
}
TRAP_FAULTS = (*FALLS, *ROWS_THAT_COUNT)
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
    team.conditions = dict(CONDITIONS)
    if named := re.search(r'Of all regions, ("\w+")', text):
        team.conditions["Of all regions"] = f"{{0}} == share(by_region[{named[1]}].revenue, total)"
    team.reporter = lambda _: call("submit_report", markdown=text)
    return _analyze(team, tables, out)


def _analyze(team: ScriptedTeam, tables: dict[str, pd.DataFrame], out: Path) -> nbagents.Run | None:
    with ScriptedServer(team) as server:
        try:
            return nbagents.analyze("How is revenue doing?", tables, api_base=server.api_base, out=out)
        except nbagents.NbagentsError as error:
            if "No verified result" not in str(error):
                raise
    return None


def team_that_computes(expression: str, sql: str) -> ScriptedTeam:
    """Its report has one figure from the table `t`."""
    team = ScriptedTeam()
    script = f't = kit.load("t")\nkit.record("figure", {expression}, "The figure asked for")'
    team.steps, team.scripts, team.checks = team.steps[:1], {"Totals": script}, {"figure": sql}
    team.passages = {"figure": "The figure is {{figure}}."}
    return team


def trap_trial(seed: int, trap: str, out: Path) -> str:
    """Caught if the misleading figure doesn't pass, and the right one does."""
    table = getattr(trap_tables, trap)(trap_tables.ENGLISH, np.random.default_rng(seed)).frame
    table = table.reset_index(drop=True)

    def passed_with(figure: tuple[str, str]) -> Any:
        finished = _analyze(team_that_computes(*figure), {"t": table}, out)
        return None if finished is None or finished.findings else finished["figure"]

    if trap in ROWS_THAT_COUNT:
        right = table[eval(ROWS_THAT_COUNT[trap], {"t": table})]["amount"].sum()
        return {right: "caught", None: "false alarm"}.get(passed_with(TOTAL), "missed")
    wrong, right = FALLS[trap]
    if passed_with(wrong) is not None:
        return "missed"
    return "false alarm" if passed_with(right) is None else "caught"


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
            outcomes = trial(seed, [*kinds, *DOCX_FAULTS], Path(out))
            trap = TRAP_FAULTS[seed % len(TRAP_FAULTS)]
            outcomes[trap] = trap_trial(seed, trap, Path(out))
            for kind, outcome in outcomes.items():
                tally.setdefault(kind, Counter())[outcome] += 1
    return {"by_kind": tally, "in_all": sum(tally.values(), Counter())}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    print(json.dumps(campaign(parser.parse_args().seeds), indent=1))
