"""What code prints so that a sentence stays true, and what a stored claim catches when it doesn't."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbagents.language.expressions import Evaluator
from nbagents.language.numerals import Labels
from nbagents.language.stored_claims import holds, take_apart
from nbagents.language.values import BadExpression
from nbagents.records.claims import Claim
from nbagents.records.results import Calculation, Field
from nbagents.records.tables import Column
from nbagents.report.composing import compose
from report_samples import composed, printed, run_state, scalar, shop, table


def regions(north=7150, south=4330, west=2100, **more):
    rows = [
        ["North", north, 3],
        ["South", south, 2],
        ["West", west, 1],
        *([k, v, 1] for k, v in more.items()),
    ]
    return shop(
        table("by_region", "Region", {"revenue": "EUR", "orders": "orders"}, [r for r in rows if r[1]]),
        scalar("top_region", max(rows, key=lambda row: row[1])[0], kind="label"),
        by_agent(),
    )


def by_agent(*rows):
    return Calculation(
        name="by_agent",
        definition="Calls by agent and month, with an 80% interval and the 90th percentile",
        kind="table",
        fields=[
            Field(name="agent", kind="label", is_key=True),
            Field(name="month", kind="date", is_key=True),
            Field(name="calls", kind="number", unit="calls"),
        ],
        rows=list(rows)
        or [["Ann", "2025-04", 5], ["Ann", "2025-05", 9], ["Bo", "2025-04", 7], ["Bo", "2025-05", 8]],
    )


def read_as(markdown, condition, ledger=None, **state):
    """The state of a run whose Auditor gave this condition for the text's last sentence."""
    state = run_state(**state)
    sentence = compose(markdown, ledger or regions(), state).sentences[-1]
    references = {f"v{n}": slot.source for n, slot in enumerate(sentence.slots, 1)}
    must_tie = [name for name, slot in zip(references, sentence.slots, strict=True) if slot.must_be_tied]
    state.claims = {sentence.wording: take_apart(condition, list(references), references, must_tie)}
    return state


def kinds(markdown, state, ledger=None):
    return {finding.kind for finding in compose(markdown, ledger or regions(), state).findings}


R = "by_region.revenue"
FALSE = [
    ("{{top_region}} is the smallest region.", f"v1 == bottom({R})"),
    ("{{bottom(by_region.revenue)}} is the best.", f"top({R}) == v1"),
    ("West sold {{by_region[top_region].revenue}}.", 'v1 == by_region["West"].revenue'),
    (
        'North sold {{by_region["West"].revenue}} and West {{by_region["North"].revenue}}.',
        'v1 == by_region["North"].revenue and v2 == by_region["West"].revenue',
    ),
    ("West beat North.", 'by_region["West"].revenue > by_region["North"].revenue'),
    ("Revenue went down.", "week2 < week1"),
    ("As you can see, revenue doubled.", "week2 > 1.9 * week1"),
    ("West is the largest {{check(total > 0)}}.", f'top({R}) == "West"'),
    ("Las ventas bajaron.", "week2 < week1"),
    ("## L'Ouest devance le Nord", 'by_region["West"].revenue > by_region["North"].revenue'),
    ('Sales {{direction(week2, week1, "fell", "rose")}}.', "v1 == compare(week1, week2)"),
    ("Sales {{direction(week1, week2)}} in the second week.", "v1 == compare(week2, week1)"),
    ("Ann took fewer calls each month.", 'all(by_agent["Ann"].calls < by_agent["Bo"].calls)'),
    (
        '| Region | Sales |\n|---|---|\n| West | {{by_region["North"].revenue}} |',
        'v1 == by_region["West"].revenue',
    ),
    ("{{chart(revenue)}} Tea leads.", 'top(by_category.revenue) == "Tea"'),
]


@pytest.mark.parametrize(("markdown", "condition"), FALSE)
def test_a_false_sentence_is_flagged_by_the_auditors_condition(markdown, condition):
    state = read_as(markdown, condition)
    document = compose(markdown + "\n\nText.", regions(), state)
    assert {finding.kind for finding in document.findings} == {"false_claim"}
    assert "this claim does not hold" in document.plain_text()


@pytest.mark.parametrize(
    ("markdown", "condition"),
    [
        ("There are {{orders}} per million people, outside Hardware.", "v1 == orders"),
        ("North beat West.", 'by_region["North"].revenue > by_region["West"].revenue'),
        ("Every agent improved.", 'all(by_agent[:, "2025-05"].calls > by_agent[:, "2025-04"].calls)'),
        ("Ann leads in May.", 'top(by_agent[by_agent.month == "2025-05"].calls) == "Ann"'),
        ("It has {{share(max(by_region.revenue), sum(by_region.revenue))}}.", f"v1 == max({R}) / sum({R})"),
        (
            "{{top_region}} leads with {{max(by_region.revenue)}}.",
            f"v1 == top({R}) and v2 == by_region[v1].revenue",
        ),
        ("Two regions sold over 3,000.", f"count({R} > 3000) == 2"),
        ("The 80% interval is wide.", ""),
        ("The 90th percentile is shown too.", ""),
    ],
)
def test_a_true_sentence_passes_whatever_its_words(markdown, condition):
    assert kinds(markdown, read_as(markdown, condition, request="Which regions sell 3000 or more?")) == set()


@pytest.mark.parametrize(
    "part",
    [
        "whole * pct",
        "whole * pct / 100",
        "pct * whole / 100",
        "pct / 100 * whole",
        "whole * (pct / 100)",
        "whole / 100 * pct",
        "pct * (whole / 100)",
        "0.01 * whole * pct",
        "whole * pct * 0.01",
        "pct * 0.01 * whole",
        "(whole / 100 * (100 + pct) - whole)",
        "(whole - whole / 100 * (100 - pct))",
        "sum(by_region.revenue / 100) * pct",
        "mean(by_region.revenue / 100) * 3 * pct",
        "whole * 100 / pct * pct * pct",
        "whole / pct * 100 * pct * pct",
        "100 * whole / (100 + pct) * (1 + pct / 100) * pct",
        "whole / 100 * pct / 100 * pct / pct",
        "(whole * (1 + pct / 100) - whole)",
        "(whole * (100 + pct) / 100 - whole)",
        "whole / (pct / 100) * pct * pct",
        "whole * pct * 2 / 100 / 2",
        "whole * pct / 100 / 100 * 100",
        "sum(by_region.revenue * pct) / 100",
        "(whole + whole * pct) / 100 * 100 * pct / (1 + pct / 100)",
    ],
)
def test_a_percentage_of_a_figure_is_the_same_however_the_auditor_writes_it(part):
    whole = "sum(by_region.revenue)"
    part = part.replace("whole", whole).replace("pct", f'share(by_region["West"].revenue, {whole})')
    markdown = 'West sold {{by_region["West"].revenue}}.'
    assert kinds(markdown, read_as(markdown, f"v1 == {part}")) == set()
    assert kinds(markdown, read_as(markdown, f"v1 == {part} * 2")) == {"false_claim"}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("part / whole * 100 == pct", True),
        ("100 * part / whole > pct - 1", True),
        ("fraction * 100 - pct == 0", True),
        ("fraction == pct * 0.01", True),
        ("(whole * pct + part * pct) / (whole + part) == pct", True),
        ("(pct * pct + pct * (100 - pct)) / 100 == pct", True),
        ("part / whole * 100 * whole / 100 == part", True),
        ("whole * fraction / 100 == part", False),
        ("whole * (1 + pct) == whole + part", False),
        ("whole * pct * 100 == part", False),
        ("whole / 100 * pct / 100 == part", False),
        ("(whole / 100 + whole) * pct == part + whole * pct", False),
        ("fraction < pct", None),
        ("fraction / 100 < pct", None),
        ("part * 100 > pct", None),
    ],
)
def test_a_percentage_and_a_fraction_mix_only_with_the_right_hundred(condition, expected):
    amounts = scalar("whole", 800, "EUR"), scalar("part", 200, "EUR")
    ledger = shop(*amounts, scalar("pct", 25, "%"), scalar("fraction", 0.25))
    assert outcome(condition, ledger) is expected


def outcome(condition, ledger):
    """None if its units don't fit."""
    try:
        return holds(condition, Evaluator(ledger, Labels(ledger, run_state())))
    except BadExpression as error:
        assert "don't fit" in str(error)
        return None


COUNTED = [
    scalar("rows", 42, "rows"),
    scalar("sites", 3, "sites"),
    scalar("basket", 2.5, "items"),
    scalar("items", 2090, "items"),
    scalar("worked", 42, "days"),
    scalar("fee", 10, "EUR"),
    scalar("fees", 8360, "EUR"),
]


@pytest.mark.parametrize(
    "equation",
    ["rows == sites * days", "worked == days * sites", "items == orders * basket", "fees == fee * orders"],
)
def test_a_condition_may_multiply_by_a_count(equation):
    ledger, text = shop(*COUNTED), "Nothing is missing."
    assert kinds(text, read_as(text, equation, ledger), ledger) == set()
    assert kinds(text, read_as(text, f"{equation} * sites", ledger), ledger) == {"false_claim"}


@pytest.mark.parametrize(
    "condition", ["fees == fee * fee", "rows == fee * sites", "total == per_day * sites"]
)
def test_a_condition_whose_units_make_no_sense_is_still_refused(condition):
    ledger = shop(*COUNTED)
    with pytest.raises(BadExpression, match=r"has no meaning|don't fit"):
        holds(condition, Evaluator(ledger, Labels(ledger, run_state())))


@pytest.mark.parametrize(
    ("column", "condition", "expected"),
    [
        ("hours_to_close", "average - gap > gap", True),
        ("hours_to_close", "all(teams[teams.rows > 0].median > gap)", True),
        ("ResolutionHrs", "average > gap", True),
        ("Dauer (Stunden)", "average > gap", True),
        ("처리시간", "average > gap", True),
        ("wait", "longest_hours > gap", True),
        ("hours_to_close", "average > count(teams)", True),
        ("hours_to_close", "average > days", None),
        ("hours_to_close", "average < fee", None),
        ("hours_to_close", "all(teams.rows > gap)", None),
        ("hours_to_close", "sites > gap", None),
        ("hour", "average > gap", None),
        ("rating", "average > gap", None),
    ],
)
def test_a_figure_with_no_stated_unit_takes_the_duration_that_a_name_gives(column, condition, expected):
    teams = table("teams", "team", {"median": "", "rows": ""}, [["A", 4, 30]])
    ledger = shop(
        *COUNTED, teams, scalar("average", 5), scalar("longest_hours", 9), scalar("gap", 2, "hours")
    )
    for entry in ledger.entries.values():
        entry.verdict.sources = {"tickets": ["team", column]}
    assert outcome(condition, ledger) is expected


def test_a_column_may_be_named_with_its_unit():
    ledger = shop(table("splits", "side", {"share": "%"}, [["inside", 25.4]]))
    assert printed('It is {{splits["inside"]["share (%)"]}}.', ledger).startswith("It is 25.4%")


def test_a_number_from_the_request_needs_an_auditor_and_a_level_needs_its_interval():
    state = run_state(request="Which regions sell 3000 or more?")
    assert kinds("We lost 3,000 customers.", state) == {"stray_number"}
    assert kinds("It is 80% of sales.", read_as("It is 80% of sales.", "")) == {"stray_number"}
    assert kinds("The 95% interval is wide.", state) == {"stray_number"}
    by_errors = by_agent().model_copy(update={"definition": "Calls, plus or minus 1.96 standard errors"})
    assert "stray_number" not in kinds("The 95% interval is wide.", state, shop(by_errors))


def test_a_year_in_an_integer_column_is_a_label():
    state = run_state()
    state.tables[0].columns.append(
        Column(name="year", type="integer", distinct=40, minimum=1985, maximum=2024)
    )
    assert compose('Since {{label("2010")}}.', shop(), state).summary_text() == "Since 2010."
    assert compose('Since {{label("1970")}}.', shop(), state).withheld


@pytest.mark.parametrize("condition", ["", "total > 0", "v1 == v1", "v1 == v2 and v2 == v1", "v1 == total"])
def test_each_figure_must_be_tied_to_a_result(condition):
    with pytest.raises(BadExpression, match="say which result"):
        read_as("It went from {{total}} to {{gap}}.", condition)


def test_a_typed_number_is_no_tie():
    assert kinds("It is {{orders}}.", read_as("It is {{orders}}.", "v1 == 836")) == {"false_claim"}


def test_a_stored_claim_turns_false_with_the_data():
    text = "North leads with {{max(by_region.revenue)}}."
    state = read_as(text, f'top({R}) == "North" and v1 == by_region["North"].revenue')
    assert kinds(text, state, regions(north=9000)) == set()
    overtaken, tied, gone = regions(west=9000), regions(west=7150), regions(north=0)
    assert [kinds(text, state, ledger) for ledger in (overtaken, tied, gone)] == [{"false_claim"}] * 3


@given(st.lists(st.integers(1, 4), min_size=4, max_size=4))
def test_a_sentence_that_code_prints_stays_true(amounts):
    text = (
        "{{top(by_region.revenue)}} leads with {{by_region[top(by_region.revenue)].revenue}}, and North is "
        '{{compare(by_region["North"].revenue, by_region["West"].revenue)}} West.'
    )
    condition = f'v1 == top({R}) and v2 == max({R}) and v3 == compare({R}["North"], {R}["West"])'
    north, south, west, east = amounts
    document = compose(text, regions(north, south, west, East=east), read_as(text, condition))
    assert (document.findings, document.withheld) == ([], [])
    leaders = {
        n for n, a in zip(("North", "South", "West", "East"), amounts, strict=True) if a == max(amounts)
    }
    opening, _, ending = document.summary_text().partition(" leads")
    assert {word.strip(",") for word in opening.split()} - {"and", "(tied)"} == leaders
    assert ("(tied)" in opening) == (len(leaders) > 1)
    assert ("above" if north > west else "below" if north < west else "equal to") in ending


def test_a_label_that_a_script_chose_is_flagged_on_a_tie():
    text = "{{top_region}} leads."
    assert kinds(text, read_as(text, f"v1 == top({R})"), regions(west=7150)) == {"false_claim"}


def test_tied_rows_give_only_what_they_agree_on():
    document = composed("It has {{by_region[top(by_region.revenue)].orders}}.", regions(west=7150))
    assert document.withheld == ["It has […]. (a tie: by_region)"]
    assert printed("{{top(by_region.revenue, 2)}}", regions(west=7150)) == "West"


@pytest.mark.parametrize(
    ("markdown", "language", "expected"),
    [
        ("It {{direction(week1, week2)}} by {{change(week1, week2)}}.", "en", "It fell by 1.7%."),
        ("It {{direction(week1, week2)}} {{week1 - week2}}.", "en", "It fell ₩138K."),
        (
            "It is {{direction(rate2 - rate1, 'up', 'down')}} {{rate2 - rate1}}.",
            "en",
            "It is down 3.2 percentage points.",
        ),
        ("It {{direction(zero, 0, 'rose', 'fell')}}.", "en", "It was unchanged."),
        ("Es {{direction(week2, week1)}}.", "de", "Es stieg."),
        ("{{by_region[by_region.revenue > 3000].Region}}", "en", "North and South"),
        ('{{sum(by_agent["Ann"].calls)}}, {{top(by_agent[:, "2025-04"].calls)}}', "en", "14 calls, Bo"),
    ],
)
def test_code_prints_directions_and_parts_of_tables(markdown, language, expected):
    assert printed(markdown, regions(), language=language) == expected


def test_a_direction_prints_no_typed_number():
    assert kinds('{{direction(week2, week1, "up 9%", "down")}}', run_state()) == {"bad_reference"}


def test_a_key_that_has_gone_fails_a_claim_about_every_key():
    text, ledger = "Every agent improved.", regions()
    state = read_as(text, 'all(by_agent[:, "2025-05"].calls > by_agent[:, "2025-04"].calls)')
    without_bo = by_agent(["Ann", "2025-04", 5], ["Ann", "2025-05", 9], ["Bo", "2025-04", 7])
    ledger.entries |= {"by_agent": shop(without_bo).entries["by_agent"]}
    assert kinds(text, state, ledger) == {"false_claim"}


@pytest.mark.parametrize(
    ("markdown", "condition", "language", "names"),
    [
        ("West is the place to look.", "", "en", ["West"]),
        ("## Tea offset a weak month for soup", "", "en", ["Soup", "Tea"]),
        ("Sales in January were {{total}}.", "v1 == total", "en", ["January"]),
        ("Les ventes de février sont de {{total}}.", "v1 == total", "fr", ["février"]),
        ('Sales in {{label("2025")}} were {{total}}.', "v1 == total", "en", ["2025"]),
        ("West is the place to look.", f'bottom({R}) == "West"', "en", []),
        (
            'In May Ann took {{by_agent["Ann", "2025-05"].calls}}.',
            'v1 == by_agent["Ann", "2025-05"].calls',
            "en",
            [],
        ),
        ("{{bottom(by_region.revenue)}} may be the place to look.", "", "en", []),
    ],
)
def test_the_names_that_nothing_checks_are_known(markdown, condition, language, names):
    state = read_as(markdown, condition, language=language)
    assert compose(markdown, regions(), state).sentences[-1].unchecked_names == names


def test_an_objection_to_a_column_heading_flags_its_table():
    text = '{{table(by_region, columns={"Region": "Region", "revenue": "Profit"})}} By region.'
    state = run_state()
    heading = compose(text, regions(), state).sentences[-1]
    assert (heading.place, heading.typed) == ("columns of by_region", "revenue is called “Profit”")
    state.claims = {heading.wording: Claim(objection="It is revenue.")}
    assert "By region. [Needs review" in compose(text, regions(), state).plain_text()


def test_a_heading_that_can_not_be_printed_needs_review():
    text = '## {{by_region["North"].revenue}} in the north\n\nText.'
    assert kinds(text, run_state(), regions(north=0)) == {"structure"}


def test_an_objection_to_an_axis_label_flags_its_chart():
    text, ledger, state = "{{chart(revenue)}} By category.", regions(), run_state()
    ledger.charts["revenue"].labels = {"revenue": "Profit (USD millions)"}
    axes = compose(text, ledger, state).sentences[-1]
    assert (axes.place, axes.typed) == ("axes of by_category", "revenue is called “Profit (USD millions)”")
    state.claims = {axes.wording: Claim(objection="It is revenue, in KRW.")}
    assert kinds(text, state, ledger) == {"unbacked_claim"}


def test_a_sum_over_a_table_with_no_rows_is_nothing():
    ledger, markdown = regions(), "Nobody took a call."
    ledger.entries["by_agent"].calculation.rows = []
    assert kinds(markdown, read_as(markdown, "sum(by_agent.calls) == 0", ledger), ledger) == set()
    assert kinds(markdown, read_as(markdown, "sum(by_agent.calls) > 0", ledger), ledger) != set()
