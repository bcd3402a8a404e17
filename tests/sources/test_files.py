import gzip
import json
import os
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest

from nbagents import read_table
from nbagents.errors import InputError
from nbagents.sources.files import size_limits

VALUES = {"shop": ["Köln", "Ulm, Donau"], "sales": [1.234, 20.0]}
CSV = 'shop,sales\nKöln,1.234\n"Ulm, Donau",20\n'
RECORDS = [{"shop": "Köln", "sales": 1.234}, {"shop": "Ulm, Donau", "sales": 20}]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV.encode("utf-8-sig")),
        ("a.txt", CSV.encode("utf-16")),
        ("a.CSV", CSV.encode("cp1252")),
        ("a.csv", CSV.replace("ö", "o\u0308").replace("\n", "\r")),
        ("a.csv", 'shop, sales\n"Köln", "1.234"\n"Ulm, Donau", 20'),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.tsv", "shop\tsales\nKöln\t1.2340\nUlm, Donau\t20\n"),
        ("a.xls", "shop|sales\nKöln|1.2340\nUlm, Donau|20\n"),
        ("a.json", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps({"page": 1, "result": {"items": RECORDS}})),
        ("a.json", json.dumps(VALUES)),
        ("a.json", pd.DataFrame(VALUES).to_json()),
        ("a.json", pd.DataFrame(VALUES).to_json(orient="split")),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.parquet", pd.DataFrame(VALUES, index=[7, 2]).to_parquet()),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_formats(read, name, content):
    result = read(content, name=name)
    assert (result.table.name, result.values, result.questions) == ("a", VALUES, [])


def test_nested_json(read):
    result = read('{"a": {"b": 1}, "tags": ["x"]}\n{"late": "012"}\n', name="a.jsonl")
    assert result.values == {"a.b": [1, None], "tags": ['["x"]', None], "late": [None, "012"]}


def test_line_breaks_and_quotes_in_cells(read):
    cells = ["1 High St,\nLeeds", 'a 5" nail', "x"]
    assert read(pd.DataFrame({"a": cells, "b": [1, 2, 4]}).to_csv(index=False)).values["a"] == cells


def test_one_column_with_decimal_commas(read):
    assert read("Betrag\n1,5\n2\n1.000,25\n").values == {"Betrag": [1.5, 2, 1000.25]}


def test_the_encoding_shows_late(read):
    content = ("city,n\n" + "Bonn,1\n" * 200_000 + "Lübeck Größe,2\n").encode("cp1252")
    assert read(content).column("city").labels == ["Bonn", "Lübeck Größe"]


@pytest.mark.parametrize(
    ("text", "encoding"), [("£1 each", "cp1252"), ("서울", "cp949"), ("北京市", "gb18030")]
)
def test_a_short_file_is_decoded_rightly_or_asked_about(read, text, encoding):
    content = f"a,b\n{text},1\n".encode(encoding)
    result = read(content)
    assert result.values["a"] == [text] or result.questions
    settled = read(content, f"encoding={encoding}")
    assert (settled.values["a"], settled.questions) == ([text], [])


def test_each_sheet_that_holds_a_table_is_one(snapshot, tmp_path):
    path = tmp_path / "book.xlsx"
    book = workbook(
        path,
        Notes=[["Read me"], [], ["Figures are provisional."]],
        North=[["day", "rate", "code"], [date(2025, 3, 4), 1.234, "012"], [datetime(2025, 3, 5), 5.678, "7"]],
        South=[["region", "n"], ["Bavaria", 1], [None, 2], ["Baden", "#DIV/0!"], ["Saxony", 9]],
        Old=[["a", "b"], [1, 2]],
    )
    book["South"].merge_cells("A2:A3")
    book["Old"].sheet_state = "hidden"
    book.save(path)
    result = snapshot(path)
    assert [table.name for table in result.tables] == ["book_north", "book_south"]
    assert "Hidden sheets were left out: Old" in result.said
    [question] = result.questions
    assert "“#DIV/0!” in row 4" in question.text
    assert not snapshot(path, read=question.choices[:1]).questions
    north = {"day": ["2025-03-04", "2025-03-05"], "rate": [1.234, 5.678], "code": ["012", "7"]}
    assert snapshot(path, read=["sheet=north"]).values == north
    assert snapshot(path, read=["sheet=South"]).values["region"] == ["Bavaria", "Bavaria", "Baden", "Saxony"]
    assert read_table(path, "Old").shape == (1, 2)
    with pytest.warns(UserWarning, match=r"more in book\.xlsx, sheet South"):
        assert list(read_table(path)) == list(north)
    with pytest.raises(InputError, match=r"no sheet 'West'\. Its sheets are Notes, North"):
        read_table(path, "West")


def test_a_folder_gives_its_tables_and_their_keys(snapshot, tmp_path):
    root = tmp_path / "shop [2025]"
    files = {
        "orders.csv": "id,customer_id,n\n1,7,1\n2,7,1\n3,8,5\n4,99,2\n",
        "more/customers.csv": "id,name\n7,Ada\n8,Bo\n",
        "README.txt": "These are our orders, by day.\nAsk Ada.\n",
        "package.json": '{"name": "shop"}',
        "~$orders.xlsx": "lock",
        ".hidden/a.csv": CSV,
        "insights/run/data/a.csv": CSV,
        "out/run/run.json": "{}",
        "out/run/data/a.csv": CSV,
        "out/run/tables/01/a.csv": CSV,
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    result = snapshot(root, root / "orders.csv")
    customers, orders = result.tables
    assert (customers.name, customers.joins) == ("customers", [])
    assert [(j.column, j.table, j.key, j.unmatched) for j in orders.joins] == [
        ("customer_id", "customers", "id", 1)
    ]
    assert sorted(os.listdir(result.folder)) == ["customers.parquet", "orders.parquet"]  # noqa: PTH208
    assert [table.name for table in snapshot(tmp_path / "*" / "o*.csv").tables] == ["orders"]


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("Order.csv", "order_table"),
        ("2025 Q1 (final).csv", "table_2025_q1_final"),
        ("매출 현황.csv", "매출_현황"),
        ("%.csv", "data"),
    ],
)
def test_table_names_work_unquoted(read, file, name):
    result = read(CSV, name=file)
    assert result.table.name == name
    assert result.sql(f"WITH {name} AS (FROM t) SELECT count(*) AS n FROM {name}")["n"].to_pylist() == [2]


def test_equal_content_has_an_equal_digest(read, snapshot):
    digest = read(CSV).table.digest
    assert read("Title\n\nshop;sales\nKöln;1,2340\nUlm, Donau;20").table.digest == digest
    assert snapshot(frame=pd.DataFrame(VALUES)).table.digest == digest
    assert read(CSV.replace("20", "21")).table.digest != digest


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.xlsx", b"", "is empty"),
        ("a.csv", "a,b\n", "no rows of data"),
        ("a.csv", ",,\n,,\n", "no rows of data"),
        ("a.csv", bytes(range(256)) * 9, "not a table"),
        ("a.csv", b"%PDF-1.7", "not in a format for tables"),
        ("a.xls", "<html><table>", "holds HTML"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.parquet", b"PAR1 cut short", "damaged"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], "damaged or incomplete"),
        ("a.json", '[{"a": 1},\n]', "not valid JSON: .* line [12]"),
        ("a.jsonl", '{"a": 1}\n{"a": 2}\n{"a"\n', "line 3"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"ok": true}', "no rows of data"),
        ("a.csv", 'a,b\n1,"x\n2,y\n', "Row 2 .* opens a quote"),
        ("a.csv", 'a,b,c\n1,"5 inch,x\n2,y,z\n3,y,z\n4,"y",z\n', "Row 2 .* opens a quote"),
        ("a.csv", "a," * size_limits.MAX_COLUMNS + "a\n", "limit is 20,000"),
        ("a.csv", "a,b\n1," + "x" * (size_limits.MAX_CELL_BYTES + 1), "Row 2 .* limit"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_bad_files(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name=name)


def test_files_that_unpack_too_far_are_refused(read, snapshot, tmp_path, monkeypatch):
    monkeypatch.setattr(size_limits, "EXPANSION_FROM_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read(gzip.compress(b"0,0\n" * 2_000_000), name="a.csv.gz")
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 8_000_000)
    with pytest.raises(InputError, match="unpacks to over"):
        snapshot(tmp_path / "a.xlsx")


def test_a_sheet_that_spans_too_many_cells_is_refused(snapshot, tmp_path):
    book = workbook(tmp_path / "a.xlsx", Data=[["a"], [1]])
    for row in range(1048500, 1048520):
        book["Data"][f"XFD{row}"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="spans too many cells"):
        snapshot(tmp_path / "a.xlsx")


def test_bad_paths(snapshot, tmp_path):
    with pytest.raises(InputError, match="holds no CSV"):
        snapshot(tmp_path)
    (tmp_path / "sales.csv").write_text(CSV, encoding="utf-8")
    with pytest.raises(InputError, match=r"no file .*Did you mean .*sales\.csv"):
        snapshot(tmp_path / "sale.csv")
    (tmp_path / "column_definitions.json").write_text("[{")
    with pytest.raises(InputError, match=r"Can't read .*column_definitions\.json"):
        snapshot(tmp_path)


def test_a_broken_table_in_a_folder_is_not_passed_over(snapshot, tmp_path):
    (tmp_path / "a.csv").write_text(CSV, encoding="utf-8")
    (tmp_path / "b.json").write_text('[{"a": 1}, {"a"')
    assert "b.json is not valid JSON" in snapshot(tmp_path).said
    (tmp_path / "c.csv").write_text("")
    with pytest.raises(InputError, match=r"c\.csv is empty"):
        snapshot(tmp_path)
