"""What a run's events add up to, and how each part of that reads in HTML."""

import textwrap
from dataclasses import dataclass, field

from nbagents import api
from nbagents.events import Event, Notice, Opened, PlanChanged, Spent, Streamed, Understood, Working
from nbagents.notebook.markup import counted, escape, folded, muted, tag
from nbagents.records.plan import Plan, Step
from nbagents.records.semantics import Trap
from nbagents.records.tables import Decision, Table
from nbagents.records.usage import Usage
from nbagents.semantics.readings import trap_in_words

STREAM_TAIL = 600
NOTICES_SHOWN = 5
STATES = {
    "pending": "",
    "coding": "Writing and running the script",
    "checking": "Checking the numbers",
    "done": "",
    "failed": "Failed",
    "dropped": "Dropped",
}
DOINGS = {
    "coordinator": "The Coordinator is reading the request",
    "planner": "The Planner is making a plan",
    "supervisor": "The Supervisor is deciding what comes next",
    "coder": "The Coder is writing a script",
    "validator": "The Validator is checking",
    "reporter": "The Reporter is writing",
    "auditor": "The Auditor is reading the report",
}


@dataclass
class Progress:
    tables: list[Table] = field(default_factory=list)
    traps: list[Trap] = field(default_factory=list)
    model: str = ""
    confinement: str = ""
    plan: Plan = field(default_factory=Plan)
    at_work: dict[Working, str] = field(default_factory=dict)
    """Who is working now, oldest first, with the end of what each has streamed."""
    usage: Usage | None = None
    notices: list[Notice] = field(default_factory=list)
    uses_model: bool = False
    parent: str = ""
    """The run that this one builds on, in words."""

    def take(self, event: Event) -> None:
        match event:
            case Opened(_, tables, models, confinement):
                self.tables, self.confinement, self.uses_model = tables, confinement, bool(models)
                self.model = "; ".join(models) or self.model or "None, so nothing is sent anywhere"
            case Understood(traps):
                self.traps = traps
            case PlanChanged(plan):
                self.plan = plan
                busy = {step.number for step in plan.steps if step.state in ("coding", "checking")}
                self.at_work = {who: text for who, text in self.at_work.items() if who.step in busy}
            case Working(_, step):
                # Only different steps work side by side.
                others = (who for who in self.at_work if step and who.step not in (step, None))
                self.at_work = {who: self.at_work[who] for who in others} | {event: ""}
            case Streamed(role, step, text):
                who = Working(role, step)
                self.at_work[who] = (self.at_work.get(who, "") + text)[-STREAM_TAIL:]
            case Spent(usage):
                self.usage = usage
            case Notice() if event not in self.notices:
                self.notices.append(event)

    def activity_html(self) -> str:
        """Follows one speaker until it is done, so that the text doesn't jump between steps."""
        if not self.at_work:
            return ""
        who = max(self.at_work, key=lambda each: bool(self.at_work[each]))
        step = next((f" · {step.title}" for step in self.plan.steps if step.number == who.step), "")
        stream = tag("div", "stream", tag("div", "tail", escape(self.at_work[who].strip())))
        return muted(DOINGS[who.role] + step) + stream

    def usage_html(self) -> str:
        return muted(f"So far: {self.usage}") if self.usage and self.usage.calls else ""

    def notices_html(self, *, has_ended: bool) -> str:
        """Only work with a model is retried and mended, so only that has notices which pass."""
        shown = [each for each in self.notices if each.lasts or not (has_ended and self.uses_model)]
        return "".join(tag("div", "warning", escape(notice.text)) for notice in shown[-NOTICES_SHOWN:])

    def context_html(self) -> str:
        facts = {
            "Data": "".join(map(_table_html, self.tables)),
            "Meaning": "".join(
                f"<div>{escape(trap_in_words(trap))}</div>" for trap in self.traps if not trap.choices
            ),
            "Builds on": escape(self.parent),
            "Model": escape(self.model),
            "Safety": escape(self.confinement),
        }
        return facts_html(facts)


def facts_html(facts: dict[str, str]) -> str:
    rows = (f"<dt>{name}</dt><dd>{fact}</dd>" for name, fact in facts.items() if fact)
    return tag("dl", "context", *rows)


def describe_parent(run: api.Run) -> str:
    state = run.state
    if not state.follows or state.refreshed_from or not state.earlier_requests:
        return state.follows or ""
    return f"“{textwrap.shorten(state.earlier_requests[-1], 80, placeholder='…')}” ({state.follows})"


def steps_html(plan: Plan, *, is_live: bool) -> str:
    return tag("div", "steps", *(_step_html(step, is_live) for step in plan.steps if step.selected))


def _step_html(step: Step, is_live: bool) -> str:
    state = "pending" if step.state in ("coding", "checking") and not is_live else step.state
    remark = ": ".join(filter(None, (STATES[state], step.problem.strip().rpartition("\n")[2])))
    mark = f'<span class="nba-mark" role="img" aria-label="{state}"></span>'
    return tag("div", f"item nba-{state}", mark, tag("span", "name", escape(step.title)), muted(remark))


def describe_table(table: Table) -> str:
    size = f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}"
    return f"{table.name}: {size}, from {table.source}"


def describe_decision(decision: Decision) -> str:
    return f"{decision.text} ({decision.option})" if decision.option else decision.text


def _table_html(table: Table) -> str:
    if not table.decisions:
        return f"<div>{escape(describe_table(table))}</div>"
    decisions = (
        tag("div", "warning" if decision.unsettled else "muted", escape(describe_decision(decision)))
        for decision in table.decisions
    )
    summary = f"{escape(describe_table(table))} {tag('span', 'link', 'how it was read')}"
    return folded(summary, "".join(decisions), is_open=any(each.unsettled for each in table.decisions))
