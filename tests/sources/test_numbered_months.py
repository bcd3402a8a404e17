import pytest


def text(name, cells):
    return "\n".join([f"label;{name}", *(f"r{n};{cell}" for n, cell in enumerate(cells))])


@pytest.mark.parametrize(
    ("name", "cells"),
    [("Monat", ["01.2026", "10.2026"]), ("Period", ["202601", "202610"]), ("기준월", ["2026.01", "2026.10"])],
)
def test_months_that_look_like_numbers_are_dates(read, name, cells):
    assert read(text(name, cells)).values[name] == ["2026-01-01", "2026-10-01"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("Rate", ["10.2026", "11.2019"]), ("Week", ["202601", "202610"]), ("Period", ["202612", "202613"])],
)
def test_other_such_numbers_are_not(read, name, cells):
    assert read(text(name, cells)).values[name] == list(map(float, cells))
