"""The rows and columns that code adds to a recorded table."""

import pytest

from nbagents.records.semantics import MeasureMeaning, Semantics, TableMeaning, Understanding
from nbagents.report.composing import compose
from nbagents.report.document import text_of
from report_samples import composed, run_state, scalar, shop, table

COLUMNS = {"actual": "EUR", "budget": "EUR", "margin": "%", "planned_margin": "%", "customers": "customers"}
ROWS = [["North", 1200, 1000, 12.5, 10, 7], ["South", 450, 600, 8, 9, 5], ["West", 30, 0, 3, 3, 2]]


def shown(options, *more, **state):
    document = composed(
        f"{{{{table(t, {options})}}}}", shop(table("t", "region", COLUMNS, ROWS), *more), **state
    )
    assert document.findings == []
    return document.blocks[1]


def texts(printed):
    return [[text_of(cell).replace("\xa0", " ") for cell in row] for row in printed.rows]


def test_a_total_and_a_variance():
    printed = shown(
        '["region", "actual", "budget", "margin"], total=True, variance=("actual", "budget"), up="good"'
    )
    assert texts(printed) == [
        ["Region", "Actual (€)", "Budget (€)", "Margin", "Variance (€)", "Variance (%)"],
        ["North", "1,200", "1,000", "12.5%", "+200", "+20%"],
        ["South", "450", "600", "8.0%", "−150", "−25%"],
        ["West", "30", "0", "3.0%", "+30", "–"],
        ["Total", "1,680", "1,600", "", "+80", "+5%"],
    ]
    assert printed.has_total
    assert [row[4][0].tone for row in printed.rows[1:]] == ["good", "bad", "good", "good"]
    assert [cell[0].value.cell for cell in printed.rows[-1][1:] if cell] == [1680, 1600, 80, 5]


def test_the_rows_that_top_leaves_out_are_summed_as_other():
    printed = shown('["region", "actual", "customers"], sort="-actual", top=1, total=["actual"]')
    assert texts(printed)[1:] == [["North", "1,200", "7"], ["Other (2)", "480", ""], ["Total", "1,680", ""]]


def test_percentages_differ_by_points_and_have_no_tone_unless_it_is_given():
    printed = shown('["region"], variance=("margin", "planned_margin"), sort="variance"')
    assert texts(printed) == [
        ["Region", "Variance (percentage points)"],
        ["South", "−1.0"],
        ["West", "0.0"],
        ["North", "+2.5"],
    ]
    assert not any(row[1][0].tone for row in printed.rows)


def test_each_line_may_say_whether_up_is_good():
    printed = shown('["region"], variance=("actual", "budget"), up={"North": "bad", "South": "bad"}')
    assert [row[1][0].tone for row in printed.rows[1:]] == ["bad", "good", ""]


def test_a_count_is_totalled_unasked_only_if_a_verified_figure_shows_that_it_adds_up():
    options = '["region", "actual", "customers"], total=True'
    assert texts(shown(options, scalar("everyone", 11, "customers")))[-1] == ["Total", "1,680", ""]
    assert texts(shown(options, scalar("everyone", 14, "customers")))[-1] == ["Total", "1,680", "14"]


@pytest.mark.parametrize(
    ("key", "labels", "column", "unit"),
    [
        ("region", "AB", "margin", "%"),
        ("region", "AB", "basket", "EUR/order"),
        ("region", "AB", "avgBasket", "EUR"),
        ("region", "AB", "unique_visitors", "visitors"),
        ("month", ["2025-01", "2025-02"], "closing_balance", "EUR"),
        ("month", ["2025-01", "2025-02"], "amount", "EUR"),
        ("currency", ["EUR", "USD"], "revenue", ""),
        ("country", "AB", "revenue", "local currency"),
        ("region", ["North", "Total"], "revenue", "EUR"),
    ],
)
@pytest.mark.parametrize("is_named", [True, False])
def test_what_does_not_add_up_is_never_totalled(key, labels, column, unit, is_named):
    state = run_state()
    sales = TableMeaning(measures={"Amount": MeasureMeaning(add="last")})
    state.understanding = Understanding(semantics=Semantics(tables={"sales": sales}))
    ledger = shop(table("t", key, {column: unit}, [[label, 5] for label in labels]))
    document = compose(f"{{{{table(t, total={[column] if is_named else True})}}}}", ledger, state)
    assert [finding.kind for finding in document.findings] == ["bad_reference"]


@pytest.mark.parametrize(
    "options",
    [
        'variance=("actual", "customers")',
        'variance=("actual",)',
        'variance=("actual", "region")',
        'up="good"',
        '["actual"], total=["actual"]',
    ],
)
def test_options_that_do_not_fit_are_findings(options):
    document = composed(f"{{{{table(t, {options})}}}}", shop(table("t", "region", COLUMNS, ROWS)))
    assert [finding.kind for finding in document.findings] == ["bad_reference"]


def test_the_auditor_hears_what_was_added():
    text = '{{table(t, total=["customers"], variance=("actual", "budget"), up="bad")}}'
    heard = composed(text, shop(table("t", "region", COLUMNS, ROWS))).sentences[-1]
    assert heard.place == "columns of t"
    assert heard.typed == (
        "a last row called “Total” adds up customers over all rows; "
        "actual less budget is called “Variance”; a rise is coloured as 'bad'"
    )


def test_a_change_in_a_typed_table_takes_its_tone_from_the_writer():
    cells = ['fmt(change(week2, week1), up="bad")', 'fmt(week1 - week2, up="bad")', "change(week2, week1)"]
    printed = composed("| A | B | C |\n|-|-|-|\n|" + "".join(f" {{{{{c}}}}} |" for c in cells)).blocks[1]
    assert [(cell[0].text, cell[0].tone) for cell in printed.rows[1]] == [
        ("+1.7%", "bad"),
        ("−₩138,483", "good"),
        ("1.7%", ""),
    ]
    assert printed.numeric == [True] * 3


def test_the_total_of_a_variance_is_the_sum_of_its_column_and_says_what_it_leaves_out():
    rows = [["North", 1200, 1000], ["South", 450, 600], ["New", 300, None], ["Shut", None, 90]]
    ledger = shop(table("t", "region", {"actual": "EUR", "budget": "EUR"}, rows))
    text = '{{table(t, total=True, variance=("actual", "budget"), top=2)}}'
    assert texts(composed(text, ledger).blocks[1])[3:] == [
        ["Other (2)", "300", "90", "–", "–"],
        ["Total (variance over 2 of 4 rows)", "1,950", "1,690", "+50", "+3.1%"],
    ]


def test_a_single_row_beyond_the_top_is_shown_as_itself():
    printed = shown('["region", "actual", "customers"], sort="-actual", top=2, total=["actual"]')
    assert texts(printed)[3:] == [["West", "30", "2"], ["Total", "1,680", ""]]


def test_no_two_columns_are_called_variance():
    def with_recorded(variance):
        columns = dict.fromkeys(["actual", "budget", "variance"], "EUR")
        ledger = shop(table("t", "region", columns, [["North", 1200, 1000, variance]]))
        return composed('{{table(t, variance=("actual", "budget"))}}', ledger)

    assert texts(with_recorded(200).blocks[1])[0][3:] == ["Variance (€)", "Variance (%)"]
    assert [finding.kind for finding in with_recorded(-200).findings] == ["bad_reference"]
