"""A percentage brings its own 100 into arithmetic, and a condition may type that 100 too. It counts once."""

import math
from collections.abc import Mapping
from dataclasses import replace

from nbagents.language.units import TIMES, Unit
from nbagents.language.values import Hundreds, Value, sources_of

_POWERS_OF_100: Mapping[object, int] = {100: 1, 0.01: -1}


def scaled(plain: float, unit: Unit, power: int, a: Value, b: Value, *, is_quotient: bool = False) -> Value:
    """The `plain` product or quotient of a and b, times the `power` of 100 that their units imply.

    A typed 100 stands for an implied one, wherever it is among the factors.
    """
    first, second = (v.hundreds if v.sources else Hundreds(_POWERS_OF_100.get(v.cell, 0)) for v in (a, b))
    sign = -1 if is_quotient else 1
    typed, implied = first.typed + sign * second.typed, first.implied + sign * second.implied + power
    twice = min(typed, implied, key=abs) if typed * implied > 0 else 0
    typed, implied, number = typed - twice, implied - twice, plain * 100 ** (power - twice)
    if unit.is_percentage and typed < 0:  # As in `rate / 100`, which is a fraction.
        unit, typed = Unit(TIMES), typed + 1
    cell = number if math.isfinite(number) else None
    return Value(cell, "number", unit, sources_of([a, b]), hundreds=Hundreds(typed, implied))


def side_by_side(a: Value, b: Value) -> tuple[Value, Value]:
    """Two values as they are added or compared."""
    return _as_percentage(a) if b.unit.is_percentage else a, _as_percentage(b) if a.unit.is_percentage else b


def _as_percentage(ratio: Value) -> Value:
    """`part / whole * 100` is one, and so is `sum(t.rate * t.visits) / sum(t.visits)`."""
    typed, implied = ratio.hundreds
    if not ratio.unit.is_bare or (typed, implied) not in ((1, 0), (0, -1)):
        return ratio
    return replace(ratio, cell=ratio.number * 100**-implied, unit=Unit.of("%"), hundreds=Hundreds())
