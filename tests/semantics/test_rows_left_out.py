import re

import pandas as pd
import pytest

from nbagents.semantics.querying import CountedTables
from nbagents.semantics.readings import trap_in_words

SHIPMENTS = pd.DataFrame(
    {
        "id": range(1000, 1060),
        "status": ["cancelled" if n % 6 == 0 else "delivered" for n in range(60)],
        "depot": ["Trial" if n % 4 == 0 else "Leeds" for n in range(60)],
        "Charge (GBP)": [100 + n * n for n in range(60)],
    }
)


def told(examine, rules, language="en"):
    """The table's first 12 rows come twice. Gives the rows that count, and what is said of each rule."""
    backend, found = examine(
        {"t": pd.concat([SHIPMENTS, SHIPMENTS[:12]], ignore_index=True)}, {"tables": {"t": rules}}
    )
    [(rows,)] = CountedTables(backend, found.semantics).select("t", ["count(*)"])
    return rows, {trap.column: trap_in_words(trap, language) for trap in found.traps}


@pytest.mark.parametrize(
    "leave_out", [{}, {"depot": ["Trial"]}, {"depot": ["Trial"], "status": ["cancelled"]}]
)
def test_the_counts_add_up_where_rules_overlap(examine, leave_out):
    rows, said = told(examine, {"duplicates": "drop", "leave_out": leave_out})
    counts = {column: int(re.search(r"Rows left out: (\d+)", text)[1]) for column, text in said.items()}
    assert (counts[""], sum(counts.values())) == (12, 72 - rows)


def test_the_other_total_is_the_one_without_the_rule(examine):
    _, said = told(examine, {"duplicates": "drop", "leave_out": {"depot": ["Trial"]}})
    charge = SHIPMENTS["Charge (GBP)"]
    status, depot = charge[SHIPMENTS.depot != "Trial"].sum(), charge[SHIPMENTS.status != "cancelled"].sum()
    assert f"10. Without this rule, Charge (GBP) would total £{status:,}." in said["status"]
    assert f"10. Counting them too, Charge (GBP) would total £{depot:,}." in said["depot"]


def test_the_other_total_has_the_stated_unit_in_the_reports_language(examine):
    _, said = told(examine, {"duplicates": "drop", "measures": {"Charge (GBP)": {"unit": "EUR"}}}, "de")
    assert "insgesamt 76.210\xa0€." in said["status"]
