import pytest
from hypothesis import given
from hypothesis import strategies as st

from report_samples import LANGUAGES, composed, printed, scalar, shop, table


def kinds(markdown, ledger=None, **state):
    return [finding.kind for finding in composed(markdown, ledger, **state).findings]


@pytest.mark.parametrize(
    "text",
    [
        "Sales were 16,431,923.",
        "## Sales of 45%\n\nText.",
        "# Title 99\n\nText.",
        "{{chart(revenue)}} Sales in 12 stores.",
        "{{table(by_category, top=2)}} The top 3.",
        '{{table(by_category, columns={"revenue": "Up 40%"})}}',
        "| A |\n|-|\n| 42 |",
        "It is `42`.",
        "It is {{total}}0.",
        "People in their 130s.",
        "We sold 30 boxes.",
        "We sold 5 boxes.",
        "There are 3 cities.",
        "It adds 3% in the next months.",
        "About ½ of it.",
        "매출은 ４５% 입니다.",
    ],
)
def test_a_typed_numeral_fails_wherever_it_stands(text):
    assert kinds(text) == ["stray_number"]


@pytest.mark.parametrize(
    "text",
    [
        "Customers in their 30s buy the 500ml size.",
        "The column Q1_2024 is complete.",
        "Plan for the next 3 months, or a 3-month trial.",
        "It was on 2025-05-01, that is May 1, 2025.",
        "## 2. Findings\n\n1. One\n2. Two",
        "The model's R² is modest.",
    ],
)
def test_labels_and_quotations_pass(text):
    assert kinds(text) == []


def test_a_quotation_needs_a_telling_neighbour():
    request = "Compare the 5 regions, 상위 10개 상품"
    assert kinds("Here are the 5 regions and 10개 상품.", request=request) == []
    assert kinds("Here are the 5 stores.", request=request) == ["stray_number"]


@given(
    st.integers(0, 10**9), st.sampled_from(["{:,}", "{}", "{}.5", "{}%", "x{}"]), st.sampled_from(LANGUAGES)
)
def test_no_invented_number_passes(number, form, language):
    frames = {"en": "It was {}.", "de": "Es waren {}.", "ko": "매출은 {}입니다.", "zh": "销售额为{}。"}
    assert "stray_number" in kinds(frames[language].format(form.format(number)), language=language)


CLAIMS = [
    ("en", "Tea is the highest."),
    ("en", "Sales grew in May."),
    ("en", "Tea sells more in May than Soup."),
    ("en", "The majority buy online."),
    ("en", "It holds across all categories."),
    ("en", "Sales doubled."),
    ("en", "A third of orders are late."),
    ("en", "Seven categories lose money."),
    ("en", "Sales fell, so we should act."),
    ("en", "{{bottom(by_category.revenue)}} is the largest."),
    ("en", "{{top(by_category.revenue, 2)}} leads."),
    ("en", "{{chart(revenue)}} Tea is the largest."),
    ("en", "Tea leads, with {{max(by_category.revenue)}}."),
    ("en", "Tea leads, with {{by_category[top_category].revenue}}."),
    ("de", "Der Umsatz stieg im Mai."),
    ("de", "Tee hat den höchsten Umsatz."),
    ("ko", "매출이 증가했습니다."),
    ("ko", "고객 대부분이 여성입니다."),
    ("zh", "茶的销售额最高。"),
    ("zh", "销售额下降了。"),
    ("ja", "売上は増加しました。"),
]


@pytest.mark.parametrize(("language", "text"), CLAIMS)
def test_a_claim_needs_a_condition(language, text):
    assert kinds(text, language=language) == ["unbacked_claim"]
    assert kinds(text + " {{check(week2 > week1)}}", language=language) == []


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "{{top_category}} is the largest category."),
        ("en", "{{top(by_category.revenue, 2)}} is the second largest."),
        ("en", "The largest order was {{max_order}}."),
        ("en", "Soup has {{rate1}} of all orders."),
        ("en", "Focus on the top categories. Small groups are less reliable than large ones."),
        ("en", "All amounts are in KRW."),
        ("en", "Best Buy is a customer."),
        ("en", "Increase the budget, and review the results every week."),
        ("en", "We recommend three steps, at least until the data covers a quarter."),
        ("en", "A longer period could show whether sales grew."),
        ("en", "The data covers two weeks, and rows without a date were dropped."),
        ("en", "## Top products\n\n{{chart(revenue)}} The leading categories, largest first."),
        ("de", "Wir empfehlen, den Umsatz mit Bündeln zu steigern."),
        ("ko", "배송을 개선해 매출을 최대한 늘릴 것을 권합니다."),
        ("zh", "建议关注销售额最高的时段。"),
    ],
)
def test_computed_rankings_advice_and_limits_need_none(language, text):
    assert kinds(text, shop(scalar("max_order", 9, "KRW")), language=language) == []


def test_a_column_name_is_no_group_even_where_it_is_a_key():
    ledger = shop(table("missing", "column", {"rows": ""}, [["Group", 3]]))
    assert kinds("{{chart(revenue)}} The leading values of Group.", ledger) == []


def test_a_value_may_not_be_given_to_another_label():
    assert kinds('Tea brought {{by_category["Soup"].revenue}}.') == ["bad_reference"]
    assert kinds('The main line outside Tea brought {{by_category["Soup"].revenue}}.') == []
    assert kinds('Unlike Tea, soup brought {{by_category["Soup"].revenue}}.') == []


def test_a_check_backs_one_sentence_only():
    [finding] = composed("Sales grew. {{check(week2 > week1)}} Orders fell.").findings
    assert finding.quote == "Orders fell."


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("week1 < week2 < total", True),
        ("share(max(by_category.revenue), total) > 50", False),
        ("all(by_category.orders >= 200)", True),
        ("all(by_category.margin > 0)", False),
        ("any(by_category.orders > 300 and by_category.margin < 10)", True),
        ('rank(by_category.revenue, "Tea") == 1', False),
        ('top_category in ["Soup", "Tea"] and not zero > 0', True),
        ('peak_day > "2025-05-01"', True),
        ("zero != 0 and total / zero > 1", False),
    ],
)
def test_a_false_claim_is_flagged_in_place(condition, holds):
    document = composed(f"So it is {{{{check({condition})}}}}. Next.")
    flag = "" if holds else " [Needs review: this claim does not hold]"
    assert document.summary_text() == f"So it is.{flag} Next."
    assert [finding.kind for finding in document.findings] == ([] if holds else ["false_claim"])


@pytest.mark.parametrize(
    "text",
    [
        "Sales grew {{when(week2 > week1)}}. Sales fell {{when(week2 < week1)}}.",
        "{{when(week2 < week1)}} Sales fell. {{when(week2 > week1)}} Sales grew.",
        "Sales grew.{{when(week2 > week1)}} It is {{nothing}}. {{when(nothing > 0)}}",
        "Sales grew {{when(week2 > week1)}}.\n\n{{when(zero > 0)}} {{chart(revenue)}} Chart.",
    ],
)
def test_when_keeps_its_sentence_silently(text):
    assert printed(text) == "Sales grew."
    assert composed(text).withheld == []
