"""Documents of an earlier layout are audited against the evidence, whatever today's looks like."""

import shutil
import zipfile
from pathlib import Path

import docx
import pytest

import nbagents
from nbagents.language.units import Unit
from nbagents.language.values import Value
from nbagents.report import verdict
from nbagents.report.earlier.true_prints import TruePrints
from report_samples import audit_report, publish, run_folder, run_state, shop

FORMAT_1 = Path(__file__).resolve().parents[1] / "fixtures" / "format-1"


def edit(path, old, new):
    if path.suffix == ".html":
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), "utf-8")
        return
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in parts["word/document.xml"]
    parts["word/document.xml"] = parts["word/document.xml"].replace(old.encode(), new.encode(), 1)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("suffixes", [["docx"], ["html"], ["docx", "html"]])
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("scripted", "13,580", "13,850"),
        ("scripted", "7,150\xa0EUR", "7,150\xa0USD"),
        ("scripted", "6 of 6", "7 of 7"),
        ("scripted", "(6 rows)", "(60 rows)"),
        ("scripted", "Rows: 3", "Rows: 4"),
        ("scripted", ">10%<", ">15%<"),
        ("standard", ">5.60<", ">7.00<"),
    ],
)
def test_an_altered_figure_is_named_in_the_files_that_have_it(tmp_path, name, old, new, suffixes):
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / name)
    for suffix in suffixes:
        edit(folder / f"report.{suffix}", old, new)
    altered = [each for each in nbagents.Run(folder).audit().findings if each.kind == "altered"]
    assert any(new.strip("<>").replace("\xa0", " ") in each.quote for each in altered)
    if len(suffixes) == 1:
        assert {each.message.startswith("report.html") for each in altered} == {suffixes == ["html"]}


@pytest.mark.parametrize(
    ("text", "cell", "language", "is_true"),
    [
        ("1,235 EUR", 1234.5, "en", True),
        ("1.234,50 EUR", 1234.5, "de", True),
        ("1,234.6 EUR", 1234.5, "en", False),
        ("1,235 million EUR", 1234.5, "en", False),
        ("1,235", -1234.5, "en", False),
        ("−1.2×10⁻⁵", -0.0000123, "en", True),
        ("<0.01", 0.002, "en", True),
        ("<500", 3, "en", False),
        ("0", 0.3, "en", False),
    ],
)
def test_a_print_is_true_at_its_own_precision(text, cell, language, is_true):
    assert TruePrints(language).is_true(text, Value(cell, "number", Unit.of("EUR"))) is is_true


def test_after_the_next_change_of_look_an_intact_page_vouches_for_the_word_file(tmp_path, monkeypatch):
    folder = run_folder(tmp_path)
    publish(folder, run_state(), shop())
    monkeypatch.setattr(verdict, "LAYOUT", verdict.LAYOUT + 1)
    monkeypatch.setattr(verdict.ReportFrame, "blocks", [])
    assert audit_report(folder, shop()).findings == []
    edit(folder.document("docx"), ">336<", ">363<")
    [finding] = audit_report(folder, shop()).findings
    assert finding.kind == "altered" and "363" in finding.message


def test_updating_the_contents_in_word_lists_nothing(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "scripted", tmp_path / "run")
    word = docx.Document(folder / "report.docx")
    next(p for p in word.paragraphs if p.style.name == "toc 1").insert_paragraph_before("Summary")
    word.save(folder / "report.docx")
    audit = nbagents.Run(folder).audit()
    assert (audit.findings, audit.rewordings) == ([], [])
