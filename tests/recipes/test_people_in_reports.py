"""The standard report and the scan, on tables about people."""

import random

import pandas as pd
import pytest

import nbagents
from personal_tables import CITIES, DEPARTMENTS, personal_table

AGENTS = ["Beth Anglin", "Xolani Dube", "Fred Luddy", "Marta Nowak", "Howard Johnson"]


def everything_in(outcome):
    files = [
        path for path in outcome.folder.path.rglob("*") if path.suffix in (".md", ".html", ".json", ".txt")
    ]
    return "\n".join([outcome.text, *(path.read_text(encoding="utf-8") for path in files)])


@pytest.mark.parametrize(("seed", "rows"), [(0, 120), (5, 24)])
def test_a_report_on_staff_is_by_department_and_singles_out_nobody(analyse, no_charts, seed, rows):
    made = personal_table(seed, rows)
    staff = made.frame.assign(employee_id=[f"E{7000 + row}" for row in range(rows)])
    staff["manager"] = [AGENTS[row % 3] for row in range(rows)]
    staff.loc[0, ["department", "salary"]] = "Boardroom", 400_000
    outcome = analyse({"staff": staff})
    written = everything_in(outcome)
    assert made.found_in(written, shortest=7) == []
    assert not [name for name in AGENTS if name in written]
    results = outcome.text + (outcome.folder.path / "all_results.txt").read_text(encoding="utf-8")
    assert not [label for label in ("Boardroom", "E70") if label in results]
    assert sum(name in results for name in DEPARTMENTS) >= 2


def test_customers_of_a_lookup_are_counted_and_never_listed(analyse, no_charts):
    chance, names = random.Random(1), personal_table(0, 60).values("name")
    ids = [f"K{900 + place}" for place in range(len(names))]
    customers = pd.DataFrame(
        {"customer_id": ids, "name": sorted(names), "city": chance.choices(CITIES, k=len(ids))}
    )
    buyers = chance.choices(ids, [1 / (1 + place) for place in range(len(ids))], k=900)
    amounts = [chance.randrange(20, 90) * (5 if buyer == "K903" else 1) for buyer in buyers]
    orders = pd.DataFrame({"order_id": range(900), "customer_id": buyers, "amount": amounts})
    outcome = analyse({"orders": orders, "customers": customers})
    results = outcome.text + (outcome.folder.path / "all_results.txt").read_text(encoding="utf-8")
    assert not [label for label in (*names, *ids) if label in results]
    assert any(step.recipe.decisions["recipe"] == "concentration" for step in outcome.plan.steps)


def tickets():
    chance = random.Random(2)
    agents, words = (
        chance.choices(AGENTS, k=600),
        chance.choices(["printer", "network", "laptop", "badge"], k=600),
    )
    slow = [word == "printer" for word in words]
    notes = [
        f"the {word} is down in room {chance.randrange(400)}" + ", ask Mrs Okonkwo or Julia on 4471" * is_slow
        for word, is_slow in zip(words, slow, strict=True)
    ]
    hours = [chance.gauss(10, 2) + 6 * (a == AGENTS[1]) + 5 * s for a, s in zip(agents, slow, strict=True)]
    frame = pd.DataFrame({"ticket_id": range(600), "assigned_to": agents, "notes": notes, "hours": hours})
    return frame.assign(department=chance.choices(DEPARTMENTS, k=600))


def test_a_finding_may_be_about_an_agent_or_a_word_but_not_a_name_in_the_text():
    found = nbagents.scan({"tickets": tickets()})
    places = [insight["where"] for insight in found]
    assert {"assigned_to": AGENTS[1]} in places
    assert {"notes": "printer"} in places
    assert not [word for word in ("okonkwo", "julia", "4471") if word in repr(found).lower()]


def test_a_column_that_is_marked_later_leaves_the_refreshed_report(analyse, refresh, no_charts):
    first = analyse({"tickets": tickets().drop(columns=["notes", "department"])})
    assert AGENTS[1] in first.text
    later = refresh(first, means=["assigned_to.personal=secret"])
    assert AGENTS[1] not in later.text + (later.folder.path / "report.html").read_text(encoding="utf-8")
