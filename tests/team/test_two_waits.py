"""A question's script and sentence come with its routing, and are then checked side by side."""

import threading

import pytest

from nbagents.events import Notice, RunUI
from nbagents.report.markdown import rewritten
from nbagents.team.early_answer import renamed
from nbagents.team.request_hints import asks_for_a_report, asks_only_for_a_figure
from scripted_server import call
from scripted_team import role_of

QUESTION = "Which region sold most units?"
SENTENCE = "{{answer}} sold most."


def answer_at_once(team, sentence=SENTENCE, script=None):
    script = script or team.scripts["Answer"]
    team.coordinator = lambda _: call("route", kind="question", text="Answer", script=script, answer=sentence)


def roles(stage):
    return sorted(map(role_of, stage.server.requests))


def meet(team, *names):
    """Each of these roles answers only once all have been asked."""
    together = threading.Barrier(len(names), timeout=30)

    def held(reply):
        return lambda request: (together.wait(), reply(request))[1]

    for name in names:
        setattr(team, name, held(getattr(team, name)))


def test_a_question_takes_two_waits_and_its_checks_stay_blind(stage):
    answer_at_once(stage.team)
    meet(stage.team, "validator", "claim_reader")
    run = stage.analyze(QUESTION)
    assert (run.summary()["audit"], run.summary()["answer"]) == ("pass", "North sold most.")
    assert roles(stage) == ["claim_reader", "coordinator", "validator"]
    [to_validator], [to_auditor] = stage.requests("validator"), stage.requests("claim_reader")
    assert "groupby" not in to_validator.text and "sold most" not in to_validator.text
    assert "groupby" not in to_auditor.text and "{{answer}}" not in to_auditor.text


def test_without_routing_the_coder_brings_the_sentence(stage):
    stage.team.coder = lambda _: call("write_and_execute", code=stage.team.scripts["Answer"], answer=SENTENCE)
    assert stage.analyze(QUESTION, mode="question").summary()["answer"] == "North sold most."
    assert roles(stage) == ["claim_reader", "coder", "validator"]


def test_a_first_script_that_fails_goes_to_the_coder_with_its_error(stage):
    answer_at_once(stage.team, script='kit.load("sales")["Quantity"]')
    run = stage.analyze(QUESTION)
    [to_coder] = stage.requests("coder")
    assert "KeyError" in to_coder.last and '["Quantity"]' in to_coder.last
    assert (run.summary()["audit"], run.summary()["answer"]) == ("pass", "North sold most.")


@pytest.mark.parametrize("sentence", ["{{answer}} sold least.", "It was 99 units.", "{{missing}} sold most."])
def test_a_wrong_sentence_goes_to_the_reporter(stage, sentence):
    answer_at_once(stage.team, sentence)
    stage.team.conditions["sold least"] = '{0} == answer and answer == "West"'
    run = stage.analyze(QUESTION)
    assert (run.summary()["audit"], run.summary()["answer"]) == ("pass", "It was North.")
    assert sentence in stage.requests("reporter")[0].text


def test_the_user_is_told_when_no_sentence_passes(stage):
    answer_at_once(stage.team, "It was 99 units.")
    stage.team.reporter = lambda _: call("submit_report", markdown="It was 98 units.")
    events, user = [], RunUI()
    user.notify = events.append
    assert stage.analyze(QUESTION, ui=user).summary()["answer"] == "answer: North"
    assert any("No sentence passed" in event.text for event in events if isinstance(event, Notice))


def test_a_sentence_that_was_read_on_a_disputed_value_is_not_kept(stage):
    answer_at_once(stage.team, script=stage.team.scripts["Answer"].replace("idxmax", "idxmin"))
    run = stage.analyze(QUESTION)
    assert (run.summary()["audit"], run.summary()["answer"]) == ("pass", "It was North.")


def test_a_value_that_stays_in_dispute_is_not_printed(stage):
    stage.team.scripts["Answer"] = stage.team.scripts["Answer"].replace("idxmax", "idxmin")
    answer_at_once(stage.team)
    run = stage.analyze(QUESTION)
    assert run.summary()["audit"] != "pass" and "West" not in run.text()


def test_a_follow_up_prints_its_own_result_under_a_name_that_is_taken(stage):
    answer_at_once(stage.team)
    first = stage.analyze(QUESTION)
    script = stage.team.scripts["Answer"].replace("idxmax", "idxmin").replace("largest", "smallest")
    answer_at_once(stage.team, "{{answer}} sold least.", script)
    stage.team.checks["answer"] = stage.team.checks["answer"].replace("DESC", "")
    stage.team.conditions["sold least"] = "{0} == answer_2"
    run = stage.analyze("Which sold least?", follow=first)
    assert (run.summary()["audit"], run.summary()["answer"]) == ("pass", "West sold least.")
    assert "The Region with the largest sum of Qty): North" in stage.requests("coordinator")[-1].text


def test_whoever_writes_the_first_script_gets_the_memory(stage):
    stage.analyze("Remember that our fiscal year starts in April. Which region sold most units?")
    stage.analyze(QUESTION)
    assert "fiscal year starts in April" in stage.requests("coordinator")[-1].text


def test_a_router_on_another_model_is_not_asked_for_a_script(stage):
    stage.analyze(QUESTION, role_model={"coordinator": "openai/small"})
    assert "kit.load" not in stage.requests("coordinator")[0].text


@pytest.mark.parametrize(
    ("request_", "is_report", "is_figure"),
    [
        ("Which region sold most?", False, True),
        ("Wie viele Bestellungen gab es im März?", False, True),
        ("Report the mean of Amount", False, False),
        ("Write a report on growth", True, False),
        ("Where can we grow?", True, False),
        ("매출 보고서를 써줘", True, False),
        ("Which line of the cell above is slow?", False, False),
        ("What does this do?", False, False),
        ("Która komórka jest wolna?", False, False),
    ],
)
def test_what_a_request_makes_plain(request_, is_report, is_figure):
    assert (asks_for_a_report(request_), asks_only_for_a_figure(request_)) == (is_report, is_figure)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('total {{ t["total"].total }}', "total {{t_2['total'].total}}"),
        ('{{t["}}"].class / count(count)}}', "{{t_2['}}'].class / count(count_2)}}"),
        ("{{fmt(total, total=1)}} {{yield}}", "{{fmt(total_2, total=1)}} {{yield_2}}"),
        ('{{chart(t)}} {{chart("t")}} {{table("t")}}', "{{chart(t_3)}} {{chart('t_3')}} {{table('t_2')}}"),
        ('{{ other["t"] }} \\{{total}} {{total +}} {{total', None),
    ],
)
def test_only_the_names_of_results_and_charts_are_renamed(text, expected):
    values = {name: f"{name}_2" for name in ("total", "t", "count", "yield")}
    assert rewritten(text, source=lambda source: renamed(source, values, {"t": "t_3"})) == (expected or text)
