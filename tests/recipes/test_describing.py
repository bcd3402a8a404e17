"""A finding as one sentence, from its own fields."""

import pytest

from nbagents.discovery import recipes
from nbagents.records.insights import ColumnPath, Condition, Insight, Measure


def path(column):
    return ColumnPath(table="t", column=column)


AMOUNT = Measure(kind="column", name="order_value", table="t", columns=[path("order_value")], unit="EUR")
LATE = Measure(kind="rate", name="late_rate", table="t", columns=[path("late")], labels=[True], add="mean")
NORTH = Condition(column=path("region"), label="North")
JAM = Condition(column=path("title"), label="jam", is_word=True)
MONTHS = {"time": path("day"), "grain": "month"}
SENTENCES = {
    "The “late” rate is lower for region “North”: 5% against 12.5%.": Insight(
        kind="subgroup", measure=LATE, where=[NORTH], inside=0.05, outside=0.125
    ),
    "Unusually many rows have region “North” and “jam” in title: 90, where about 20 would be usual.": Insight(
        kind="word", measure=AMOUNT, statistic="count", where=[NORTH, JAM], inside=90, outside=400, usual=20
    ),
    "Average order value per row for region “North” stepped down (Mar 2025): €8 against €11.": Insight(
        kind="step", measure=AMOUNT, where=[NORTH], start="2025-03-01", inside=8, outside=11, **MONTHS
    ),
    "The number of rows has a recurring high (Nov–Jan): 70 per month against 30 per month.": Insight(
        kind="seasonality",
        measure=AMOUNT,
        statistic="count",
        peak=[1, 11, 12],
        inside=70,
        outside=30,
        **MONTHS,
    ),
    "The “late” rate falls as order value rises (rank correlation −0.41).": Insight(
        kind="relation", measure=LATE, other=AMOUNT, inside=-0.412, p=0.001
    ),
    "Within the same job, the “late” rate is higher for crew “A”, although the mix makes it lower overall: "
    "10% against 20%.": Insight(
        kind="reversal", measure=LATE, by=path("crew"), within=path("job"), ahead="A", inside=0.1, outside=0.2
    ),
}


@pytest.mark.parametrize("sentence", SENTENCES)
def test_each_kind_reads_as_a_sentence_in_every_language(sentence):
    texts = {language: recipes.describe(SENTENCES[sentence], language) for language in recipes.languages()}
    assert texts["en"].replace("\xa0", " ") == sentence
    assert len(set(texts.values())) == 8
