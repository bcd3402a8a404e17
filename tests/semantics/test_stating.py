"""semantics.yaml, --means, and questions, through whole runs."""

import shlex

import numpy as np
import pytest

import nbagents
import trap_tables as traps
from nbagents.errors import InputError
from nbagents.events import Approve, RunUI
from report_reading import docx_text
from scripted_server import call
from trap_tables import plain

TOTAL = ('t["amount"].sum()', "SELECT sum(amount) FROM t")


@pytest.fixture
def doubtful(tmp_path):
    """999 may be a price, or a mark."""
    frame = plain(traps.void_rows).drop(columns="status")
    frame.loc[::40, "amount"] = 999
    (tmp_path / "data").mkdir()
    frame.to_csv(tmp_path / "data/t.csv", index=False)
    return frame


def test_a_question_is_settled_once_for_every_later_run(analyst, doubtful, tmp_path):
    run = analyst.ask("How much?", "data/t.csv", TOTAL)
    [question] = run.summary()["questions"]
    assert [finding.kind for finding in run.findings] == ["open_question"]
    assert question["option"] == "--means t.amount.missing=999"

    run.save_semantics()
    assert analyst.ask("How much?", "data/t.csv", TOTAL).questions == [question]

    run.refresh(means=shlex.split(question["choices"][1]["option"])[1])
    assert (run["answer"], run.questions, run.verdict().outcome) == (doubtful["amount"].sum(), [], "pass")
    assert run.save_semantics().resolve() == tmp_path / "data/semantics.yaml"

    doubtful[20:].to_csv("data/t_2025_feb.csv", index=False)
    assert nbagents.analyze(data="data/t_2025_feb.csv").questions == []
    assert run.refresh("data/t_2025_feb.csv")["answer"] == doubtful[20:]["amount"].sum()


def test_a_figure_that_does_not_rest_on_a_question_passes(analyst, doubtful):
    run = analyst.ask("How many?", "data/t.csv", ("len(t)", "SELECT count(*) FROM t"))
    assert (len(run.questions), run.verdict().outcome) == (1, "pass")


def test_a_choice_at_review_is_used(analyst, doubtful):
    class Chooser(RunUI):
        def review(self, proposal):
            return Approve(proposal.plan, [trap.choices[1].setting for trap in proposal.questions])

        def settle(self, questions):
            return [questions[0].choices[0].setting]

    report = nbagents.analyze(data="data/t.csv", ui=Chooser())
    assert (report.verdict().outcome, f"{doubtful['amount'].sum():,}" in report.text()) == ("pass", True)
    answer = analyst.ask("What is the total amount?", "data/t.csv", TOTAL, ui=Chooser())
    assert (answer["answer"], answer.verdict().outcome) == (doubtful["amount"].sum() - 5 * 999, "pass")


def test_an_edit_to_the_run_s_file_needs_a_refresh_and_then_holds(analyst):
    t = plain(traps.void_rows)
    run = analyst.ask("How much?", {"t": t}, TOTAL)
    path = run.folder / "semantics.yaml"
    path.write_text(path.read_text().replace("status: [cancelled]", "region: Alder"))
    assert [finding.kind for finding in run.findings] == ["outdated"]
    for _ in range(2):
        run.refresh()
        assert (run["answer"], run.verdict().outcome) == (t[t["region"] != "Alder"]["amount"].sum(), "pass")


def test_a_new_rule_is_not_applied_behind_the_back_of_a_script_that_looks_at_its_column(analyst):
    t = plain(traps.void_rows)
    unpaid = ('(t["status"] != "paid").sum()', "SELECT count(*) FROM t WHERE status <> 'paid'")
    run = analyst.ask("How many are unpaid?", {"t": t.replace("cancelled", "open")}, unpaid)
    later = run.refresh({"t": t})
    for _ in range(2):
        assert (later["answer"], [f.kind for f in later.findings]) == (run["answer"], ["open_question"])
        later.refresh()


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (
            "tables:\n  t:\n    measures:\n      amout: {add: sum}",
            4,
            "t has no column amout. The closest are amount",
        ),
        ("tables:\n  t:\n    mesures: {}", 3, "Did you mean measures?"),
        (
            "tables:\n  t:\n    measures:\n      amount:\n        add: total",
            5,
            "'sum', 'mean', 'last' or 'once_per'",
        ),
        ("tables:\n  t:\n    measures:\n      amount: {add: once_per}", 4, "once_per needs `key`"),
        ("tables:\n  t:\n    time: region", 3, "not dates"),
        ("tables:\n  t:\n    time: order_date\n    time: x", 4, "stands here twice"),
        ("tables:\n  t:\n    leave_out: {amount: [many]}", 3, "can't hold"),
        ("tables:\n  t:\n    leave_out: {region: [a, b}", 3, "isn't YAML"),
        ("\njoins:\n- {from: t.region, to: t.region}", 3, "would multiply rows"),
        ("metrics:\n  m:\n    means: x\n    sql: (select max(1) from read_csv('x'))", 4, "no SELECT"),
        ("metrics:\n  m: {sql: sum(t.amount)}", 2, "needs the key means"),
        ("calendar: {year_starts: July}", 1, "year_starts: "),
        ("joins:\n- {from: t.region, to: t.order_id}", 2, "No value of t.region is in t.order_id"),
        ("api_base: http://127.0.0.1:1", 1, "no key api_base"),
        ("- a list", 1, "key: value"),
        ("a: &a [*a]", 1, "nested too deeply"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_leaves_no_run(doubtful, tmp_path, text, line, words):
    (tmp_path / "data/semantics.yaml").write_text(text)
    with pytest.raises(InputError) as raised:
        nbagents.analyze(data=tmp_path / "data/t.csv", out=tmp_path / "out")
    assert f"semantics.yaml, line {line}: " in str(raised.value) and words in str(raised.value)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("item", ["amount", "t.amunt.add=sum", "t.amount.add=all", "t.amount.sign=region"])
def test_a_bad_option_is_refused(doubtful, tmp_path, item):
    with pytest.raises(InputError, match=r"--means|`negative`"):
        nbagents.analyze(data=tmp_path / "data/t.csv", out=tmp_path / "out", means=item)


def test_a_file_is_read_as_people_type_it_and_saving_keeps_its_other_tables(analyst, tmp_path):
    t = plain(traps.void_rows).drop(columns="status").assign(country=np.resize(["no", "se"], 200))
    text = (
        "tables:\n  other: {time: x}\n  T:\n    leave_out:\n      Country: NO\n    measures:\n      amount:\n"
    )
    (tmp_path / "semantics.yaml").write_text(text)
    run = analyst.ask("How much?", {"t": t}, TOTAL)
    assert run["answer"] == t["amount"][1::2].sum()
    assert "other: {time: x}" in run.save_semantics().read_text()
    assert analyst.ask("How much?", {"t": t}, TOTAL)["answer"] == run["answer"]


def test_a_saved_list_gains_next_month_s_void_label_unless_the_user_counts_it(analyst):
    t = plain(traps.void_rows)
    analyst.ask("How much?", {"t": t}, TOTAL).save_semantics()
    t.loc[:30, "status"] = "Void"
    run = analyst.ask("How much?", {"t": t}, TOTAL)
    assert run["answer"] == t[t["status"] == "paid"]["amount"].sum() and "analyst set" not in run.text()
    run.refresh(means="status.leave_out=cancelled").save_semantics()
    counted = t[t["status"] != "cancelled"]["amount"].sum()
    assert run["answer"] == analyst.ask("How much?", {"t": t}, TOTAL)["answer"] == counted


@pytest.mark.parametrize("text", ["tables: {jbos: {}}", "metrics: {m: {means: x, sql: sum(job.amount)}}"])
def test_a_misspelt_table_is_refused_unless_such_a_file_stands_beside(doubtful, tmp_path, text):
    (tmp_path / "data/t.csv").rename(path := tmp_path / "data/jobs.csv")
    (tmp_path / "data/semantics.yaml").write_text(text)
    with pytest.raises(InputError, match=r"line 1: There is no table .*Did you mean jobs"):
        nbagents.scan(path)
    for name in ("jbos", "job"):
        (tmp_path / f"data/{name}.csv").touch()
    assert len(nbagents.scan(path).questions) == 1


def test_an_answer_that_comes_after_the_steps_have_begun_is_refused(analyst, doubtful, tmp_path):
    with pytest.raises(nbagents.NbagentsError, match="max-calls"):
        analyst.ask("How much?", "data/t.csv", TOTAL, max_calls=2)
    [folder] = (tmp_path / "insights").iterdir()
    with pytest.raises(InputError, match="and then refresh with it"):
        nbagents.resume(folder, api_base=analyst.server.api_base, means="amount.missing=none")
    assert nbagents.resume(folder, api_base=analyst.server.api_base).status == "finished"


def test_a_planner_may_add_a_meaning_but_not_leave_rows_out(analyst):
    suggestions = ["t.amount.unit=EUR", "t.region.leave_out=Alder", "t.nothing.add=sum"]
    metric = {"name": "takings", "means": "All amounts", "sql": "sum(t.amount)"}
    analyst.planner = lambda _: call(
        "submit_plan", steps=analyst.steps[:1], semantics=suggestions, metrics=[metric]
    )
    analyst.passages = {"answer": "It came to {{answer}}."}
    run = analyst.ask("Report", {"t": plain(traps.void_rows)}, TOTAL, mode="report")
    meaning = run.state.semantics
    assert (meaning.of("t").measures["amount"].unit, list(meaning.of("t").leave_out)) == ("EUR", ["status"])
    assert "“takings” always means: All amounts" in analyst.told("coder")
    first_page = docx_text(run.report).partition("Evidence")[0]
    assert "Definitions: [1] The figure asked for" in first_page
    assert "Rows whose status is “cancelled” are left out." in first_page
    assert run.audit().outcome == "pass"
