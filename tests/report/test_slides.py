import io
import random
import re
import subprocess
import sys
import zipfile
from itertools import combinations

import openpyxl
import pptx
import pytest
from pptx.enum.shapes import PP_PLACEHOLDER

from nbagents.errors import InputError
from nbagents.records.results import Finding
from nbagents.report.composing import compose
from nbagents.report.document import Paragraph, PrintedTable, Span, text_of
from nbagents.report.framing import ReportFrame
from nbagents.report.renderers import RENDERERS
from nbagents.report.slides.chart_series import columns_of
from nbagents.report.slides.number_formats import date_code, format_code
from nbagents.report.slides.pptx_reader import read_slides
from nbagents.report.slides.slides_renderer import check_slide_template
from nbagents.workspace.folder import RunFolder
from report_samples import REPORT, run_folder, run_state, shop
from slide_samples import (
    LONG,
    chart,
    chart_blocks,
    charts,
    company_template,
    frame_with,
    grid,
    hard_blocks,
    series,
    shop_frame,
    tiles,
    words,
)

SLIDES = RENDERERS["pptx"]


def rendered(frame, path):
    SLIDES.render(frame, RunFolder(path), path / "report.pptx")
    return pptx.Presentation(path / "report.pptx")


def shown(slide):
    return slide.element.xpath("string(.)")


def assert_tidy(deck):
    """Nothing leaves the slide, covers anything else, or is too small to read."""
    for slide in deck.slides:
        boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
        for left, top, right, bottom in boxes:
            assert 0 <= left < right <= deck.slide_width and 0 <= top < bottom <= deck.slide_height
        for a, b in combinations(boxes, 2):
            assert min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])) <= 12700
        assert min(map(int, slide.element.xpath("//a:rPr/@sz")), default=1000) >= 1000


def test_a_report_becomes_findings_in_real_placeholders_with_the_evidence_in_the_notes(tmp_path):
    frame = shop_frame(tmp_path)
    deck = rendered(frame, tmp_path)
    cover, summary, picture, table, *_ = deck.slides
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert cover.shapes.title.text == "Where the shop can grow" and "15 of 15" in shown(cover)
    assert summary.shapes.title.text.startswith("Sales came to ") and "Summary" in shown(summary)
    assert table.shapes.title.text.startswith("Tea brought ")
    assert picture.element.xpath("//p:pic//@descr") == ["Bar chart of revenue by Category"]
    for slide in list(deck.slides)[1:]:
        assert all(shape.is_placeholder for shape in slide.shapes)
        assert all(shape.text for shape in slide.shapes if shape.has_text_frame)
        assert slide.element.xpath("//a:fld/@type") == ["slidenum"]
        assert "Definition of" not in shown(slide)
    notes = summary.notes_slide.notes_text_frame.text
    assert "Definition of total" in notes and "Definition of week2" in notes and "peak" not in notes
    everything = " ".join(read_slides(tmp_path / "report.pptx").body)
    assert notes.splitlines()[1].startswith("[1] ") and notes.splitlines()[1].endswith(" — verified")
    for name in set(frame.numbers) & set(frame.ledger.entries):
        assert f"[{frame.numbers[name]}] Definition of" in everything
    for block in frame.document.blocks:
        cells = [cell for row in block.rows for cell in row] if isinstance(block, PrintedTable) else []
        spans = block.spans if isinstance(block, Paragraph) else [span for cell in cells for span in cell]
        assert all(span.text in everything for span in spans if span.role == "value")
    assert_tidy(deck)


def test_a_run_that_needs_review_says_so_first_and_keeps_its_flags(tmp_path):
    folder = run_folder(tmp_path, REPORT.replace("orders. ", "orders, or 77 a day. "))
    document = compose(folder.text("report.md"), shop(), run_state(), folder=folder)
    company_template(tmp_path / "template.pptx")
    deck = rendered(ReportFrame(document, shop(), run_state(), document.findings), tmp_path)
    assert "Needs review" in shown(deck.slides[0])
    marked = "".join(deck.slides[1].element.xpath("//a:r[a:rPr/a:highlight]/a:t/text()"))
    assert "77" in marked and "number without evidence" in marked


def test_a_heading_with_no_text_of_its_own_is_kept_and_shown_if_flagged(tmp_path):
    doubted = Paragraph([Span("Sales doubled", flagged=True)], "heading")
    blocks = [doubted, words("In the North", "heading", level=2), words("By shop", "heading", level=3)]
    slide = rendered(frame_with([*blocks, chart_blocks({"bars": charts()["bars"]})[1]]), tmp_path).slides[1]
    assert slide.element.xpath("//a:r[a:rPr/a:highlight]/a:t/text()") == ["Sales doubled"]
    assert "By shop" in shown(slide) and "In the North" in slide.notes_slide.notes_text_frame.text


def test_the_summarys_tiles_stand_on_its_slide(tmp_path):
    _, summary = rendered(frame_with(hard_blocks()[:3]), tmp_path).slides
    assert summary.shapes.title.text == "Sales came to $105K" and "north-western" in shown(summary)
    (table,) = (shape.table for shape in summary.placeholders if shape.has_table)
    assert [cell.text for cell in table.rows[1].cells] == ["$105K", "$205K", "$305K", "$405K"]


def test_korean_gets_its_language_and_font(tmp_path):
    deck = rendered(shop_frame(tmp_path, "ko"), tmp_path)
    assert set(deck.slides[1].element.xpath("//a:rPr/@lang")) == {"ko-KR"}
    assert deck.core_properties.language == "ko-KR"
    theme = zipfile.ZipFile(tmp_path / "report.pptx").read("ppt/theme/theme1.xml")
    assert b'<a:ea typeface="Malgun Gothic"' in theme


def test_a_table_is_native_with_its_alignment_tones_and_total(tmp_path):
    deck = rendered(
        frame_with([words("Sales are up in every shop", "heading"), grid(40, 3, has_total=True)]), tmp_path
    )
    tables = [shape.table for slide in deck.slides for shape in slide.shapes if shape.has_table]
    assert [table.last_row for table in tables] == [False] * (len(tables) - 1) + [True]
    assert {table.cell(0, 0).text for table in tables} == {"Shop"}
    assert [row.cells[0].text for t in tables for row in list(t.rows)[1:]] == [
        f"Shop {n}" for n in range(1, 41)
    ]
    first = tables[0]._tbl.tr_lst[1]
    assert first.xpath(".//a:pPr/@algn") == ["l", "r", "r"]
    assert [len(cell.xpath(".//a:rPr//a:srgbClr")) for cell in first.tc_lst] == [0, 1, 0]
    assert deck.slides[2].shapes.title.text == "Sales are up in every shop (continued)"


def test_every_kind_of_chart_is_native_and_its_workbook_holds_values_as_values(tmp_path):
    described = charts()
    deck = rendered(frame_with(chart_blocks(described)), tmp_path)
    found = {}
    for slide in deck.slides:
        assert not slide.element.xpath("//p:pic")
        for shape in slide.shapes:
            if shape.has_chart or shape.has_table:
                found.setdefault(shape.element.xpath(".//@descr")[0].partition("A chart of ")[2], []).append(
                    shape
                )
    assert list(found) == list(described)
    assert found["heatmap"][0].has_table and len(found["multiples"]) == 6
    assert len({shape.chart.value_axis.maximum_scale for shape in found["multiples"]}) == 1
    assert [name for shape in found["thirty"] for name in shape.chart.plots[0].categories] == described[
        "thirty"
    ].categories
    bars = found["bars"][0].chart
    assert bars.series[0].values == (105_400, 82_100, 61_900, -23_000)
    assert bars._chartSpace.xpath("//c:dPt//a:schemeClr/@val") == ["accent1"]
    assert '"$"#,##0,"K";"−$"#,##0,"K"' in bars._chartSpace.xpath("//c:dLbls//@formatCode")
    sheet = openpyxl.load_workbook(io.BytesIO(bars.part.chart_workbook.xlsx_part.blob)).active
    assert [(cell.value, cell.data_type) for cell in sheet[4]] == [("=1+1", "s"), (61_900, "n")]
    assert [type(plot).__name__ for plot in found["forecast"][0].chart.plots] == ["AreaPlot", "LinePlot"]
    assert found["days"][0].chart._chartSpace.xpath("//c:dateAx")
    assert_tidy(deck)


def test_a_waterfalls_bars_span_its_running_total_on_either_side_of_zero():
    chance = random.Random(16)
    for _ in range(200):
        steps = [chance.randint(-50, 50) for _ in range(6)]
        described = chart("waterfall", "abcdefg", series("Change", [*steps, sum(steps)]), totals=[6])
        bars = [c for c in columns_of(described, 0, {"base": "", "bar": "", "labels": ""}) if c.mark == "bar"]
        for place, ends in enumerate(
            [*((sum(steps[:n]), sum(steps[: n + 1])) for n in range(6)), (0, sum(steps))]
        ):
            piles, covered = {True: 0, False: 0}, set()
            for column in bars:
                value = column.values[place] or 0
                start, piles[value > 0] = piles[value > 0], piles[value > 0] + value
                covered |= set(range(*sorted((int(start), int(start + value))))) if column.colour else set()
            assert covered == set(range(*sorted(ends)))


@pytest.mark.parametrize(
    ("value", "text", "language", "code"),
    [
        (16_431_923, "16.4M", "en", '#,##0.0,,"M";"−"#,##0.0,,"M"'),
        (-1234.5, "−1.234,50\xa0€", "de", '#,##0.00"\xa0€";"−"#,##0.00"\xa0€"'),
        (4.25, "+4.3%", "en", '"+"#,##0.0"%";"−"#,##0.0"%"'),
        (16_431_923, "1,643만", "ko", None),
        (0.00001, "<0.001", "en", None),
        (320, "17.8%", "en", None),
    ],
)
def test_a_label_gets_a_format_only_if_that_prints_the_same(value, text, language, code):
    assert format_code(value, text, language) == code


def test_dates_on_an_axis_keep_their_languages_order():
    assert date_code("ko", "yMMMd") == 'yyyy"년 "m"월 "d"일"'
    assert date_code("de", "yMMMd") == 'd". "mmm" "yyyy'


@pytest.mark.parametrize("has_template", [False, True])
def test_too_much_goes_on_to_further_slides_and_nothing_is_lost(tmp_path, has_template):
    if has_template:
        company_template(tmp_path / "template.pptx")
    doubts = [Finding(kind="mismatch", message=f"Doubt {n} {LONG} " * 3) for n in range(6)]
    blocks = [
        *hard_blocks(),
        words("A cell may be taller than a slide", "heading"),
        grid(1, 2, "word " * 900),
    ]
    assert_tidy(rendered(frame_with(blocks, findings=doubts, title=LONG * 4), tmp_path))
    text = "".join("".join(read_slides(tmp_path / "report.pptx").body).split())
    assert text.count("so") >= 260 and text.count("word") == 900 and text.count("W") >= 200
    assert "".join((LONG * 4).split()) in text and all(f"Doubt{n}" in text for n in range(6))
    for table in (block for block in blocks[:-1] if isinstance(block, PrintedTable)):
        assert all("".join(text_of(cell).split()) in text for row in table.rows for cell in row)


def test_odd_charts_and_tables_are_laid_out_and_read_back(tmp_path):
    chance, blocks = random.Random(16), []
    for kind in [
        "bar",
        "line",
        "stacked",
        "stacked_100",
        "waterfall",
        "histogram",
        "scatter",
        "box",
        "heatmap",
    ] * 2:
        count, size = chance.choice([1, 2, 7, 40]), chance.choice([0, 1e-9, 1, 1e15])
        names = [
            chance.choice(["", "=A1", "<b>&\x01", "서울 강남구", LONG * 3]) + str(n) for n in range(count)
        ]
        own = [
            series(
                names[0] + str(n),
                [chance.choice([None, size, -size, size * 3]) for _ in names],
                form="{:.3g}",
            )
            for n in range(5 if kind == "box" else 1 if kind == "waterfall" else chance.choice([1, 8]))
        ]
        keys = range(count) if kind == "scatter" else None
        is_turned = kind in ("bar", "stacked", "box", "waterfall") and chance.random() < 0.5
        blocks += chart_blocks({kind: chart(kind, names, *own, keys=keys, is_horizontal=is_turned)})
    frame = frame_with([*blocks, tiles(1), grid(1, 1), Paragraph([Span("<a:t>&amp;</a:t>")])])
    assert_tidy(rendered(frame, tmp_path))
    read = SLIDES.read_back(frame, RunFolder(tmp_path), tmp_path / "report.pptx")
    assert (read.alterations, read.rewordings) == ([], [])


def test_a_companys_template_gives_its_layouts_theme_and_size_but_no_slide(tmp_path):
    check_slide_template(company_template(tmp_path / "template.pptx"))
    deck = rendered(frame_with(chart_blocks({"bars": charts()["bars"]})), tmp_path)
    cover, exhibit = deck.slides
    assert deck.slide_width * 3 == deck.slide_height * 4
    assert (cover.slide_layout.name, exhibit.slide_layout.name) == ("Vorlage 0", "Vorlage 3")
    assert cover.shapes.title.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE
    assert any(shape.has_chart for shape in exhibit.placeholders)
    with zipfile.ZipFile(tmp_path / "report.pptx") as saved:
        assert len(saved.namelist()) == len(set(saved.namelist()))
        content = b"".join(map(saved.read, saved.namelist()))
    assert b"Secret" not in content and b"7A1F5C" in content and b"ml.template.main" not in content


def test_a_deck_of_ours_or_a_single_layout_can_be_the_template(tmp_path):
    frame = shop_frame(tmp_path)
    names = [slide.slide_layout.name for slide in rendered(frame, tmp_path).slides]
    (tmp_path / "report.pptx").rename(tmp_path / "template.pptx")
    assert [slide.slide_layout.name for slide in rendered(frame, tmp_path).slides] == names
    keeping_only("Title Only").save(tmp_path / "template.pptx")
    assert_tidy(rendered(frame, tmp_path))


def test_an_oversized_template_gets_the_same_slides_enlarged(tmp_path):
    frame = frame_with([*chart_blocks({"bars": charts()["bars"]}), grid(5, 3)])
    template, sizes = pptx.Presentation(), []
    for _ in range(2):
        template.save(tmp_path / "template.pptx")
        deck = rendered(frame, tmp_path)
        assert_tidy(deck)
        drawn = next(shape.chart for shape in deck.slides[1].shapes if shape.has_chart)
        sizes.append(
            [
                int(root.xpath("//a:tc//@sz | //c:title//@sz")[0])
                for root in (deck.slides[2].element, drawn.element)
            ]
        )
        template.slide_width, template.slide_height = template.slide_width * 2, template.slide_height * 2
        for owner in (template.slide_master, *template.slide_layouts):
            for node in owner.element.xpath("//a:xfrm/*"):
                node.attrib.update({name: str(int(length) * 2) for name, length in node.items()})
    assert sizes[1] == [2 * size for size in sizes[0]]


def test_a_clean_copy_has_no_marks_and_no_evidence_in_its_notes(tmp_path):
    whole = shop_frame(tmp_path)
    deck = rendered(ReportFrame(whole.document, whole.ledger, whole.state, [], is_clean=True), tmp_path)
    text = " ".join(read_slides(tmp_path / "report.pptx").body)
    assert "Sales came to" in text and "[1" not in text and "Request" not in text
    assert not any(slide.has_notes_slide for slide in deck.slides)


def keeping_only(name):
    deck = pptx.Presentation()
    for layout in [layout for layout in deck.slide_layouts if layout.name != name]:
        deck.slide_layouts.remove(layout)
    return deck


def test_a_bad_template_is_a_clear_error(tmp_path):
    (tmp_path / "text.potx").write_text("no slides here")
    openpyxl.Workbook().save(tmp_path / "sheet.pptx")
    (tmp_path / "cut.pptx").write_bytes(company_template(tmp_path / "whole.potx").read_bytes()[:9000])
    for name in ("text.potx", "sheet.pptx", "cut.pptx", "absent.pptx"):
        with pytest.raises(InputError, match=f"Can't read the template .*{name}"):
            check_slide_template(tmp_path / name)
    keeping_only("Blank").save(tmp_path / "blank.pptx")
    with pytest.raises(InputError, match="none of its layouts has a title placeholder"):
        check_slide_template(tmp_path / "blank.pptx")


def test_python_pptx_is_imported_only_for_slides():
    code = "import sys, nbagents.report.renderers; sys.exit('pptx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_table_that_code_adds_comes_before_the_remarks_on_it(tmp_path):
    frame = shop_frame(tmp_path)
    figures = PrintedTable([[[Span(f"Row {n}")], [Span("5")]] for n in range(6)], [False, True])
    remarks = [words(f"Remark {n}. " + "It goes on. " * 12, "bullet") for n in range(9)]
    frame.blocks.extend([words("What changed", "heading"), words("Since May", "note"), figures, *remarks])
    texts = [shown(slide) for slide in rendered(frame, tmp_path).slides]
    lead, table, remark = (
        next(n for n, text in enumerate(texts) if part in text) for part in ("Since May", "Row 1", "Remark 0")
    )
    assert lead == table < remark


def test_a_title_that_the_last_slide_had_is_marked_as_continued(tmp_path):
    section = [words("Costs", "heading"), words("They need a look.")]
    titles = [s.shapes.title.text for s in rendered(shop_frame(tmp_path, more=section * 2), tmp_path).slides]
    assert titles[titles.index("Costs") + 1] == "Costs (continued)"


@pytest.mark.parametrize("kind", ["pptx", "xlsx"])
@pytest.mark.parametrize(("start", "is_cut"), [(200_000, True), (5_000, False)])
def test_a_native_waterfall_of_small_steps_cuts_its_axis_and_says_so(tmp_path, kind, start, is_cut):
    steps = series("Change", [start, 3000, -1000, start + 2000])
    bridge = chart("waterfall", ["May", "Price", "Volume", "June"], steps, totals=[0, 3])
    frame = shop_frame(tmp_path, more=chart_blocks({"waterfall": bridge}))
    RENDERERS[kind].render(frame, RunFolder(tmp_path), tmp_path / f"report.{kind}")
    with zipfile.ZipFile(tmp_path / f"report.{kind}") as archive:
        (drawn,) = (archive.read(n).decode() for n in archive.namelist() if re.search(r"/chart\d+.xml$", n))
    least = max(map(float, re.findall(r'<c:min val="(.*?)"', drawn)), default=0)
    assert (start - 3000 < least < start) == ("start at zero" in drawn) == is_cut


def test_a_long_label_in_one_tile_leaves_the_other_figures_large(tmp_path):
    def size_of_first(row):
        slides = rendered(shop_frame(tmp_path, more=[words("Figures", "heading"), row]), tmp_path).slides
        return [size for s in slides for size in s.element.xpath("//a:r[a:t='$105K']/a:rPr/@sz")]

    tied = tiles()
    tied.rows[1][3] = [Span("Leeds, Bristol and Newcastle (tied)", role="value")]
    assert size_of_first(tied) == size_of_first(tiles()) != []
