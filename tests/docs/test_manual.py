"""The manual's examples run, its links lead somewhere, and it lists every option."""

import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import nbclient
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from nbformat import v4

import nbagents
from hand_made_run import HandMadeRun, open_runner
from nbagents import api
from nbagents.settings import OPTIONS
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, sales_frame
from slide_samples import company_template

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These examples need a cluster or a database, so tests/spark and test_monthly_review.py have them.
RUN_HERE = [page for page in PAGES if page.name not in ("spark.md", "monthly.md")]
ON_SEVERAL_MONTHS = {"databases.md": "shell", "refresh.md": "sh"}


def examples(language, pages=RUN_HERE):
    tokens = (token for page in pages for token in MarkdownIt().parse(page.read_text(encoding="utf-8")))
    found = [token.content for token in tokens if token.type == "fence" and token.info == language]
    assert found
    return found


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder with the files that the examples name, and a scripted model."""
    monkeypatch.chdir(tmp_path)
    sales_frame().to_csv("sales.csv", index=False)
    for name in ("next_month.csv", "june.csv"):
        sales_frame().replace(2100, 9000).to_csv(name, index=False)
    visits = sales_frame().assign(crew=["Ann Lee", "Bo Chen"] * 3, owner=["Shops", "Online"] * 3)
    visits.to_csv("visits.csv", index=False)
    company_template(tmp_path / "company.potx")
    on_sales, on_orders = ScriptedTeam(), ScriptedTeam()
    for texts in (on_orders.scripts, on_orders.checks):
        texts.update({key: text.replace("sales", "orders") for key, text in texts.items()})

    def reply(request):
        if "confirm" in request.tools:  # The doctor's trial.
            return call("confirm", word="ready")
        return (on_orders if "Table orders" in request.text else on_sales)(request)

    with ScriptedServer(reply) as server:
        monkeypatch.setenv("NBAGENTS_API_BASE", server.api_base)
        monkeypatch.setenv("NBAGENTS_YES", "true")
        yield tmp_path


def assert_every_run_passed(project):
    runs = api.list_runs(project / "insights")
    assert runs and {run.summary()["audit"] for run in runs} == {"pass"}


def test_the_python_examples_run(project):
    for code in examples("python"):
        if "import kit" not in code:
            exec(code, {})
    assert_every_run_passed(project)


def test_the_example_scripts_run(tmp_path):
    with open_runner() as runner:
        run = HandMadeRun(tmp_path, runner)
        steps = [run.add(code) for code in examples("python") if "import kit" in code]
    assert steps and all(run.folder.output(step.number).charts for step in steps)


def test_the_magics_run(project):
    variables = "import pandas as pd; orders = pd.read_csv('sales.csv'); threshold = 2000"
    cells = [v4.new_code_cell(code) for code in [variables, *dict.fromkeys(examples("ipython"))]]
    nbclient.execute(v4.new_notebook(cells=cells), cwd=project)
    assert_every_run_passed(project)


def run_commands(project, pages, language="sh"):
    """insights/RUN stands for the latest run. A command that names a server is left to tests/databases."""
    for line in "".join(examples(language, pages)).replace("\\\n", "").splitlines():
        if line.startswith("deepinsight ") and "://" not in line:
            latest = api.latest_run(project / "insights")
            words = shlex.split(line.replace("insights/RUN", latest.files.shown if latest else ""), True)
            done = subprocess.run([sys.executable, "-m", "nbagents", *words[1:]], capture_output=True)
            assert done.returncode == 0, (line, done.stdout, done.stderr)
    assert_every_run_passed(project)


def test_the_commands_run(project):
    run_commands(project, [page for page in RUN_HERE if page.name not in ON_SEVERAL_MONTHS])


@pytest.mark.parametrize("name", ON_SEVERAL_MONTHS)
def test_the_commands_on_several_months_run(project, name):
    days = pd.date_range("2025-03-01", "2025-05-31").strftime("%Y-%m-%d")
    orders = pd.DataFrame({"Date": days, "Amount": [100 + n * 37 % 50 for n in range(len(days))]})
    sales, returns = orders.rename(columns={"Amount": "Revenue"}), orders.rename(columns={"Amount": "Refund"})
    tables = {"orders": orders, "may": orders, "sales": sales, "export_17": sales, "returns": returns}
    for stem, table in tables.items():
        table.to_csv(f"{stem}.csv", index=False)
    returns.to_excel("may.xlsx", sheet_name="Returns", index=False)
    with closing(sqlite3.connect("shop.db")) as database:
        orders.to_sql("orders", database, index=False, dtype={"Date": "DATE"})
    if name == "refresh.md":
        nbagents.analyze("", ["orders.csv", "sales.csv", "returns.csv"])
    run_commands(project, [ROOT / "docs" / name], ON_SEVERAL_MONTHS[name])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_every_option_has_its_row():
    text = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    text = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text)  # A row may link some of its words.
    rows = dict(re.findall(r"^\| `(--[\w-]+)`(.*)", text, re.MULTILINE))
    assert list(rows) == [option.flag for option in OPTIONS]
    assert [option.flag for option in OPTIONS if option.help not in rows[option.flag]] == []
