"""Whole runs: the example data on PostgreSQL beside a budget sheet, and a database among files."""

import json
import os
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pytest

import nbagents
import nbagents.api
from database_servers import PASSWORD, load_tables
from nbagents.errors import InputError
from nbagents.sources.project import Project
from nbagents.sources.rereading import Rereading
from real_kernel import Kernel, Page
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, sales_frame

EXAMPLE = Path(__file__).resolve().parents[2] / "example_notebooks" / "data"
ENCODED = quote(PASSWORD, safe="")


def everything_in(folder):
    """The names and contents of all files, with Word's and Excel's unpacked."""
    for path in folder.rglob("*"):
        yield str(path)
        if path.is_file() and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield from (archive.read(name).decode("latin-1") for name in archive.namelist())
        elif path.is_file():
            yield path.read_bytes().decode("latin-1")


def test_a_run_in_a_notebook_and_its_refresh_keep_the_password_nowhere(new_database, tmp_path, monkeypatch):
    db, team = new_database("postgresql"), ScriptedTeam()
    load_tables(db.data, {"sales": sales_frame()})
    pd.DataFrame({"region": ["North", "West"], "target": [1, 2]}).to_excel("budget.xlsx", index=False)
    team.steps, coder = team.steps[:1], team.coder
    snooping = call("write_and_execute", code="import os; print(dict(os.environ))", final=False)
    team.coder = lambda request: coder(request) if request.turn else snooping
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    with ScriptedServer(team) as model:
        monkeypatch.setenv("NBAGENTS_API_BASE", model.api_base)
        with closing(Kernel(cwd=tmp_path)) as kernel:
            kernel.text("%load_ext nbagents")
            ask = f"%deepinsight --yes --data {db.data} --data budget.xlsx Where can we grow?"
            page = Page(kernel, ask, "%deepinsight_refresh --data budget.xlsx")
            shown = [page.run(0)]
            db.run('UPDATE sales SET "Amount" = 2 * "Amount"')
            shown.append(page.run(1))
    first, second = sorted(nbagents.api.list_runs(Path("insights")), key=lambda run: run.state.created)
    assert (first["total"], second["total"]) == (13_580, 27_160)
    assert [run.summary()["audit"] for run in (first, second)] == ["pass", "pass"]
    sent = [request.text for request in model.requests]
    assert any("PYTHONHASHSEED" in text for text in sent)
    texts = [*shown, *sent, json.dumps([cell.runs for cell in page.cells]), *everything_in(tmp_path)]
    assert not [text[:200] for text in texts if "s3cret" in text or "Tr0ub" in text]


def test_a_password_in_the_request_is_refused():
    with pytest.raises(InputError, match="Give the address with --data"):
        nbagents.analyze("What sells in `mysql://me:hunter22@db/shop`?", {"sales": sales_frame()})


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project" / "data").mkdir(parents=True)
    os.chdir(tmp_path / "project")
    load_tables("sqlite:///data/shop.db", {"sales": sales_frame()})
    return Path.cwd()


def test_a_database_in_a_folder_is_read_with_its_files(project, take):
    Path("data/budget.csv").write_text("region,target\nNorth,1\nWest,2\n")
    Path("data/Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    assert set(take("data").tables) == {"sales", "budget"}
    Path("data/shop.db").rename("data/shop.csv")
    assert set(take("data").tables) == {"sales", "budget"}


def test_options_for_a_database_need_one(take):
    Path("a.csv").write_text("a,b\n1,2\n")
    for options in [{"table": ["a"]}, {"queries": {"q": "SELECT 1"}}]:
        with pytest.raises(InputError, match="choose from a database"):
            take("a.csv", **options)


def test_a_connection_is_used_again_only_for_the_same_database(project, take):
    with closing(sqlite3.connect("data/shop.db")) as same, closing(sqlite3.connect("other.db")) as other:
        tables = list(take({"shop": same}).tables.values())
        [recorded] = Rereading(Project(project, project), {"shop": same})(tables)
        assert recorded.sources[0].source.shown == "shop"
        again = Rereading(Project(project, project), {"shop": other})
        assert again(tables) == []
        assert "now connects to another database" in again.refusals["sales"]


def test_decimal_totals_verify_and_a_refresh_reruns_the_query(new_database, tmp_path, monkeypatch):
    db, orders = new_database("mariadb"), pd.read_csv(EXAMPLE / "orders.csv", nrows=1500)
    load_tables(db.data, {"orders": orders[["order_date", "revenue"]].rename(columns={"revenue": "amount"})})
    db.run("ALTER TABLE orders MODIFY amount DECIMAL(12, 2), MODIFY order_date DATE")
    Path("sales.sql").write_text("SELECT order_date, amount FROM orders;")
    run = nbagents.analyze(data=db.data, query="sales=sales.sql")
    db.run("UPDATE orders SET amount = amount + 0.01")
    [(total,)] = db.run("SELECT sum(amount) FROM orders")
    monkeypatch.setenv("MYSQL_PWD", PASSWORD)
    monkeypatch.chdir("insights")
    fresh = run.refresh(period=orders.order_date.min()[:7])
    assert fresh.summary()["audit"] == "pass"
    assert fresh.state.tables[0].origin.query_file == "sales.sql"
    assert pd.read_parquet(fresh.folder / "data" / "sales.parquet").amount.sum() == pytest.approx(
        float(total)
    )
