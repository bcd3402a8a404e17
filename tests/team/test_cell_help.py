"""What help with a cell sends, and how it tries what comes back."""

import datetime
import sys
import threading
import types

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from nbagents.api.cell_help import HelpUI, help_with_cell
from nbagents.errors import BudgetError, GaveUp, InputError, ModelError
from nbagents.settings import Settings
from nbagents.team import cell_trial
from nbagents.team.cell_briefing import HelpRequest, UserCell
from nbagents.team.cell_trial import try_cell
from nbagents.workspace.runner import ScriptRunner
from scripted_server import Fault, Reply, ScriptedServer
from scripted_team import section


def orders():
    return pd.DataFrame({"Region": ["North", "South", "North"], "Amount": [10.0, 20, 30]})


def block(code):
    return f"The name was wrong.\n```python\n{code}\n```"


def ask(replies, kind, namespace, *, cell="", traceback="", text="", others=(), **options):
    subject = UserCell(cell, "cell [9]", traceback) if cell else None
    earlier = [UserCell(source, f"cell [{8 - place}]") for place, source in enumerate(others)]
    ui = HelpUI()
    with ScriptedServer(replies) as server:
        settings = Settings(api_base=server.api_base, **options)
        help_with_cell(HelpRequest(kind, text, subject, earlier, namespace), settings, ui)
    return ui.progress, server.requests


def test_only_the_cells_and_variables_that_matter_are_sent():
    namespace = {"orders": orders(), "payroll": orders(), "Region": "not this one"}
    others = ["payroll = load(2)", "orders['Net'] = 1", "%cd data\norders = load(1)", "orders = load(0)"]
    progress, [sent] = ask(["It sums."], "explain", namespace, cell="orders['Region']", others=others)
    assert section(sent, "Earlier cells").split("```")[1::2] == [f"python\n{others[i]}\n" for i in (2, 1)]
    assert "'Region' str, 2 distinct: 'North', 'South'" in sent.text
    assert "payroll" not in sent.text and "not this one" not in sent.text
    assert progress.contents == ["cell [9]", "cell [6]", "cell [7]", "the shapes and a few values of orders"]
    assert progress.messages == [sent.last] and not sent.tools


def test_the_odd_value_of_a_column_is_among_its_examples():
    prices = pd.Series([*(f"{number}.50" for number in range(100)), "on request"])
    _, [sent] = ask(["Fine."], "explain", {"prices": prices}, cell="prices.astype(float)")
    assert "101 distinct: '0.50', 'on request', '1.50', '2.50', …" in sent.text


def test_a_misspelt_name_brings_in_the_variable_that_was_meant():
    _, [sent] = ask(["A typo."], "explain", {"orders": orders()}, cell="ordrs.sum()", traceback="NameError")
    assert "orders: pandas DataFrame, 3 rows" in sent.text


@pytest.mark.parametrize(
    ("text", "values_sent"), [("Total by region", False), ("Total of orders", True), ("orders의 합계", True)]
)
def test_code_gets_the_tables_named_or_else_all_by_their_columns(text, values_sent):
    namespace = {"orders": orders(), "stores": pl.DataFrame({"City": ["Ulm"]}), "note": "unrelated"}
    progress, [sent] = ask(["There is no date."], "code", namespace, text=text)
    assert ("North" in sent.text, "'City'" in sent.text) == (values_sent, not values_sent)
    assert "'Amount'" in sent.text and "Ulm" not in sent.text and "unrelated" not in sent.text
    assert (progress.suggestion.code, progress.trial) == ("", None)


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_private_values_are_masked_wherever_they_stand(table, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "key-in-the-environment-7")
    people = table(
        {
            "password": ["correct horse", "tr0ub4dor"],
            "phone": [4915112345678, None],
            "name": ["Ada Byron"] * 2,
        }
    )
    namespace = {"people": people, "db_password": "opensesame", "config": {"secret": "swordfish", "port": 5}}
    private = [
        *("correct horse", "tr0ub4dor", "4915112345678", "ada@example.com", "opensesame", "swordfish"),
        *("key-in-the-environment-7", "hunter22", "in-the-url", "Ada Byron"),
    ]
    cell = "connect(people, config, db_password, 'pg://me:in-the-url@db', pwd='hunter22')  # tr0ub4dor"
    quoted = " ".join(private)
    _, [sent] = ask(
        ["Fine."], "explain", namespace, cell=cell, traceback=quoted, text=quoted, exclude=["name"]
    )
    assert [value for value in private if value in sent.text] == []
    assert "'port': 5" in sent.text


def test_no_mask_sends_values_as_they_are():
    people = pd.DataFrame({"email": ["ada@example.com"]})
    _, [sent] = ask(["Fine."], "explain", {"people": people}, cell="people", mask=False)
    assert "ada@example.com" in sent.text


def test_a_masked_value_returns_in_the_cell_and_is_masked_again_in_a_repair():
    namespace = {"people": pd.DataFrame({"pwd": ["zebra-1", "zebra-2"]})}
    replies = [block("int(people.pwd[1])"), block("people[people.pwd == '<SECRET_1>']")]
    progress, sent = ask(replies, "fix", namespace, cell="people.pn == 'zebra-1'", traceback="AttributeError")
    assert progress.suggestion.code == "people[people.pwd == 'zebra-1']"
    assert "invalid literal" in sent[1].last and "zebra" not in sent[1].text
    assert (progress.trial.outcome, progress.repairs, len(progress.calls)) == ("ran", 1, 2)


def test_what_is_sent_is_bounded_and_runs_no_repr():
    class Touchy:
        def __repr__(self):
            raise AssertionError

    wide = pd.DataFrame(np.zeros((2, 1500))).add_prefix("column_")
    odd = pd.DataFrame(
        {"a": [[1], {"b": Touchy()}], "b": ["x" * 10**6, "\ud800"], "c": [Touchy(), 10**5000]}, dtype=object
    )
    odd.index = pd.MultiIndex.from_tuples([("a", 1), ("b", 2)])
    namespace = {
        "wide": wide,
        "odd": odd,
        "many": list(range(10**6)),
        "touchy": Touchy(),
        "grid": np.eye(500),
    }
    cell = "wide.column_1234, odd, many, touchy, grid\n" + "# remark\n" * 30_000
    _, [sent] = ask(["Fine."], "explain", namespace, cell=cell, traceback="KeyError: " + "word " * 10**6)
    assert sent.tokens < 10_000
    assert all(part in sent.text for part in ("'column_1234' float64", "1,000,000 in all", "Touchy = <"))


def test_columns_of_every_type_can_be_described():
    days = pd.date_range("2025-01-01", periods=2)
    columns = {
        "category": pd.Categorical(["a", None]),
        "period": days.to_period("M"),
        "interval": pd.cut([1, 2], 2),
        "sparse": pd.arrays.SparseArray([0.0, 1]),
        "nullable": pd.array([1.5, None]),
        "infinite": [np.inf, 1],
        "bytes": [b"\xff", b"a"],
        "gaps": [None, None],
        ("two", "levels"): days - days[0],
    }
    nested = {"list": [[1], []], "struct": [{"a": 1}, None], "binary": [b"\xff", None], "text": ["a", None]}
    namespace = {
        "a": pd.DataFrame(columns),
        "b": pl.DataFrame(nested).with_columns(pl.col("text").cast(pl.Categorical).alias("kind")),
        "c": pa.table(nested),
        "d": pd.DataFrame([[1, 2]], columns=["same", "same"]).iloc[:0],
        "e": pd.Series([1], index=pd.MultiIndex.from_tuples([("x", days[0])])),
        "f": pl.DataFrame({"object": pl.Series([object()], dtype=pl.Object)}),
        "g": pl.LazyFrame(nested),
    }
    _, [sent] = ask(["Fine."], "explain", namespace, cell=", ".join(namespace))
    described = [line.partition(":")[0] for line in section(sent, "Variables").splitlines() if line[0] != " "]
    assert described == list(namespace)


def test_a_cell_too_long_to_send_whole_is_not_fixed_in_part():
    with pytest.raises(InputError, match="Split the cell"):
        ask([], "fix", {}, cell="x = 1\n" * 200, traceback="Error", request_limit=100)


@pytest.mark.parametrize(("options", "calls"), [({}, 3), ({"max_calls": 1}, 1)])
def test_repairs_end_and_the_failure_is_told(options, calls):
    progress, sent = ask(lambda _: block("1 / 0"), "code", {}, text="Divide", **options)
    assert (progress.trial.outcome, len(sent), len(progress.messages)) == ("failed", calls, calls)
    assert "ZeroDivisionError" in progress.trial.detail


def test_a_refusal_is_not_repaired_even_where_runs_may_read(tmp_path):
    (tmp_path / "a.csv").write_text("a\n1")
    code = f"open({str(tmp_path)!r} + '/a.csv').read()"
    progress, sent = ask([block(code)], "code", {}, text="Read it", allow_read=[tmp_path])
    assert (progress.trial.outcome, len(sent)) == ("not tried", 1)


@pytest.mark.parametrize(
    ("reply", "options", "error", "message"),
    [
        (Reply("```python\nx = (", finish="length"), {}, GaveUp, "cut off"),
        (Fault(400, "No."), {}, ModelError, "Ask again with another --model"),
        ("Unsent", {"max_tokens": 10}, BudgetError, "Raise the cap"),
    ],
)
def test_a_fault_says_what_to_do(reply, options, error, message):
    with pytest.raises(error, match=message):
        ask([reply], "explain", {}, cell="1", **options)


def test_a_model_without_tools_is_told_of_none():
    _, [sent] = ask(["Fine."], "explain", {}, cell="1", tool_calls="text")
    assert "tool" not in sent.system


def test_copies_keep_their_types_and_the_originals_are_untouched(runner):
    table = orders().astype({"Region": "category", "Amount": "Int8"})
    table.index = pd.date_range("2025-01-01", periods=3, tz="Europe/Berlin", name="day")
    before, seen = table.copy(), [1]
    namespace = {"t": table, "seen": seen, "low": 15, "date": datetime.date, "p": pl.DataFrame({"a": [1]})}
    code = (
        "%%time\nassert list(map(str, t.dtypes)) == ['category', 'Int8'] and t.index.freq == 'D'\n"
        "assert str(t.index.tz) == 'Europe/Berlin' and len(t.query('Amount > @low')) == 2 and p.height\n"
        "t.drop(columns='Amount', inplace=True); seen.append(date.today()); display(t)"
    )
    trial = try_cell(code, namespace, runner)
    assert (trial.outcome, set(trial.copied)) == ("ran", {"t", "seen", "low", "p"})
    pd.testing.assert_frame_equal(table, before)
    assert seen == [1]


class Connection:
    def __reduce__(self):
        pytest.fail("The user's code was run")


@pytest.mark.parametrize(
    ("code", "outcome", "detail"),
    [
        ("orders['amount']", "failed", "line 1: orders['amount']\nKeyError: 'amount'"),
        ("orders[", "failed", "SyntaxError"),
        ("ordrs", "failed", "NameError"),
        ("import no_such_library", "failed", "ModuleNotFoundError"),
        ("con = 1\ncon + len(orders)", "ran", ""),
        ("orders.plot(); orders.to_csv('out.csv')", "ran", ""),
        ("con.execute()", "not tried", "needs con"),
        ("orders.query('Amount > @con')", "not tried", "needs con"),
        ("next(rows)", "not tried", "needs rows"),
        ("filter(orders)", "not tried", "needs filter"),
        ("mine.clean(orders)", "not tried", "needs mine"),
        ("import mine", "not tried", "your module mine"),
        ("big.sum()", "not tried", "big is too big"),
        ("pd.read_csv('sales.csv')", "not tried", "the file sales.csv"),
        ("pd.read_csv('sales' + '.csv')", "not tried", "needs files"),
        ("import glob; pd.concat(map(pd.read_csv, glob.glob('*.csv')))", "not tried", "needs files"),
        ("%pip install x", "not tried", "magic"),
        ("Out[3]", "not tried", "needs Out"),
        ("await orders", "not tried", "awaits"),
        ("import os; os._exit(0)", "not tried", "without a result"),
    ],
)
def test_a_trial_tells_a_fault_from_what_it_lacks(code, outcome, detail, runner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cell_trial, "MOST_BYTES", 100_000)
    monkeypatch.setitem(sys.modules, "mine", types.ModuleType("mine"))
    orders().to_csv("sales.csv")
    namespace = {"orders": orders(), "pd": pd, "con": Connection(), "big": np.zeros(10**5)}
    namespace |= {"rows": (row for row in [1]), "filter": lambda table: table, "mine": sys.modules["mine"]}
    trial = try_cell(code, namespace, runner)
    assert trial.outcome == outcome and detail in trial.detail
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"]


def test_the_network_is_out_of_reach(runner):
    with ScriptedServer([]) as server:
        trial = try_cell(f"import urllib.request as u; u.urlopen({server.api_base!r}, b'{{}}')", {}, runner)
    assert (trial.outcome, server.requests) == ("not tried", [])


def test_slow_code_is_not_called_faulty():
    with ScriptRunner(Settings(script_timeout=0.2), threading.Event()) as runner:
        trial = try_cell("while True: pass", {}, runner)
    assert trial.outcome == "not tried" and "--script-timeout" in trial.detail
