"""Getting a step's results checked by a Validator, without letting it see them."""

import json

from nbagents.agent import shorten
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Check, Verdict
from nbagents.semantics.briefing import meaning_for_checks
from nbagents.semantics.descriptions import describe_for_checks
from nbagents.team.roles.validator import Definition, ValidatorBrief, in_batches, write_checks
from nbagents.team.run_context import RunContext
from nbagents.verification.definitions import builds_on
from nbagents.verification.period_view import USE_THE_VIEW, names_period, types_its_dates, view_in_brief

_NONE_WORKS = Check("none", "No working check could be written.")


def check_blindly(context: RunContext, step: Step, disputed: dict[str, Check]) -> dict[str, Verdict]:
    """Checks what lacks a check that runs. A new mismatch gets a second, fresh Validator before it stands."""
    checker, calculations = context.checker, context.folder.output(step.number).calculations
    verdicts = checker.verify(step)
    needy = [item for item in calculations if verdicts[item.name].lacks_check]
    if needy:
        verdicts = _ask_for_checks(context, step, needy, disputed)
    doubtful = [
        item
        for item in calculations
        if verdicts[item.name].differing and (item in needy or item.name not in disputed)
    ]
    if doubtful:
        standing = {item.name: checker.stored(step, item.name) for item in doubtful}
        verdicts = _ask_for_checks(context, step, doubtful, standing)
    return verdicts


def _ask_for_checks(
    context: RunContext, step: Step, calculations: list[Calculation], standing: dict[str, Check]
) -> dict[str, Verdict]:
    """A `standing` check found a mismatch. It yields only to one that runs, never to "unchecked"."""
    kept = {item.name: standing.get(item.name, _NONE_WORKS) for item in calculations}

    def try_checks(checks: dict[str, Check]) -> dict[str, str]:
        typed = _typing_the_period(context, step, calculations, checks)
        checks = {name: check for name, check in checks.items() if name not in typed}
        context.checker.save(step, checks)
        verdicts = context.checker.verify(step)
        for name, check in checks.items():
            has_run = verdicts[name].status in ("verified", "mismatch")
            if has_run or (verdicts[name].status == "unchecked" and name not in standing):
                kept[name] = check
        reasons = {name: verdicts[name].reason for name in checks if verdicts[name].status == "stale"}
        # An engine's error may quote a cell of any column.
        return typed | {name: context.masker.mask_strictly(reason) for name, reason in reasons.items()}

    try:
        for batch in in_batches(calculations, context.room("validator", 4000, 0.25)):
            write_checks(context.models, _brief(context, step, batch), step.number, try_checks)
    finally:
        context.checker.save(step, kept)
    return context.checker.verify(step)


def _typing_the_period(
    context: RunContext, step: Step, calculations: list[Calculation], checks: dict[str, Check]
) -> dict[str, str]:
    """Objects to each check that types the period's dates: it agrees today, and would fail on the next."""
    scope, period = context.scope(step), context.state.period
    return {
        item.name: USE_THE_VIEW
        for item in calculations
        if period and item.name in checks and names_period(item, scope)
        if types_its_dates(checks[item.name].text, item.definition, period)
    }


def _brief(context: RunContext, step: Step, calculations: list[Calculation]) -> ValidatorBrief:
    scope, state, parameters = context.scope(step), context.state, context.state.parameters
    views = [
        other
        for _, other in scope.calculations.values()
        if other not in calculations and any(builds_on(item, other.name) for item in calculations)
    ]
    focus = " ".join(item.definition for item in calculations)
    meaning = meaning_for_checks(state.semantics, state.traps, scope.kept)
    if state.period and any(names_period(item, scope) for item in calculations):
        meaning.append(view_in_brief(state.period))
    return ValidatorBrief(
        dialect=context.backend.dialect.name,
        about_the_backend=context.backend.guidance("validator"),
        tables=describe_for_checks(
            context.state.tables, focus=focus, limit=context.room("validator", 1200, 0.2)
        ),
        meaning="\n".join(meaning),
        parameters=shorten(json.dumps(parameters, ensure_ascii=False), 1000) if parameters else "",
        assumptions=list(scope.assumptions.values()),
        views_checked_already=list(map(Definition.of, views)),
        results_to_check=list(map(Definition.of, calculations)),
    )
