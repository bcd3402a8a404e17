"""Files shaped like real exports, one kind of fault each, against their manifest."""

import json

import pytest

EXPORTS = 27
MAY_ASK = {"first_record_taken_for_header.csv", "legacy_encoding_taken_for_western.csv"}
"""The manifest allows more questions, but the other files show their own reading."""


@pytest.mark.parametrize("number", range(EXPORTS))
def test_exports(shared_data, snapshot, number):
    entries = json.loads((shared_data / "exports" / "manifest.json").read_bytes())
    file, expected = entries[number]["file"], entries[number]["expect"]
    result = snapshot(shared_data / "exports" / file)
    result.tables = result.tables[:1]
    assert len(entries) == EXPORTS
    for question in result.questions:
        assert expected["or_asks"], (file, question.text)
        settled = snapshot(shared_data / "exports" / file, read=question.choices[:1])
        assert question.text not in [other.text for other in settled.questions]
    if result.questions and file in MAY_ASK:
        return
    values = result.values
    assert (result.table.rows, len(values)) == (expected["rows"], expected["columns"]), file
    assert all(result.column(name).type in ("integer", "number") for name in expected["sums"]), file
    sums = {name: sum(filter(None, values[name])) for name in expected["sums"]}
    assert sums == pytest.approx(expected["sums"]), file
    for row, name, start in expected["cells"]:
        assert str(values[name][row]).startswith(start), file
    assert all(result.column(name).type in ("integer", "number") for name in expected.get("summable", ())), (
        file
    )
