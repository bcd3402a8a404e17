"""An earlier run's reading helps with new data, and never overrules it."""

import pytest

from nbagents.errors import InputError


def test_what_the_new_file_leaves_open_is_read_as_before(read):
    earlier = read("day;zip;n\n13/04/2025;04524;1.204,5\n", name="march.csv").tables
    earlier[0].columns[2].description, earlier[0].columns[2].unit = "Visits", "people"
    for _ in range(2):
        result = read("day;zip;n\n03/04/2025;47545;1.204\n", name="april.csv", earlier=earlier)
        assert result.values == {"day": ["2025-04-03"], "zip": ["47545"], "n": [1204]}
        assert (result.table.name, result.questions) == ("march", [])
        assert (result.column("n").description, result.column("n").unit) == ("Visits", "people")
        earlier = result.tables


def test_what_the_new_file_shows_wins(read):
    content = "A title\nday;city;n;gone\n03/04/2025;Köln;1.204;1\n".encode("cp1252")
    options = [
        "day=dmy",
        "n=decimal-comma",
        "gone=text",
        "header=2",
        "encoding=cp1252",
        "separator=semicolon",
    ]
    earlier = read(content, *options).tables
    result = read("day,city,n\n04/13/2025,Köln,1.25\n04/03/2025,Ulm,1.204\n", earlier=earlier)
    assert result.values == {"day": ["2025-04-13", "2025-04-03"], "city": ["Köln", "Ulm"], "n": [1.25, 1.204]}


def test_settings_that_were_given_are_used_again(read):
    earlier = read("a~b\nМир~1\n".encode("cp1251"), "separator=~", "encoding=cp1251").tables
    assert read("a~b\nДом~2\n".encode("cp1251"), earlier=earlier).values == {"a": ["Дом"], "b": [2]}
    assert read("a~b\nДом~2\n", earlier=earlier).values == {"a": ["Дом"], "b": [2]}


def test_tables_are_matched_by_their_columns(snapshot, tmp_path):
    for name, content in {"orders": "n,day\n1,x\n", "shops": "shop,size\nKiel,2\n"}.items():
        for folder, file in (("old", name), ("new", name[::-1])):
            (tmp_path / folder).mkdir(exist_ok=True)
            (tmp_path / folder / f"{file}.csv").write_text(content)
    result = snapshot(tmp_path / "new", earlier=snapshot(tmp_path / "old").tables)
    assert {table.name: table.source for table in result.tables} == {
        "orders": "sredro.csv",
        "shops": "spohs.csv",
    }


def test_an_excluded_column_stays_out(read):
    content = "Name,Salary,salary,n\nAda,91234,91234,1\n"
    first = read(content, exclude=["salary"])
    for result in (first, read(content, earlier=first.tables)):
        assert list(result.values) == ["Name", "n"]
        assert "91234" not in result.table.model_dump_json()
    with pytest.raises(InputError, match=r"no such column\. The closest are salary"):
        read("salary,n\n1,2\n", exclude=["salery"])
