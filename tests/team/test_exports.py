"""Exporting a run, and what becomes of the files as the run is edited, refreshed and revised."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import docx
import pptx
import pytest
from click.testing import CliRunner

import nbagents
from document_edits import retype
from nbagents import api
from nbagents.cli import main
from nbagents.errors import InputError, RunInUse
from nbagents.events import Notice, RunUI
from nbagents.records.exports import FORMATS
from nbagents.report.renderers import RENDERERS
from nbagents.settings import Settings
from report_reading import files_of
from saved_text import saved_text
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, role_of, sales_frame, section
from slide_samples import company_template

FORMAT_1 = Path(__file__).resolve().parents[1] / "fixtures" / "format-1"
ROUTES = {
    "Now as slides": {"kind": "export", "files": ["pptx"]},
    "The report as a PDF": {"kind": "export_report", "files": ["pdf"]},
    "Now in Keynote": {"kind": "export", "other_file": "Keynote"},
    "Folien, bitte": {"kind": "export", "files": ["pptx"], "other_file": "Keynote"},
    "Which one, in Excel?": {"kind": "question", "text": "Most units", "files": ["xlsx"]},
}


class Team(ScriptedTeam):
    def __init__(self):
        super().__init__()
        del self.steps[1:]
        self.scripts["Most units"] = self.scripts["Answer"]

    def coordinator(self, request):
        asked = section(request, "Request").rpartition("Now: ")[2].strip()
        return call("route", **ROUTES[asked]) if asked in ROUTES else super().coordinator(request)

    def planner(self, request):
        if "as a PDF" in section(request, "Request") and not section(request, "Steps done"):
            return call("submit_plan", steps=self.steps, files=["pdf"])
        return super().planner(request)


@pytest.fixture(scope="module")
def model():
    with ScriptedServer(Team()) as server:
        yield server


@pytest.fixture(scope="module")
def original(model, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs")
    return nbagents.analyze("Where can we grow?", {"sales": sales_frame()}, api_base=model.api_base, out=out)


@pytest.fixture
def run(original, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NBAGENTS_API_BASE", model.api_base)
    return nbagents.Run(shutil.copytree(original.folder, tmp_path / "insights" / "first"))


def command(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def names(paths):
    return sorted(Path(path).name for path in paths)


def edit_slides(path, old, new):
    deck = pptx.Presentation(path)
    text = next(t for slide in deck.slides for t in slide.element.xpath(".//a:t") if old in t.text)
    text.text = text.text.replace(old, new)
    deck.save(path)


def double_the_total(run):
    [script] = run.folder.glob("code/01*")
    script.write_text(script.read_text().replace(".sum()", ".sum() * 2"))


def test_a_git_clone_is_exported_as_it_was_delivered(run):
    (run.folder / "data").rename("elsewhere")
    assert command("export", run.folder, "--to", "pdf").exit_code == 3
    text = saved_text(run.export("pdf", clean=True))
    assert "13,580" in text and "The data is not with this copy" in text
    Path("elsewhere").rename(run.folder / "data")
    assert run.audit().findings == [] and "13,580" in saved_text(run.folder / "report.pdf")

    double_the_total(run)
    shutil.rmtree(run.folder / "data")
    with pytest.raises(InputError, match="--data"):
        run.export("pdf")


def test_the_command_needs_no_model(run):
    word = run.report.read_bytes()
    words = ["export", run.folder, "--to", "pptx", "--to", "PDF", "--json"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "nbagents", *words],
        capture_output=True,
        text=True,
        env=os.environ | {"NBAGENTS_API_BASE": ""},
    )
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["model_calls"], summary["audit"]) == (0, 0, "pass")
    assert summary["files"] == [str(run.folder / "report.pptx"), str(run.folder / "report.pdf")]
    assert " litellm\n" not in done.stderr and run.report.read_bytes() == word
    assert "Exported: insights/first/report.pdf" in repr(run) and "report.pptx</a>" in run._repr_html_()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["export", "insights/first", "--to", "csv"], "can't write csv. It writes docx"),
        (["export", "insights/first"], "Name a format with --to"),
        (["run", "Grow?", "--follow", "insights/first", "--to", "odp"], "can't write odp"),
        (["run", "Grow?", "--follow", "insights/first", "--template", "bad.potx"], "Can't read the template"),
        (["refresh", "insights/first", "--template", "a.potx", "--template", "b.pptx"], "one for slides"),
    ],
)
def test_bad_options_are_refused_before_any_work(run, model, tmp_path, words, message):
    Path("bad.potx").write_text("Not a deck")
    before, calls = files_of(tmp_path), len(model.requests)
    done = command(*words)
    assert done.exit_code == 2 and message in done.output
    assert (files_of(tmp_path), len(model.requests)) == (before, calls)


def test_an_export_is_whole_or_leaves_no_trace(run, monkeypatch):
    before = files_of(run.folder)
    with run.files.locked(), pytest.raises(RunInUse):
        run.export("xlsx")
    monkeypatch.setattr(RENDERERS["pdf"], "render", lambda *_: Path("/nowhere/font").read_bytes())
    done = command("export", run.folder, "--to", "xlsx", "--to", "pdf")
    assert done.exit_code == 1 and "Nothing was changed" in done.output and files_of(run.folder) == before


def test_an_audit_names_the_file_and_an_edited_one_is_kept(run):
    deck, clean = run.export("pptx"), run.export("docx", clean=True)
    edit_slides(deck, "13,580", "15,380")
    word = docx.Document(run.folder / "evidence.docx")
    word.add_paragraph("Sales were 99 EUR.")
    word.save(run.folder / "evidence.docx")
    clean.write_text("Cut short")
    messages = [finding.message for finding in run.audit().findings]
    files = ("report.pptx", "evidence.docx", "report.clean.docx")
    assert {next(name for name in files if name in message) for message in messages} == set(files)

    for path in (clean, run.folder / "evidence.docx"):
        path.unlink()
    with pytest.warns(UserWarning, match=r"earlier/report\.1\.pptx"):
        run.export("pptx")
    assert "15,380" in saved_text(run.folder / "earlier" / "report.1.pptx")
    assert (run.audit().findings, run.exports) == ([], [deck])


def test_words_changed_in_word_stay_there_and_a_clean_copy_warns_of_them(run):
    retype(run.files, "Sales came to", "Sales collapsed to")
    edited = run.report.read_bytes()
    done = command("export", run.folder, "--to", "pdf", "--clean")
    assert done.exit_code == 3 and "changed in report.docx are not in this export" in done.output
    text = saved_text(run.folder / "report.clean.pdf")
    assert "Needs review" in text and "collapsed" not in text and run.report.read_bytes() == edited
    assert run.audit().faulty_files == ["report.docx"]

    assert command("export", run.folder, "--to", "docx", "--to", "docx").exit_code == 0
    assert (run.folder / "earlier" / "report.1.docx").read_bytes() == edited
    assert command("export", run.folder, "--to", "pdf", "--clean").exit_code == 0
    assert "Needs review" not in saved_text(run.folder / "report.clean.pdf")


def test_clean_copies_gain_the_warning_when_a_refresh_needs_review(run):
    assert command("export", run.folder, "--to", ",".join(FORMATS), "--clean").exit_code == 0
    copies = [run.folder / f"report.clean.{suffix}" for suffix in FORMATS]
    for text in map(saved_text, copies):
        assert "[1]" not in text and "Where can we grow?" not in text and "Needs review" not in text
    assert "Sum of Amount" in saved_text(run.folder / "evidence.docx")

    double_the_total(run)
    with pytest.raises(InputError, match=r"deepinsight refresh insights/first --to pdf --clean"):
        run.export("pdf", clean=True)
    run.refresh()
    for text in map(saved_text, copies):
        assert "Needs review" in text and "27,160" not in text
    assert run.audit().faulty_files == []


def test_exports_follow_new_data_and_a_revision_but_not_a_question(run):
    run.export("pptx")
    run.export("xlsx").unlink()
    fresh = run.refresh(sales_frame().replace(1200, 2200), to="pdf")
    assert names(fresh.summary()["files"]) == ["report.pdf", "report.pptx"]
    assert all("14,580" in saved_text(path) for path in fresh.exports)

    answer = nbagents.analyze("Which region?", follow=run)
    assert not list(answer.folder.glob("*.pptx"))
    revised = nbagents.analyze("Please add a section", follow=answer)
    assert names(revised.exports) == ["report.pptx"] and "6 orders" in saved_text(revised.exports[0])
    assert [each.audit().findings for each in (run, fresh, revised)] == [[], [], []]


def test_a_renderer_that_fails_costs_a_refresh_only_its_file(run, monkeypatch):
    def no_font(*_):
        raise InputError("Install a font.")

    paper = run.export("pdf")
    text = run.folder / "report.md"
    text.write_text(text.read_text().replace("Sales came to", "We took"))
    with monkeypatch.context() as patch:
        patch.setattr(RENDERERS["pdf"], "render", no_font)
        summary = run.refresh().summary()
    assert (summary["audit"], summary["warnings"]) == ("pass", ["report.pdf is missing. Install a font."])
    assert not paper.exists() and "We took" in saved_text(run.report)
    assert run.refresh().exports == [paper] and "We took" in saved_text(paper)


def test_a_new_template_reaches_every_file_of_its_format(run, tmp_path):
    clean = run.export("pptx", clean=True)
    run.export("pptx", template=company_template(tmp_path / "company.potx"))
    assert pptx.Presentation(clean).slide_layouts[0].name.startswith("Vorlage")

    letter = docx.Document()
    letter.sections[0].header.paragraphs[0].text = "Acme, since 1921"
    letter.save("letter.docx")
    run.export("docx", clean=True, template="letter.docx")
    assert "1921" in docx.Document(run.report).sections[0].header.paragraphs[0].text
    assert run.audit().findings == []

    retype(run.files, "Sales came to", "Sales rose to")
    docx.Document().save("plain.docx")
    with pytest.raises(InputError, match="you have edited it"):
        run.export("docx", clean=True, template="plain.docx")


@pytest.mark.parametrize("suffix", ["pptx", "docx"])
def test_a_run_of_format_1_is_exported_and_still_passes(tmp_path, suffix):
    old = nbagents.Run(shutil.copytree(FORMAT_1 / "scripted", tmp_path / "old"))
    assert command("export", old.folder, "--to", suffix).exit_code == 0
    assert "13,580" in saved_text(old.folder / f"report.{suffix}") and old.audit().findings == []


def test_a_follow_up_for_files_only_exports_and_is_paid_for_once(run, model):
    before = len(model.requests)
    for calls in (1, 0):
        summary = json.loads(command("run", "Now as slides", "--follow", run.folder, "--json").stdout)
        assert (summary["run"], summary["model_calls"]) == (str(run.folder), calls)
        assert names(summary["files"]) == ["report.pptx"]
    refused = command("run", "Now in Keynote", "--follow", run.folder, "--json")
    assert refused.exit_code == 2 and "can't write Keynote" in json.loads(refused.stdout)["error"]
    assert list(map(role_of, model.requests[before:])) == ["coordinator"] * 2
    assert names(run.folder.parent.iterdir()) == ["first"] and run.audit().findings == []


def test_a_follow_up_for_files_can_be_resumed_if_the_run_was_in_use(run, model):
    settings = Settings.load()
    follow_up = api.open_run("Now as slides", None, settings, previous=run)
    with run.files.locked(), pytest.raises(RunInUse):
        api.carry_out(follow_up, settings, RunUI())
    before = len(model.requests)
    assert names(nbagents.resume(follow_up).exports) == ["report.pptx"]
    assert (len(model.requests), names(run.folder.parent.iterdir())) == (before, ["first"])


def test_an_answer_is_exported_under_its_own_name(run):
    answer = nbagents.analyze("Which one, in Excel?", follow=run)
    assert names(answer.exports) == ["answer.xlsx"] and "North" in saved_text(answer.exports[0])
    for suffix in FORMATS:
        text = saved_text(answer.export(suffix))
        assert "Most units" in text and "North" in text
    assert answer.report is None and answer.audit().findings == []
    assert nbagents.analyze("The report as a PDF", follow=answer).exports == [run.folder / "report.pdf"]


def test_a_request_gets_its_files_and_hears_first_of_one_that_cannot_be(run):
    class Listens(RunUI):
        notices = ()

        def notify(self, event):
            self.notices += (event.text,) if isinstance(event, Notice) else ()

    waiting = nbagents.analyze("Folien, bitte", {"sales": sales_frame()}, ui=(ui := Listens()))
    assert waiting.status == "waiting" and "can't write Keynote" in ui.notices[0]
    summary = nbagents.resume(waiting, to="xlsx").summary()
    assert names(summary["files"]) == ["report.pptx", "report.xlsx"] and summary["warnings"] == [*ui.notices]

    planned = nbagents.analyze("Grow, as a PDF", {"sales": sales_frame()}, mode="report")
    assert names(planned.exports) == ["report.pdf"]


def test_asking_again_with_another_format_is_free(run, model):
    settings, calls = Settings.load(to="xlsx"), len(model.requests)
    again = api.open_run("Where can we grow?", {"sales": sales_frame()}, settings, reusable=[run])
    assert api.carry_out(again, settings, RunUI()).exports == [run.folder / "report.xlsx"]
    assert len(model.requests) == calls
