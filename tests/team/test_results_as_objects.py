"""Lists, yes or no, derived tables and fitted models, from the script to the cell and the variable."""

import json
import sys
from importlib.metadata import version

import lxml.html
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell

from nbagents import api
from nbagents.api.script_editing import stored_rerun
from nbagents.events import RunUI
from nbagents.notebook.generated_cells import as_html, as_notebook_cells, source
from nbagents.notebook.result_views import bind_results, tables_html, tables_text, was_bound
from nbagents.settings import Settings
from nbagents.team import prompting
from nbagents.workspace.runner import ScriptRunner
from report_reading import files_of
from scripted_server import call
from scripted_team import names_to_check, sales_frame

CLEAN = "Which sales are large? Put them in `big_sales`."
DERIVE = 'sales = kit.load("sales")\nkit.derive("big_sales", sales[sales.Amount > 2000], "Amount above 2000")'
MARKUP = "<img src=x onerror=alert(1)> $a$"


def answer_with(stage, script, checks, text="It is done.", request="Which is it?", **options):
    def validator(asked):
        written = [(name, checks[name]) for name in names_to_check(asked)]
        return call(
            "submit_checks", checks=[{"name": n, "python" if "def " in c else "sql": c} for n, c in written]
        )

    stage.team.scripts["Answer"], stage.team.validator = script, validator
    stage.team.reporter = lambda asked: call("submit_report", markdown=text)
    return stage.analyze(request, **options)


def cleaned(stage, above=2000, **options):
    checks = {"big_sales": f"SELECT * FROM sales WHERE Amount > {above}"}
    return answer_with(stage, DERIVE, checks, **{"request": CLEAN} | options)


def edited(run, step, old, new):
    cell = run.cells()[step - 1]
    assert old in cell.code
    code, digest = cell.code.replace(old, new), api.script_digest(cell.code)
    return api.rerun_script(cell.path, code, Settings(), RunUI(), based_on=digest)


def rows_of(html):
    return [[cell.text_content() for cell in row] for row in lxml.html.fromstring(html).iter("tr")]


def test_lists_and_booleans_are_checked_printed_and_given_back(stage):
    script = """
sales = kit.load("sales")
revenue = sales.groupby("Region").Amount.sum()
kit.record("ranked", revenue.nlargest(2).index, "The two Regions of largest Amount, largest first")
kit.record("seen", set(sales.Region), "The distinct Regions")
kit.record("amounts", sales.Amount.nlargest(2).to_numpy(), "The two largest Amounts", unit="EUR")
kit.record("days", (sales.Date.min(), sales.Date.max()), "The first and last Date")
kit.record("idle", list(revenue.index[revenue == 0]), "Regions without sales")
kit.record("all_sold", (sales.Qty > 0).all(), "Whether every Qty is positive")
kit.record("large", (revenue > 4000).rename("large"), "Whether each Region's Amount is above 4000")
assert kit.value("all_sold") is True and kit.value("ranked") == ["North", "South"]
"""
    checks = {
        "ranked": "SELECT row_number() OVER (ORDER BY sum(Amount) DESC), Region "
        "FROM sales GROUP BY 2 ORDER BY 1 LIMIT 2",
        "seen": "def check(load): return {'seen': load('sales').Region.unique()}",
        "amounts": "def check(load): return {'amounts': sorted(load('sales').Amount)[:-3:-1]}",
        "days": "SELECT 1, min(Date) FROM sales UNION SELECT 2, max(Date) FROM sales",
        "idle": "SELECT row_number() OVER (), Region FROM sales GROUP BY 2 HAVING sum(Amount) = 0",
        "all_sold": "SELECT bool_and(Qty > 0) FROM sales",
        "large": "SELECT Region, sum(Amount) > 4000 FROM sales GROUP BY 1",
    }
    text = (
        "The best are {{ranked}}, of {{count(seen)}}. Orders: {{amounts}}. Idle: {{idle}}"
        '{{check("West" not in idle)}}. Sold: {{all_sold}}{{check(all_sold)}}. Large: {{count(large.large)}}.'
    )
    run = answer_with(stage, script, checks, text)
    assert (run.verdict().badge, run.summary()["verified"]) == ("Audit passed", 7)
    assert run.text() == (
        "The best are North and South, of 3. Orders: €3,450 and €2,500. Idle: none. Sold: yes. Large: 2."
    )
    assert (run["ranked"], run["seen"], run["idle"]) == (["North", "South"], {"North", "South", "West"}, [])
    assert run["all_sold"] is True and run["days"][0] == pd.Timestamp("2025-03-01")
    assert run["large"]["large"].tolist() == [True, True, False]
    assert "North" not in stage.requests("validator")[0].text.partition("# Results to check")[2]

    assert "amounts is in dispute" in edited(run, 1, ".to_numpy()", ".to_numpy()[::-1]").message


def test_a_disputed_set_tells_the_coder_none_of_the_checks_members(stage):
    script = 'kit.record("seen", set(kit.load("sales").Region), "The distinct Regions")'
    run = answer_with(stage, script, {"seen": "SELECT DISTINCT reverse(Region) FROM sales"})
    assert run.summary()["mismatch"] == 1 and "seen: the items" in stage.requests("coder")[-1].last
    assert not any("htroN" in request.text for request in stage.requests("coder"))


def test_a_seeded_model_is_reproduced_by_a_blind_check(stage):
    fit = """
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split
import statsmodels.formula.api as smf
def fitted(sales):
    train, test = train_test_split(sales, test_size=2, random_state=0)
    forest = RandomForestRegressor(5, random_state=0, n_jobs=2).fit(train[["Qty"]], train.Amount)
    slope = smf.ols("Amount ~ Qty", sales).fit().params["Qty"]
    return {"score": forest.score(test[["Qty"]], test.Amount), "slope": slope}
"""
    script = (
        f"{fit}for name, value in fitted(kit.load('sales')).items():\n    kit.record(name, value, 'A fit')"
    )
    checks = dict.fromkeys(["score", "slope"], f"{fit}def check(load): return fitted(load('sales'))")
    run = answer_with(stage, script, checks, "The slope is {{slope}}.")
    assert (run.verdict().badge, run.summary()["verified"]) == ("Audit passed", 2)
    told = f"scikit-learn {'.'.join(version('scikit-learn').split('.')[:2])}"
    assert all(told in stage.requests(role)[0].text for role in ("coder", "validator"))


def test_a_library_that_is_not_installed_is_not_offered(monkeypatch):
    monkeypatch.setattr(prompting, "LIBRARIES", ("numpy", "not-installed"))
    text = prompting.prompt("scripts", pandas="3")
    assert "numpy" in text and "not-installed" not in text and "$" not in text


@pytest.mark.parametrize(
    ("text", "answer"), [("It is done.", "big_sales (Rows: 4)"), ("Kept: {{count(big_sales)}}.", "Kept: 4.")]
)
def test_a_derived_table_alone_is_an_answer_that_passes(stage, text, answer):
    run = cleaned(stage, text=text)
    assert (run.verdict().badge, run.text()) == ("Audit passed", answer)
    assert "count(big_sales) = 4" in stage.requests("reporter")[0].text
    assert "3450" not in run.files.notebook.read_text() and "3450" in as_html(run.cells()[0])


def test_a_named_table_is_bound_previewed_and_never_replaces_the_users_variable(stage):
    run, namespace, fetched = cleaned(stage), {}, {}
    bound = bind_results(run, namespace, "cell")
    assert list(namespace) == ["big_sales"] and namespace["big_sales"].Amount.tolist() == [
        2330,
        3450,
        2100,
        2500,
    ]
    assert rows_of(tables_html(run, bound))[:2] == [
        ["Date", "Region", "Amount", "Qty"],
        ["Mar 6, 2025", "South", "2330", "2"],
    ]
    text = tables_text(run, bound)
    assert "4 rows × 4 columns (verified)" in text and "in the variable big_sales" in text
    exec("\n".join(line.strip() for line in text.splitlines()[-2:]), fetched)
    first = namespace["big_sales"]
    assert fetched["big_sales"].equals(first)

    assert was_bound("big_sales", namespace, "cell") and not was_bound("big_sales", namespace, "another")
    assert bind_results(run, namespace, "another") == {} and namespace["big_sales"] is first
    assert bind_results(run, namespace, "cell") == bound and namespace["big_sales"] is not first
    for own in (first.head(1), None):
        namespace["big_sales"] = own
        assert bind_results(run, namespace, "cell") == {} and namespace["big_sales"] is own
    assert "not put in big_sales" in tables_html(run, {})


def test_a_disputed_table_is_never_bound_and_takes_the_earlier_one_away(stage):
    run, namespace = cleaned(stage, request="Which are large? I want them as `bigSales`."), {}
    assert bind_results(run, namespace) == {"big_sales": "bigSales"}
    [result] = edited(run, 1, "> 2000]", "> 3000]").cell.results
    assert result.sides.rows == [["rows", "1", "4"]]
    assert (bind_results(run, namespace), namespace) == ({}, {})
    assert "mismatch" in tables_html(run, {}) and rows_of(tables_html(run, {})) == []
    [result] = edited(run, 1, "> 3000]", "> 2000].replace(3450, 3451)").cell.results
    assert result.sides.rows == [["Amount", "3,451", "3,450"]]


def test_cells_show_tables_and_verdicts_with_all_text_escaped(stage):
    run = stage.analyze(data={"sales": sales_frame().replace("North", MARKUP)})
    totals, regions, _ = run.cells()
    printed, shown = as_notebook_cells(totals, "run")[1]["outputs"]
    assert printed["text"] == "total 13580\n" and shown["data"]["text/plain"] == "total: €13,580 (verified)"
    assert rows_of(shown["data"]["text/html"]) == [["total", "€13,580", "✓ verified"]]
    inserted, saved = (
        as_notebook_cells(regions, "run")[1],
        json.loads(run.files.notebook.read_bytes())["cells"][4],
    )
    for html in (as_html(regions), *(cell["outputs"][1]["data"]["text/html"] for cell in (inserted, saved))):
        assert rows_of(html)[:3] == [
            ["top_region", MARKUP, "✓ verified"],
            ["Region", "revenue (EUR)"],
            [MARKUP, "7,150"],
        ]
        assert "<img src=x" not in html and "$a$" not in html
    (run.folder / "checks" / "01" / "total.sql").write_text("SELECT max(Amount) FROM sales")
    assert "(stale)" in str(run.cells()[0].results[0])


def test_a_mismatch_shows_both_values_to_the_user_and_to_no_model(stage):
    run = stage.analyze()
    table = edited(run, 2, '.rename("revenue")', '.rename("revenue").drop("West").replace(4330, 4330.001)')
    assert table.cell.results[0].sides.rows == [
        ["South: revenue", "4330.001", "4330"],
        ["West", "–", "has it"],
    ]
    (run.folder / "checks" / "01" / "total.sql").write_text("SELECT sum(Amount) + 900000 FROM sales")
    wrong = edited(run, 1, ".sum()", ".max()")
    assert wrong.cell.results[0].sides.rows == [["total", "€3,450", "€913,580"]]
    assert "reword the definition" in wrong.message and "--rewrite" in wrong.message

    stage.analyze("Which region sold most units?", follow=run)
    stored = [path.read_text(errors="ignore") for path in stage.out.rglob("*") if path.is_file()]
    for text in [wrong.message, *stored, *(request.text for request in stage.server.requests)]:
        assert "913580" not in text and "913,580" not in text


def test_an_unchanged_cell_shows_its_stored_outputs_and_any_other_really_runs(stage, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # A shell puts in its own.
    monkeypatch.setenv("IPYTHONDIR", str(stage.out.parent))
    run, shell, ran = stage.analyze(), InteractiveShell(), []
    shell.run_line_magic("load_ext", "nbagents")
    run_script = ScriptRunner.run
    monkeypatch.setattr(ScriptRunner, "run", lambda self, job: ran.append(job) or run_script(self, job))
    totals, regions, units = cells = run.cells()

    def scripts_run_by(text):
        ran.clear()
        shell.run_cell(text).raise_error()
        return len(ran)

    assert [scripts_run_by(source(cell)) for cell in cells] == [0, 0, 0]
    before = files_of(run.folder), {path: path.stat().st_mtime_ns for path in run.folder.rglob("*")}
    capsys.readouterr()
    assert scripts_run_by(source(totals)) == 0
    assert "total 13580\ntotal: €13,580 (verified)" in capsys.readouterr().out
    assert before == (files_of(run.folder), {path: path.stat().st_mtime_ns for path in run.folder.rglob("*")})

    (run.folder / "checks" / "01" / "total.sql").write_text("SELECT sum(Amount) + 0 FROM sales")
    (run.folder / "charts" / "02" / "regions.png").unlink()
    assert [scripts_run_by(source(cell)) for cell in cells * 2] == [1, 1, 0, 0, 0, 0]
    assert scripts_run_by(source(units).replace(".py", ".py --overwrite", 1)) == 1
    assert scripts_run_by(f"{source(regions)}\nprint('edited')") == 1
    assert not edited(run, 3, ".sum()", ".nothing()").ok
    assert stored_rerun(units.path, units.code.replace(".sum()", ".nothing()")) is None
