"""What a report is likely to cost."""

from typing import NamedTuple

from nbagents.agent import Models
from nbagents.records.usage import price_in_words

# Rounded up from the trials in docs/figures.md, which count no thinking tokens.
CALLS_PER_STEP, INPUT_PER_STEP, OUTPUT_PER_STEP = 3, 6_000, 2_500
CALLS_TO_WRITE, INPUT_TO_WRITE, OUTPUT_TO_WRITE = 5, 30_000, 4_000


class Estimate(NamedTuple):
    calls: int
    tokens: int
    price: float | None

    def __str__(self) -> str:
        price = price_in_words(self.price, "about ")
        return f"Roughly {self.calls} model calls and {self.tokens:,} tokens; {price}."


def cost_of(models: Models, steps: int) -> Estimate:
    """Of this many steps by a model, and of writing and auditing the report."""
    prices = [
        models.price("coder", steps * INPUT_PER_STEP, steps * OUTPUT_PER_STEP),
        models.price("reporter", INPUT_TO_WRITE, OUTPUT_TO_WRITE),
    ]
    return Estimate(
        steps * CALLS_PER_STEP + CALLS_TO_WRITE,
        steps * (INPUT_PER_STEP + OUTPUT_PER_STEP) + INPUT_TO_WRITE + OUTPUT_TO_WRITE,
        None if None in prices else sum(filter(None, prices)),
    )
