"""A picture whose description is made from the verified table, and only if a format asks for it."""

from dataclasses import dataclass, field
from functools import cached_property

from nbagents.charting.chart_description import describe_chart
from nbagents.records.chart_records import ChartDescription
from nbagents.records.results import Calculation, Chart
from nbagents.report.document import Picture


@dataclass
class RecordedPicture(Picture):
    record: Chart | None = None
    shown: list[Calculation] = field(default_factory=list)
    language: str = "en"

    def __post_init__(self) -> None:
        if self.chart is None:
            del self.chart  # The field's empty value would hide the property.

    @cached_property  # type: ignore[misc]
    def chart(self) -> ChartDescription | None:  # type: ignore[override]
        if not (self.record and self.record.request and self.shown):
            return None
        try:
            return describe_chart(self.shown, self.record.request, self.record.labels, self.language)
        except ValueError:  # The script recorded another table under the name after it drew.
            return None
