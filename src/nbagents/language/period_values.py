"""`period` in a text: the reporting period, and those beside it."""

from nbagents.language.values import BadExpression, Value
from nbagents.records.periods import ReportingPeriod


def period_value(period: ReportingPeriod | None, member: str = "") -> Value:
    """`period`, or `period.<member>`. It prints as a date does, and picks a row of a table by period."""
    if period is None or member:
        raise BadExpression("this run has no such period")
    return Value(f"{period.start:%Y-%m}", "date")
