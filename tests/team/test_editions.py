"""What changed, through whole runs: in `run.changes`, the documents, the card and the audit."""

import shutil

import numpy as np
import pandas as pd
import pytest
from docx import Document

import nbagents
from nbagents import api
from nbagents.events import RunUI
from nbagents.settings import Settings
from report_reading import docx_text
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam, sales_frame

TOTAL = "Sum of Amount: €13,580 → €20,480 (+50.8%)"
LEADER = "Sum of Amount by Region: West now leads; it was North."


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    """A report, and its refresh on data in which West has overtaken North."""
    out = tmp_path_factory.mktemp("months")
    with ScriptedServer(ScriptedTeam()) as server:
        may = nbagents.analyze(
            "Where can we grow?", {"sales": sales_frame()}, api_base=server.api_base, out=out
        )
    return may, may.refresh(sales_frame().replace(2100, 9000))


def copy_of(run, tmp_path):
    return nbagents.Run(shutil.copytree(run.folder, tmp_path / run.folder.name))


def lower_the_total(run):
    """As editing the step's cell does, with its check to match."""
    check = run.folder / "checks" / "01" / "total.sql"
    check.write_text('SELECT sum("Amount") - 1000 FROM sales')
    cell = run.cells()[0]
    code = cell.code.replace(".sum()", ".sum() - 1000")
    api.rerun_script(cell.path, code, Settings(), RunUI(), based_on=api.script_digest(cell.code))


def test_a_refresh_says_what_a_reader_would_want_to_know_everywhere(months):
    may, june = months
    assert june.changes == [TOTAL, "Sum of Amount by Region (West): €2,100 → €9,000 (+328.6%)", LEADER]
    assert june.summary()["changes"] == june.changes and f"- {TOTAL}" in repr(june)
    text = docx_text(june.report)
    assert text.index("What changed") < text.index("€13,580\n€20,480\n+50.8%") < text.index("Evidence")
    assert LEADER in text and LEADER in june.report_page.read_text() and LEADER in june._repr_html_()
    assert "What changed" not in docx_text(may.report) + repr(may) and june.audit().findings == []


@pytest.mark.parametrize(
    ("old", "new"), [("13,580", "18,530"), ("+50.8%", "-50.8%"), ("it was North", "it was South")]
)
def test_an_audit_catches_an_edit_of_the_section(months, tmp_path, old, new):
    run = copy_of(months[1], tmp_path)
    word = Document(run.report)
    [text] = [t for t in word.element.body.xpath(".//w:t") if old in (t.text or "")]
    text.text = text.text.replace(old, new)
    word.save(run.report)
    assert run.audit().outcome == "needs_review"


def test_an_edited_total_is_listed_and_the_report_is_still_set_against_last_months(months, tmp_path):
    run = copy_of(months[1], tmp_path)
    assert run.refresh().changes == [] and "Nothing changed" in repr(run)
    assert "€13,580\n€20,480" in docx_text(run.report)

    lower_the_total(run)
    assert run.refresh().changes == ["Sum of Amount: €20,480 → €19,480 (−4.9%)"]
    text = docx_text(run.report)
    assert "€13,580\n€19,480\n+43.4%" in text and "20,480" not in text and run.audit().findings == []


def orders(dear_region):
    random = np.random.default_rng(1)
    region = random.choice(["North", "South", "West"], 600)
    amount = random.integers(10, 100, 600) * np.where(region == dear_region, 3, 1)
    return pd.DataFrame({"Region": region, "Amount": amount, "Qty": random.integers(1, 5, 600)})


def test_the_standard_analysis_names_its_figures_as_its_text_does(tmp_path):
    first = nbagents.analyze("", {"sales": orders("North")}, out=tmp_path, yes=True)
    lines = first.refresh(orders("West")).changes
    then, now = (orders(region)["Amount"].sum() for region in ("North", "West"))
    assert lines[0].startswith(f"Total Amount: {then:,} → {now:,} (")
    assert "Total Amount for each Region: West now leads; it was North." in lines
    assert [line.partition(":")[0] for line in lines if "finding" in line] == ["New finding"]


def test_new_data_is_searched_again_and_a_finding_that_the_text_lacks_is_named(stage):
    changes = stage.analyze(data={"sales": orders("North")}).refresh(orders("West")).changes
    [new] = [line for line in changes if line.startswith("New finding, which the text doesn't cover")]
    [gone] = [line for line in changes if line.startswith("No longer found")]
    assert "West" in new and "North" in gone and not any(map(str.isdigit, new + gone))
