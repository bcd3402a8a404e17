"""The magics in a real kernel with no front end, as under nbclient or papermill."""

import shutil
import subprocess
import sys

import pytest

from jupyter_lab import PATIENCE, until
from nbagents import api
from real_kernel import Kernel
from scripted_server import Fault, ScriptedServer
from scripted_team import BY_REGION, TOTAL, ScriptedTeam, role_of, sales_frame

pytestmark = pytest.mark.xdist_group("kernel")


@pytest.fixture(scope="module")
def running_kernel():
    kernel = Kernel()
    kernel.text("%load_ext nbagents")
    yield kernel
    kernel.close()


@pytest.fixture
def kernel(running_kernel, tmp_path):
    sales_frame().to_parquet(tmp_path / "sales.parquet")
    running_kernel.text(
        f"%reset -f\nimport os, pandas as pd\nos.chdir({str(tmp_path)!r})\n"
        "os.environ['NBAGENTS_API_BASE'] = ''\nsales = pd.read_parquet('sales.parquet')"
    )
    yield running_kernel
    # Or the next test would follow up this one's last run.
    shutil.rmtree(tmp_path / "insights", ignore_errors=True)


@pytest.fixture
def team():
    return ScriptedTeam()


@pytest.fixture
def model(kernel, team):
    with ScriptedServer(team) as server:
        kernel.text(f"%env NBAGENTS_API_BASE={server.api_base}")
        yield server


def runs(tmp_path):
    return api.list_runs(tmp_path / "insights")


def test_loading_imports_nothing_heavy():
    code = (
        "import sys, IPython; IPython.InteractiveShell.instance().run_line_magic('load_ext', 'nbagents');"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "nbagents.notebook.magics" in loaded
    assert not loaded & {"litellm", "pandas", "pydantic", "ipywidgets", "anywidget", "matplotlib", "duckdb"}


def test_a_kernel_table_becomes_a_usable_run_and_nothing_else_is_sent(kernel, model, tmp_path):
    request = "Where can `sales` grow by `Region` above `floor`, from $5 to {floor}, in C:\\new # 왜?"
    output = kernel(f"floor, secret = 1000, 'swordfish'\nrun = %deepinsight --yes {request}")
    assert not output.error
    assert "Step 2 done: Regions" in output.text
    assert "report.docx" in output.html and "01_totals.py" in output.html

    [run] = runs(tmp_path)
    assert (run.state.request, run.state.parameters) == (request, {"floor": 1000})
    assert not any("swordfish" in asked.text for asked in model.requests)
    assert kernel.text("run['total']") == str(TOTAL)
    assert kernel.text("run.tables['by_region'].set_index('Region').revenue.to_dict()") == str(BY_REGION)
    assert kernel.text("run.charts['regions'].png[1:4]") == "b'PNG'"
    assert "13,580" in kernel("run").html

    usage = kernel("%deepinsight_usage")
    # One call came before the run, to tell the request from one about a cell.
    assert f"Total | {len(model.requests) - 1} |" in usage.text
    assert "Coder | 3 |" in usage.text and "data:image/png" in usage.html
    assert run.folder.name in kernel.text("%deepinsight_runs")


def test_with_nobody_to_approve_the_plan_waits_and_resumes(kernel, model, tmp_path):
    waiting = kernel.text("%deepinsight --data sales Where can we grow?")
    assert "[ ] Regions" in waiting and "%deepinsight_resume --yes" in waiting
    assert [role_of(request) for request in model.requests] == ["coordinator", "planner"]
    assert kernel.text("%deepinsight_resume --yes").count("Run finished") == 1

    changed = kernel.text("sales['Amount'] *= 2\nnew = %deepinsight_refresh --data sales")
    assert "27,160" in changed
    assert [run["total"] for run in runs(tmp_path)] == [2 * TOTAL, TOTAL]


def test_a_refresh_reads_the_kernels_variables_again_and_reopens_if_they_are_the_same(
    kernel, model, team, tmp_path
):
    team.scripts["Units"] += "kit.period()"
    kernel.text("%deepinsight --yes --data shop=sales --data sales Where can we grow?")
    refresh = f"%deepinsight_refresh {runs(tmp_path)[0].folder} --period 2025-03"
    assert "27,160" in kernel.text(f"sales['Amount'] *= 2\n{refresh}")
    assert "Reopened" in kernel.text(refresh)
    assert "40,740" in kernel.text(f"more = sales.eval('Amount = Amount * 1.5')\n{refresh} --data sales=more")
    assert len(runs(tmp_path)) == 3


def test_follow_ups_build_on_the_last_run_and_asking_again_pays_nothing(kernel, model, tmp_path):
    cells = [
        "%deepinsight --data sales Which region sold most units?",
        "%deepinsight --yes Now add a section on orders",
    ]
    assert "It was North" in kernel.text(cells[0])
    assert len(model.requests) <= 5
    kernel.text(cells[1])
    calls = len(model.requests)
    for cell in [cells[1], *cells]:
        kernel.text(cell)
    second, first = runs(tmp_path)
    assert (second.state.follows, second["orders"], len(model.requests)) == (first.folder.name, 6, calls)

    kernel.text(cells[0].replace("--data", "--new --data"))
    kernel.text(cells[1])
    newest, renewed, *_ = runs(tmp_path)
    assert newest.state.follows == renewed.folder.name != first.folder.name


def test_no_request_offers_questions_once(kernel, model):
    for _ in range(2):
        assert "%deepinsight Which region sold most?" in kernel.text("%deepinsight --yes --data sales")
    assert len(model.requests) == 1


def test_a_script_cell_without_the_extension(kernel, model, tmp_path):
    kernel.text("run = %deepinsight --data sales Which region sold most units?")
    [cell] = runs(tmp_path)[0].cells()
    script, magic = runs(tmp_path)[0].folder / "code" / "01_answer.py", f"%%deepinsight_script {cell.path}"
    script.write_text(cell.code + "print('theirs')\n")
    [refusal] = kernel(f"{magic}\n{cell.code}print('mine')").error
    assert "changed elsewhere" in refusal and "theirs" in script.read_text()

    assert kernel.text(f"{magic} --overwrite\n{cell.code}print('mine')").startswith("mine\n")
    assert any("theirs" in copy.read_text() for copy in script.parent.parent.glob("earlier/*.py"))
    [failure] = kernel(f"{magic}\n{cell.code}1 / 0").error
    assert "ZeroDivisionError" in failure
    assert "1 of 1 calculations verified" in kernel.text(f"{magic}\n{cell.code}")
    assert kernel.text("%%deepinsight_script insights/theirs/code/01_answer.py\n1").startswith("Not run")
    assert kernel.text("'units' in dir()") == "False"
    assert kernel.text(f"{cell.code}\nunits['North'].item()") == "10"


def test_an_interrupt_stops_a_blocking_run(kernel, model, team, tmp_path):
    team.planner = lambda request: Fault(kind="silent")
    asked = kernel.client.execute("%deepinsight --yes --data sales Where can we grow?", allow_stdin=False)
    until(lambda: len(model.requests) == 2)
    kernel.manager.interrupt_kernel()
    reply = kernel.client.get_shell_msg(timeout=PATIENCE)
    assert (reply["parent_header"]["msg_id"], reply["content"]["traceback"]) == (asked, ["Stopped."])
    assert runs(tmp_path)[0].status == "stopped"


def test_the_magic_works_inside_another_magic(kernel, model):
    output = kernel("%%time\nrun = %deepinsight --yes --data sales Which region sold most?", front_end=True)
    assert not output.error
    assert kernel.text("run['answer']") == "'North'"


@pytest.mark.parametrize("front_end", [False, True])
@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("%deepinsight", "Name the data"),
        ("%deepinsight Why?", "Name the data"),
        ("%deepinsight --data sale", "Did you mean sales"),
        ("%deepinsight --data gone.csv", "gone.csv"),
        ("empty = sales[:0]\n%deepinsight --data empty", "no rows"),
        ("%deepinsight --data sales Why?", "%env NBAGENTS_MODEL="),
        ("%deepinsight sales.parquet", "%deepinsight --data sales.parquet"),
        ("%deepinsight sales.parquet Why?", "%deepinsight --data sales.parquet Why?"),
        ("%deepinsight sales", "%deepinsight --data sales"),
        ("%deepinsight_resume", "no run"),
        ("%deepinsight_usage nowhere", "not a run folder"),
        ("%%deepinsight_script gone.py\nprint(1)", "no script"),
        ("%deepinsight_skills nonesuch", "no skill"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(kernel, tmp_path, cell, message, front_end):
    [shown] = kernel(cell, front_end=front_end).error
    assert message in shown
    assert not (tmp_path / "insights").exists()


def test_a_refused_key_is_said_once(kernel, model, team):
    team.coordinator = lambda request: Fault(401, "Bad key")
    output = kernel("%deepinsight --data sales Why?", front_end=True)
    [shown] = output.error
    assert "key" in shown and shown not in output.text


def test_config_with_other_options_than_a_models_calls_none_and_shows_no_key(kernel, model):
    address = model.api_base.replace("//", "//me:hunter2@") + "?key=abc123"
    output = kernel(
        "os.environ['EXAMPLE_API_KEY'] = 'sk-not-a-real-key'\n"
        "os.environ['NBAGENTS_PARALLEL'] = '5'\n"
        f"os.environ['NBAGENTS_API_BASE'] = {address!r}\n"
        "%deepinsight_config --max-calls 7"
    )
    assert "--max-calls | 7 | this line" in output.text and model.api_base in output.text
    assert "--parallel | 5 | NBAGENTS_PARALLEL" in output.text and "--mask | True | default" in output.text
    assert "EXAMPLE_API_KEY" in output.text and not model.requests
    assert not any(key in output.text + output.html for key in ("sk-not", "hunter2", "abc123"))


def test_config_shows_the_checkup_with_a_servers_words_as_text(kernel):
    with ScriptedServer([Fault(400, "<img src=x> is wrong")]) as server:
        output = kernel(f"%deepinsight_config --api-base {server.api_base}")
    assert output.text.index("--api-base") < output.text.index("<img src=x> is wrong")
    assert "Failed: Model." in output.text and "&lt;img" in output.html and "<img" not in output.html


def test_an_interrupt_ends_the_checkup_and_its_processes(kernel):
    def interrupt(request):
        kernel.manager.interrupt_kernel()
        return Fault(kind="silent")

    with ScriptedServer(interrupt) as server:
        output = kernel(f"%deepinsight_config --api-base {server.api_base}", front_end=True)
    assert output.error == ["Stopped."] and "Stopped before all was checked." in output.text
    children = kernel.text("import psutil; [child.cmdline() for child in psutil.Process().children()]")
    assert "probe_program" not in children


def test_memory_and_skills(kernel):
    added = kernel("%deepinsight_memory Is <b>$5</b> a lot?")
    assert "1 | Is <b>$5</b> a lot? | project" in added.text and "<b>" not in added.html
    assert "Nothing is remembered" in kernel.text("%deepinsight_memory --forget 1")
    said = kernel.text("%deepinsight Remember that our fiscal year starts in April.")
    assert "1 | our fiscal year starts in April. | project" in said
    assert "built-in" in kernel.text("%deepinsight_skills")


@pytest.mark.parametrize(
    "name", ["", "_resume", "_refresh", "_runs", "_usage", "_config", "_skills", "_memory"]
)
def test_each_magic_has_help_and_completes_its_options(kernel, name):
    assert "Options:\n  --" in kernel.text(f"%deepinsight{name} --help")
    reply = kernel.client.complete(f"%deepinsight{name} --hel", reply=True, timeout=PATIENCE)["content"]
    assert (
        f"%deepinsight{name} --hel"[: reply["cursor_start"]] + reply["matches"][0]
        == f"%deepinsight{name} --help"
    )
