"""Planted personal values are printed, recorded and typed, and real git stages none of them."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import nbagents
from git_repository import Repository
from personal_tables import personal_table
from report_reading import files_of
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, sales_frame, section

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (5, 9))]


class IndiscreetTeam(ScriptedTeam):
    """Prints every row, records every personal column, and answers about whomever it is asked."""

    def __init__(self, table):
        super().__init__()
        name, others = table.sorts["name"], [h for sort, h in table.sorts.items() if sort != "name"]
        self.name = name
        self.steps = [
            {"name": "pay", "title": "Pay", "task": "Total the pay."},
            {"name": "people", "title": "People", "task": "List the best paid."},
        ]
        load = 'staff = kit.load("staff")\nprint(staff.to_csv(), staff.to_json(), staff.head(9).T)\n'
        self.scripts = {
            "Pay": f'{load}pay = staff.groupby("department")["salary"].sum()\n'
            'kit.record("pay", pay, "Sum of salary by department")\nkit.chart("pay", "pay", "Pay")\n',
            "People": f'{load}best = staff.nlargest(4, "salary").set_index({name!r})\n'
            'kit.record("best", best["salary"], "The four highest salaries")\n'
            'kit.chart("best", "best", "The best paid")\n'
            'kit.record("top", best.index[0], "Who has the highest salary")\n'
            f"for place, header in enumerate({others!r}):\n"
            '    kit.record(f"detail_{place}", best[header].astype(str).iloc[0], f"Their {header}")\n',
        }
        self.other_script = 'kit.record("orders", len(kit.load("staff")), "Number of rows")\n'
        top = "FROM staff ORDER BY salary DESC LIMIT"
        self.checks = {
            "pay": "SELECT department, sum(salary) FROM staff GROUP BY 1",
            "best": f'SELECT "{name}", salary {top} 4',
            "top": f'SELECT "{name}" {top} 1',
            "orders": "SELECT count(*) FROM staff",
            **{f"detail_{n}": f'SELECT "{header}"::VARCHAR {top} 1' for n, header in enumerate(others)},
        }
        self.passages = {
            "pay": "{{chart(pay)}} Pay by department.",
            "best": "{{top}} earns most.\n\n{{table(best)}} Salaries.\n\n{{chart(best)}} Salaries.",
            "orders": "There were {{orders}}.",
        }

    def coder(self, request):
        if section(request, "Your step").partition("\n")[0] != "Answer":
            return super().coder(request)
        who = re.search(r"Which salary has (.*)\?", request.text)[1]
        self.checks["answer"] = f"""SELECT sum(salary) FROM staff WHERE "{self.name}" = '{who}'"""
        pay = f'kit.load("staff").groupby({self.name!r})["salary"].sum().get({who!r}, 0)'
        return call("write_and_execute", code=f'kit.record("answer", {pay}, "Sum of salary of {who}")')


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Repository(tmp_path)


def assert_clean(repository, table):
    text = repository.staged_text()
    assert table.found_in(text) == []
    as_slugs = {"-".join(re.findall(r"\w+", name.lower())) for name in table.values("name")}
    assert [slug for slug in as_slugs if slug in text.replace("_", "-")] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_no_planted_value_is_staged_whatever_is_done_to_a_run(repository, tmp_path_factory, seed):
    table = personal_table(seed)
    data, team = {"staff": table.frame}, IndiscreetTeam(table)
    somebody = table.frame[team.name][7]
    with ScriptedServer(team) as server:
        options = {"api_base": server.api_base, "mask": seed != 9}
        with pytest.raises(nbagents.NbagentsError):
            nbagents.analyze(f"Is {somebody} paid fairly?", data, max_calls=5, **options)
        [stopped] = Path("insights").iterdir()
        assert list(stopped.glob("results/*/output.txt")) and repository.staged() == set()

        report = nbagents.resume(stopped, **options)
        report.export("pptx")
        assert report.findings == [] and table.found_in(report.text(), shortest=3)
        assert {"code/02_people.py", "results/01/records.json"} <= repository.staged(report.folder)
        revised = nbagents.analyze("Please add a section.", follow=report, **options)
        answer = nbagents.analyze(f"Which salary has {somebody}?", follow=revised, **options)
    assert answer["answer"] == table.frame["salary"][7] and somebody in answer.state.request
    later = answer.refresh({"staff": table.frame.drop(7)})
    assert somebody in later.cells()[-1].code
    assert_clean(repository, table)

    runs = repository.clone(tmp_path_factory.mktemp("clone")) / "insights"
    fresh = nbagents.refresh(runs / revised.folder.name, data)
    assert (fresh.verdict().badge, fresh["top"]) == ("Audit passed", report["top"])
    files = files_of(runs)
    with pytest.raises(nbagents.InputError, match=r"lacks .*code/04_answer.py.*Nothing was changed"):
        nbagents.refresh(runs / answer.folder.name, data)
    assert "lacks" in repr(nbagents.audit(runs / answer.folder.name)) and files_of(runs) == files


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 5, 9])
def test_a_standard_report_on_people_is_shared_and_its_clone_refreshes(repository, tmp_path_factory, seed):
    table = personal_table(seed + 1)
    run = nbagents.analyze(None, {"staff": table.frame}, to="xlsx")
    assert {"report.docx", "report.xlsx"} <= repository.staged(run.folder)
    assert_clean(repository, table)
    clone = repository.clone(tmp_path_factory.mktemp("clone")) / "insights" / run.folder.name
    fresh = nbagents.refresh(clone, {"staff": table.frame})
    assert (fresh.verdict().badge, fresh.text()) == ("Audit passed", run.text())


def test_git_gets_nobody_s_pay_and_a_clone_still_notices_another_unit(repository, tmp_path_factory):
    pay = [19907.5, *(3011.25 + 7 * n for n in range(19))]
    frame = pd.DataFrame({"surname": [f"Quill{c}" for c in "abcdefghijklmnopqrst"], "salary": pay})
    frame = pd.concat([frame.assign(month=pd.Timestamp(2025, month, 1)) for month in (1, 2, 3)])
    run = nbagents.analyze(None, {"payroll": frame.reset_index(drop=True)})
    repository.staged(run.folder)
    clone = repository.clone(tmp_path_factory.mktemp("clone")) / "insights" / run.folder.name
    salary = json.loads((clone / "run.json").read_text(encoding="utf-8"))["tables"][0]["columns"][1]
    assert (salary["minimum"], salary["maximum"], salary.get("labels", [])) == (0, 100_000, [])
    with pytest.raises(Exception, match="times larger"):
        nbagents.refresh(clone, {"payroll": frame.assign(salary=frame.salary * 100).reset_index(drop=True)})
    assert nbagents.refresh(clone, {"payroll": frame.reset_index(drop=True)}).text() == run.text()


def test_an_old_run_that_is_named_after_somebody_stays_out_and_its_refresh_is_clean(repository):
    old = Path(__file__).resolve().parents[1] / "fixtures" / "format-1" / "question"
    folder = shutil.copytree(old, Path("insights/2025-01-01-tell-jane-doe-example-com-which-region"))
    state = (folder / "run.json").read_text("utf-8")
    (folder / "run.json").write_text(state.replace('"request": "', '"request": "Tell jane.doe@example.com: '))
    fresh = nbagents.Run(folder).refresh().refresh({"sales": sales_frame()})
    assert repository.staged(folder) == set() and "answer.md" in repository.staged(fresh.folder)
    assert "jane" not in repository.staged_text() and "jane.doe" in fresh.state.request
