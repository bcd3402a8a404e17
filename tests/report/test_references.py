import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbagents.language.formatting import format_value, printable
from nbagents.language.operations import FUNCTIONS
from nbagents.language.units import Unit
from nbagents.language.values import BadExpression, Value
from nbagents.records.results import Calculation, Field
from nbagents.report import literal
from report_samples import LANGUAGES, composed, printed, scalar, shop, table

TWO_KEYS = Calculation(
    name="grid",
    definition="Sales by year and size",
    kind="table",
    fields=[
        Field(name="year", kind="number", is_key=True),
        Field(name="size", kind="label", is_key=True),
        Field(name="net sales", kind="number", unit="EUR"),
        Field(name="class", kind="label"),
    ],
    rows=[[2024, "a|b", 1234.5, "low"], [2025, "}}", 99, "high"]],
)
MORE = [
    TWO_KEYS,
    scalar("yield", 0.4567),
    scalar("buyers", 209, "customers"),
    scalar("avg_order", 20_000, "KRW"),
    scalar("avg_daily_sales", 1_000_000, "KRW"),
    scalar("best_year", 2024),
    scalar("chi_p_value", 1e-194),
]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("total", "₩16.4M"),
        ("peak_day", "May 2, 2025"),
        ("best_year", "2024"),
        ("chi_p_value", "<0.0001"),
        ('by_category["Tea"].orders', "300 orders"),
        ('by_category["tea"]["Orders"]', "300 orders"),
        ('by_category.orders["Tea"]', "300 orders"),
        ("by_category[top_category].margin", "8.3%"),
        ("by_category[bottom(by_category.revenue)].orders", "200 orders"),
        ("top(by_category.revenue, 2)", "Tea"),
        ("top(by_category.revenue / by_category.orders)", "Soup"),
        ("bottom(by_category.margin)", "Soup"),
        ('grid[2024, "a|b"]["net sales"]', "€1,235"),
        ('grid[2025, "}}"].class', "high"),
        ('grid[top(grid["net sales"])].year', "2024"),
        ("sum(by_category.revenue)", "₩16.4M"),
        ("mean(week1, week2)", "₩8.22M"),
        ("count(by_category)", "3"),
        ("count(by_category.orders > 250)", "2"),
        ('rank(by_category.revenue, "Fruit")', "3"),
        ("share(buyers, orders)", "25%"),
        ("change(week1, week2)", "−1.7%"),
        ("percent(yield)", "45.7%"),
        ("fmt(yield, digits=2)", "0.46"),
        ("fmt(orders, unit=False)", "836"),
        ('label("2025")', "2025"),
        ('label("2025-05-09")', "May 9, 2025"),
        ('label("7")', "7"),
        ("rate1 - rate2", "3.2 percentage points"),
        ("total / orders", "₩19,655/order"),
        ("per_day * days", "₩16.4M"),
        ("total / orders * orders", "₩16.4M"),
        ("avg_order * orders", "₩16.7M"),
        ("gap * rate1", "₩166K"),
        ("week2 / week1", "1.02×"),
        ("max(daily.revenue) / mean(daily.revenue)", "1.5×"),
        ("change(per_day, avg_daily_sales)", "17.4%"),
        ("max(daily.Date) - min(daily.Date)", "1 day"),
    ],
)
def test_a_reference_prints_its_value(source, expected):
    assert printed(f"It is {{{{{source}}}}}.", shop(*MORE)) == f"It is {expected}."


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("totl", "The closest are: total"),
        ('by_category["Tea"].sales', "'Category', 'revenue', 'orders', 'margin'"),
        ("by_category.revenue", 'by_category["<Category>"].<column>'),
        ("grid[2024, 1, 2].class", "['year', 'size']"),
        ("revenue", "chart(revenue)"),
        ("total * 2", "typed number"),
        ("12345", "typed number"),
        ('"12,345"', "no calculation"),
        ('max(top_category, "Z99")', "no calculation"),
        ("week2 > week1", "check("),
        ("share(total)", "share(part, whole)"),
        ("round(total)", "no function round"),
        ("total +", "not an expression"),
        ("total ** total", "not part of the report language"),
        ("total / per_day", "KRW against KRW/day"),
        ("total - per_day", "KRW against KRW/day"),
        ("share(total, avg_daily_sales)", "KRW against KRW/day"),
        ("change(sum(daily.revenue), mean(daily.revenue))", "KRW against KRW/day"),
        ("total + orders", "KRW against order"),
        ("total + rate1", "KRW against %"),
        ("total * orders", "Multiply a rate"),
        ('assume("total", 3, "", "Three")', "no calculation has"),
        ("check(1 < 2)", "depend on a calculation"),
        ("check(total < 0 or True)", "depend on a calculation"),
        ("check(total == total)", "with itself"),
        ("check(total)", "compares values"),
        ("check(by_category.orders > 1)", "all(...)"),
        ("check(share(week1, total) > 0.5)", "write 50"),
        ("table(by_category, sort='sales')", "no column 'sales'"),
        ("chart(revenu)", "The closest are: revenue"),
    ],
)
def test_a_mistake_is_one_finding_that_says_how_to_mend_it(source, advice):
    [finding] = composed(f"{{{{{source}}}}} is it.", shop(*MORE)).findings
    assert finding.kind == "bad_reference"
    assert advice in finding.message


def test_an_unclosed_reference_is_reported():
    [finding] = composed("Sales were {{total} in May.").findings
    assert (finding.kind, finding.quote) == ("bad_reference", "Sales were [?] in May.")


@pytest.mark.parametrize(
    ("text", "expected", "language"),
    [
        ("{{total}} KRW", "16.4M KRW", "en"),
        ("**{{total}}** won", "16.4M won", "en"),
        ("₩{{total}}", "₩16.4M", "en"),
        ("We won {{total}}", "We won ₩16.4M", "en"),
        ("{{rate1}}%", "41.4%", "en"),
        ("{{rate1 - rate2}} percentage points", "3.2 percentage points", "en"),
        ("{{orders}} online orders", "836 online orders", "en"),
        ("{{per_day}} a day", "₩1.17M a day", "en"),
        ("{{per_day}} KRW per day", "1.17M KRW per day", "en"),
        ("{{week2 / week1}} times", "1.02 times", "en"),
        ("{{rate1}} Prozent", "41,4 Prozent", "de"),
        ("{{total}}원, {{orders}}건", "1,643만원, 836건", "ko"),
        ("**{{rate1}}%**입니다", "41.4%입니다", "ko"),
    ],
)
def test_a_typed_unit_is_not_doubled(text, expected, language):
    assert printed(text, language=language) == expected


@pytest.mark.parametrize("text", ["{{total}} million", "{{total}}만 원", "{{total}}%", "{{yield}}%"])
def test_a_typed_scale_that_would_change_the_value_is_refused(text):
    assert composed(text, shop(*MORE)).findings[0].kind == "bad_reference"


@pytest.mark.parametrize(
    "source",
    [
        "nothing",
        "total / zero",
        'by_category["Gone"].revenue',
        'by_category["Fruit"].margin',
        "top(by_category.revenue, 4)",
        'label("1999")',
    ],
)
def test_a_sentence_without_a_value_is_withheld(source):
    document = composed(f"Before. Of {{{{orders}}}} it was {{{{{source}}}}}. After.")
    assert document.summary_text() == "Before. After."
    assert document.findings == []
    assert document.withheld[0].startswith("Of […] it was […].")


@pytest.mark.parametrize("status", ["mismatch", "stale"])
def test_nothing_that_rests_on_a_disputed_value_is_printed(status):
    document = composed(
        '## Kept\n\nKept.\n\n## Gone\n\nTea made {{by_category["Tea"].revenue}}. '
        "Tea leads {{check(top(by_category.revenue) == 'Tea')}}.\n\n"
        "{{chart(revenue)}} Chart.\n\n{{table(by_category)}} Table.\n\n"
        '| A | B |\n|-|-|\n| Tea | {{by_category["Tea"].orders}} |',
        shop(by_category=status),
    )
    assert document.plain_text() == "# Data analysis\n\n## Kept\n\nKept."
    assert len(document.withheld) == 5
    assert not any(character.isdigit() for character in "".join(document.withheld))


def test_whatever_rests_on_an_unchecked_value_is_marked():
    ledger = shop(week1="unchecked", by_category="unchecked")
    assert printed("{{change(week2, week1)}} on {{week2}}", ledger) == "1.7%† on ₩8.29M"
    assert printed("Sales grew {{check(week2 > week1)}}.", ledger) == "Sales grew.†"
    assert "Soup | 7,443,661† | 336†" in printed("{{table(by_category)}}", ledger)
    assert "† Not checked" in printed("{{chart(revenue)}}", ledger)


def test_an_assumption_is_printed_as_one_and_may_be_used_before_it_is_declared():
    text = 'It adds {{gap * lift}}. At {{assume("lift", 12.25, "%", "Lift")}}. We assume {{lift}}.'
    assert printed(text) == "It adds ₩49,000. At 12.25% (assumption). We assume 12.25%."
    [finding] = composed('{{assume("a", 1, "%", "A")}} {{assume("a", 2, "%", "A")}}').findings
    assert "already declared" in finding.message


@pytest.mark.parametrize(
    ("asked", "value", "unit", "is_marked"),
    [
        ("Who has been idle for over 90 days?", 90, "days", False),
        ("Which orders are above €1,500 each?", 1500, "EUR", False),
        ("Which orders are above 500?", 500, "EUR", False),
        ("What if prices rise by 2.5 percent?", 2.5, "%", False),
        ("반품률이 5% 넘는 상품은?", 5, "%", False),
        ("Who has been idle for over 90 days?", 60, "days", True),
        ("Show the top 5 shops", 5, "days", True),
        ("Show the top 5", 5, "%", True),
        ("What happened on 2025-05-10?", 10, "days", True),
        ("What happened in Q3?", 3, "days", True),
    ],
)
def test_a_number_that_the_request_gives_is_listed_but_not_called_an_assumption(
    asked, value, unit, is_marked
):
    document = composed(f'The limit is {{{{assume("limit", {value}, "{unit}", "Limit")}}}}.', request=asked)
    assert ("(assumption)" in document.summary_text()) == is_marked
    assert document.cited == {"limit": "A1"}


def test_a_table_is_sorted_cut_and_headed_as_asked():
    columns = '{"Category": "Kind", "margin": "Margin"}'
    text = "{{table(by_category, columns=" + columns + ', sort="-margin", top=2)}} The top 2.'
    assert printed(text) == "Table 1. The top 2.\nKind | Margin\nTea | 12.0%\nSoup | 8.3%"


def test_a_header_names_its_unit_unless_it_already_does():
    columns = {"making": "kg", "order_count": "orders", "price (EUR)": "EUR"}
    ledger = shop(table("t", "year", columns, [[2024, 1500, 2, 3]], "number"))
    assert printed("{{table(t)}}", ledger).endswith(
        "Year | Making (kg) | Order count | price (EUR)\n2024 | 1,500 | 2 | 3"
    )


def test_labels_follow_the_data():
    rows = [["Tea", 9], ["Soup", 1]]
    ledger = shop(table("by_category", "Category", {"revenue": "KRW"}, rows))
    assert printed("{{top(by_category.revenue)}} leads.", ledger) == "Tea leads."


def test_links_images_and_html_stay_text():
    text = "[a](http://example.com) ![b](c.png) <b>d</b> &amp;"
    assert printed(text) == text


@given(
    st.integers(-(10**15), 10**15) | st.floats(-1e12, 1e12),
    st.sampled_from(["KRW", "%", "", "kg"]),
    st.sampled_from(LANGUAGES),
)
def test_any_number_prints_as_formatted(number, unit, language):
    expected = format_value(number, "number", unit, language).replace("\xa0", " ")
    assert (
        printed("({{fmt(x, exact=True)}})", shop(scalar("x", number, unit)), language=language)
        == f"({expected})"
    )


@given(
    st.text("aB 1.|\\*_`{}#>-+:!\"'[]<&\n한字ä", min_size=1) | st.text(min_size=1), st.sampled_from(LANGUAGES)
)
def test_any_label_can_be_pasted_or_referred_to(label, language):
    shown = " ".join(printable(label).split())
    ledger = shop(scalar("x", label, kind="label"))
    for text in (f"( {literal(label)} )", "( {{x}} )", f"| A |\n|-|\n| ( {literal(label)} ) |"):
        result = printed(text, ledger, language=language, labels=[label])
        assert " ".join(result.split()).endswith(f"( {shown} )".replace("(  )", "( )"))


PIECES = [
    *"()[],.+-*/<>'\"| \n#",
    *[
        "{{",
        "}}",
        "{{",
        "}}",
        "==",
        " and ",
        "not ",
        " in ",
        "=",
        "0",
        "1e999",
        "None",
        "()",
        "\n\n",
        "|-|\n",
    ],
    *["total", "nothing", "top_category", "peak_day", "by_category", ".revenue", ".Category", '["Tea"]'],
    *[f"{name}(" for name in [*FUNCTIONS, "check", "when", "fmt", "label", "assume", "table", "chart"]],
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), max_size=30),
    st.sampled_from(LANGUAGES),
)
def test_no_text_crashes_the_composer(parts, language):
    markdown = "\n\n".join(f"{{{{{part}}}}} {{{{{part})}}}} {part}" for part in parts)
    assert composed(markdown, language=language).title


def test_a_temperature_moves_by_degrees_and_has_no_percentage():
    now, then = (Value(degrees, "number", Unit.of("°C")) for degrees in (12.5, 10))
    assert FUNCTIONS["delta"](now, then).number == 2.5
    with pytest.raises(BadExpression, match="no true zero"):
        FUNCTIONS["change"](now, then)
