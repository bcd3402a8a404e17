"""A revision's checklist in a terminal."""

from nbagents.cli.terminal import Terminal
from nbagents.events import Proposal
from nbagents.records.plan import Plan, Step
from nbagents.records.revisions import Amendment


def test_changes_are_listed_and_unticked_by_their_numbers(capsys):
    amendments = [
        Amendment(kind="metric", subject="revenue", old="With freight", new="Without freight", steps=[1]),
        Amendment(kind="redo", subject="Months", steps=[1]),
    ]
    plan = Plan(steps=[Step(number=1, title="Months", state="done")], amendments=amendments)
    terminal, answers = Terminal(), iter(["c1", ""])
    terminal.ask = lambda question: next(answers)
    assert terminal.review(Proposal(plan, [], "", can_revise=True)).plan.in_force == []
    shown = capsys.readouterr().err
    assert all(line in shown for line in ("Before: With freight", "[x] c2. Redo “Months”", "[ ] c2. Redo"))
