"""The look of the Word file and the page: tiles, tones, contents and the appendix."""

import docx
import lxml.html
import pytest
from docx.oxml.ns import qn

from nbagents.records.revisions import Revision
from nbagents.report.changes.comparison import Comparer
from nbagents.report.composing import compose
from nbagents.report.document import PrintedTable, text_of
from nbagents.report.framing import ReportFrame
from report_samples import REPORT, audit_report, publish, run_folder, run_state, scalar, shop, table

TILES = """\
{{tile("Sales", week2, before=week1, against="the first week", up="good")}}
{{tile("Returns", rate1, before=rate2, against="the first week", up="bad")}}
{{tile("Orders", orders)}}

"""
WITH_TILES = REPORT.replace("## Summary\n\n", f"## Summary\n\n{TILES}")
LONG = REPORT + "".join(f"\n## Part {letter}\n\n{'We looked at the range. ' * 60}\n" for letter in "ABCDEF")


def framed(text, ledger, state=None):
    state = state or run_state()
    return ReportFrame(compose(text, ledger, state), ledger, state, [])


def evidence(text, ledger):
    """The appendix's rows, each as its definition with the cited cells, and its value."""
    rows = framed(text, ledger).blocks[-1].rows[1:]
    return [[text_of(cell).replace("\xa0", " ") for cell in row[1:]] for row in rows]


def test_tiles_stand_under_the_title_and_bad_news_shows_without_colour(tmp_path):
    folder = run_folder(tmp_path, WITH_TILES)
    assert publish(folder, run_state(), shop()).findings == []
    word = docx.Document(folder.document("docx"))
    order = [getattr(part.style, "name", "") for part in word.iter_inner_content()]
    assert order.index("Verification") < order.index("Tiles") < order.index("Heading 1")
    good, bad, _ = (cell.paragraphs[0].runs for cell in word.tables[0].rows[2].cells)
    assert (good[0].text, good[0].style.name, good[0].style.font.bold) == ("+1.7%", "Favourable", None)
    assert (bad[0].text[:4], bad[0].style.name, bad[0].style.font.bold) == ("+3.2", "Unfavourable", True)
    [tiles] = lxml.html.parse(folder.document("html")).getroot().find_class("tiles")
    assert [tiles.find_class(tone)[0].text[:4] for tone in ("good", "bad")] == ["+1.7", "+3.2"]


def test_after_a_revision_a_bare_tile_is_set_against_the_earlier_edition_and_changes_are_toned():
    state, before = run_state(), shop(scalar("orders", 760, "orders"), scalar("rate1", 45, "%"))
    state.earlier_edition = Comparer(compose(WITH_TILES, before, state), before, state, []).now
    other_span = state.model_copy(deep=True)
    other_span.tables[0].digest = "other data"
    assert "Before: 760" not in str(framed(WITH_TILES, shop(), other_span).blocks).replace("\\xa0", " ")
    state.revision = Revision(request="", number=2)
    frame = framed(WITH_TILES, shop(), state)
    tiles, changed, *_ = (block for block in frame.blocks if isinstance(block, PrintedTable))
    assert text_of(tiles.rows[2][2]).replace("\xa0", " ").startswith("+10.0% · Before: 760")
    assert "the first week" in text_of(tiles.rows[2][1])
    tones = {text_of(row[0]): row[3][0].tone for row in changed.rows[1:]}
    assert tones == {"Definition of rate1": "good", "Definition of orders": ""}


def test_only_a_long_report_has_contents_which_stay_together_and_may_get_page_numbers(tmp_path):
    assert "contents" not in {getattr(block, "style", "") for block in framed(REPORT, shop()).blocks}
    folder = run_folder(tmp_path, LONG)
    publish(folder, run_state(), shop())
    word = docx.Document(folder.document("docx"))
    *entries, last = (p for p in word.paragraphs if p.style.name == "toc 1")
    assert (
        all(p.paragraph_format.keep_with_next for p in entries) and not last.paragraph_format.keep_with_next
    )
    for page, entry in enumerate([*entries, last], 2):
        [anchor] = entry._p.xpath("w:hyperlink/@w:anchor")
        assert entry._p.xpath(".//w:instrText/text()") == [rf" PAGEREF {anchor} \h "]
        assert word.element.xpath(f"//w:bookmarkStart[@w:name='{anchor}']")
        list(entry._p.iter(qn("w:t")))[-1].text = str(page)
    word.save(folder.document("docx"))
    audit = audit_report(folder, shop())
    assert (audit.findings, audit.rewordings) == ([], [])


@pytest.mark.parametrize(
    ("text", "cells", "value"),
    [
        ('{{t["A"].sales}}', "A: sales 1,234,567.89", ""),
        ('{{change(t["A"].rate, t["B"].rate)}}', "A: rate 33.3333% · B: rate 25%", ""),
        ("{{max(t.rate)}}", "A: rate 33.3333%", ""),
        ('It held. {{check(t["B"].rate > 1)}}', "B: rate 25%", ""),
        ("{{table(t)}} All.", "", "Table 1"),
    ],
)
def test_the_appendix_gives_the_cited_cells_in_full(text, cells, value):
    rows = [["A", 1_234_567.891, 100 / 3], ["B", 5, 25]]
    [[about, shown]] = evidence(text, shop(table("t", "key", {"sales": "", "rate": "%"}, rows)))
    assert (about.partition("\n")[2], shown) == (cells, value)


def test_the_appendix_has_words_for_names_but_not_for_labels_and_marks_what_is_unchecked():
    item = table("t", "customer_id", {"n": ""}, [["a", 1]])
    item.definition = 'Rows by customer_id, where kind is "customer_id".'
    (about, _), (_, unchecked) = evidence('{{t["a"].n}} {{orders}}', shop(item, orders="unchecked"))
    assert about.startswith('Rows by customer ID, where kind is "customer_id".')
    assert unchecked == "836 orders\nunchecked"


def test_the_evidence_beside_a_clean_copy_is_the_reports_own_appendix():
    whole = framed(REPORT, shop())
    clean = ReportFrame(whole.document, whole.ledger, whole.state, [], is_clean=True)
    assert clean.evidence_blocks[-1] == whole.blocks[-1]


def test_many_sources_move_from_the_byline_to_the_appendix():
    state = run_state()
    state.tables *= 5
    texts = [getattr(block, "text", "") for block in framed(REPORT, shop(), state).blocks]
    assert texts[1] == "Jan 5, 2026" and any(text.count("sales.csv (836 rows)") == 5 for text in texts)
