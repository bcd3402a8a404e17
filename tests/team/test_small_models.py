import pytest

import nbagents
from scripted_server import ScriptedServer
from scripted_team import TOTAL, sales_frame

SUM = "```sql\nSELECT SUM(Amount) FROM sales;\n```"


@pytest.fixture
def ask(tmp_path):
    """Asks a model that chats whenever it is offered tools. Returns the run and the plain requests."""

    def ask(expressions, queries, **options):
        plain = []

        def reply(request):
            if request.system:
                return "The total is 99."
            plain.append(request)
            return (expressions if "pandas" in request.text else queries).pop(0)

        with ScriptedServer(reply) as server:
            data = {"sales": sales_frame()}
            return nbagents.analyze("Total?", data, api_base=server.api_base, out=tmp_path, **options), plain

    return ask


def test_a_model_that_calls_no_tool_still_gets_a_verified_answer(ask):
    script = "Sure!\n```python\ntotal = sales['Amount'].sum()\nprint('Total:', total)\n```\nIt is 99."
    run, (_, check) = ask([script], [SUM])
    assert (run.values, run.text(), run.summary()["audit"]) == ({"answer": TOTAL}, "answer: 13,580", "pass")
    assert "sum()" not in check.text and str(TOTAL) not in check.text
    assert run.refresh(sales_frame().head(1))["answer"] == 1200


def test_broken_tries_are_made_afresh_and_plain_asks_nothing_else(ask):
    run, plain = ask(["I can't.", "df.Amount.sum()"], ["SELECT 13580", SUM], tool_calls="plain")
    assert (run["answer"], run.usage.calls, len(plain)) == (TOTAL, 4, 4)


@pytest.mark.parametrize("expression", ["99", "sales.Amount.mean()", "sales.Cost.sum()", "None"])
def test_without_agreement_there_is_no_answer(ask, expression):
    with pytest.raises(nbagents.NbagentsError, match=r"No verified result.*larger model"):
        ask([expression] * 3, [SUM] * 6, tool_calls="plain")
