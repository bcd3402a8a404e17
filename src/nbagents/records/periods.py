"""The period that a run reports on."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

Grain = Literal["day", "week", "month", "quarter", "year"]


class ReportingPeriod(BaseModel, frozen=True):
    grain: Grain
    start: date
    end: date
    """Its last day."""
    is_stated: bool = False
    """The user named it. Otherwise it is the last whole one in the data."""
