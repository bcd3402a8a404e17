"""Which typed labels can go stale on new data."""

from dataclasses import replace

import pytest

from nbagents.records.results import Calculation
from nbagents.team.proofs import proof_of
from report_samples import run_state, shop, table


def result(name, definition):
    return Calculation(name=name, definition=definition, kind="number", unit="EUR", value=5)


def flagged(text, *results, request="Where can we grow?", **uses):
    ledger = shop(*results)
    ledger.entries |= {name: replace(ledger.entries[name], uses=(used,)) for name, used in uses.items()}
    proof = proof_of(text, ledger, run_state(request=request, labels=["West", "North"]), request)
    return proof.text.partition("Typed, so fixed on new data: ")[2].partition(". ")[0]


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("Sum of Amount where Group is 'West'", ""),
        ("Sum of Amount in the west", ""),
        ("Sum of Amount in the Group with the lowest sum", "West"),
        ("Sum of Amount in the Northwest", "West"),
    ],
)
def test_a_label_is_fixed_by_a_definition_that_names_it(definition, expected):
    assert flagged("West sold {{sold}}.", result("sold", definition)) == expected


def test_a_filter_holds_for_all_that_builds_on_it():
    results = [
        result("kept", "The rows of West after 2025-05-02"),
        result("daily_sum", "kept, by day"),
        result("sold", "Mean of daily_sum"),
    ]
    text = 'West sold {{sold}} a day after {{label("2025-05-02")}}.'
    assert flagged(text, *results, sold="daily_sum", daily_sum="kept") == ""
    assert flagged(text, *results, sold="daily_sum") == "West, 2025-05-02"


def test_the_subject_that_the_user_chose_is_fixed_unless_results_have_its_alternatives():
    text, west = "## Sales in West\n\nIt sold {{sold}}.", result("sold", "Sum of Amount in West")
    request = "How is West doing?"
    assert flagged(text, west, request=request) == ""
    assert flagged(text, west) == "West"
    assert flagged(text, west, result("other", "Sum of Amount in North"), request=request) == "West"
    by_group = table("by_group", "Group", {"revenue": "EUR"}, [["West", 1], ["North", 2]])
    assert flagged(text, west, by_group, request=request) == "West"
