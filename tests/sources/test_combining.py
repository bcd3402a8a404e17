"""Files and sheets with the same columns."""

from itertools import count

import pandas as pd
import pytest

from nbagents.records.tables import Table
from nbagents.sources.files.file_source import FileSource


def month(number, days=(3, 14, 25), scale=1):
    return "Day,Shop,Sales\n" + "".join(
        f"2025-{number:02}-{d:02},Kiel,{scale * (number + d)}\n" for d in days
    )


def undated(number):
    return f"Shop,Sales\nKiel,{number}\nUlm,{number + 50}\n"


@pytest.fixture
def folder(tmp_path):
    numbers = count()

    def write(files):
        root = tmp_path / str(next(numbers)) / "exports"
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content, encoding="utf-8")
        return root

    return write


def sizes(result):
    return {table.name: table.rows for table in result.tables}


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ("sales_feb.csv sales_apr.csv sales_dec.csv", "sales"),
        ("Umsatz-Dezember-2024.csv Umsatz-März-2025.csv Umsatz-Mai-2025.csv", "umsatz"),
        ("2025-01_orders.csv 2025-02_orders.csv 2025-10_orders.csv", "orders"),
        ("売上_2025年1月.csv 売上_2025年2月.csv 売上_2025年10月.csv", "売上"),
        ("销售一月.csv 销售二月.csv 销售十一月.csv", "销售"),
        ("SalesQ1.csv SalesQ2.csv SalesQ3.csv", "sales"),
        ("log_part_a.csv log_part_b.csv log_part_c.csv", "log"),
        ("2023/stock.csv 2024/stock.csv 2025/stock.csv", "stock"),
        ("janvier.csv fevrier.csv août.csv", "exports"),
    ],
)
def test_a_series_is_one_table_in_its_order(folder, snapshot, files, name):
    root = folder({file: undated(n) for n, file in enumerate(files.split())})
    result = snapshot(root)
    assert (sizes(result), result.questions) == ({name: 6}, [])
    assert result.values["source_file"][::2] == files.split()
    assert result.values["Sales"] == [0, 50, 1, 51, 2, 52]
    assert len(snapshot(root, read=result.table.decisions[0].choices).tables) == 3


@pytest.mark.parametrize(
    "files",
    [
        {"budget.csv": undated(1), "actual.csv": undated(2)},
        {"budget.csv": month(2), "actual.csv": month(1)},
        {"sales_jan.csv": month(1, [1, 2]), "gifts_jan.csv": month(1, [8, 9])},
        {"north.csv": month(1), "south.csv": month(1, scale=2)},
        {"plan_v1.csv": undated(1), "plan_v2.csv": undated(2)},
        {"sales_q1.csv": undated(1), "sales_jan.csv": undated(2)},
    ],
    ids=" ".join,
)
def test_other_files_stay_apart_and_say_so(folder, snapshot, files):
    root = folder(files)
    result = snapshot(root)
    assert (len(result.tables), result.questions) == (2, [])
    forced = snapshot(root, read=result.tables[0].decisions[0].choices)
    assert forced.table.rows == sum(sizes(result).values())
    assert snapshot(root, earlier=forced.tables).table.digest == forced.table.digest


def test_two_series_are_two_tables_also_next_month(folder, snapshot):
    files = {f"{kind}_{n}.csv": month(n, scale=len(kind)) for kind in ("sales", "returns") for n in (1, 2)}
    earlier = snapshot(folder(files))
    assert sizes(earlier) == {"returns": 6, "sales": 6}
    assert sizes(snapshot(folder({"sales_3.csv": month(3)}), earlier=earlier.tables)) == {"sales": 3}


def test_files_whose_dates_follow_each_other_are_one_table(folder, snapshot):
    assert sizes(snapshot(folder({"orders_old.csv": month(1), "orders_new.csv": month(2)}))) == {"orders": 6}


def test_a_month_under_another_name_stays_in_its_series(folder, snapshot):
    files = {
        "s_jan.csv": month(1),
        "s_feb_final.csv": month(2),
        "s_mar.csv": month(3),
        "budget.csv": month(4),
    }
    assert sizes(snapshot(folder(files))) == {"budget": 3, "s": 9}


def test_a_month_with_a_renamed_column_stays_in_its_series_and_is_asked_about(folder, snapshot):
    root = folder(
        {"s_jan.csv": month(1), "s_feb.csv": month(2).replace("Sales", "Net"), "s_mar.csv": month(3)}
    )
    result = snapshot(root)
    assert (result.table.rows, [question.column for question in result.questions]) == (9, ["Sales", "Net"])
    settled = snapshot(root, read=result.questions[0].choices[:1])
    assert (settled.column("Net").missing, settled.questions) == (6, [])
    assert snapshot(root, earlier=settled.tables).questions == []


def test_numbered_tables_with_different_titles_stay_apart(folder, snapshot):
    files = {"table1.csv": f"Births\n\n{undated(1)}", "table2.csv": f"Deaths\n\n{undated(2)}"}
    assert len(snapshot(folder(files)).tables) == 2


def test_variables_stay_apart(snapshot):
    frames = {f"sales_{n}": pd.DataFrame({"n": [n]}) for n in (1, 2)}
    assert sizes(snapshot(**frames)) == {"sales_1": 1, "sales_2": 1}


def test_each_part_has_its_own_layout_and_all_share_their_types(folder, snapshot):
    files = {
        "s1.csv": "January\n\nDay,Zip,Sales\n02/01/2025,80331,5\n03/01/2025,10115,7\nTotal,,12\n",
        "s2.csv": "SALES;day;zip\n4;13/02/2025;01067\n",
    }
    result = snapshot(folder(files))
    assert result.values == {
        "Day": ["2025-01-02", "2025-01-03", "2025-02-13"],
        "Zip": ["80331", "10115", "01067"],
        "Sales": [5, 7, 4],
        "source_file": ["s1.csv", "s1.csv", "s2.csv"],
    }
    assert (result.table.remarks, result.questions) == (["Title above the table (s1.csv): “January”."], [])


def test_questions_name_the_part_and_their_options_work(folder, snapshot):
    files = {"s1.csv": month(1) + ",Total,99\n", "s2.csv": month(2) + "2025-02-26,Ulm,tbc\n"}
    root = folder(files | {"shops.csv": "Shop,Size\nKiel,3\n"})
    total, cell = snapshot(root).questions
    assert ("This is in s1.csv" in total.text, "“tbc” in row 5 (s2.csv)" in cell.text) == (True, True)
    settled = snapshot(root, read=[total.choices[0], cell.choices[0]])
    assert (settled.tables[0].rows, settled.questions) == (7, [])


def test_a_question_that_all_parts_share_is_asked_once(folder, snapshot):
    root = folder({f"s{n}.csv": month(n).partition("\n")[2] for n in (1, 2, 3)})
    [question] = snapshot(root).questions
    settled = snapshot(root, read=question.choices[:1])
    assert (question.choices[0], settled.table.rows, settled.questions) == ("s*.csv:header=none", 9, [])


@pytest.mark.parametrize("name", ["sales_01 (1).csv", "sales_01 - Kopie.csv", "sales_03.csv"])
def test_a_copy_counts_once(folder, snapshot, name):
    root = folder({"sales_01.csv": month(1), "sales_02.csv": month(2), name: month(1)})
    result = snapshot(root)
    assert (result.table.rows, f"{name} has exactly the rows of sales_01.csv" in result.said) == (6, True)
    assert snapshot(root, read=["overlap=keep"]).table.rows == 9


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [(month(1, [1, 2, 3, 4, 5]), month(1, [5, 6, 7, 8]), [8, 9]), (undated(1), undated(1), [2, 4])],
)
def test_rows_in_two_files_are_asked_about(folder, snapshot, first, second, rows):
    root = folder({"export_1.csv": first, "export_2.csv": second})
    [question] = snapshot(root).questions
    results = [snapshot(root, read=[choice]) for choice in question.choices]
    assert [(result.table.rows, result.questions) for result in results] == [(n, []) for n in rows]


def test_versions_named_by_month_are_asked_about(folder, snapshot):
    root = folder({"outlook_jan.csv": month(6), "outlook_feb.csv": month(6, scale=3)})
    [question] = snapshot(root).questions
    results = [snapshot(root, read=[choice]) for choice in question.choices]
    assert [(len(result.tables), result.questions) for result in results] == [(2, []), (1, [])]


def test_parts_in_different_units_are_asked_about(folder, snapshot):
    files = {f"s{n}.csv": month(n).replace("\n", f"\n,,{unit}\n", 1) for n, unit in ((1, "EUR"), (2, "USD"))}
    assert "Sales in EUR and USD" in snapshot(folder(files)).questions[0].text


def test_sheets_and_parquet_parts(snapshot, tmp_path):
    frames = {"2024": pd.DataFrame({"a": ["x"], "n": [1]}), "2025": pd.DataFrame({"n": [2.5], "a": ["y"]})}
    with pd.ExcelWriter(tmp_path / "Costs.xlsx") as writer:
        for name, frame in (frames | {"Summary": frames["2024"]}).items():
            frame.to_excel(writer, sheet_name=name, index=False)
    result = snapshot(tmp_path / "Costs.xlsx")
    assert sizes(result) == {"costs": 2, "costs_summary": 1}
    result.tables = result.tables[:1]
    assert result.values == {"a": ["x", "y"], "n": [1, 2.5], "source_sheet": ["2024", "2025"]}
    stored = snapshot(tmp_path / "Costs.xlsx").tables[::-1]
    again = snapshot((tmp_path / "Costs.xlsx").rename(tmp_path / "Next.xlsx"), earlier=stored)
    assert sizes(again) == {"costs": 2, "costs_summary": 1}
    for name, frame in frames.items():
        frame.to_parquet(tmp_path / f"part-{name}.parquet")
    assert snapshot(tmp_path / "*.parquet").values["n"] == [1, 2.5]


def test_new_months_replace_the_table(folder, snapshot, monkeypatch):
    root = folder({f"sales_{n}.csv": month(n) for n in (1, 2)})
    monkeypatch.chdir(root)
    earlier = [Table.model_validate_json(snapshot(root, exclude=["Shop"]).table.model_dump_json())]
    (root / "sales_2.csv").write_text(month(2, [1]))
    (root / "sales_3.csv").write_text(month(3))
    assert FileSource.changed(earlier) == ["sales_2.csv", "./"]
    for data, rows in ((root, 7), (root / "sales_3.csv", 3), (folder({"latest.csv": month(4)}), 3)):
        result = snapshot(data, earlier=earlier)
        assert (sizes(result), list(result.values)) == ({"sales": rows}, ["Day", "Sales", "source_file"])


def test_a_run_on_one_month_takes_several_and_tables_that_were_apart_stay_so(folder, snapshot):
    root = folder({f"sales_{n}.csv": month(n) for n in (1, 2)})
    assert sizes(snapshot(root, earlier=snapshot(root / "sales_1.csv").tables)) == {"sales_1": 6}
    stored = snapshot(root, read=["combine=no"]).tables
    for table in stored:
        table.reading = []
    assert sizes(snapshot(root, earlier=stored)) == {"sales_1": 3, "sales_2": 3}
