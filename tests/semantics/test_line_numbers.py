"""The number of a row within its parent is no measure."""

import numpy as np
import pandas as pd
import pytest


def lines():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"order_no": np.repeat([f"SO-{n}" for n in range(200)], random.integers(1, 5, 200))})
    rows["amount"] = random.gamma(3, 20, len(rows)).round(2)
    return rows, rows.groupby("order_no").cumcount(), random


@pytest.mark.parametrize(("name", "first", "step"), [("line", 1, 1), ("seq", 10, 10), ("x7", 0, 1)])
def test_a_counter_is_no_measure_unless_the_user_says_so(examine, name, first, step):
    rows, place, _ = lines()
    rows = rows.assign(**{name: first + step * place}, row_id=rows.index).sample(frac=0.98, random_state=0)
    assert list(examine({"t": rows})[1].semantics.of("t").measures) == ["amount"]
    stated = {"tables": {"t": {"measures": {name: {"add": "mean"}}}}}
    assert name in examine({"t": rows}, stated)[1].semantics.of("t").measures


def test_other_small_numbers_stay_measures(examine):
    rows, place, random = lines()
    numbers = {
        "rating": random.integers(1, 6, len(rows)),
        "lines": place.groupby(rows.order_no).transform("size"),
        "line_speed": random.permutation(len(rows)) ** 2 + 1,
        "quantity": place + 1,
    }
    assert set(examine({"t": rows.assign(**numbers)})[1].semantics.of("t").measures) == {"amount", *numbers}
