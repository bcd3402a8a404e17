"""One step from script to verdicts, with the loop that settles a mismatch."""

from collections.abc import Collection

from nbagents import recipes
from nbagents.errors import GaveUp
from nbagents.events import Notice, ScriptFinished
from nbagents.evidence.checker import Check
from nbagents.records.plan import Step
from nbagents.records.results import Verdict
from nbagents.team.clues import hand_off_results
from nbagents.team.coder import Coder
from nbagents.team.validator import write_checks
from nbagents.team.workshop import Workshop
from nbagents.workspace.helpers import own_helpers, save_helpers
from nbagents.workspace.scripts import read_script, save_script

MOST_MENDS = 2
SKIPPED = Check("none", "Left out by --validate priority.")


def write_script(shop: Workshop, step: Step, coder: Coder) -> None:
    shop.tracker.tick(step, "coding")
    if step.recipe:
        save_script(shop.folder, step, recipes.build(step, shop.state.tables, shop.state.language).script)
        rerun(shop, step)
    else:
        coder.write()
    hand_off_results(shop, step, {})
    shop.tracker.tick(step, "checking")


def rerun(shop: Workshop, step: Step) -> None:
    if not (outcome := shop.run(step)).ok:
        raise GaveUp(outcome.error.strip().rpartition("\n")[2])


def check_script(shop: Workshop, step: Step, coder: Coder, skipped: Collection[str] = ()) -> None:
    if step.recipe:
        queries = recipes.build(step, shop.state.tables, shop.state.language).checks
        shop.checker.save(step, {name: Check("sql", query) for name, query in queries.items()})
    shop.checker.save(step, dict.fromkeys(skipped, SKIPPED))
    finish(shop, step, shop.checker.verify(step) if step.recipe else _settle(shop, step, coder))


def finish(shop: Workshop, step: Step, verdicts: dict[str, Verdict]) -> None:
    hand_off_results(shop, step, verdicts)
    shop.tracker.tick(step, "done")
    for warning in shop.folder.output(step.number).warnings:
        shop.face.notify(Notice(warning))
    shop.face.notify(ScriptFinished(step.number))


def check_blindly(shop: Workshop, step: Step, disputed: dict[str, Check]) -> dict[str, Verdict]:
    """Checks what has no check. A new mismatch gets a second, fresh Validator before it stands."""
    verdicts = shop.checker.verify(step)
    unseen = shop.checker.without_check(step)
    calculations = shop.folder.output(step.number).calculations
    needy = [item for item in calculations if item in unseen or verdicts[item.name].status == "stale"]
    if needy:
        write_checks(shop, step, needy, disputed)
        verdicts = shop.checker.verify(step)
    doubtful = [
        item
        for item in calculations
        if verdicts[item.name].status == "mismatch" and (item in needy or item.name not in disputed)
    ]
    if doubtful:
        write_checks(
            shop, step, doubtful, {item.name: shop.checker.stored(step, item.name) for item in doubtful}
        )
        verdicts = shop.checker.verify(step)
    return verdicts


def _settle(shop: Workshop, step: Step, coder: Coder) -> dict[str, Verdict]:
    verdicts = check_blindly(shop, step, {})
    for _ in range(MOST_MENDS):
        places = {
            name: verdict.differing for name, verdict in verdicts.items() if verdict.status == "mismatch"
        }
        if not places:
            break
        shop.face.notify(Notice(f"Step {step.number}: the checks dispute {', '.join(places)}. Mending."))
        disputed = {name: shop.checker.stored(step, name) for name in places}
        if not _mend(shop, step, coder, places):
            return shop.checker.verify(step)
        verdicts = check_blindly(shop, step, disputed)
    return verdicts


def _mend(shop: Workshop, step: Step, coder: Coder, places: dict[str, list[str]]) -> bool:
    """A failed attempt puts the earlier script back, since most of its results may be sound."""
    script, helpers = read_script(shop.folder, step), own_helpers(shop.folder, step.number)
    shop.tracker.tick(step, "coding")
    mended = True
    try:
        coder.mend(places)
    except GaveUp:
        mended = False
        save_script(shop.folder, step, script)
        if helpers:
            with shop.tracker.changing():
                save_helpers(shop.folder, step.number, helpers)
        rerun(shop, step)
    shop.tracker.tick(step, "checking")
    return mended
