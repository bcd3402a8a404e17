"""What the model calls cost."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel

Role = Literal["coordinator", "planner", "supervisor", "coder", "validator", "reporter", "auditor"]


class ModelCall(BaseModel):
    role: Role
    model: str
    step: int | None = None
    input_tokens: int = 0
    """Includes the cache reads and writes."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None
    """In US dollars; None where the price is unknown."""
    seconds: float = 0
    is_after_delivery: bool = False
    """It had no part in making the report: it read a saved document, or a request for another format."""


def price_in_words(cost: float | None, before_figure: str = "") -> str:
    """A cost in US dollars. What is paid for is never shown as free."""
    if cost is None:
        return "price unknown"
    return "under $0.01" if 0 < cost < 0.01 else f"{before_figure}${cost:,.2f}"


class Usage(BaseModel):
    calls: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    cost: float | None

    @classmethod
    def of(cls, calls: Sequence[ModelCall]) -> Self:
        costs = [call.cost for call in calls if call.cost is not None]
        return cls(
            calls=len(calls),
            input_tokens=sum(call.input_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            cache_read_tokens=sum(call.cache_read_tokens for call in calls),
            cache_write_tokens=sum(call.cache_write_tokens for call in calls),
            cost=sum(costs) if len(costs) == len(calls) else None,
        )

    @property
    def price(self) -> str:
        return price_in_words(self.cost)

    def __str__(self) -> str:
        calls = "1 model call" if self.calls == 1 else f"{self.calls} model calls"
        return f"{calls}, {self.input_tokens:,} tokens in, {self.output_tokens:,} out, {self.price}"
