"""A dispute is told once, and never as a list of alternatives."""

import pytest

from report_samples import composed, shop

EITHER = "Sales rose{{when(week2 > week1)}}. Sales fell{{when(week2 < week1)}}."


def withheld(markdown, **state):
    return composed(markdown, shop(week2="mismatch"), **state).withheld


def test_alternatives_are_one_line_that_names_their_sections():
    text = (
        f"# Review\n\n## Summary\n\n{EITHER} The second week made {{{{week2}}}}.\n\n"
        "## Other\n\nAll is well.\n\n"
        "## Weeks{{when(week2 > 0)}}\n\n{{tile('Second', week2)}}{{when(week2 > 0)}}\n\n"
        f"{EITHER}\n\n{{{{table(week2)}}}} Both weeks{{{{when(week2 > 0)}}}}."
    )
    assert withheld(text) == [
        "Whatever rests on this result under “Summary”, “Weeks” (in dispute: week2)",
        "The second week made […]. (in dispute: week2)",
    ]


def test_a_lone_sentence_is_quoted():
    assert withheld("Sales rose{{when(week2 > week1)}}.") == ["Sales rose. (in dispute: week2)"]


def test_every_disputed_result_is_named_and_no_alternative_is():
    text = "Sales rose{{when(week2 > week1)}}. Sales fell{{when(week1 > week2)}}."
    assert composed(text, shop(week1="stale", week2="mismatch")).withheld == [
        "Whatever rests on this result (in dispute: week2)",
        "Whatever rests on this result (changed since it was checked: week1)",
    ]


@pytest.mark.parametrize("language", ["de", "es", "fr", "ja", "ko", "pt", "zh"])
def test_the_line_is_in_the_language_of_the_report(language):
    [line] = withheld(f"## Alpha\n\n{EITHER}", language=language)
    assert "Alpha" in line and "week2" in line and "Whatever" not in line and "Sales" not in line
