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


def test_a_script_s_own_everyday_words_stay_though_a_few_notes_use_them(stage):
    notes = [f"The parcel number {n} was left at the front door of the house" for n in range(40)]
    notes[:2] = [f"Sent the {words} to the door of the house" for words in ("equipment", "divorce dunmore")]
    sales = pd.DataFrame({"Region": ["North", "South"] * 20, "Qty": 1, "Amount": range(40), "Notes": notes})
    stage.team.scripts["Units"] = (
        'sales = kit.load("sales")\n'
        'kit.record("units", sales["Qty"].sum(), "Sum of Qty", unit="units")\n'
        'words = sales["Notes"].str.split()[1]\n'
        'kit.note(f"No equipment is counted, nor {words[2]}, nor {words[3]}.")\n'
    )
    stage.analyze(data={"sales": sales})
    assert "No equipment is counted, nor <TEXT_PART_" in stage.requests("reporter")[0].text
    assert not any("dunmore" in sent.text or "divorce" in sent.text for sent in stage.server.requests)
