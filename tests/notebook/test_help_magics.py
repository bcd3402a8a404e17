"""Help with a cell in a real kernel, without the extension."""

import subprocess
import sys
from pathlib import Path

import pytest

from broken_cells import CASES, HelpKernel, Tally, mend
from jupyter_lab import PATIENCE, until
from nbagents import api
from scripted_server import Fault, ScriptedServer
from scripted_team import section

pytestmark = pytest.mark.xdist_group("help")

SETUP = "import pandas as pd\norders = pd.DataFrame({'Region': ['N', 'S'], 'Amount': [10, 20]})"
BROKEN, FIXED = "total = orders['amount'].sum()", "total = orders['Amount'].sum()"
REPLY = f"The column is `Amount`.\n```python\n{FIXED}\n```"
TAKE = (
    "from nbagents.notebook import arguments, help_magics\n"
    "helped = help_magics.helped_with_cell(get_ipython(), arguments.parse('deepinsight', {!r}), lambda: None)"
)


@pytest.fixture(scope="module")
def running_kernel(tmp_path_factory):
    with HelpKernel(tmp_path_factory.mktemp("kernel"), PATIENCE) as kernel:
        kernel.run("%load_ext nbagents")
        yield kernel


@pytest.fixture
def replies():
    return []


@pytest.fixture
def model(replies):
    with ScriptedServer(lambda _: replies.pop(0)) as server:
        yield server


@pytest.fixture
def kernel(running_kernel, model, tmp_path):
    running_kernel.run("names = %who_ls\n[globals().pop(name) for name in [*names, 'names']];")
    running_kernel.run(f"%cd -q {tmp_path}\n%env NBAGENTS_API_BASE={model.api_base}")
    running_kernel.run(
        "get_ipython().magics_manager.registry['CellHelpMagics'].history.cells.clear()", silent=True
    )
    running_kernel.run(SETUP)
    return running_kernel


def test_a_fix_is_a_new_cell_that_was_tried_and_has_not_run(kernel, model, replies, tmp_path):
    replies.append(REPLY)
    kernel.run(BROKEN)
    kernel.run("unrelated = 1")
    output = kernel.run("%deepinsight_fix Why $5 {orders}?")
    assert output.payloads == [{"source": "set_next_input", "text": FIXED, "replace": False}]
    assert f"-{BROKEN}\n+{FIXED}\nTried on a copy of orders: it ran" in output.text
    assert "with its traceback" in output.text and "1 model call" in output.text
    assert "verified" not in output.html.lower()
    [sent] = model.requests
    assert section(sent, "Request") == "Why $5 {orders}?" and "unrelated" not in sent.text
    assert BROKEN in section(sent, "Traceback") and "KeyError: 'amount'" in section(sent, "Traceback")
    assert "NameError" in kernel.run("total").error
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("cell", "error"),
    [
        ("orders[", "SyntaxError"),
        ("if orders:\n    a\n  b", "IndentationError"),
        ("%%time\norders.nope", "AttributeError"),
        ("%matplotlb inline\norders", "UsageError"),
    ],
)
def test_syntax_errors_and_magics_are_failures_but_ours_are_not(kernel, model, replies, cell, error):
    replies.append("No change can help.")
    kernel.run(cell)
    assert "no option --nope" in kernel.run("%deepinsight_fix --nope").error
    output = kernel.run("%deepinsight_fix")
    [sent] = model.requests
    assert cell in section(sent, "Cell") and error in section(sent, "Traceback")
    assert "orders: pandas DataFrame" in sent.text and output.payloads == []


def test_a_failure_that_has_since_run_well_needs_no_fix(kernel, model):
    for cell in ("late", "late = 1", "late"):
        kernel.run(cell)
    output = kernel.run("%deepinsight_fix")
    assert "nothing to fix" in output.text and not output.error and not model.requests


def test_with_no_failure_a_request_is_about_the_cell_above(kernel, model, replies):
    replies.append("No change can help.")
    kernel.run("orders.Amount.mean()")
    kernel.run("%deepinsight_fix I wanted the total")
    assert "orders.Amount.mean()" in section(model.requests[0], "Cell")


def test_a_failure_before_loading_can_be_fixed(model, replies, tmp_path):
    replies.append("No change can help.")
    cells = [
        "x = 0",
        "%reset -f",
        "def f():\n    return {}['a']",
        "f()",
        "x = 1",
        "%load_ext nbagents",
        "%deepinsight_fix --api-base ",
    ]
    cells[-1] += model.api_base
    code = f"import IPython\nfor c in {cells!r}: IPython.InteractiveShell.instance().run_cell(c, True)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True)
    [sent] = model.requests
    assert "f()" in section(sent, "Cell") and "def f" in section(sent, "Earlier cells")
    assert "line 2, in f" in section(sent, "Traceback")


def test_an_explanation_streams_and_stays_text(kernel, model, replies):
    replies += ["It makes <img src=x> a `<b>` table for $5 to $6."] * 2
    kernel.run("%deepinsight_explain")
    output = kernel.run("%deepinsight_explain", front_end=True)
    assert SETUP in section(model.requests[1], "Cell")
    assert any(text.startswith("Writing…\nIt makes") for text in output.earlier_texts)
    assert "<img" not in output.html and "<b>" not in output.html and "$5" not in output.html
    assert output.payloads == []


def test_code_that_needs_a_function_of_the_users_is_offered_untried(kernel, replies):
    replies.append("```python\ntidy(orders)\n```")
    kernel.run("def tidy(table): table.pop('Amount')")
    output = kernel.run("%deepinsight_code Apply tidy to orders")
    assert output.new_cell == "tidy(orders)" and "Not tried: it needs tidy" in output.text
    assert kernel.run("orders.shape").text == "(2, 2)"


@pytest.mark.parametrize("stage", ["model", "trial"])
def test_an_interrupt_stops_it(kernel, model, replies, stage):
    replies.append(
        Fault(kind="silent", after="Thinking") if stage == "model" else "```\nwhile True: pass\n```"
    )

    def interrupt(text):
        if text.startswith("Writing…\nThinking" if stage == "model" else "Trying") and not sent:
            sent.append(kernel.manager.interrupt_kernel())

    sent = []
    output = kernel.run("%deepinsight_code --script-timeout 600 Loop", front_end=True, on_text=interrupt)
    assert (output.error, output.payloads) == ("Stopped.", [])
    assert output.text.startswith("Stopped. Sent to")
    until(lambda: not model.connections)
    scripts = "import psutil; [p for helper in psutil.Process().children() for p in helper.children()]"
    until(lambda: kernel.run(scripts).text == "[]")


def test_with_no_model_or_no_request_there_is_one_message(kernel):
    kernel.run("%env NBAGENTS_API_BASE=")
    output = kernel.run("%deepinsight_explain", front_end=True)
    assert output.error.startswith("Help with a cell needs a model") and not output.text
    assert kernel.run("%deepinsight_code").error.startswith("Say what the cell should do")


@pytest.mark.parametrize("name", ["fix", "explain", "code"])
def test_each_has_help(kernel, name):
    text = kernel.run(f"%deepinsight_{name} --help").text
    assert f"%deepinsight_{name}" in text and "--model VALUE" in text and "--data" not in text


def take(kernel, line):
    output = kernel.run(TAKE.format(line), silent=True)
    assert not output.error
    return kernel.run("print(helped)", silent=True).text == "True\n", output


def test_a_plain_request_reaches_the_help(kernel, model, replies):
    replies += ["Fix.", REPLY]
    kernel.run(BROKEN)
    helped, output = take(kernel, "위 셀의 오류를 고쳐줘 ada@example.com")
    assert helped and output.new_cell == FIXED and "2 model calls" in output.text
    assert "The cell above failed." in model.requests[0].text and "ada@" not in model.requests[0].text


@pytest.mark.parametrize("reply", ["analysis", "I would explain the drop, not fix code."])
def test_a_follow_up_goes_on_after_one_small_call(kernel, model, replies, reply):
    replies.append(reply)
    kernel.run(BROKEN)
    helped, output = take(kernel, "explain the drop in March")
    [sent] = model.requests
    assert not helped and not output.text and sent.tokens < 150 and "orders" not in sent.text


@pytest.mark.parametrize("line", ["--data orders fix it", "", "--mode question fix it"])
def test_what_is_surely_an_analysis_costs_no_call(kernel, model, line):
    assert not take(kernel, line)[0] and not model.requests


def test_a_request_that_a_run_has_answered_costs_no_call(kernel, model):
    stored = Path(__file__).parents[1] / "fixtures" / "format-1"
    request = api.Run(stored / "follow-up").state.request
    assert not take(kernel, f"--out {stored} -- {request}")[0] and not model.requests


def test_the_benchmark_tells_a_first_try_from_a_repair_and_from_a_wrong_fix(kernel, model, replies):
    case, tally = CASES[0], Tally()
    right = f"```python\n{case.fixed}\n```"
    replies += ["```python\npass\n```", right, "```python\n1 / 0\n```", right]
    outcomes = [mend(kernel, case, "", tally) for _ in range(3)]
    assert outcomes == ["not mended", "first try", "after repair"]
    assert tally.calls == 4 and tally.input_tokens == sum(request.tokens for request in model.requests)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.kind)
def test_each_benchmark_cell_fails_and_only_its_fix_passes(kernel, case):
    assert not kernel.run(case.setup).error
    assert case.error in kernel.run(case.broken).error
    assert kernel.run(case.check).error
    assert not kernel.run(case.fixed).error
    assert not kernel.run(case.check).error
