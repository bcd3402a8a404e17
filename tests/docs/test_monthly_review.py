"""The examples of docs/monthly.md, on a SQLite file and a budget sheet."""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import chdir, closing
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import nbagents
from nbagents import api
from report_reading import docx_text
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "monthly.md").read_text(encoding="utf-8")
DAILY_SALES = {
    3: {"North": 200, "South": 100, "West": 100},
    4: {"North": 300, "South": 100, "West": 100},
    5: {"North": 300, "West": 400},
    6: {"North": 100, "West": 100},
}


def examples(language):
    return [t.content for t in MarkdownIt().parse(PAGE) if t.type == "fence" and t.info == language]


def load_months(folder, *months):
    rows = [
        (f"{day:%Y-%m-%d}", region, amount)
        for month in months
        for day in pd.date_range(f"2025-{month}", periods=pd.Period(f"2025-{month}").days_in_month)
        for region, amount in DAILY_SALES[month].items()
    ]
    with closing(sqlite3.connect(folder / "shop.db")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS orders (day DATE, region TEXT, amount INTEGER)")
        database.executemany("INSERT INTO orders VALUES (?, ?, ?)", rows)


class MonthlyTeam(ScriptedTeam):
    def __init__(self):
        super().__init__()
        self.steps = [{"name": "revenue", "title": "Revenue", "task": "Set revenue against the budget."}]
        self.scripts["Revenue"] = (
            'orders = kit.load("orders").rename(columns={"amount": "revenue"})\n'
            'orders = orders[kit.period().contains(orders["day"])]\n'
            'kit.record("revenue", orders["revenue"].sum(), "Revenue of the month.", unit="EUR")\n'
            'regions = orders.groupby("region")["revenue"].sum()\n'
            'kit.record("regions", regions, "Revenue by region. Of {period}.", unit="EUR")\n'
            'kit.record("goal", kit.load("budget")["monthly"].sum(), "The monthly budget.", unit="EUR")\n'
        )
        rows = "FROM orders, reporting_period WHERE day BETWEEN first_day AND last_day"
        self.checks = {
            "revenue": f"SELECT sum(amount) {rows}",
            "regions": f"SELECT region, sum(amount) {rows} GROUP BY 1",
            "goal": "SELECT sum(monthly) FROM budget",
        }
        self.passages = {
            "revenue": "Revenue in {{period}} was {{revenue}}. "
            "It met the budget of {{goal}} {{check(revenue >= goal)}}.",
            "regions": "{{top(regions.revenue)}} led, with {{regions[top(regions.revenue)].revenue}}.",
        }


def command(line, run=""):
    words = shlex.split(line.replace("insights/RUN", str(run)))
    return subprocess.run([sys.executable, "-m", "nbagents", *words[1:]], capture_output=True, text=True)


@pytest.fixture(scope="module")
def april(tmp_path_factory):
    """The first month's run, in a folder whose database has since been given May's rows."""
    folder = tmp_path_factory.mktemp("review")
    load_months(folder, 3, 4)
    budget = pd.DataFrame({"team": ["Shops", "Online"], "monthly": [8000, 4000]})
    budget.to_excel(folder / "budget.xlsx", index=False)
    with chdir(folder), ScriptedServer(MonthlyTeam()) as server:
        done = command(f"{examples('sh')[0]} --yes --api-base {server.api_base}")
    assert done.returncode == 0, done.stdout + done.stderr
    load_months(folder, 5)
    return api.latest_run(folder / "insights")


def test_the_next_month_says_what_the_page_shows(april):
    done = command(examples("sh")[3], april.folder)
    assert done.returncode == 0, done.stderr
    text = docx_text(Path(done.stdout.partition("\n")[0].removeprefix("Run finished: ")))
    section = PAGE.partition("## What changed")[2].partition("It lists")[0].splitlines()
    for line in (line for line in section if line.startswith(("| ", "- "))):
        assert line.strip("|- ").replace(" | ", "\n") in text
    assert done.stdout.count("West now leads") + done.stderr.count("West now leads") == 1
    assert "Period: May 2025 · shop.db: orders" in text


def test_without_a_model_what_changed_has_only_figures_for_the_month(tmp_path):
    load_months(tmp_path, 3, 4, 5)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("UPDATE orders SET day = date(day, '+1 year')")
    with chdir(tmp_path):
        done = command(examples("sh")[2])
        assert done.returncode == 0, done.stdout + done.stderr
        may = nbagents.refresh(api.latest_run(tmp_path / "insights").folder, period="2026-05")
    changes = "\n".join(may.changes)
    assert "15,000 → 21,700 (+44.7%)" in changes
    assert "27,400" not in changes and "number of rows in orders" not in changes


@pytest.mark.skipif(not shutil.which("jq"), reason="the script needs jq")
def test_the_cron_job_goes_from_month_to_month_and_the_notebook_fails_for_a_review(april, tmp_path):
    folder, tools = april.folder.parents[1], tmp_path / ".venv" / "bin"
    (script := folder / "monthly.sh").write_text(examples("bash")[0])
    tools.mkdir(parents=True)
    # The package under test may be on a path that the job's empty environment lacks.
    start = f"PYTHONPATH={shlex.quote(str(Path(nbagents.__file__).parents[1]))} {shlex.quote(sys.executable)}"
    (tools / "deepinsight").write_text(f'#!/bin/sh\n{start} -m nbagents "$@"\n')
    for program in (script, tools / "deepinsight"):
        program.chmod(0o755)
    (folder / "latest-run").write_text(f"insights/{april.folder.name}\n")
    line = examples("crontab")[0].split(maxsplit=5)[5]
    line = line.replace("/home/ann/review/.venv/bin", str(tools)).replace("/home/ann/review", str(folder))

    def job():
        environment = {name: os.environ[name] for name in ("HOME", "XDG_CONFIG_HOME")}
        return subprocess.run(["sh", "-c", line], cwd="/", env=environment, capture_output=True, text=True)

    may = job()
    assert (may.returncode, may.stdout.partition(".")[0]) == (0, "2025-05: Audit passed"), may.stdout
    may_run = (folder / "latest-run").read_text().strip()
    load_months(folder, 6)
    june = job()
    assert june.returncode == 3 and "is for June 2025, and is compared with the one for May" in june.stdout
    assert json.loads((folder / "result.json").read_text())["model_calls"] == 0

    parameters, refreshing, failing = examples("python")
    exec(parameters, cells := {})
    exec(refreshing + failing, cells | {"run": str(april.folder), "period": "2025-05"})
    with pytest.raises(RuntimeError, match=r"needs review.*It met the budget"):
        exec(refreshing + failing, cells | {"run": may_run})

    latest = (folder / "latest-run").read_text()
    (folder / "shop.db").unlink()
    broken = job()
    assert broken.returncode == 2 and "shop.db" in broken.stdout
    assert (folder / "latest-run").read_text() == latest
