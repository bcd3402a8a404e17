"""A refresh finds a run's sources again, and no file but those."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import nbagents
from nbagents.api.new_data import reading_new_data
from nbagents.api.source_remarks import source_cautions
from nbagents.errors import InputError
from nbagents.settings import Settings
from nbagents.team.meanings import Statements
from report_reading import docx_text
from scripted_team import sales_frame

pytestmark = pytest.mark.usefixtures("in_project")


@pytest.fixture
def in_project(tmp_path, monkeypatch):
    (tmp_path / "project" / "data").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")


def write(path, month=1, days=3):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("day,amount\n" + "".join(f"2025-0{month}-1{n},{month}{n}\n" for n in range(days)))


def opened(data, **options):
    return nbagents.api.open_run("", data, Settings(**options))


def read_again(run, data=None, **variables):
    with reading_new_data(run.files, data, Settings(), run.folder.parent, variables) as new:
        return {table.name: table.rows for table in new.state.tables}, new


def test_a_period_reads_a_moved_projects_folder_again_from_anywhere(tmp_path, monkeypatch):
    write("data/sales_01.csv")
    name = nbagents.analyze(data="data").folder.name
    write("data/sales_02.csv", 2)
    monkeypatch.chdir(tmp_path)
    moved = shutil.move(tmp_path / "project", tmp_path / "archive" / "[2025]")
    run = nbagents.Run(moved / "insights" / name)
    [caution] = source_cautions(run.files, run.state)
    assert caution.startswith("archive/[2025]/data/ has changed")

    fresh = run.refresh(period="2025-02")
    [table] = fresh.state.tables
    assert fresh.folder.name.endswith("-2025-02") and source_cautions(fresh.files, fresh.state) == []
    assert [(file.path, file.found_in) for file in table.files] == [
        ("data/sales_01.csv", "data"),
        ("data/sales_02.csv", "data"),
    ]
    with pytest.raises(InputError, match="a report that you have read"):
        run.refresh(period="2025-02", accept_wording=True)

    shutil.rmtree(moved / "data")
    with pytest.raises(InputError, match=r"The last period is still .* There is no file"):
        run.refresh(period="last")
    assert run.refresh(period="2025-01").state.tables[0].rows == 3


def test_the_tables_that_are_not_given_are_read_again_or_keep_their_snapshots(tmp_path):
    for name in ("orders", "returns", "budget"):
        write(f"data/{name}.csv")
    run = opened([*map(str, Path("data").iterdir()), {"targets": sales_frame()}])
    write("feb.csv", 2, days=4)
    write("data/returns.csv", days=5)
    Path("data/budget.csv").unlink()
    rows, new = read_again(run, "orders=feb.csv")
    assert rows == {"orders": 4, "returns": 5, "budget": 3, "targets": 6}
    assert sorted(new.kept) == [
        "budget",
        "targets",
    ]
    assert len(source_cautions(run.files, new.state)) == 2
    assert read_again(run, targets=sales_frame().head(2))[0]["targets"] == 2


def test_a_folder_of_two_series_gains_a_month_in_each_and_a_stranger():
    for name in ("sales", "returns"):
        write(f"data/{name}_jan.csv")
    run = opened("data")
    write("data/sales_feb.csv", 2, days=4)
    write("data/returns_feb.csv", 2, days=1)
    Path("data/staff.csv").write_text("name,age\nAda,36\n")
    rows, new = read_again(run)
    assert rows == {"sales_jan": 7, "returns_jan": 4}
    [caution] = source_cautions(run.files, new.state)
    assert "staff.csv was passed over" in caution


def test_only_the_orders_of_the_example_data_are_given_month_after_month():
    shutil.copytree(Path(__file__).resolve().parents[2] / "example_notebooks" / "data", "shop")
    run = opened("shop")
    header, *lines = Path("shop/orders.csv").read_text().splitlines()
    for name, count in (("shop/orders_feb.csv", 600), ("orders.csv", 900)):
        Path(name).write_text("\n".join([header, *lines[:count]]))
        rows, new = read_again(run, name)
        [join] = new.state.tables[1].joins
        assert (rows, join.table) == ({"customers": 600, "orders": count}, "customers")
        assert source_cautions(run.files, new.state) == []
        run.files.save(new.state)


@pytest.mark.parametrize("trick", ["path", "pattern", "link", "working folder"])
def test_a_run_from_someone_else_reads_nothing_outside_its_project(tmp_path, trick):
    write("data/sales.csv")
    write(tmp_path / "private" / "sales.csv", days=9)
    (tmp_path / "private" / "semantics.yaml").write_text("calendar: {year_starts: 4}")
    run = opened("data/sales.csv")
    state = run.state
    origin = state.tables[0].origin
    if trick == "path":
        origin.path = "../private/sales.csv"
    elif trick == "pattern":
        origin.found_in = "d*/../../private/*.csv"
    elif trick == "link":
        Path("other").mkdir()
        Path("other/sales.csv").symlink_to(tmp_path / "private" / "sales.csv")
        origin.found_in = "other"
    else:
        state.working_folder, origin.path = "../../private", "sales.csv"
    state.semantics_file = str(tmp_path / "private" / "semantics.yaml") if trick == "link" else ""
    run.files.save(state)
    rows, new = read_again(run)
    assert rows == {"sales": 3} and "you have never named it" in new.kept["sales"]
    assert source_cautions(run.files, state) == []
    assert not Statements(new.state, Settings(), run.files).state.stated_in_file


def test_a_file_outside_the_project_is_read_again_for_the_user_who_named_it(tmp_path, monkeypatch):
    write(tmp_path / "share" / "sales.csv")
    run = opened(tmp_path / "share" / "sales.csv")
    write(tmp_path / "share" / "sales.csv", days=5)
    monkeypatch.chdir(tmp_path)
    moved = shutil.move(run.folder.parents[1], tmp_path / "a" / "b")
    assert read_again(nbagents.Run(moved / "insights" / run.folder.name))[0] == {"sales": 5}


def test_a_database_file_is_read_again_after_a_move_but_only_for_who_named_it(tmp_path, monkeypatch):
    with closing(sqlite3.connect("data/shop.db")) as connection:
        sales_frame().to_sql("sales", connection, index=False)
    name = opened("data/shop.db").folder.name
    monkeypatch.chdir(tmp_path)
    moved = shutil.move(tmp_path / "project", tmp_path / "moved")
    with closing(sqlite3.connect(moved / "data" / "shop.db")) as connection:
        sales_frame().to_sql("sales", connection, index=False, if_exists="append")
    run = nbagents.Run(moved / "insights" / name)
    assert read_again(run)[0] == {"sales": 12}
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "someone else"))
    assert read_again(run)[0] == {"sales": 6}


def test_the_semantics_that_were_named_are_remembered(tmp_path, monkeypatch):
    write("data/sales.csv")
    Path("data/semantics.yaml").write_text("calendar: {year_starts: 2}")
    Path("ours.yaml").write_text("calendar: {year_starts: 4}")
    run = opened("data", semantics="ours.yaml")
    Path("ours.yaml").write_text("calendar: {year_starts: 7}")
    monkeypatch.chdir(tmp_path)
    state = read_again(run)[1].state
    assert Statements(state, Settings(), run.files).state.stated_in_file == {"calendar": {"year_starts": 7}}


def test_a_path_in_a_dict_replaces_the_table_that_it_names(stage):
    first = stage.analyze(data={"sales": sales_frame(), "note": "old.csv"})
    sales_frame().replace(2100, 9000).to_csv("new.csv", index=False)
    fresh = nbagents.refresh(first, {"sales": "new.csv", "note": "new.csv"})
    assert "20,480" in docx_text(fresh.report) and fresh.state.parameters == {"note": "new.csv"}
    with pytest.raises(InputError, match=r"There is no file nwe\.csv"):
        nbagents.refresh(first, {"sales": "nwe.csv"})


def test_a_period_that_only_a_kept_snapshot_lacks_says_why_it_was_kept(stage):
    run = stage.analyze()
    with pytest.raises(nbagents.InputError, match=r"no rows for 2025-06.*sales was not read again"):
        run.refresh(period="2025-06")
