"""The reporting period as checks see it: a view with one row, so that they too follow a refresh."""

import re
from datetime import date, timedelta

from nbagents.language.formatting import format_period
from nbagents.records.reporting_period import PERIOD_REFERENCE, ReportingPeriod
from nbagents.records.results import Calculation
from nbagents.workspace.scope import Scope

VIEW = "reporting_period"
USE_THE_VIEW = f"Take the period from {VIEW} and type none of its dates, since next month they differ."
READ_THE_VIEW = f"{USE_THE_VIEW} If the definition says that the period limits nothing, just cross join it."


def period_in(scope: Scope) -> ReportingPeriod | None:
    """The period, unless a table or a result has taken the view's name."""
    return None if VIEW in scope.tables or VIEW in scope.results else scope.state.period


def names_period(item: Calculation, scope: Scope) -> bool:
    is_free = period_in(scope) is not None and "period" not in scope.results
    return is_free and bool(PERIOD_REFERENCE.search(item.definition))


def view_row(period: ReportingPeriod) -> dict[str, str | date | bool]:
    row: dict[str, str | date | bool] = {"year_start": period.year_start, "is_whole": period.is_whole}
    for prefix, each in (("", period), ("previous_", period.previous), ("year_ago_", period.year_ago)):
        row |= {f"{prefix}label": each.label, f"{prefix}first_day": each.start, f"{prefix}last_day": each.end}
    return row


def view_sql(period: ReportingPeriod) -> str:
    """The view's query, which reads the same in each dialect."""

    def literal(value: str | date | bool) -> str:
        if isinstance(value, bool):
            return str(value)
        return f"DATE '{value}'" if isinstance(value, date) else f"'{value}'"

    return "SELECT " + ", ".join(f"{literal(value)} AS {name}" for name, value in view_row(period).items())


def view_in_brief(period: ReportingPeriod) -> str:
    """For the Validator, who needs none of its dates."""
    example = ReportingPeriod.holding(date(2001, 2, 3), period.grain, period.year_starts).label
    return (
        f"{{period}} is the {period.grain} in the one-row view {VIEW}: label (text such as '{example}'), "
        "first_day, last_day ({period.end}); the same three with previous_ and year_ago_ before them; "
        "year_start. Compare CAST(time AS DATE) with them, and type no date."
    )


def problems_with_the_period(scope: Scope) -> list[str]:
    """What would keep the checks of a script that reads the period from following it."""
    if not (scope.own.reads.period and (period := period_in(scope))):
        return []
    spans, items = (period, period.previous, period.year_ago), scope.own.calculations
    spelt = [form for span in spans for form in (span.label, format_period(span, scope.state.language))]
    typed = [item.name for item in items if any(form in item.definition for form in spelt if len(form) > 4)]
    if not typed and any(names_period(item, scope) for item in items):
        return []
    where = f"The definition of {', '.join(typed)} types" if typed else "No definition names"
    return [f"{where} the period. Write {{period}} or {{period.previous}}, so that checks follow it too."]


def types_its_dates(text: str, definition: str, period: ReportingPeriod) -> bool:
    """Whether code holds a date of the period, or of one beside it, that its definition doesn't give."""
    spans = (period, period.previous, period.year_ago)
    days = {str(day) for span in spans for day in (span.start, span.end, span.end + timedelta(1))}
    typed = set(re.findall(r"""['"](\d{4}(?:-\d\d){0,2}|\d{4}Q\d)[ T'"]""", text))
    own = typed & (days | {span.label for span in spans})
    return any(day[:4] not in definition for day in own)
