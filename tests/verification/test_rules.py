import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbagents.records.results import Calculation, Field
from nbagents.verification.compare import SQL_TOLERANCE, differences, same
from nbagents.verification.definitions import gives_away, worth_checking


def scalar(value, name="x", definition="", importance="medium"):
    kind = "label" if isinstance(value, str) else "number"
    return Calculation(name=name, definition=definition, kind=kind, value=value, importance=importance)


@given(st.floats(1e-6, 1e12))
def test_rounding_noise_agrees_and_a_small_real_difference_does_not(value):
    assert same(value + 0.1, (value + 0.1) * (1 + 1e-12), SQL_TOLERANCE)
    assert not same(value, value * 1.0001, SQL_TOLERANCE)


@given(st.integers(0, 10**15))
def test_counts_are_exact(count):
    assert same(count, float(count), SQL_TOLERANCE)
    assert not same(count, count + 1, SQL_TOLERANCE)


@given(st.dictionaries(st.text("abc", max_size=3), st.integers(), min_size=1), st.randoms())
def test_row_order_never_matters_and_any_changed_cell_is_found(cells, random):
    rows = [[key, value] for key, value in cells.items()]
    fields = [Field(name="k", kind="label", is_key=True), Field(name="v", kind="number")]
    table = Calculation(name="t", definition="", kind="table", fields=fields, rows=rows)
    shuffled = random.sample(rows, len(rows))
    assert differences(table, shuffled, SQL_TOLERANCE) == []
    key = shuffled[0][0]
    assert differences(table, [[key, None], *shuffled[1:]], SQL_TOLERANCE) == [f"{key}: v"]


@pytest.mark.parametrize(
    ("definition", "value", "refused"),
    [
        ("Sum of Amount (16,431,923)", 16431923, True),
        ("Mean of Amount, about 19655.4", 19655.41, True),
        ("Number of regions, which is 7", 7, True),
        ("The top Category (Soup)", "Soup", True),
        ("Number of the top 5 products that grew", 5, False),
        ("Share of rows times 100", 100, False),
        ("Rows from 2025-05-01", 2025, False),
        ("'Weekend' or 'Weekday', whichever sells more", "Weekend", False),
        ("'No' if any cell is null, else 'Yes'.", "Yes", False),
        ("'none' if p >= 0.05, else 'linear' if |r| >= 0.5, else 'nonlinear'", "none", False),
        ("The top Category other than 'Tea' ('Soup')", "Soup", True),
        ("The Category with the largest sum of Amount", "Soup", False),
    ],
)
def test_a_definition_may_not_give_its_value_away(definition, value, refused):
    assert gives_away(definition, scalar(value)) is refused


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((3, 7, 10), (3, 7, 5)),
        ((3, 17, 1), (3, 15, 0)),
        ((3, 17, 30), (3, 15, 0)),
        ((30, 20, 1), (30, 10, 0)),
    ],
)
def test_priority_checks_all_that_is_high_and_a_share_of_the_rest(counts, expected):
    levels = ("high", "medium", "low")
    calculations = [
        scalar(1, f"{level}_{n}", importance=level)
        for level, count in zip(levels, counts, strict=True)
        for n in range(count)
    ]
    chosen = [item.importance for item in worth_checking(calculations)]
    assert tuple(map(chosen.count, levels)) == expected


def test_priority_also_checks_what_a_chosen_calculation_builds_on():
    filler = [scalar(1, f"low_{n}", importance="low") for n in range(30)]
    chosen = worth_checking([*filler, scalar(1, definition="Sales of {low_29}", importance="high")])
    assert [item.name for item in chosen] == ["x", "low_29"]
