"""Settling the period that a run reports on."""

from collections.abc import Sequence
from datetime import date, timedelta

from nbagents.errors import InputError
from nbagents.records.reporting_period import DAYS_IN, LAST, DatesSeen, Grain, ReportingPeriod
from nbagents.records.run_state import RunState
from nbagents.semantics.column_roles import times
from nbagents.semantics.event_dates import event_dates, with_ending_days
from nbagents.semantics.gaps import gaps_in
from nbagents.semantics.partial_periods import Coverage
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.readings import count_again
from nbagents.settings import Settings
from nbagents.sources.seams import Backend
from nbagents.verification.binding import cutoff_of
from nbagents.verification.ledger import is_period_read
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script


def choose_period(
    state: RunState, backend: Backend, settings: Settings, scripts_in: RunFolder | None
) -> None:
    """Sets the period of a run whose semantics are in force. `scripts_in` has the scripts so far.

    A stated period stays, unless the settings name another or the data is new. The grain stays even then.
    """
    earlier = state.period
    kept = (earlier.option if earlier.seen else LAST) if earlier and earlier.is_stated else None
    try:
        period = find_period(state, backend, settings.period or kept, settings.confirm)
    except InputError as error:
        raise InputError(f"{error} Nothing was run.") from None
    set_period(state, backend, period)
    if settings.period and scripts_in and not _could_follow(scripts_in, state):
        raise InputError(
            "None of this run's scripts reads the period, so --period would change no figure. "
            "Have them take it from kit.period(), or ask for the report again with --period. "
            "To only read new data, give --data. Nothing was run."
        )


def set_period(state: RunState, backend: Backend, period: ReportingPeriod | None) -> None:
    """Sets the period. If it cuts off other rows, the scan lapses and left-out rows are counted again."""
    if period and state.period and period.is_whole != state.period.is_whole:
        state.scan = None  # The plan is made again with it.
    searched, state.period = cutoff_of(state), period
    if (cutoff := cutoff_of(state)) != searched and (cutoff.tables or searched.tables):
        state.scan = None
    if cutoff.tables:
        count_again(state.traps, CountedTables(backend, state.semantics, period))


def find_period(
    state: RunState, backend: Backend, wanted: str | None, confirmed: Sequence[str] = ()
) -> ReportingPeriod | None:
    """The period that is `wanted`, as `--period` takes it, or else the last whole one."""
    year_starts, today = state.semantics.calendar.year_starts, date.today()
    named = ReportingPeriod.parse(wanted, year_starts) if wanted and wanted.lower() != LAST else None
    if not (found := event_dates(counted := CountedTables(backend, state.semantics), today)):
        if wanted:
            raise InputError(
                f"--period {wanted} needs dates, and no table has a column of them. "
                "If one does, name it with --means TABLE.time=COLUMN."
            )
        return None
    table, time, coverage = found
    seen = DatesSeen(
        table=table.name,
        column=time.name,
        first=coverage.first,
        last=coverage.last,
        has_others=len(times(table)) > 1,
        are_years=time.type == "integer",
    )
    if named:
        coverage = with_ending_days(counted, table, coverage)
        _require_rows(named, coverage, seen)
    period = named or last_whole(coverage, state.period.grain if state.period else None, year_starts, today)
    is_running = coverage.first <= today <= period.end
    is_whole = coverage.is_whole(period) and not is_running
    gaps = tuple(gap for gap in gaps_in(counted) if not wanted or gap.first <= period.end)
    confirmed = [*confirmed, *(state.period.confirmed_gaps if state.period else ())]
    period = period.model_copy(update={"seen": seen})
    if (end := period.quiet_end) and end.confirmation in confirmed and not (is_whole or is_running):
        is_whole, gaps = True, (*gaps, end)
    return period.model_copy(
        update={
            "is_stated": bool(wanted),
            "is_whole": is_whole,
            "gaps": gaps,
            "confirmed_gaps": tuple(gap.confirmation for gap in gaps if gap.confirmation in confirmed),
        }
    )


def last_whole(coverage: Coverage, grain: Grain | None, year_starts: int, today: date) -> ReportingPeriod:
    """By default a month, or as near to one as the data allows. With none whole, the last that has rows."""
    finest = coverage.finest_grain
    usual: list[Grain] = [grain] if grain else ["month", "week", "day"]
    grains = [each for each in usual if DAYS_IN[each] >= DAYS_IN[finest]] or [finest]
    for each in grains:
        start, end = coverage.whole_span(each, year_starts)
        if coverage.first <= today:
            end = min(end, ReportingPeriod.holding(today, each, year_starts).start - timedelta(1))
        if days := [day for day in coverage.days.tolist() if start <= day <= end]:
            return ReportingPeriod.holding(days[-1], each, year_starts)
    return ReportingPeriod.holding(coverage.last, grains[-1], year_starts)


def refuse_another_period(settings: Settings, state: RunState) -> None:
    """Refuses a follow-up any --period but its run's, since it builds on results for that one."""
    if not (wanted := settings.period):
        return
    period = state.period
    if period and (
        wanted.lower() == LAST or ReportingPeriod.parse(wanted, period.year_starts).option == period.option
    ):
        return
    raise InputError(
        f"A follow-up keeps its run's period{f', {period.option}' if period else ''}. "
        f"Refresh the run with --period {wanted} first, or name the data again with --data."
    )


def _could_follow(folder: RunFolder, state: RunState) -> bool:
    """Whether any script reads the period, even one that was just edited to and has yet to run."""
    scripts = (read_script(folder, step) for step in state.plan.steps)
    return is_period_read(folder, state) or any("kit.period(" in script for script in scripts)


def _require_rows(period: ReportingPeriod, coverage: Coverage, seen: DatesSeen) -> None:
    dates = f"{seen.table}.{seen.column}"
    if DAYS_IN[period.grain] < DAYS_IN[finest := coverage.finest_grain]:
        example = ReportingPeriod.holding(seen.last, finest, period.year_starts).option
        raise InputError(
            f"{dates} has one date for each {finest}, so it can't give a {period.grain}. "
            f"Name a {finest}, such as --period {example}."
        )
    if not coverage.has_rows_in(period):
        raise InputError(
            f"The data has no rows for {period.option} ({period.start} to {period.end}): "
            f"{dates} runs from {seen.first} to {seen.last}."
        )
