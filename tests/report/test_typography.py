"""Short amounts, currency symbols, units said once, singulars and readable names."""

import re
from decimal import Decimal

import pytest
from babel.numbers import parse_decimal
from hypothesis import given
from hypothesis import strategies as st

from document_edits import retype
from nbagents.language.formatting import format_value
from nbagents.language.readable_names import readable_name
from nbagents.report.composing import compose
from nbagents.report.printing import unbroken
from report_samples import (
    audit_report,
    composed,
    printed,
    publish,
    run_folder,
    run_state,
    scalar,
    shop,
    table,
)

SUFFIXES = {
    "en": {"K": 3, "M": 6, "B": 9, "T": 12},
    "de": {"Mio.": 6, "Mrd.": 9, "Bio.": 12},
    "es": {"mil": 3, "M": 6, "mil M": 9, "B": 12},
    "fr": {"k": 3, "M": 6, "Md": 9, "Bn": 12},
    "pt": {"mil": 3, "mi": 6, "bi": 9, "tri": 12},
    "ja": {"万": 4, "億": 8, "兆": 12},
    "ko": {"만": 4, "억": 8, "조": 12},
    "zh": {"万": 4, "亿": 8, "万亿": 12},
}


def figures(unit, *numbers):
    return shop(*(scalar(name, number, unit) for name, number in zip("ab", numbers, strict=False)))


@pytest.mark.parametrize(
    ("number", "unit", "language", "expected"),
    [
        (104_854, "USD", "en", "$105K"),
        (99_999, "USD", "en", "$99,999"),
        (999_600, "USD", "en", "$1M"),
        (-104_854, "CAD", "en", "−CA$105K"),
        (104_854, "USD", "en_CA", "US$105K"),
        (104_854, "$", "en_CA", "$105K"),
        (104_854, "CHF", "en", "CHF 105K"),
        (104_854, "EUR", "de", "104.854 €"),
        (16_431_923, "EUR", "de", "16,4 Mio. €"),
        (16_431_923, "BRL", "pt", "R$ 16,4 mi"),
        (16_431_923, "KRW", "en", "₩16.4M"),
        (16_431_923, "KRW", "ko", "1,643만 원"),
        (16_431_923, "JPY", "ja", "1,643万円"),
        (56, "EUR/order", "en", "€56/order"),
        (56, "EUR per order", "de", "56 € per order"),
        (836_120, "orders", "en", "836,120 orders"),
        (836_120, "", "en", "836,120"),
        (1_836_120, "orders", "en", "1.84M orders"),
        (836_120, "kg", "en", "836K kg"),
        (1_836_120, "EUR thousands", "en", "1,836,120 EUR thousands"),
        (37.62, "customers", "en", "38 customers"),
        (2.35, "items", "en", "2.35 items"),
        (37.62, "points", "en", "37.62 points"),
        (1234.5, "cost units", "en", "1,235"),
        (12.5, "amount units/order", "en", "12.5/order"),
    ],
)
def test_a_figure_in_a_sentence(number, unit, language, expected):
    assert printed("{{a}}", figures(unit, number), language=language) == expected


@pytest.mark.parametrize(
    ("text", "unit", "numbers", "expected"),
    [
        ("{{a}} against {{b}}", "USD", (104_854, 105_120), "$104.9K against $105.1K"),
        ("{{a}} against {{b}}", "USD", (104_854, 104_853), "$104,854 against $104,853"),
        ("{{a}} against {{b}}", "USD", (104_854, 104_854), "$105K against $105K"),
        ("{{a}} against {{fmt(b, exact=True)}}", "USD", (999_600, 1e6), "$999.6K against $1,000,000"),
        ("{{a}} against {{b}}", "%", (45.04, 45.01), "45.04% against 45.01%"),
        ("{{fmt(a, digits=2)}}", "USD", (104_854,), "$104,854.00"),
        ("${{a}}, USD {{a}}, {{a}} dollars", "USD", (104_854,), "$105K, USD 105K, 105K dollars"),
        ("{{a}} Swiss francs", "CHF", (50,), "50 Swiss francs"),
        ("${{a}} or CA${{a}}", "CAD", (50,), "$50 CAD or CA$50"),
        ("€{{a}}, or {{a}} per order", "EUR/order", (56,), "€56/order, or €56 per order"),
        ("{{a}} of the {{b}}", "incidents", (9, 14), "9 of the 14 incidents"),
        ("{{a}} of the {{b}} incidents", "incidents", (9, 14), "9 of the 14 incidents"),
        ("{{a}} of the incidents", "incidents", (9,), "9 of the incidents"),
        ("from {{a}} to {{b}}", "days", (3, 5), "from 3 to 5 days"),
        ("from {{a}} to {{b}}", "EUR", (3, 5), "from €3 to €5"),
        ("Orders were {{a}}", "orders", (120,), "Orders were 120"),
        ("{{a}} in Seoul and {{b}} here", "orders", (3, 5), "3 orders in Seoul and 5 orders here"),
        ("We had {{a}} orders", "orders", (1,), "We had 1 order"),
        ("{{a}} a day", "orders", (12.4,), "12.4 orders a day"),
    ],
)
def test_figures_among_words(text, unit, numbers, expected):
    assert printed(text, figures(unit, *numbers)) == expected


def test_an_abbreviation_ends_a_sentence_with_one_stop():
    assert printed("Es sind {{a}}.", figures("", 3e6), language="de") == "Es sind 3 Mio."


@pytest.mark.parametrize("text", ["{{a}} million", "{{a}}K", "{{a}} mil", "${{a}}"])
def test_a_typed_scale_or_another_currency_is_refused(text):
    assert composed(text, figures("EUR", 104_854)).findings[0].kind == "bad_reference"


def test_tables_answers_and_identifiers_stay_exact():
    assert "₩16,431,923" in printed("| Sales |\n|---|\n| {{total}} |")
    assert "7,443,661" in printed("{{table(by_category)}}")
    assert printed("{{best_id}}", shop(scalar("best_id", 10_482_913))) == "10,482,913"
    question = run_state().model_copy(update={"mode": "question"})
    assert compose("{{total}}", shop(), question).answer_text() == "₩16,431,923"


@pytest.mark.parametrize(
    ("unit", "language", "expected"),
    [
        ("deliveries", "en", "1 delivery"),
        ("boxes", "en", "1 box"),
        ("people", "en", "1 person"),
        ("sales calls/day", "en", "1 sales call/day"),
        ("units sold", "en", "1 unit sold"),
        ("items returned", "en", "1 item returned"),
        ("kg", "de", "1 kg"),
        ("Tage", "de", "1 Tag"),
        ("Bestellungen", "de", "1 Bestellung"),
        ("Aufträge", "de", "1 (Aufträge)"),
        ("transacciones", "es", "1 transacción"),
        ("clientes", "es", "1 cliente"),
        ("meses", "es", "1 mes"),
        ("commandes", "fr", "1 commande"),
        ("colis", "fr", "1 colis"),
        ("mois", "fr", "1 mois"),
        ("transações", "pt", "1 transação"),
        ("meses", "pt", "1 mês"),
        ("건", "ko", "1건"),
    ],
)
def test_one_of_a_unit(unit, language, expected):
    assert format_value(1, "number", unit, language).replace("\xa0", " ") == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("customer_id", "Customer ID"),
        ("netRevenue", "Net revenue"),
        ("QTY_SOLD", "Qty sold"),
        ("avgPriceUSD", "Avg price USD"),
        ("Umsatz_je_Kunde", "Umsatz je Kunde"),
        ("iPhone", "iPhone"),
        ("Net Sales", "Net Sales"),
    ],
)
def test_readable_names(name, expected):
    assert readable_name(name) == expected


def test_labels_from_the_data_keep_their_spelling():
    pivot = table("by_payment", "shop_id", {"PayPal": "", "netRevenue": "EUR"}, [["north_east", 1, 2]])
    text = printed("{{table(by_payment)}}", shop(pivot), labels=["PayPal"])
    assert text == "Table 1. By payment\nShop ID | PayPal | Net revenue (€)\nnorth_east | 1 | 2"


@given(
    st.floats(-1e14, 1e14).filter(lambda n: abs(n) > 0.01) | st.integers(99_000, 1_001_000),
    st.sampled_from(sorted(SUFFIXES)),
    st.sampled_from(["", "EUR", "KRW", "orders"]),
)
def test_a_printed_figure_reads_back_to_within_its_last_digit(number, language, unit):
    text = printed("{{a}}", figures(unit, number), language=language)
    suffixes = "|".join(map(re.escape, sorted(SUFFIXES[language], key=len, reverse=True)))
    digits, suffix = re.search(rf"(\d(?:[\d.,\u202f]*\d)?)(?: ?({suffixes})(?![A-Za-z]))?", text).groups()
    shown, scale = parse_decimal(digits, language), SUFFIXES[language].get(suffix, 0)
    error = abs(shown.scaleb(scale) - abs(Decimal(number)))
    assert error <= Decimal("0.500001").scaleb(shown.as_tuple().exponent + scale)
    assert not suffix or error <= abs(Decimal(number)) / 199
    assert text.startswith("−") == (number < 0)


@given(st.integers(100_000, 10**10), st.integers(1, 20_000), st.sampled_from(sorted(SUFFIXES)))
def test_two_figures_of_a_sentence_never_read_alike(number, gap, language):
    first, second = printed("{{a}} / {{b}}", figures("EUR", number, number + gap), language=language).split(
        " / "
    )
    assert first != second


@pytest.mark.parametrize(
    ("language", "unit", "number", "edits"),
    [
        (
            "en",
            "EUR",
            104_854,
            [("€105K", new) for new in ("€105M", "$105K", "€105", "105K", "−€105K", "€105T")],
        ),
        ("en", "USD", -104_854, [("−$105K", new) for new in ("$105K", "−CA$105K")]),
        ("en", "USD", 540, [("$540", new) for new in ("CA$540", "$540K", "-$540", "$540T")]),
        ("de", "EUR", 16_431_923, [("Mio.", "Mrd."), ("€", "$")]),
        ("es", "EUR", 104_854, [("105 mil", "105 M"), ("105 mil", "105 mil M")]),
        ("fr", "EUR", 16_431_923, [("16,4 M", "16,4 Md")]),
        ("ko", "KRW", 16_431_923, [("1,643만", "1,643억"), ("만 원", "만 달러")]),
        ("zh", "CNY", 16_431_923, [("1,643万", "1,643万亿"), ("1,643万元", "1,643万美元")]),
    ],
)
def test_the_audit_names_an_altered_suffix_or_symbol(tmp_path, language, unit, number, edits):
    folder, ledger = run_folder(tmp_path, "# Review\n\nWe made {{a}} there."), figures(unit, number)
    assert publish(folder, run_state(language), ledger).findings == []
    published = folder.document("docx").read_bytes()
    for old, new in edits:
        folder.document("docx").write_bytes(published)
        retype(folder, unbroken(old), new)
        findings = audit_report(folder, ledger).findings
        assert any(f.kind == "altered" and "a gives" in f.message for f in findings), (new, findings)


@pytest.mark.parametrize(
    ("text", "unit", "numbers", "expected"),
    [
        ("From {{a}} to {{b}}.", "days", (12.5, 13), "From 12.5 to 13.0 days."),
        ("From {{a}} to {{b}}.", "days", (0.5, 13), "From 0.5 to 13.0 days."),
        ("From {{a}} to {{b}}.", "orders", (8.5, 13), "From 8.5 to 13.0 orders."),
        ("It was {{a}} against {{b}}.", "", (3.8612, 3.9), "It was 3.86 against 3.90."),
        ("It was {{a}} against {{b}}.", "", (12.5, 13), "It was 12.5 against 13.0."),
        ("It was {{a}} against {{b}}.", "%", (41, 8.25), "It was 41.0% against 8.3%."),
        ("It was {{a}} against {{b}}.", "%", (99.97, 98.5), "It was 99.97% against 98.50%."),
        ("It was {{a}} against {{b}}.", "EUR", (950.25, 1020.4), "It was €950.25 against €1,020.40."),
        ("It was {{a}} against {{b}}.", "EUR", (1_200_300, 1_254_000), "It was €1.20M against €1.25M."),
        ("It was {{a}} against {{b}}.", "EUR", (950_000, 1_254_000), "It was €950K against €1.25M."),
        ("It was {{a}} against {{b}}.", "days", (12, 13), "It was 12 days against 13 days."),
        ("It was {{fmt(a, digits=1)}} against {{b}}.", "", (3.86, 5), "It was 3.9 against 5."),
        ("Of {{a}}, one order was {{b}}.", "EUR", (13_580.4, 22.5), "Of €13,580, one order was €22.50."),
        ("It was {{a}} late over {{b}}.", "days", (2.5, 14), "It was 2.5 days late over 14 days."),
        ("It took {{a}} of the {{b}}.", "days", (8.5, 14), "It took 8.5 of the 14 days."),
        ("It was {{a}} in {{b}} groups.", "", (0.45, 4), "It was 0.45 in 4 groups."),
    ],
)
def test_figures_that_are_set_against_each_other_have_the_same_decimals(text, unit, numbers, expected):
    assert printed(text, figures(unit, *numbers)) == expected


@given(st.lists(st.integers(100, 9_999), min_size=2, max_size=4), st.sampled_from(["", "%", "EUR", "days"]))
def test_a_column_s_figures_have_the_same_decimals_in_a_sentence(cents, unit):
    rows = [[f"k{'x' * n}", number / 100] for n, number in enumerate(cents)]
    text = ", then ".join(f'{{{{t["{key}"].v}}}}' for key, _ in rows)
    numbers = re.findall(r"\d+(?:\.(\d+))?", printed(text, shop(table("t", "key", {"v": unit}, rows))))
    assert len(numbers) == len(rows) and len(set(map(len, numbers))) == 1


def test_a_count_of_rows_takes_no_decimals_from_a_figure_of_its_size():
    ledger = shop(table("t", "side", {"gap": "", "rows": ""}, [["inside", 175.4, 122]]))
    text = 'The gap is {{t["inside"].gap}}, and concerns {{t["inside"].rows}} jobs.'
    assert printed(text, ledger) == "The gap is 175.4, and concerns 122 jobs."
