import re
from decimal import Decimal

import pytest
from babel.numbers import parse_decimal
from hypothesis import given
from hypothesis import strategies as st

from nbagents.language.formatting import format_column, format_ticks, format_value
from report_samples import LANGUAGES


@pytest.mark.parametrize(
    ("cell", "unit", "language", "expected"),
    [
        (16_431_923, "KRW", "en", "₩16,431,923"),
        (16_431_923.0, "KRW", "de", "16.431.923 ₩"),
        (16_431_923, "원", "ko", "16,431,923원"),
        (2**63 - 1, "", "zh", "9,223,372,036,854,775,807"),
        (19_655.41, "KRW", "en", "₩19,655"),
        (-12.5, "$", "en", "−$12.50"),
        (12.5, "€", "de", "12,50 €"),
        (45.31, "%", "de", "45,3 %"),
        (3.2, "pp", "en", "3.2 percentage points"),
        (3.2, "pp", "ko", "3.2%p"),
        (3.2, "pp", "fr", "3,2 pp"),
        (3.2, "pp", "nl", "3,2 pp"),
        (1200, "JPY", "ja", "1,200円"),
        (1200, "JPY", "ko", "1,200엔"),
        (99.97, "%", "en", "99.97%"),
        (0.004, "%", "en", "0.004%"),
        (2.675, "", "en", "2.68"),
        (0.5, "", "en", "0.5"),
        (0.00123, "", "en", "0.00123"),
        (6.2e-5, "", "en", "6.2×10⁻⁵"),
        (3.1e-12, "", "de", "3,1×10⁻¹²"),
        (-0.0, "", "en", "0"),
        (2024, "year", "en", "2024"),
        (1, "orders", "en", "1 order"),
        (None, "KRW", "en", "–"),
    ],
)
def test_numbers(cell, unit, language, expected):
    assert format_value(cell, "number", unit, language).replace("\xa0", " ") == expected


@pytest.mark.parametrize(
    ("cell", "language", "expected"),
    [
        ("2025-05-01", "en", "May 1, 2025"),
        ("2025-05-01", "en_GB", "1 May 2025"),
        ("2025-05-01T00:00:00", "de", "01.05.2025"),
        ("2025-05-01T13:05:00", "ko", "2025년 5월 1일 13:05"),
        ("2025-05", "zh", "2025年5月"),
    ],
)
def test_dates(cell, language, expected):
    assert format_value(cell, "date", "", language) == expected


@pytest.mark.parametrize(
    ("numbers", "language", "expected"),
    [
        ([-0.25, -5.5e-17, 0.25, 0.5], "de", ["−0,25", "0,00", "0,25", "0,50"]),
        ([0, 2500, 5000], "es", ["0", "2.500", "5.000"]),
        ([2023, 2024], "en", ["2023", "2024"]),
        ([-1.5e9, 0, 1.5e9], "en", ["−1.5B", "0", "1.5B"]),
        ([0, 1.25e18, 2.5e18], "de", ["0", "1,25×10¹⁸", "2,5×10¹⁸"]),
        ([0, 2e-12], "en", ["0", "2×10⁻¹²"]),
        ([], "en", []),
    ],
)
def test_ticks(numbers, language, expected):
    assert format_ticks(numbers, language) == expected


def read(text, language):
    mantissa, _, exponent = text.replace("−", "-").partition("×10")
    power = int(exponent.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")) or 0)
    return parse_decimal(mantissa, language).scaleb(power)


@given(st.floats(-1e15, 1e15) | st.floats(-2, 2), st.sampled_from(LANGUAGES))
def test_a_printed_number_reads_back_close_and_with_its_sign(number, language):
    shown = read(format_value(number, "number", "", language), language)
    assert abs(shown - Decimal(number)) <= abs(Decimal(number)) / 20
    assert (shown.is_signed(), shown == 0) == (number < 0, number == 0)


@given(
    st.lists(st.floats(0.001, 1e9) | st.floats(-1e3, -0.001), min_size=1),
    st.sampled_from(["", "%", "USD"]),
    st.sampled_from(LANGUAGES),
)
def test_a_column_has_the_same_decimals_and_no_false_zero(numbers, unit, language):
    texts = format_column(numbers, unit, language)
    point = "," if language == "de" else "."
    assert len({len(text.partition(point)[2]) for text in texts}) == 1
    assert all(re.search("[1-9]", text) for text in texts)


def test_small_p_values_in_a_column_are_bounds():
    assert format_column([233.04, 1308.2], "", "en", [[256.9, 339.2]]) == ["233.0", "1,308.2"]
    assert format_column([233, 1308], "", "en", [[256.9, 339.2]]) == ["233", "1,308"]
    assert format_column([0.4312, 0.212, 1e-9], "", "en") == ["0.431", "0.212", "<0.001"]
