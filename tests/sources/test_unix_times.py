import pandas as pd
import pytest

SECONDS = [1767262819, 1767227905, 1769941915]
FIRST = "2026-01-01 10:20:19"


def text(name, cells=SECONDS):
    return "\n".join([f"label,{name}", *(f"r{n},{cell}" for n, cell in enumerate(cells))])


@pytest.mark.parametrize(
    "name", ["created", "updatedAt", "ts", "event_timestamp_ms", "payment_date", "时间戳"]
)
@pytest.mark.parametrize("ticks", [1, 1000])
def test_unix_times_are_read_under_a_name_that_says_time(read, name, ticks):
    found = read(text(name, [*(each * ticks for each in SECONDS), 0]))
    assert found.values[name][::3] == [FIRST, None]
    assert "Unix times" in found.said and not found.questions


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, SECONDS) for name in ("id", "phone", "amount", "created_by", "cpu_time", "revenue_to_date")),
        ("time", [12, 1767262819, 40]),
        ("date", [2026010110, 2026013123, 2026020100]),
    ],
)
def test_other_numbers_stay(read, name, cells):
    assert read(text(name, cells)).column(name).type in ("integer", "text")


def test_either_reading_can_be_forced_and_a_refresh_keeps_it(read, snapshot):
    for name, reading, kind in (("x", "date", "datetime"), ("created", "number", "integer")):
        first = read(text(name), f"{name}={reading}")
        again = read(text(name), earlier=first.tables)
        assert first.column(name).type == again.column(name).type == kind
        frame = pd.DataFrame({name: SECONDS})
        first = snapshot(t=frame, read=[f"{name}={reading}"])
        assert snapshot(t=frame, earlier=first.tables).column(name).type == kind


def test_a_run_that_read_numbers_goes_on_doing_so(read):
    first = read(text("created"), "created=number").table.model_copy(update={"reading": []})
    assert read(text("created"), earlier=[first]).values["created"] == SECONDS


def test_a_frames_numbers_are_read_alike(snapshot):
    frame = pd.DataFrame({"created": SECONDS, "ts": [SECONDS[0] * 1000, None, 1.7e12], "time": [1.5, 2, 3]})
    assert [cells[0] for cells in snapshot(t=frame).values.values()] == [FIRST, FIRST, 1.5]
