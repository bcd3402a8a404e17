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

    def __str__(self) -> str:
        price = "price unknown" if self.cost is None else f"${self.cost:,.2f}"
        return (
            f"{self.calls} model calls, {self.input_tokens:,} tokens in, {self.output_tokens:,} out, {price}"
        )
