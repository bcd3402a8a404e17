"""The audit shows every change of words in a saved document, and stops those that bear on a result."""

import shutil
from copy import deepcopy

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from document_edits import opened, paragraph_with, retype
from nbagents.report.composing import compose
from nbagents.report.expected_text import expected_passages
from nbagents.report.framing import ReportFrame
from nbagents.report.passages import words_in
from nbagents.report.read_back import ReadBack
from nbagents.workspace.folder import RunFolder
from report_samples import REPORT, audit_report, publish, run_folder, run_state, shop

TEXTS = {
    "en": REPORT + "\n## Weeks\n\nSales were up {{rate1}} on the first week {{check(week2 > week1)}}. "
    'The team\'s "plan" is simple - we keep the shop open.\n\n| Kind | Total |\n|-|-|\n| All | {{gap}} |\n',
    "fr": "# Bilan\n\n## Synthèse\n\nLes ventes sont en hausse de {{rate1}} sur la première semaine "
    "{{check(week2 > week1)}}. L'écart est de {{gap}} : c'est \"le seuil\".\n\n"
    "| Type | Total |\n|-|-|\n| Tout | {{total}} |\n",
    "ko": "# 보고서\n\n## 요약\n\n매출은 첫째 주보다 {{rate1}} 증가했습니다 {{check(week2 > week1)}}.\n\n"
    "| 구분 | 합계 |\n|-|-|\n| 전체 | {{total}} |\n",
    "ja": "# 報告\n\n## 要約\n\n売上は{{rate1}}増加しました{{check(week2 > week1)}}。差は{{gap}}です。\n",
}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folders = {language: run_folder(tmp_path_factory.mktemp("run"), text) for language, text in TEXTS.items()}
    for language, folder in folders.items():
        assert publish(folder, run_state(language), shop()).findings == []
    return folders


@pytest.fixture
def copy_of(published, tmp_path):
    return lambda language: RunFolder(shutil.copytree(published[language].path, tmp_path / language))


@pytest.fixture
def folder(copy_of):
    return copy_of("en")


def listed(folder):
    return [(each.old, each.new, each.status) for each in audit_report(folder, shop()).rewordings]


@pytest.mark.parametrize(
    ("language", "old", "new", "change"),
    [
        ("en", "up 41.4%", "down 41.4%", ("up", "down")),
        ("en", "the first week", "the last week", ("first", "last")),
        ("en", "Total", "Average", ("Total", "Average")),
        ("en", "were up", "were not up", ("", "not")),
        ("en", "Next steps", "Done already", ("Next steps", "Done already")),
        ("en", "can grow", "can't grow", ("", "'t")),
        ("en", "Revenue by category", "Profit by category", ("Revenue", "Profit")),
        ("en", "First", "Last", ("First", "Last")),
        ("en", "Definition of gap", "Half of gap", ("Definition", "Half")),
        ("en", "month/day", "day/day", ("month", "day")),
        ("en", "prefer", "avoid", ("prefer", "avoid")),
        ("en", "the weekend", "Monday", ("the weekend", "Monday")),
        ("en", "Stock the range", "Stock the Soup", ("range", "Soup")),
        ("en", "Stock the range", "Stock the doubled range", ("", "doubled")),
        (
            "en",
            "the weekend.",
            "the weekend, since the shop is failing.",
            ("", ", since the shop is failing"),
        ),
        ("fr", "en hausse", "en baisse", ("hausse", "baisse")),
        ("fr", "première", "dernière", ("première", "dernière")),
        ("fr", "Total", "Moyenne", ("Total", "Moyenne")),
        ("fr", "sont en", "sont pas en", ("", "pas")),
        ("ko", "증가했습니다", "감소했습니다", ("증가했습니다", "감소했습니다")),
        ("ko", "첫째", "마지막", ("첫째", "마지막")),
        ("ko", "합계", "평균", ("합계", "평균")),
        ("ko", "증가했습니다", "안 증가했습니다", ("", "안")),
        ("ja", "増加", "減少", ("増加", "減少")),
    ],
)
def test_a_change_of_meaning_is_named_and_needs_review(copy_of, language, old, new, change):
    retype(folder := copy_of(language), old, new)
    verdict = audit_report(folder, shop())
    [rewording], [finding] = verdict.rewordings, verdict.findings
    assert rewording.changes() == [change]
    assert (finding.kind, finding.quote, verdict.exit_status) == ("reworded", rewording.new, 3)
    assert change[1] in finding.message


@pytest.mark.parametrize("new", ["Stock our range for the weekend.", ""])
def test_a_plain_sentence_that_is_touched_up_or_cut_is_listed_and_passes(folder, new):
    retype(folder, old := "Stock the range for the weekend.", new)
    assert listed(folder) == [(old, new, "no_result")]
    assert audit_report(folder, shop()).outcome == "pass"


def test_an_added_sentence_needs_review_whatever_it_says(folder):
    retype(folder, "Stock the range", "Business is booming. Stock the range")
    assert listed(folder) == [("", "Business is booming.", "needs_review")]


def test_an_altered_number_is_listed_too_but_found_once(folder):
    retype(folder, "were up 41.4%", "were down 14.4%")
    verdict = audit_report(folder, shop())
    assert (
        [each.status for each in verdict.rewordings]
        == [each.kind for each in verdict.findings]
        == ["altered"]
    )


def test_a_word_that_code_printed_counts_as_altered(tmp_path):
    folder = run_folder(tmp_path, "Sales {{direction(week2, week1)}} by {{change(week2, week1)}}.")
    publish(folder, run_state(), shop())
    retype(folder, "rose", "fell")
    assert [status for _, _, status in listed(folder)] == ["altered"]


def test_split_merged_and_neighbouring_sentences_pair_with_their_own(folder):
    retype(folder, "M from 836 orders.", "M. That took 836 orders.")
    retype(folder, "Soup leads, with", "Soup is ahead, with")
    retype(folder, "M.[4] Customers", "M,[4] and customers")
    assert [(old[:12], new, status) for old, new, status in listed(folder)] == [
        ("Sales came t", "Sales came to ₩16.4M. That took 836 orders.[1,2]", "needs_review"),
        ("Soup leads, ", "Soup is ahead, with 45.3% of the total.[1,3,4]", "needs_review"),
        (
            "Tea brought ",
            "Tea brought ₩5.00M and Fruit ₩3.99M,[4] and customers in their 30s prefer the 500ml size.",
            "needs_review",
        ),
    ]


def test_tracked_changes_and_struck_out_words_read_as_made(folder):
    who = f'{nsdecls("w")} w:id="90" w:author="A"'
    with opened(folder) as word:
        paragraph = paragraph_with(word, "Stock the range")
        paragraph.clear_content()
        paragraph.append(parse_xml(f"<w:del {who}><w:r><w:delText>Stock</w:delText></w:r></w:del>"))
        paragraph.append(parse_xml(f"<w:ins {who}><w:r><w:t>Drop</w:t></w:r></w:ins>"))
        paragraph.add_r().text = " the range for the weekend."
        next(run for p in word.paragraphs for run in p.runs if run.text == " orders.").font.strike = True
    changes = [change for each in audit_report(folder, shop()).rewordings for change in each.changes()]
    assert changes == [("orders.", ""), ("Stock", "Drop")]


def test_typography_and_breaks_list_nothing(copy_of):
    english, french = copy_of("en"), copy_of("fr")
    retype(english, 'team\'s "plan" is simple - we', "team’s  “plan”\xa0is simple – we")
    with opened(english) as word:
        second = deepcopy(first := paragraph_with(word, "Stock the range"))
        first.addnext(second)
        first.r_lst[0].text, second.r_lst[0].text = "Stock the range", "for the weekend."
    retype(french, '400 k ₩ : c\'est "le seuil"', "400 k ₩\u202f: c’est «\xa0le seuil\xa0»")
    assert listed(english) == listed(french) == []


def test_a_whole_section_may_move(folder):
    with opened(folder) as word:
        body = list(word.element.body)
        categories, steps, weeks = (
            body.index(paragraph_with(word, h)) for h in ("Categories", "Next s", "Weeks")
        )
        for block in body[steps:weeks]:
            body[categories].addprevious(block)
    assert listed(folder) == []


def test_a_bullet_or_a_row_under_something_else_is_named(folder):
    with opened(folder) as word:
        paragraph_with(word, "Tea brought").addnext(paragraph_with(word, "Stock the range"))
        word.tables[2]._tbl.append(word.tables[1]._tbl.tr_lst[1])
    verdict = audit_report(folder, shop())
    assert [(each.new, each.was_under, each.under) for each in verdict.rewordings] == [
        ("Stock the range for the weekend.", "Next steps", "Categories"),
        (
            "First │ ₩8,146,720",
            "Next steps › Table 2. › Week │ Sales",
            "Weeks › Table 3[7] › Kind │ Total",
        ),
    ]
    assert [finding.kind for finding in verdict.findings] == ["reworded"] * 2


def test_swapped_headings_are_named(folder):
    retype(folder, "Next steps", "Parked")
    retype(folder, "Categories", "Next steps")
    retype(folder, "Parked", "Categories")
    assert listed(folder) == [
        ("Categories", "Next steps", "needs_review"),
        ("Next steps", "Categories", "needs_review"),
    ]


def test_the_words_of_one_caption_under_another_number_are_named(folder):
    retype(folder, "The two weeks.[5,6]", "")
    retype(folder, "Figure 1. ", "Figure 1. The two weeks.[5,6] ")
    [moved] = audit_report(folder, shop()).rewordings
    assert (moved.new, moved.under, moved.status) == (
        "The two weeks.[5,6]",
        "Categories › Figure 1.",
        "needs_review",
    )


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("were up", "were down", ("up", "down")),
        (" grew by", " <s>grew</s> by", ("grew", "")),
        ("<p>Definition of gap", "<p>Half of gap", ("Definition", "Half")),
        ("<main>", "<p>All is well</p><main>", ("", "All is well")),
    ],
)
def test_the_page_is_read_too(folder, old, new, change):
    page = folder.document("html")
    page.write_text(page.read_text("utf-8").replace(old, new), "utf-8")
    [rewording] = audit_report(folder, shop()).rewordings
    assert (rewording.document, rewording.changes()) == ("report.html", [change])
    assert rewording.status == "needs_review"


def test_old_stands_beside_new_and_stays_text(folder):
    retype(folder, "were up", "were <b>down")
    verdict = audit_report(folder, shop())
    assert "report.docx, under “Weeks”: needs review\n  was: Sales were [-up-] 41.4%" in str(verdict)
    assert "  now: Sales were {+<b>down+} 41.4%" in str(verdict) and "--accept-wording" in str(verdict)
    assert ">up</del>" in verdict._repr_html_() and ">&lt;b&gt;down</ins>" in verdict._repr_html_()


@pytest.mark.parametrize("language", TEXTS)
@settings(max_examples=60)
@given(data=st.data(), word=st.sampled_from(["", "not", "pas", "안", "不", "Tea", "last", "7", "-"]))
def test_any_edit_of_one_word_in_a_sentence_with_a_result_is_named(language, data, word):
    state, ledger = run_state(language), shop()
    expected = list(
        expected_passages(ReportFrame(compose(TEXTS[language], ledger, state), ledger, state, []))
    )
    shown = ["".join(piece.text for piece in passage.pieces) for passage in expected]
    plain = ("Stock the range", "The team's")
    at = data.draw(st.sampled_from([n for n, text in enumerate(shown) if not text.startswith(plain)]))
    text = shown[at]
    target = data.draw(
        st.sampled_from([w for w in words_in(text.partition(plain[1])[0]) if w[0][-1].isalnum()])
    )
    is_insertion = word == target[0] or (word and data.draw(st.booleans()))
    shown[at] = f"{text[: target.start()]} {word} {text[target.start() if is_insertion else target.end() :]}"
    read = ReadBack("report.docx", ledger, state)
    read.compare(expected, shown)
    assert {each.status for each in read.rewordings} & {"needs_review", "altered"}
