"""Classes of personal data in the semantics, and the user's corrections."""

import json
from datetime import datetime
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

import nbagents
from nbagents.cli.terminal import Terminal
from nbagents.errors import InputError
from nbagents.events import Proposal
from nbagents.notebook.forms import plan_form, review_from
from nbagents.records.plan import Plan
from nbagents.records.run_state import RunState
from nbagents.semantics.descriptions import describe
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs
from nbagents.team.meanings import Statements
from nbagents.team.settling import take_suggestions

VISITS = pd.DataFrame(
    {
        "owner": ["Acme", "Globex"] * 20,
        "crew": ["Okonkwo", "Adeyemi"] * 20,
        "dob": pd.date_range("1980-01-01", periods=40),
        "amount": range(100, 500, 10),
        "notes": [f"Mr Okafor and Julia want a refund, mail zed@example.com or ring {n}" for n in range(40)],
    }
)


@pytest.fixture
def state_with(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    state = RunState(created=datetime.now(), tables=read_inputs({"t": VISITS}, tmp_path, Settings()).tables)

    def state_with(*means):
        Statements(state, Settings(means=means)).apply(backend_for(state.tables, tmp_path), None)
        return state

    return state_with


def test_marking_a_column_drops_its_profile_and_clearing_it_restores_it(state_with):
    before = describe(state_with().tables)
    assert "Acme" not in before
    assert "1980" not in before
    state = state_with(
        "crew.personal=person", "amount.personal=secret", "owner.personal=none", "dob.personal=none"
    )
    assert state.semantics.of("t").personal == {
        "crew": "person",
        "amount": "secret",
        "owner": "none",
        "dob": "none",
        "notes": "free_text",
    }
    told = describe(state.tables)
    assert all(text in told for text in ("Acme", "1980-01-01", "1980-02-09"))
    assert not [text for text in ("Okonkwo", "490") if text in told]
    state = state_with(
        "crew.personal=none", "amount.personal=none", "owner.personal=person", "dob.personal=birth date"
    )
    assert describe(state.tables).replace('"Adeyemi","Okonkwo"', '"Okonkwo","Adeyemi"') == before.replace(
        '"Adeyemi","Okonkwo"', '"Okonkwo","Adeyemi"'
    )


def test_free_text_is_told_by_shared_words_without_names(state_with):
    assert state_with().tables[0].columns[-1].words == ["want", "refund", "mail"]


def test_a_file_beside_the_data_states_a_class(state_with, tmp_path):
    (tmp_path / "semantics.yaml").write_text("tables: {t: {personal: {Crew: person, owner: none}}}")
    assert [column.personal for column in state_with().tables[0].columns[:2]] == [None, "person"]


def test_an_unknown_class_is_refused_with_the_known_ones(state_with):
    with pytest.raises(InputError, match=r"should be one of person, address, .*, or none"):
        state_with("crew.personal=yes")


def test_both_checklists_show_the_classes_and_take_a_correction(state_with, capsys):
    proposal = Proposal(Plan(), state_with().tables, "", can_revise=True)
    said = "Personal data: owner (person); dob (birth date); notes (free text)."
    assert said in json.dumps(plan_form(proposal))
    values = {"steps": [], "personal": {"t.crew": "person", "t.owner": "none", "t.dob": "birth_date"}}
    answers = review_from(proposal, {"action": "Approve", "values": values}).answers
    assert answers == ["t.owner.personal=none", "t.crew.personal=person"]
    terminal = Terminal()
    terminal.ask = lambda question: "crew.personal=person"
    assert terminal.review(proposal).answers == ["crew.personal=person"]
    assert said in capsys.readouterr().err


def test_a_stated_class_holds_from_the_first_call_and_through_follow_ups_and_refreshes(analyst):
    tries = ('t["amount"].sum()', "SELECT sum(amount) FROM t")
    run = analyst.ask("What is the total amount?", {"t": VISITS}, tries, means=["crew.personal=person"])
    assert "Okonkwo" not in "".join(request.text for request in analyst.server.requests)
    later = nbagents.refresh(run.folder, {"t": VISITS.assign(amount=VISITS["amount"] + 1)})
    stored = yaml.safe_load((later.folder / "semantics.yaml").read_text(encoding="utf-8"))
    assert stored["tables"]["t"]["personal"]["crew"] == "person"
    assert "Okonkwo" not in (later.folder / "run.json").read_text(encoding="utf-8")


def test_a_planner_can_not_clear_a_class(state_with):
    state = state_with()
    take_suggestions(SimpleNamespace(state=state), ["t.owner.personal=none"], {})
    assert (state.suggested, state.tables[0].columns[0].personal) == ({}, "person")
