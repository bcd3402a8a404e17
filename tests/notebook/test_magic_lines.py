"""From what the user types to the options, request and inputs that a run gets."""

import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from nbagents.errors import InputError
from nbagents.notebook.arguments import DATA, completions, parse
from nbagents.notebook.named_inputs import NamedInputs
from nbagents.notebook.syntax import await_runs, keep_requests_verbatim

REQUESTS = [
    "What drove sales?",
    "Why??",
    "Orders from $5 to $10, by {region} and ${x}",
    "What's up with O'Neil's \"best\" store (the 3rd",
    "Rank #1 # not a comment",
    "Compare with C:\\new\\table\\",
    "5월에 가장 많이 팔린 카테고리는?",
    "Say '''this",
    "Is 5% - 3% ; a gap;",
]


def transformed(cell):
    manager = TransformerManager()
    manager.cleanup_transforms.insert(0, keep_requests_verbatim)
    return manager.transform_cell(cell)


def lines_received(cell):
    received = []

    class Shell:
        def run_line_magic(self, name, line):
            received.append(line)

    exec(transformed(cell), {"get_ipython": Shell})
    return received


@pytest.mark.parametrize("request_", REQUESTS)
@pytest.mark.parametrize(
    "form",
    [
        "%deepinsight --data a.csv {}",
        "x = 1\nrun = %deepinsight --data a.csv {}\ny = 2",
        "if True:\n    %deepinsight --data a.csv {}",
        "%%deepinsight --data a.csv\n{}",
        "\n%%deepinsight --data a.csv {}",
    ],
)
def test_the_request_arrives_verbatim(form, request_):
    [line] = lines_received(form.format(request_))
    arguments = parse("deepinsight", line)
    assert (arguments[DATA], arguments.text) == (["a.csv"], request_)


@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp"])))
def test_any_line_arrives_after_two_dashes(text):
    [line] = lines_received(f"%deepinsight --new -- {text}")
    assert parse("deepinsight", line).text == text.strip()


def test_a_cell_keeps_its_lines_and_their_indents():
    request = "Report on:\n  - returns?\n  >>> margins\n\n%deepinsight too"
    [line] = lines_received(f"%%deepinsight --yes\n{request}\n")
    assert parse("deepinsight", line).text == request


@pytest.mark.parametrize(
    "cell",
    ['text = """\n%deepinsight why\n"""\n', "%%writefile notes.txt\n%deepinsight why?\n", "%deepinsight?\n"],
)
def test_strings_other_magics_and_help_are_left_alone(cell):
    assert transformed(cell) == TransformerManager().transform_cell(cell)


def test_only_calls_that_can_await_do():
    cell = "a = %deepinsight 한\nfor b in c:\n    %deepinsight_resume\n"
    cell += "def f():\n    %deepinsight z\n%deepinsight_runs"
    lines = await_runs(transformed(cell).splitlines(keepends=True))
    assert ["await " in line for line in lines] == [True, False, True, False, False, False]


@pytest.mark.parametrize(
    ("line", "given_"),
    [
        (r"--data C:\data\new.csv --data=O'Neil.csv", {"data": [r"C:\data\new.csv", "O'Neil.csv"]}),
        ("--data \"my sales.csv\" --data 'a b'", {"data": ["my sales.csv", "a b"]}),
        ('--read sheet="Q1 sales" --no-mask --yes', {"read": ["sheet=Q1 sales"], "mask": False, "yes": True}),
        ("--api-base http://localhost:1/v1?a=b", {"api_base": "http://localhost:1/v1?a=b"}),
    ],
)
def test_options(line, given_):
    arguments = parse("deepinsight", f"{line} What's 'new'?")
    assert (arguments.given, arguments.text) == (given_, "What's 'new'?")


def test_options_become_settings():
    settings = parse(
        "deepinsight", "--data x --validate priority --max-calls 7 --role-model coder=a"
    ).settings()
    assert (settings.validate_, settings.max_calls, settings.role_model) == ("priority", 7, {"coder": "a"})


@pytest.mark.parametrize("line", ["my runs/a --yes", "--yes my runs/a", '--yes "my runs/a"'])
def test_a_path_stands_before_or_after_the_options(line):
    arguments = parse("deepinsight_resume", line)
    assert (arguments.path, arguments.options) == ("my runs/a", {"yes": True})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--dta x.csv Why?", "Did you mean --data"),
        ("--data", "--data needs a value"),
        ("--data --yes", "--data needs a value"),
        ('--data "my sales.csv Why?', "in quotes"),
        ("--yes=no", "takes no value"),
        ("Why? --data x.csv", "Options come first"),
        ("--max-calls many", "--max-calls"),
    ],
)
def test_a_bad_line_says_what_to_do(line, message):
    with pytest.raises(InputError, match=message):
        parse("deepinsight", line).settings()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("%deepinsight --dat", ["--data"]),
        ("run = %deepinsight --yes --no-ma", ["--no-mask"]),
        ("%%deepinsight --mode q", ["question"]),
        ("%deepinsight_memory --f", ["--forget"]),
        ("%deepinsight_fix --api", ["--api-base"]),
        ("%deepinsight_code --script-t", ["--script-timeout"]),
        ("%deepinsight_explain --script", []),
        ("%deepinsight --data sal", []),
    ],
)
def test_completions(typed, offered):
    assert completions(typed) == offered


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales").mkdir()
    (tmp_path / "a.csv").touch()


def test_only_named_variables_become_inputs(folder):
    namespace = {"orders": [1], "limit": 5, "secret": "x", "date": datetime.date, "time": datetime}
    found = NamedInputs.find(
        ["orders", "a.csv"], "`Amount` over `limit` by `date`, `time`, secret", namespace
    )
    assert found == NamedInputs(["a.csv"], {"orders": [1], "limit": 5})


def test_a_variable_may_hold_a_path(folder):
    found = NamedInputs.find(["one", "two"], "", {"one": "a.csv", "two": Path("sales")})
    assert found == NamedInputs(["a.csv", "sales"], {})


def test_a_name_that_is_both_is_refused_and_each_way_out_works(folder):
    namespace = {"sales": [1]}
    with pytest.raises(InputError, match=r"both a variable and a path.*`sales`.*\./sales"):
        NamedInputs.find(["sales"], "", namespace)
    assert NamedInputs.find(["`sales`"], "", namespace) == NamedInputs([], namespace)
    assert NamedInputs.find(["./sales"], "", namespace) == NamedInputs(["./sales"], {})


def test_an_unknown_name_gets_the_nearest(folder):
    with pytest.raises(InputError, match=r"no variable called order,.*Did you mean orders"):
        NamedInputs.find(["order"], "", {"orders": [1]})
