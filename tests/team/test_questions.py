import pytest

import nbagents
from nbagents import api
from nbagents.events import RunUI
from nbagents.settings import Settings
from nbagents.team.estimates import Estimate
from report_reading import docx_text, files_of
from scripted_server import Fault, ScriptedServer, call
from scripted_team import role_of, sales_frame


def test_a_model_that_only_routes_has_the_coder_and_the_reporter_asked(stage):
    run = stage.analyze("Which region sold most units?", yes=False)
    summary = run.summary()
    assert (summary["audit"], summary["verified"], summary["model_calls"], summary["report"]) == (
        "pass",
        1,
        5,
        None,
    )
    assert summary["answer"] == "It was North."
    assert [cell.title for cell in run.cells()] == ["Answer"]


def test_an_answer_with_a_typed_number_is_replaced_by_the_results(stage):
    stage.team.reporter = lambda request: call("submit_report", markdown="It was West, with 99 units.")
    run = stage.analyze("Which region sold most units?")
    assert "North" in run.text() and "99" not in run.text()
    assert run.summary()["model_calls"] == 5


def test_a_question_that_cannot_be_answered_says_so(stage):
    stage.team.coder = lambda request: call("give_up", text="There is no column for returns.")
    with pytest.raises(nbagents.NbagentsError, match=r"No verified result.*no column for returns"):
        stage.analyze("Which region had most returns?")


def test_follow_ups_build_on_the_last_run_and_redo_nothing(stage):
    first = stage.analyze()
    before = files_of(first.folder)
    question = stage.analyze("Which region sold most units?", follow=first)
    assert "units (Sum of Qty): 17" in stage.requests("coder")[-1].text
    stage.server.requests.clear()

    extended = stage.analyze("Now add a section on orders", follow=question)
    roles = [role_of(request) for request in stage.server.requests]
    assert (roles.count("coder"), roles.count("validator")) == (1, 1)
    assert "Sales came to {{total}}." in stage.requests("reporter")[0].text
    assert [cell.title for cell in extended.cells()] == ["Orders"]
    assert (extended.summary()["audit"], extended.summary()["verified"]) == ("pass", 6)
    assert "6 orders" in docx_text(extended.report) and "13,580" in docx_text(extended.report)
    assert files_of(first.folder) == before

    unrelated = stage.analyze("Write another report", follow=extended)
    assert (len(unrelated.cells()), unrelated.summary()["verified"]) == (3, 4)


def test_the_same_request_on_the_same_data_reopens_its_run(stage):
    first, settings = stage.analyze(), Settings.load(**stage.options)

    def reopened(request, frame):
        return api.open_run(request, {"sales": frame}, settings, reusable=[first]).folder == first.folder

    assert reopened("Where can we grow?", sales_frame())
    assert not reopened("Where can we save?", sales_frame())
    assert not reopened("Where can we grow?", sales_frame().replace(1200, 1201))


def test_a_refused_key_costs_the_standard_analysis_only_its_questions(tmp_path):
    ui, events = RunUI(), []
    ui.notify = events.append
    with ScriptedServer([Fault(401)]) as server:
        settings = Settings(api_base=server.api_base, out=tmp_path)
        assert api.suggest_questions(api.open_run("", {"sales": sales_frame()}, settings), settings, ui) == []
    assert "No questions could be suggested" in events[-1].text


def test_a_small_estimate_is_not_shown_as_free():
    assert [str(Estimate(8, 40_000, price)).partition("; ")[2] for price in (0.003, 1.5, None)] == [
        "under $0.01.",
        "about $1.50.",
        "price unknown.",
    ]


def test_with_a_model_and_no_request_three_questions_are_offered(stage):
    settings = Settings.load(**stage.options)
    run = api.open_run("", {"sales": sales_frame()}, settings)
    assert len(api.suggest_questions(run, settings, RunUI())) == 3
    assert "Region" in stage.server.requests[0].text
