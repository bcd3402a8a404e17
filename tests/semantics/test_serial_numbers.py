"""Numbers that are handed out in turn are ids, though their name doesn't say so."""

import numpy as np
import pytest

from nbagents.records.tables import Column, Table, VariableOrigin
from nbagents.semantics.column_roles import is_code


def is_id(values):
    ends = {"minimum": int(values.min()), "maximum": int(values.max())}
    column = Column(name="Beleg", type="integer", distinct=len(set(values)), **ends)
    origin = VariableOrigin(name="t")
    return is_code(column, Table(name="t", origin=origin, source="", rows=len(values), columns=[], digest=""))


@pytest.mark.parametrize("rows", [120, 260, 5000])
def test_serials_with_gaps_and_a_repeat_are_ids_and_amounts_are_not(rows):
    random = np.random.default_rng(rows)
    serials = 506_846 + random.integers(1, 4, rows).cumsum()
    assert is_id(serials) and is_id(np.append(serials, serials[0]))
    assert not any(is_id(random.integers(0, rows * times, rows)) for times in (1, 3, 10, 30, 1000))
