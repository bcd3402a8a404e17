import pytest

import dabench
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam, sales_frame


@pytest.mark.parametrize(
    ("given", "expected", "right"),
    [
        (34.6482, "34.65", True),
        (34.644, "34.65", False),
        (1e-9, "0.0000", True),
        ("Yes", "yes", True),
        (None, "0", False),
    ],
)
def test_an_answer_must_round_to_or_spell_the_authors(given, expected, right):
    assert dabench.is_right(given, expected) is right


def test_a_wrong_answer_that_was_verified_is_counted_and_answers_are_never_sent(tmp_path):
    sales_frame().to_csv(tmp_path / "sales.csv", index=False)
    base = {
        "question": "Which region is best?",
        "constraints": "",
        "format": "@answer[x]",
        "file_name": "sales.csv",
        "level": "easy",
    }
    questions = [
        {**base, "id": 1, "answers": [["answer", "North"]]},
        {**base, "id": 2, "answers": [["answer", "Atlantis"]]},
    ]
    with ScriptedServer(ScriptedTeam()) as server:
        results = [
            dabench.ask(question, tmp_path, tmp_path / "runs", api_base=server.api_base)
            for question in questions
        ]
    summary = dabench.summarise(results)
    assert (summary["accuracy"], summary["share_verified"], summary["wrong_but_verified"]) == (0.5, 1, [2])
    assert not any("Atlantis" in request.text for request in server.requests)
