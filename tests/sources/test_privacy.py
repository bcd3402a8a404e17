from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbagents.semantics.descriptions import describe, describe_columns, describe_for_checks
from nbagents.sources.privacy import Masker


@pytest.mark.parametrize(
    "value",
    [
        "ada.king+news@mail.example.org",
        "+49 151 23456789",
        "+14155550123",
        "(415) 555-0123",
        "415-555-0123",
        "010-1234-5678",
        "4111 1111 1111 1111",
        "5500005555555559",
        "sk-" + "a1B2" * 8,
        "AKIA" + "X7" * 8,
    ],
)
def test_private_values_become_stable_tokens(value):
    masker = Masker()
    text = f"rows where x == '{value}', as in {value}."
    masked = masker.mask(text)
    token = masker.mask(value)
    assert masked == f"rows where x == '{token}', as in {token}." != text
    assert (masker.unmask(masked), masker.mask(masked)) == (text, masked)


@pytest.mark.parametrize(
    "text",
    [
        "16,431,923 and 16431923.0 and -0.4111111111111111 and 1.234.567.890",
        "2025-05-01 10:30:00+09:00, 01.05.2025, 05-01-2025, 2021 2022 2023 2024",
        "1700000000000 1277719324 +1234567.89 +12 345",
        "0 120 345 6789\n1 100 200 3000",
        "y = X@beta.values + A@B.T + X@fit.params + a@b.dot(c)\n@functools.cache",
        "192.168.100.200 v1.2.3 sk_learn_pipeline_with_a_long_name",
    ],
)
def test_figures_dates_and_code_are_left_alone(text):
    assert Masker().mask(text) == text


@given(
    st.lists(st.sampled_from(["a@b.co", "415-555-0123", " ", "'", "\n", "7", "é", "."]) | st.text(max_size=3))
)
def test_unmask_undoes_mask(parts):
    masker = Masker()
    assert masker.unmask(masker.mask("".join(parts))) == "".join(parts)


def test_threads_share_the_tokens():
    masker, addresses = Masker(), [f"u{number % 50}@example.com" for number in range(400)]
    with ThreadPoolExecutor(8) as pool:
        tokens = list(pool.map(masker.mask, addresses))
    assert (len(set(tokens)), list(map(masker.unmask, tokens))) == (50, addresses)


PEOPLE = pd.DataFrame(
    {
        "contact": ["ada@example.com", "bo@example.org"],
        "phone": [4155550123, 4155550188],
        "password": ["correct horse", "it's{me}-hunter2"],
        "api_key": ["q" * 70 + "1", "z9" * 40],
        "blob": ["xK9fQ2mZ7pLw4RtY8vBn3HsD", "aB3dE5gH7jK9mN1pQ2sT4vWx"],
        "mobile": [120, 80],
        "email_opt_in": ["yes", "no"],
    }
)
PRIVATE = ["contact", "phone", "password", "api_key", "blob"]
TRACES = ["ada@", "555", "horse", "hunter2", "qqqq", "z9z9", "xK9f"]


def test_private_columns_leave_nothing_in_the_profile(snapshot):
    table = snapshot(people=PEOPLE).table
    assert [column.name for column in table.columns if column.personal] == PRIVATE
    stored = table.model_dump_json(exclude={"digest"})
    texts = [stored, describe([table]), describe_for_checks([table]), describe_columns([table], "*")]
    assert not [trace for trace in TRACES for text in texts if trace in text]


@pytest.mark.parametrize("show", [pd.DataFrame.to_csv, pd.DataFrame.to_dict, lambda frame: frame["api_key"]])
def test_what_a_script_prints_is_masked(snapshot, show):
    result = snapshot(people=PEOPLE)
    masker, printed = Masker(result.tables, result.backend.private_values()), str(show(result.frame))
    masked = masker.mask(printed)
    assert not [trace for trace in TRACES if trace in masked]
    assert masker.unmask(masked) == printed


def test_a_token_never_hides_a_quote(snapshot):
    result = snapshot(people=PEOPLE)
    masked = Masker(result.tables, result.backend.private_values()).mask(PEOPLE["password"][1])
    assert masked == "<PRIVATE_1>'<PRIVATE_2>{<PRIVATE_3>}<PRIVATE_4>"
