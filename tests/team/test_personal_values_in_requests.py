"""Planted personal values are printed, recorded and typed in whole runs, and no request holds one."""

import json
import random
import re

import pandas as pd
import pytest

import nbagents
from personal_tables import personal_table
from printing_ways import WAYS_TO_PRINT, traces_of
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, role_of, section

SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (0, 5, 6))]


class NosyTeam(ScriptedTeam):
    """Prints the table in every way, pages through that, fails on a value, and records one of each sort."""

    def __init__(self, planted, seed):
        super().__init__()
        self.steps = [{"name": "people", "title": "People", "task": "List the best paid."}]
        name, sorts = planted.sorts["name"], planted.sorts
        opening = f"import json\nimport pandas as pd\nglobals().update({sorts!r})\ndf = kit.load('staff')\n"
        ways = random.Random(seed).sample(WAYS_TO_PRINT, len(WAYS_TO_PRINT))
        self.script = (
            f"{opening}best = df.nlargest(4, 'salary').set_index(name, drop=False)\n"
            "kit.record('best', best['salary'], 'The four highest salaries')\n"
            "kit.record('top', best.index[0], 'Who has the highest salary')\n"
            "kit.chart('best', 'best', 'Pay beside that of {top}')\n"
            f"for sort, header in {sorts!r}.items():\n"
            "    kit.record(f'its_{sort}', str(best[header].iloc[1]).split(' 00:')[0], f'Its {header}')\n"
        )
        self.calls = [
            call("write_and_execute", code=opening + "\n".join(f"print({w})" for w in ways), final=False),
            call("read_file", path="results/01/output.txt", offset=20),
            call("read_file", path="results/01/output.txt", search="Osaka"),
            call("write_and_execute", code=f"{opening}raise ValueError(df.iloc[2].to_dict())"),
            call("write_and_execute", code=self.script),
        ]
        top = "FROM staff ORDER BY salary DESC LIMIT"
        self.checks = {
            "best": f'SELECT "{name}", salary {top} 4',
            "top": f'SELECT "{name}" {top} 1',
            **{
                f"its_{sort}": f'SELECT "{header}"::VARCHAR {top} 1 OFFSET 1'
                for sort, header in sorts.items()
            },
        }
        self.failing = {"its_note": f'SELECT max("{sorts["note"]}"::INT) FROM staff'}
        details = "\n".join(f"- It is {{{{its_{sort}}}}}." for sort in sorts)
        self.passages = {"best": f"It is {{{{top}}}}.\n\n{details}\n\n{{{{chart(best)}}}} Salaries."}

    def coder(self, request):
        return self.calls[request.turn]

    def validator(self, request):
        checks = self.checks | ({} if request.turn else self.failing)
        return call("submit_checks", checks=[{"name": name, "sql": sql} for name, sql in checks.items()])


@pytest.mark.parametrize("seed", SEEDS)
def test_no_request_holds_a_planted_value(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    planted = personal_table(seed, rows=12)
    names = planted.frame.sort_values("salary")[planted.sorts["name"]].tolist()
    with ScriptedServer(NosyTeam(planted, seed)) as server:
        request = f"Is {names[0]} paid fairly?"
        run = nbagents.analyze(request, {"staff": planted.frame}, api_base=server.api_base, mode="report")
    sent = "\n".join(request.text for request in server.requests)
    assert traces_of(planted, sent) == []
    assert {"coder", "validator", "reporter", "auditor"} <= set(map(role_of, server.requests))
    assert "ValueError" in sent and "Could not convert" in sent and "Osaka" in sent
    assert set(run.ledger().counts()) == {"verified"}
    assert names[-1] in run.text() and not re.search(r"<[A-Z_]+_\d+>", run.text())


ORDERS = pd.DataFrame(
    {
        "customer name": ["O'Brien, Sean", "May", "Jane Doe", "O'Brien, Sean", "May", "Chidi Okonkwo"],
        "date": pd.date_range("2025-04-20", periods=6, freq="5D"),
        "amount": [10, 700, 30, 45, 800, 60],
    }
)


class TeamOnCustomers(ScriptedTeam):
    """Knows the customers only by the tokens that it is shown."""

    def coder(self, request):
        sums = 'sums = kit.load("orders").groupby("customer name")["amount"].sum()\n'
        if section(request, "Your step").startswith("Answer"):
            who = re.search(r"Which total has (.*)\?", request.text)[1]
            code = f"kit.record('answer', sums['{who}'], 'Sum of amount where the customer is \"{who}\"')"
        else:
            code = "kit.record('top', sums.nlargest(3), 'The three largest sums of amount by customer')"
        return call("write_and_execute", code=sums + code)

    def validator(self, request):
        if who := re.search(r'the customer is "(.*)"', request.text):
            check = {
                "name": "answer",
                "sql": f"SELECT sum(amount) FROM orders WHERE \"customer name\" = '{who[1]}'",
            }
        else:
            sql = 'SELECT "customer name", sum(amount) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 3'
            check = {"name": "top", "sql": sql}
        return call("submit_checks", checks=[check])

    def reporter(self, request):
        if "load_skill" not in request.tools:
            return super().reporter(request)
        keys = re.findall(r"^(\S+)\|\d+$", request.text, re.MULTILINE)
        lines = [f"Then {key} bought for {{{{top['{key}'].amount}}}}." for key in keys]
        return call("submit_report", markdown="\n\n".join(["# Customers", "## Summary", *lines]))


def test_analysis_by_person_works_and_tokens_last_into_a_follow_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    team = TeamOnCustomers()
    team.steps = team.steps[:1]
    with ScriptedServer(team) as server:
        report = nbagents.analyze("Our top customers", {"orders": ORDERS}, api_base=server.api_base)
        tokens = json.loads((report.folder / "data" / "tokens.json").read_text("utf-8"))["values"]
        answer = nbagents.analyze("Which total has sean o'brien?", follow=report, api_base=server.api_base)
    assert (report.findings, answer.findings, answer["answer"]) == ([], [], 55)
    assert (
        "Then May bought for 1,500" in report.text() and "Then O'Brien, Sean bought for 55" in report.text()
    )
    sent = "\n".join(request.text for request in server.requests)
    assert not re.search(r"(?i:brien|sean|okonkwo)|May\||Then May", sent)
    [token] = [token for token, value in tokens.items() if value == "O'Brien, Sean"]
    assert f"Which total has {token}?" in sent
