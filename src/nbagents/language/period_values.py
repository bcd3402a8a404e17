"""`period` in a text: the reporting period, and those beside it."""

from nbagents.language.formatting import PeriodLabel
from nbagents.language.values import BadExpression, Value, unknown
from nbagents.records.reporting_period import MEMBERS, ReportingPeriod


def period_value(period: ReportingPeriod | None, member: str = "") -> Value:
    """`period`, or `period.<member>`. It prints in words, and picks a row of a table by period."""
    if period is None:
        raise BadExpression("this run has no reporting period, since no table has dates")
    if member and member not in MEMBERS:
        raise unknown("member of period named", member, MEMBERS)
    found = period.member(member)
    if isinstance(found, ReportingPeriod):
        return Value(PeriodLabel.of(found), found.kind)
    return Value(found.isoformat(), "date")
