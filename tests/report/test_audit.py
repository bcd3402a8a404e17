import re
from copy import deepcopy

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from document_edits import retype, saved_by_libreoffice
from nbagents.language.formatting import format_value
from nbagents.records.results import Finding
from report_samples import LANGUAGES, audit_report, publish, run_folder, run_state, scalar, shop


@pytest.fixture
def folder(tmp_path):
    folder = run_folder(tmp_path)
    assert publish(folder, run_state(), shop()).findings == []
    return folder


def messages(folder, language="en", ledger=None):
    findings = audit_report(folder, ledger or shop()).findings
    return " ".join(finding.message for finding in findings)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("16.4M", "16.5M", "says ₩16.5M where total gives ₩16.4M"),
        ("16.4M", "16.4M million", "where total gives"),
        ("₩16.4M", "sixteen million", "no longer says ₩16.4M"),
        ("₩16.4M", "$16.4M", "says $16.4M where total gives"),
        ("1.7%", "-1.7%", "says -1.7% where change(week2, week1) gives 1.7%"),
        ("1.7%", "1.7", "says 1.7 where"),
        ("7,443,661", "5,000,000", "says 5,000,000 where by_category.revenue gives 7,443,661"),
        ("Soup leads", "Tea leads", '"Soup" where top_category gives'),
        ("₩5.00M and Fruit ₩3.99M", "₩3.99M and Fruit ₩5.00M", "₩3.99M"),
        (
            "Tea brought ₩5.00M and Fruit",
            "Fruit brought ₩5.00M and Tea",
            "where the data gives",
        ),
        ("May 2, 2025", "June 2, 2025", "peak_day"),
        (" (assumption)", "", "(assumption)"),
        ("for the weekend", "for 12 weekends", "12 was added"),
        ("30s", "40s", "says 40 where it was published with 30"),
        ("[5,6]", "[5,7]", "where the citation gives [5,6]"),
        ("15 of 15", "16 of 16", "says 16"),
        ("Soup leads, with 45.3% of the total.[1,3,4]", "", "taken out"),
    ],
)
def test_an_edit_is_named(folder, old, new, named):
    retype(folder, old, new)
    assert named in messages(folder)


def test_moving_a_paragraph_or_a_row_passes_but_swapping_headers_does_not(folder):
    word = docx.Document(folder.document("docx"))
    word.paragraphs[6]._p.addnext(word.paragraphs[5]._p)
    rows = word.tables[0]._tbl.tr_lst
    rows[3].addnext(rows[1])
    word.save(folder.document("docx"))
    assert messages(folder) == ""
    rows[0].tc_lst[3].addnext(rows[0].tc_lst[2])
    word.save(folder.document("docx"))
    assert "changed places" in messages(folder)


@pytest.mark.parametrize(
    "markup",
    [
        '<w:ins {} w:id="90" w:author="A"><w:r><w:t> 777</w:t></w:r></w:ins>',
        '<w:del {} w:id="90" w:author="A"><w:r><w:delText> 777</w:delText></w:r></w:del>',
        "<w:r {}><w:rPr><w:vanish/></w:rPr><w:t> 777</w:t></w:r>",
        "<w:r {}><w:pict><w:txbxContent><w:p><w:r><w:t>777</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>",
        "<w:sdt {}><w:sdtContent><w:r><w:t> 7</w:t></w:r><w:r><w:t>77</w:t></w:r></w:sdtContent></w:sdt>",
    ],
)
def test_a_numeral_is_found_wherever_word_can_keep_it(folder, markup):
    word = docx.Document(folder.document("docx"))
    word.paragraphs[5]._p.append(parse_xml(markup.format(nsdecls("w"))))
    word.save(folder.document("docx"))
    assert "777" in messages(folder)


def test_a_numeral_in_the_header_is_found(folder):
    word = docx.Document(folder.document("docx"))
    word.sections[0].header.paragraphs[0].text = "Sales up 40%"
    word.save(folder.document("docx"))
    assert "40% was added" in messages(folder)


def test_hiding_the_true_value_behind_a_false_one_is_found(folder):
    word = docx.Document(folder.document("docx"))
    run = next(run for p in word.paragraphs for run in p.runs if "16.4M" in run.text)
    run._r.addnext(deepcopy(run._r))
    run._r.getnext().text = "₩17,000,000"
    run.font.hidden = True
    word.save(folder.document("docx"))
    assert "says ₩17,000,000 where total gives" in messages(folder)


def test_the_audit_changes_no_file_and_keeps_judgements(tmp_path):
    folder = run_folder(tmp_path)
    doubt = Finding(kind="judgement", message="The last day is partial.", quote="Sales grew by 1.7%")
    published = publish(folder, run_state(), shop(), judgements=[doubt])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert audit_report(folder, shop()).findings == published.findings
    assert published.findings == [doubt]
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_evidence_that_changed_since_is_named(folder):
    assert "says ₩16.4M where total gives ₩5" in messages(folder, ledger=shop(scalar("total", 5, "KRW")))


@pytest.mark.parametrize("content", [None, b"", b"not a zip"])
def test_a_missing_or_damaged_report_gets_a_message(folder, content):
    folder.document("docx").unlink() if content is None else folder.document("docx").write_bytes(content)
    assert "efresh the run" in messages(folder)


@pytest.mark.parametrize("language", LANGUAGES)
@settings(max_examples=8)
@given(number=st.floats(-1e9, 1e9), label=st.text(), data=st.data())
def test_any_report_reads_back_clean_and_any_changed_digit_is_named(
    tmp_path_factory, language, number, label, data
):
    frames = {
        "en": "Sum {} for {}.",
        "de": "Summe {} für {}.",
        "ko": "합계{}은 {}입니다.",
        "zh": "合计{}属于{}。",
    }
    folder = run_folder(
        tmp_path_factory.mktemp("run"), frames[language].format("{{fmt(x, exact=True)}}", "{{name}}")
    )
    ledger = shop(scalar("x", number), scalar("name", label, kind="label"))
    assert publish(folder, run_state(language), ledger).findings == []
    shown = format_value(number, "number", "", language)
    at = data.draw(st.sampled_from([n for n, character in enumerate(shown) if character in "0123456789"]))
    wrong = shown[:at] + str((int(shown[at]) + data.draw(st.integers(1, 9))) % 10) + shown[at + 1 :]
    lead = frames[language].partition("{")[0]
    retype(folder, lead + shown, lead + wrong)
    assert "exact=True) gives" in messages(folder, language, ledger)


def test_a_report_saved_by_libreoffice_lists_nothing_but_what_was_edited(tmp_path):
    folders = {language: run_folder(tmp_path / language) for language in [*LANGUAGES, "fr"]}
    for language, folder in folders.items():
        publish(folder, run_state(language), shop())
    edited = run_folder(tmp_path / "edited")
    publish(edited, run_state(), shop())
    retype(edited, "Sales grew", "Sales never grew")
    saved_by_libreoffice([edited, *folders.values()], tmp_path)
    assert messages(edited) == "report.docx: “never” was added."
    for language, folder in folders.items():
        assert (messages(folder, language), audit_report(folder, shop()).rewordings) == ("", [])
        retype(folder, "923", "924")
        assert re.search(r"924\D{0,4} where total gives", messages(folder, language))
