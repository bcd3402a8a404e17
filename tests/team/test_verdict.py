"""A pass is earned: by checks that ran, an Auditor who read, and documents built from present evidence."""

import subprocess
import sys

import pandas as pd
import pytest
from docx import Document
from pydantic import ValidationError

import nbagents
from nbagents.records.results import Calculation
from nbagents.team.roles.validator import Definition, ValidatorBrief
from report_reading import docx_text
from scripted_server import call
from scripted_team import TOTAL, names_to_check, sales_frame


def kinds(run):
    return {finding.kind for finding in run.findings}


def answering(**check):
    return lambda request: call(
        "submit_checks", checks=[{"name": n, **check} for n in names_to_check(request)]
    )


def test_a_run_in_which_no_check_runs_needs_review_until_some_do(stage):
    working, stage.team.validator = stage.team.validator, answering(sql="SELECT nothing FROM sales")
    run = stage.analyze()
    verdict = run.verdict()
    assert (verdict.counts["unchecked"], verdict.badge, verdict.exit_status) == (4, "Needs review", 3)
    assert kinds(run) == kinds(run.refresh()) == {"unchecked"} and "Needs review" in docx_text(run.report)
    stage.team.validator = working
    assert run.refresh(rewrite=True, **stage.options).verdict().badge == "Audit passed"


def test_what_is_impossible_to_check_passes_and_the_badge_says_so(stage):
    stage.team.validator = answering(impossible="It is random.")
    run = stage.analyze()
    assert (run.summary()["audit"], run.summary()["verdict"]) == (
        "pass",
        "Audit passed, with 4 of 4 unchecked",
    )
    assert "with 4 of 4 unchecked" in repr(run.refresh())


def test_an_unread_text_stands_until_an_auditor_has_read_it(stage):
    reading, stage.team.auditor = stage.team.auditor, lambda request: call("submit_findings", findings="none")
    run = stage.analyze()
    assert kinds(run) == kinds(run.refresh()) == kinds(run.refresh(sales_frame())) == {"unaudited"}
    assert "The Auditor did not read" in docx_text(run.report) and run.audit().exit_status == 3
    stage.team.auditor = reading
    assert run.refresh(rewrite=True, **stage.options).findings == []


def test_whatever_the_documents_no_longer_show_takes_the_pass_away(stage):
    run = stage.analyze()
    text = run.folder / "report.md"
    text.write_text(text.read_text().replace("came to", "were"))
    assert kinds(run) == {"outdated"} and run.refresh().findings == []

    word = Document(run.report)
    figure = next(t for t in word.element.body.xpath(".//w:t") if "7,150" in t.text)
    figure.text = figure.text.replace("7,150", "7,510")
    word.save(run.report)
    assert kinds(run) == {"altered"} and run.refresh().findings == []

    run.report.unlink()
    assert run.summary()["audit"] == "needs_review" and run.refresh().findings == []
    run.files.audit_file.write_text('{"findings": []}')
    (run.folder / "checks" / "01" / "verdicts.json").write_text("{")
    assert "stale" in kinds(run)


def test_a_module_or_file_of_the_users_own_is_bound_to_what_read_it(stage):
    run = stage.analyze()
    code = run.folder / "code"
    (code / "rates.py").write_text("RATE = 1")
    (code / "factor.txt").write_text("1")
    for script, reading in {
        code / "01_totals.py": "from rates import RATE",
        code / "03_units.py": 'open("../../code/factor.txt").read()',
    }.items():
        script.write_text(script.read_text().replace(")\n\n", f")\n\n{reading}\n", 1))
    assert run.refresh().findings == []
    (code / "unread.py").write_text("RATE = 2")
    assert run.findings == []
    (code / "rates.py").write_text("RATE = 2")
    assert "units" in run.values and "total" not in run.values
    (code / "factor.txt").unlink()
    assert set(run.values) == {"by_region", "top_region"}


def test_running_an_unchanged_script_by_hand_keeps_the_pass_and_another_picture_does_not(stage):
    run = stage.analyze()
    subprocess.run([sys.executable, run.folder / "code" / "02_regions.py"], check=True)
    assert run.findings == []
    with run.charts["regions"].path.open("ab") as picture:
        picture.write(b"more")
    assert kinds(run) == {"outdated"}


def test_a_file_that_has_changed_since_it_was_read_is_named(stage, tmp_path):
    sales_frame().to_csv(tmp_path / "sales.csv", index=False)
    run = stage.analyze(data=tmp_path / "sales.csv")
    sales_frame().to_csv(tmp_path / "sales.csv", index=False)
    assert run.summary()["warnings"] == [] and str(tmp_path) not in run.files.state_file.read_text()
    sales_frame().head(4).to_csv(tmp_path / "sales.csv", index=False)
    assert "\nsales.csv has changed since it was read" in repr(run.refresh())
    assert run.refresh("sales.csv").summary()["warnings"] == []


def test_a_new_parameter_makes_stale_only_what_read_it(stage):
    stage.team.scripts["Units"] += 'kit.record("orders", 6 * kit.parameter("scale"), "Number of rows")'
    first = stage.analyze(data={"sales": sales_frame(), "scale": 1})
    added = stage.analyze("Now add a section", {"threshold": 5}, follow=first)
    assert added.summary()["audit"] == "pass" and "13,580" in docx_text(added.report)
    changed = stage.analyze("Which region sold most units?", {"scale": 2}, follow=first)
    stale = {name for name, entry in changed.ledger().entries.items() if entry.verdict.status == "stale"}
    assert (stale, changed["total"]) == ({"units", "orders"}, TOTAL)


def test_an_exploration_leaves_the_steps_script_to_be_edited(stage):
    stage.team.steps = stage.team.steps[:1]
    turns = [
        call("write_and_execute", code=stage.team.scripts["Totals"].replace('["Amount"]', '["Amuont"]')),
        call("explore", text="How is the column spelt?"),
        call("edit_and_execute", edits=[{"old": "Amuont", "new": "Amount"}]),
    ]
    stage.team.coder = lambda request: turns[request.turn]
    look = call("write_and_execute", code='print(kit.load("sales").columns)')
    stage.team.explorer = lambda request: call("conclude", text="Amount.") if request.turn else look
    run = stage.analyze()
    assert (run["total"], len(stage.requests("coder")), run.findings) == (TOTAL, 3, [])


def test_a_hand_drawn_chart_of_a_source_table_is_printed(stage):
    stage.team.scripts["Units"] += (
        "import matplotlib.pyplot as plt\n"
        'sales, (figure, axes) = kit.load("sales"), plt.subplots()\n'
        'axes.scatter(sales["Qty"], sales["Amount"])\n'
        'kit.chart("cloud", "sales", "Amount against quantity", figure=figure)\n'
    )
    stage.team.passages["units"] += "\n\n{{chart(cloud)}} Each order."
    run = stage.analyze()
    assert (run.findings, len(Document(run.report).inline_shapes)) == ([], 2)
    assert run.refresh(sales_frame().drop(columns="Date")).findings == []


def test_an_earlier_steps_assumption_has_a_value_and_an_error_has_the_coders_line_number(stage):
    stage.team.steps[2]["depends_on"] = [1]
    stage.team.scripts["Totals"] += 'kit.assume("pack", 4, "Units in a pack")'
    good = (
        'kit.record("units", kit.load("sales")["Qty"].sum() * kit.value("pack"), "Sum of Qty times {pack}")'
    )
    stage.team.checks["units"] = 'SELECT sum("Qty") * (SELECT value FROM pack) FROM sales'
    coder, stage.team.scripts["Units"] = stage.team.coder, good
    bad = call("write_and_execute", code='from nbagents import kit\n\nfirst = 1\nkit.value("pak")')
    stage.team.coder = lambda r: bad if "Count the units" in r.text and not r.turn else coder(r)
    assert stage.analyze()["units"] == 68
    [told] = [request.last for request in stage.requests("coder") if request.turn]
    assert "line 4, in <module>: kit.value" in told and "pack" in told


def test_an_ambiguous_column_counts_when_it_is_used_however_its_name_is_spelt(stage, tmp_path):
    sales_frame().assign(Due=["01/02/2025", "03/04/2025"] * 3).to_csv(tmp_path / "sales.csv", index=False)
    stage.team.scripts["Totals"] += '# Nothing here is about "Due".\n'
    assert stage.analyze(data="sales.csv").findings == []
    stage.team.scripts["Totals"] += 'last = sales[sales.columns[-1]]\nkit.note("Looked.")'
    assert kinds(stage.analyze(data="sales.csv")) == {"unsettled_reading"}


def test_scripts_and_checks_record_what_they_read(stage):
    stage.team.steps[2]["depends_on"] = [1, 2]
    stage.team.scripts["Units"] = (
        'name = "".join(reversed("ytQ"))\n'
        'big = kit.load("sales").sort_values("Date").merge(kit.value("by_region"), on="Region")\n'
        'kit.record("units", big[name].sum() * kit.parameter("scale"), "Sum of Qty")'
    )
    tables = {"sales": sales_frame(), "other": pd.DataFrame({"Qty": [1]})}
    run = stage.analyze(data={**tables, "scale": 1, "unread": 2})
    assert run.files.output(3).reads.model_dump() == {
        "tables": {"sales": ["Date", "Region", "Qty"]},
        "loaded": {"sales": ["Date", "Region", "Amount", "Qty"]},
        "kept": {"sales": []},
        "parameters": ["scale"],
        "results": ["by_region"],
        "files": [],
        "period": False,
    }
    assert run.ledger().entries["total"].verdict.uses == {"sales": ["Amount"]}

    # Step 3 was planned after step 1, and never read from it.
    (run.folder / "code" / "01_totals.py").write_text("raise ValueError")
    assert (run.refresh()["units"], "[?]" in run.text()) == (17, False)
    (run.folder / "code" / "02_regions.py").write_text("raise ValueError")
    with pytest.raises(nbagents.NbagentsError, match="No script ran, so nothing was changed"):
        run.refresh()


def test_the_validators_brief_cannot_hold_a_value():
    total = Calculation(name="total", definition="Sum of Amount", kind="number", value=TOTAL)
    rest = dict.fromkeys(["dialect", "about_the_backend", "tables", "parameters"], "")
    rest |= {"assumptions": [], "views_checked_already": []}
    assert str(TOTAL) not in repr(ValidatorBrief(results_to_check=[Definition.of(total)], **rest))
    for smuggled in (total, total.model_dump()):
        with pytest.raises(ValidationError):
            ValidatorBrief(results_to_check=[smuggled], **rest)


def test_a_refresh_in_another_language_never_mixes_two(stage):
    written = stage.analyze().refresh(language="de")
    assert (written.state.language, written.findings) == ("en_DE", [])
    assert "Sales came to 13.580" in docx_text(written.report) and "Evidence" in docx_text(written.report)

    standard = nbagents.analyze(data={"sales": sales_frame()}).refresh(language="fr")
    direct = nbagents.analyze(data={"sales": sales_frame()}, language="fr")
    assert (docx_text(standard.report), standard.findings) == (docx_text(direct.report), [])
