"""The text of the standard analysis."""

from nbagents.discovery.recipes.findings import WRITERS
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.subject import Subject
from nbagents.discovery.recipes.wording import Wording
from nbagents.records.evidence import Ledger
from nbagents.records.run_state import RunState
from nbagents.report import literal


def write_report(state: RunState, ledger: Ledger) -> str:
    say = Wording(state.language, {})
    sections = []
    for step in state.plan.done:
        if step.recipe:
            subject = Subject.resolve(step.recipe, state.tables)
            sections.append(Section(step, subject, subject.wording(state.language, literal), ledger))
            WRITERS[step.recipe.name](sections[-1])

    blocks = [f"# {literal(state.plan.title)}", f"## {say('text.summary')}"]
    for name in dict.fromkeys(section.subject.table.name for section in sections):
        own = [section for section in sections if section.subject.table.name == name]
        blocks += [
            text for section in own if section.subject.recipe == "overview" for text in section.summary
        ]
        blocks.append(_bullets([text for s in own if s.subject.recipe != "overview" for text in s.summary]))
    # The findings come before the table of plain statistics.
    for section in sorted(sections, key=lambda section: section.subject.recipe == "overview"):
        if section.body:
            overview = section.subject.recipe == "overview"
            title = section.say("title.numbers") if overview else literal(section.step.title)
            blocks += [f"## {title}", *section.body]
    limits = [text for section in sections for text in section.limits]
    blocks += [f"## {say('text.limits')}", _bullets([*limits, say("text.method")])]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in dict.fromkeys(items) if item)
