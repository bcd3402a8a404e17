"""A model is told of a finding on a word, but gets the word only if it is known to be no name."""

import numpy as np
import pandas as pd

from scripted_team import section


def test_an_unknown_word_goes_as_a_token(stage):
    random = np.random.default_rng(0)
    words = random.choice(["dunmore", "refund", "the"], 600, p=[0.15, 0.15, 0.7])
    sales = pd.DataFrame(
        {"Region": random.choice(["North", "South"], 600), "Qty": random.integers(1, 6, 600)}
    )
    sales["Amount"] = random.normal(100, 10, 600) + 30 * (words != "the")
    sales["Notes"] = [f"{word} came up in the call on day {day}" for day, word in enumerate(words)]
    stage.analyze(data={"sales": sales})
    told = section(stage.requests("planner")[0], "Findings of the scan")
    assert "“refund” in Notes" in told and "“<TEXT_PART_" in told
    assert not any("dunmore" in request.text for request in stage.server.requests)
