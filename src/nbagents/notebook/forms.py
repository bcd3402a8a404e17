"""What the live card asks, as JSON for live_card.js, and what its replies mean.

A form is a list of sections and a row of actions. A reply names one action, and holds every section's value.
"""

from collections.abc import Sequence
from typing import Any

from nbagents.events import Approve, Cancel, Proposal, Review, Revise
from nbagents.records.plan import Step
from nbagents.records.revisions import Amendment
from nbagents.records.semantics import NOT_PERSONAL, Trap
from nbagents.records.tables import Table
from nbagents.semantics.people import CLASS_NAMES, named_columns, personal_in_words
from nbagents.semantics.statements import as_item
from nbagents.sources.reading_notes import in_words

Json = dict[str, Any]

_SHOWN = {"number", "title", "task", "selected", "state", "depends_on"}


def plan_form(proposal: Proposal) -> Json:
    steps = [step.model_dump(include=_SHOWN) for step in proposal.plan.steps]
    sections: list[Json] = [{"name": "steps", "kind": "steps", "value": steps, "free": proposal.can_revise}]
    if proposal.plan.amendments:
        sections.insert(0, _amendments(proposal.plan.amendments))
    sections[:0] = map(_choices, proposal.questions)
    if proposal.tables:
        sections.append(_classes(proposal.tables))
    if proposal.can_revise:
        sections.append(
            {
                "name": "feedback",
                "kind": "words",
                "value": proposal.feedback,
                "placeholder": "Or ask for a change, in your own words",
                "action": "Revise",
                "hint": "Your change is made first, and the plan comes back for approval.",
            }
        )
    return {
        "sections": sections,
        "actions": ["Approve", "Cancel"],
        "note": proposal.estimate,
        "problem": proposal.problem,
    }


def review_from(proposal: Proposal, reply: Json) -> Review:
    """Words in the box are never dropped: with them, Approve revises too."""
    if reply["action"] == "Cancel":
        return Cancel()
    proposed = {step.number: step for step in proposal.plan.steps}
    steps = [_as_shown(row, proposed.get(row["number"])) for row in reply["values"]["steps"]]
    ticks = zip(proposal.plan.amendments, reply["values"].get("amendments", []), strict=True)
    amendments = [amendment.model_copy(update={"selected": tick}) for amendment, tick in ticks]
    plan = proposal.plan.model_copy(update={"steps": [s for s in steps if s.title], "amendments": amendments})
    feedback = reply["values"].get("feedback", "").strip()
    answers = [*choices_from(proposal.questions, reply), *_classes_from(proposal.tables, reply)]
    return Revise(plan, feedback, answers) if feedback else Approve(plan, answers)


def choices_form(questions: Sequence[Trap]) -> Json:
    return {"sections": list(map(_choices, questions)), "actions": ["Go on"]}


def choices_from(questions: Sequence[Trap], reply: Json) -> list[str]:
    chosen = reply["values"].values()
    return [choice.setting for trap in questions for choice in trap.choices if choice.setting in chosen]


def _amendments(amendments: list[Amendment]) -> Json:
    """A row `follows` those meanings without which it has no reason."""

    def follows(redo: Amendment) -> list[int]:
        meanings = ((place, each) for place, each in enumerate(amendments) if not each.is_of_a_step)
        return [place for place, each in meanings if redo.steps[0] in each.steps]

    rows = [
        {
            "heading": each.heading,
            "details": each.details,
            "follows": follows(each) if each.kind == "redo" and not each.new else [],
        }
        for each in amendments
    ]
    return {
        "name": "amendments",
        "kind": "ticks",
        "value": [each.selected for each in amendments],
        "rows": rows,
    }


def _choices(trap: Trap) -> Json:
    """Nothing is chosen at first, so that approving a plan unread confirms nothing."""
    return {
        "name": f"{trap.table}.{trap.column}.{trap.key}",
        "kind": "choices",
        "value": "",
        "prompt": f"{trap.table}: {in_words(trap.evidence, joiner='sentence')} Which is right?",
        "choices": [choice.model_dump() for choice in trap.choices],
        "hint": "Left open, the first is used, and figures that rest on it need review.",
    }


def _classes(tables: Sequence[Table]) -> Json:
    """Its value holds only what the user has changed."""
    rows = [
        {"key": f"{table.name}.{column.name}", "label": name, "kind": column.personal or NOT_PERSONAL}
        for name, table, column in named_columns(tables)
    ]
    return {
        "name": "personal",
        "kind": "classes",
        "value": {},
        "prompt": personal_in_words(tables) or "No column is taken for personal data.",
        "rows": sorted(rows, key=lambda row: row["kind"] == NOT_PERSONAL),
        "kinds": {NOT_PERSONAL: "not personal", **CLASS_NAMES},
    }


def _classes_from(tables: Sequence[Table], reply: Json) -> list[str]:
    chosen = reply["values"].get("personal", {})
    return [
        as_item(table.name, column.name, "personal", kind)
        for _, table, column in named_columns(tables)
        if (kind := chosen.get(f"{table.name}.{column.name}")) and kind != (column.personal or NOT_PERSONAL)
    ]


def question_form(question: str) -> Json:
    box = {"name": "answer", "kind": "words", "value": "", "placeholder": "Your answer", "action": "Answer"}
    return {"sections": [box | {"prompt": question, "primary": True}], "actions": ["Cancel"]}


def answer_from(reply: Json) -> str | None:
    return None if reply["action"] == "Cancel" else str(reply["values"]["answer"]).strip()


def _as_shown(row: Json, proposed: Step | None) -> Step:
    step = proposed or Step(number=row["number"], title="")
    title = row["title"].strip() or step.title or " ".join(row["task"].split())
    return step.model_copy(update={"title": title, "task": row["task"], "selected": row["selected"]})
