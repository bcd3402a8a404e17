import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbagents
from nbagents.events import Approve, Cancel, Notice, Opened, Revise, RunUI
from nbagents.records.plan import Plan, Step
from nbagents.team.review import approved
from scripted_server import Fault, call
from scripted_team import role_of, sales_frame


class User(RunUI):
    def __init__(self, *decisions, answer=None):
        super().__init__()
        self.decisions, self.answer, self.events, self.proposals = list(decisions), answer, [], []

    def notify(self, event):
        self.events.append(event)

    def review(self, proposal):
        self.proposals.append(proposal)
        return self.decisions.pop(0)(proposal.plan)

    def ask(self, question):
        return self.answer


def untick_units(plan):
    plan.steps[2].selected = False
    return plan


def test_an_unticked_step_never_runs_and_is_not_brought_back(stage):
    user = User(lambda plan: Revise(untick_units(plan), "Count the orders too."), Approve)
    tries = iter([{"title": "Pieces sold"}, {"title": "Units sold", "depends_on": [1]}])
    stage.team.supervisor = lambda _: call("add_steps", steps=[{"task": "Count the units.", **next(tries)}])
    run = stage.analyze(ui=user)
    assert [step.title for step in run.state.plan.steps] == ["Totals", "Regions", "Orders"]
    assert not any("Count the units" in request.text for request in stage.requests("coder"))
    assert "may then ask why" in user.proposals[0].estimate
    assert all("Count the orders too." in stage.requests(role)[0].text for role in ("reporter", "auditor"))
    assert "price unknown" in user.proposals[0].estimate
    assert isinstance(user.events[0], Opened) and stage.server.api_base in user.events[0].models[0]


@pytest.mark.parametrize(
    ("decision", "status"), [(lambda plan: Cancel(), "cancelled"), (lambda plan: None, "waiting")]
)
def test_nothing_runs_before_approval(stage, decision, status):
    run = stage.analyze(ui=User(decision))
    assert run.status == status
    assert [role_of(request) for request in stage.server.requests] == ["coordinator", "planner"]
    assert not run.files.code.exists()
    assert nbagents.resume(run, **stage.options).summary()["audit"] == "pass"
    assert len(stage.requests("planner")) == 1


def test_a_name_in_plan_feedback_is_resolved_to_the_stored_person(stage):
    sales = sales_frame().assign(Customer="Jörg Müller-Lüdenscheidt")
    user = User(lambda plan: Revise(plan, "Leave out Luedenscheidts orders."), lambda plan: Cancel())
    nbagents.analyze(
        "Where can we grow?", {"sales": sales}, ui=user, means=["Customer.personal=person"], **stage.options
    )
    brief = stage.requests("planner")[-1].text
    assert "Leave out <PERSON_1>s orders.\n<PERSON_1> is a value of sales.Customer." in brief


def test_a_vague_request_gets_one_question(stage):
    assert "What would you like to know?" in stage.analyze("Do something").state.message
    run = stage.analyze("Do something", ui=User(Approve, answer="Growth."))
    assert run.status == "finished"
    assert "Answered: Growth." in stage.requests("planner")[0].text


def test_only_the_users_own_words_are_remembered_and_the_next_run_gets_them(stage):
    user = User(lambda plan: Revise(plan, "Remember that our fiscal year starts in April."), Approve)
    stage.analyze(ui=user)
    assert any(isinstance(e, Notice) and "fiscal year starts in April" in e.text for e in user.events)
    stage.server.requests.clear()
    stage.analyze("Write a report")
    told = {role_of(request) for request in stage.server.requests if "fiscal year" in request.text}
    assert told == {"planner", "coder", "reporter"}


@given(st.data())
def test_any_edit_gives_a_plan_that_runs_in_order_without_the_unticked(data):
    steps = [
        Step(number=n, title=f"s{n}", depends_on=data.draw(st.lists(st.integers(1, n - 1))) if n > 1 else [])
        for n in range(1, 7)
    ]
    ticked = data.draw(st.sets(st.integers(1, 6), min_size=1))
    edited = [step.model_copy(update={"selected": step.number in ticked}) for step in steps]
    plan = approved(Plan(steps=steps), Plan(steps=data.draw(st.permutations(edited))), with_model=True)
    assert {step.title for step in plan.steps} == {f"s{n}" for n in ticked}
    assert [step.number for step in plan.steps] == list(range(1, len(ticked) + 1))
    for step in plan.steps:
        assert all(needed < step.number for needed in step.depends_on)
        wanted = {f"s{n}" for n in steps[int(step.title[1]) - 1].depends_on if n in ticked}
        assert {plan.step(needed).title for needed in step.depends_on} == wanted


def test_what_an_answer_asks_to_remember_is_remembered(stage):
    user = User(lambda plan: Cancel(), answer="Growth. Remember that our year starts in April.")
    stage.analyze("Do something", ui=user)
    assert "our year starts in April" in stage.requests("planner")[0].text.partition("# Request")[0]


def test_a_revision_that_fails_gives_the_plan_back_as_it_was_left(stage):
    def revise(plan):
        stage.team.planner = lambda request: Fault(503, "Down")
        return Revise(untick_units(plan), "Count the orders too.")

    user = User(revise, lambda plan: Cancel())
    stage.analyze(ui=user, model_retries=0)
    again = user.proposals[1]
    assert [step.selected for step in again.plan.steps] == [True, True, False]
    assert again.feedback == "Count the orders too." and "Down" in again.problem


@pytest.mark.parametrize(
    ("feedback", "calls_tool", "is_back"),
    [("Bring units back.", False, True), ("Undo my untick.", True, True), ("Shorter.", False, False)],
)
def test_an_unticked_step_comes_back_when_asked_for_and_otherwise_stays_listed(
    stage, feedback, calls_tool, is_back
):
    def revise(plan):
        replies = [call("submit_plan", steps=stage.team.steps[: 3 if is_back else 2])]
        replies += [call("tick_again", number=3)] if calls_tool else []
        stage.team.planner = lambda request: replies.pop()
        return Revise(untick_units(plan), feedback)

    user = User(revise, lambda plan: Cancel())
    stage.analyze(ui=user)
    plan = user.proposals[1].plan
    assert (plan.steps[2].title, plan.steps[2].selected) == ("Units", is_back)
    assert plan.removed == ([] if is_back else ["Units"])
