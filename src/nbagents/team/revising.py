"""What the rest of the team is told of a revision."""

from nbagents.records.plan import Step
from nbagents.records.revisions import Amendment
from nbagents.records.run_state import RunState
from nbagents.team.run_context import RunContext


def revision_note(context: RunContext) -> str:
    """Tells the Reporter which results were redone, added or dropped since the earlier report."""
    state, plan = context.state, context.state.plan
    if not state.revision or state.stage == "done":  # A refresh revises nothing.
        return ""
    new = [step for step in plan.done if step.number not in state.inherited_steps]
    redone = [step for step in new if step.redo]
    lists = {
        "Redone under the same names, so read each sentence on them against the new values": [
            name for step in redone for name in referred_names(context, step)
        ],
        "Left as they were at the user's wish, so don't give them the new meaning": [
            name
            for step in plan.done
            if step.number in plan.kept_as_they_were
            for name in referred_names(context, step)
        ],
        "Added": [name for step in new if not step.redo for name in referred_names(context, step)],
        "Dropped, so cut their section and every mention": [
            n for names in plan.dropped.values() for n in names
        ],
        "Could not be redone, so cut what cites them": [
            name for step in plan.steps if step.redo and step.state != "done" for name in step.redo.results
        ],
    }
    lines = [new_meaning(context, each) for each in plan.in_force if not each.is_of_a_step]
    lines += [f"{each.subject}: {each.new}" for each in plan.in_force if each.kind == "redo" and each.new]
    lines += [f"Declined by the user: {each.heading}." for each in plan.amendments if not each.selected]
    lines += [f"{label}: {', '.join(names)}." for label, names in lists.items() if names]
    return "\n".join(lines) or "No result has changed."


def adds_steps(state: RunState) -> bool:
    """Whether a Supervisor has anything new to ask why of. A revision that only amends has not."""
    own = (step for step in state.plan.steps if step.number not in state.inherited_steps)
    return not state.revision or any(not step.redo for step in own)


def new_meaning(context: RunContext, amendment: Amendment) -> str:
    """A changed meaning in words. A metric's SQL is the check, so nobody but the Validator is given it."""
    if amendment.kind == "metric":
        return f"“{amendment.subject}” now means: {context.state.semantics.metrics[amendment.subject].means}."
    return f"{amendment.subject} is now “{amendment.new}”, and was “{amendment.old}”."


def referred_names(context: RunContext, step: Step) -> list[str]:
    """Of its results and charts, as the text refers to them."""
    output = context.folder.output(step.number)
    values = [step.pinned_names.get(f"value {item.name}", item.name) for item in output.calculations]
    charts = [step.pinned_names.get(f"chart {chart.name}", chart.name) for chart in output.charts]
    return [*values, *(f"chart({name})" for name in charts)]
