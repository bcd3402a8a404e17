"""The PDF: its layout, and what reading it back names."""

import ctypes
import random
import re
import subprocess
import sys
import zipfile
from copy import deepcopy
from dataclasses import replace

import pypdfium2
import pytest

from nbagents.errors import InputError
from nbagents.report import literal
from nbagents.report.document import Paragraph, PrintedTable, Span, is_heading
from nbagents.report.pdf import pdf_renderer
from nbagents.report.pdf.pdf_writer import build_pdf
from nbagents.report.renderers import RENDERERS
from paper_samples import HARD_TEXT, ODD_LABELS, framed, hard_ledger, tiles, variances
from report_samples import REPORT, shop, table

PDF = RENDERERS["pdf"]


def saved(path, *arguments, **options):
    frame, folder = framed(path, *arguments, **options)
    PDF.render(frame, folder, path / "report.pdf")
    return frame, folder, path / "report.pdf"


def pages_of(path):
    pages = pypdfium2.PdfDocument(path.read_bytes())
    return [re.sub("[\u200b\u2060\r]", "", page.get_textpage().get_text_range()) for page in pages]


def listed(frame, folder, path):
    read = PDF.read_back(frame, folder, path)
    return [finding.message for finding in read.alterations] + [f"{r.old} > {r.new}" for r in read.rewordings]


@pytest.fixture(scope="module")
def hard(tmp_path_factory):
    return saved(
        tmp_path_factory.mktemp("pdf"), REPORT + HARD_TEXT, hard_ledger(), more=[tiles(), variances()]
    )


@pytest.fixture
def without_rebuilding(monkeypatch):
    """Another machine's fonts break the lines elsewhere, so a PDF that it builds is no help."""

    def refuse(frame):
        raise InputError("no fonts")

    return lambda: monkeypatch.setattr(pdf_renderer, "_built", refuse)


def test_contents_and_bookmarks_give_the_page_of_each_heading(hard):
    frame, _, path = hard
    pages, file = pages_of(path), pypdfium2.PdfDocument(path)
    marks = {mark.get_title(): mark.get_dest().get_index() for mark in file.get_toc()}
    assert list(marks) == [block.text for block in frame.blocks if is_heading(block)]
    entries = [block.text for block in frame.blocks if getattr(block, "style", "") == "contents"]
    assert len(entries) > 3
    assert any(all(f"{entry} {marks[entry] + 1}\n" in page for entry in entries) for page in pages)
    assert all(heading in pages[page].split("\n") for heading, page in marks.items())
    for number, page in enumerate(pages, 1):
        assert page.endswith(f"Where the shop can grow {number} / {len(pages)}")


def test_it_has_a_title_a_language_alt_text_links_and_its_fonts(hard):
    file, content = pypdfium2.PdfDocument(hard[2]), hard[2].read_bytes()
    assert file.get_metadata_value("Title") == "Where the shop can grow"
    assert re.search(rb"/Lang ?\(en\)", content)
    assert re.search(rb"/Alt ?\(Bar chart of revenue by Category\)", content)
    assert (
        len(re.findall(rb"/FontFile\d", content)) == len(re.findall(rb"/Type ?/FontDescriptor", content)) > 0
    )
    page, raw, place, targets = file[0], pypdfium2.raw, ctypes.c_int(0), set()
    while raw.FPDFLink_Enumerate(page, place, link := raw.FPDF_LINK()):
        targets.add(raw.FPDFDest_GetDestPageIndex(file, raw.FPDFLink_GetDest(file, link)))
    assert next(n for n, text in enumerate(pages_of(hard[2])) if "Definition of total" in text) in targets


def test_a_long_table_repeats_its_header_and_a_wide_one_turns_its_page(hard):
    pages, file = pages_of(hard[2]), pypdfium2.PdfDocument(hard[2])
    with_days = [page for page in pages if re.search(r"(?m)^\w{3} \d+, 2025 .*%$", page)]
    assert len(with_days) > 3
    assert all(re.search(r"(?m)^Day Sales .*Growth$", page) for page in with_days)
    assert ["Wide\n" in text for text in pages] == [page.get_width() > page.get_height() for page in file]
    for page in file:
        text = page.get_textpage()
        boxes = [text.get_rect(n) for n in range(text.count_rects())]
        assert all(left > 60 and right < page.get_width() - 60 for left, _, right, _ in boxes)


def test_no_heading_or_caption_ends_a_page(tmp_path):
    rng = random.Random(4)
    sections = [
        f"## Heading {chr(65 + n)}\n\n"
        + rng.choice(["", "{{table(daily)}} Caption.\n\n", "{{chart(revenue)}} Caption.\n\n"])
        + "Some words.\n\n" * rng.randint(1, 6)
        for n in list(range(26)) * 3
    ]
    pages = pages_of(saved(tmp_path, "# Title\n\n" + "".join(sections))[2])
    last_lines = [page.split("\n")[-2] for page in pages]
    assert len(pages) > 10
    assert not [line for line in last_lines if re.fullmatch(r"Heading \w|Table .*Caption.*", line)]


def test_text_is_never_markup(hard, tmp_path):
    assert all(label in "".join(pages_of(hard[2])) for label in ODD_LABELS)
    words = '#read("paper.typ") = *a* $b$ // c'
    page = pages_of(saved(tmp_path, f"# {literal(words)}\n\n## {literal(words)}\n\n{literal(words)}")[2])[0]
    assert " ".join(page.split()).count(words) == 4


@pytest.mark.parametrize(("language", "size"), [("en", (595, 842)), ("en_US", (612, 792))])
def test_the_paper_is_that_of_the_word_file(tmp_path, language, size):
    page = pypdfium2.PdfDocument(saved(tmp_path, language=language)[2])[0]
    assert tuple(map(round, page.get_size())) == size


def test_a_character_that_no_font_has_is_an_error_and_not_a_box(tmp_path):
    with pytest.raises(InputError, match=r"no installed font has the characters .\. Install Noto"):
        saved(tmp_path, "# Title\n\nA label: \U0003134a")
    assert not (tmp_path / "report.pdf").exists()


@pytest.mark.parametrize("language", ["en", "fr", "es", "ko", "zh"])
def test_an_untouched_file_lists_nothing_wherever_lines_break(tmp_path, language, without_rebuilding):
    rng = random.Random(language)
    words = [
        "{{total}}.",
        "{{rate1}}",
        "win-back",
        "e-mail",
        "매출이",
        "증가했습니다.",
        "销售额增长。",
        "売上高は",
        "Größe",
        "a/b",
        "“x”",
    ]
    prose = "\n\n".join(rng.choice(["", "- ", "1. "]) + " ".join(rng.choices(words, k=90)) for _ in range(12))
    report = saved(tmp_path, f"{REPORT}\n{prose}\n{HARD_TEXT}", hard_ledger(), language)
    without_rebuilding()
    assert listed(*report) == []
    assert "서울특별시 강남구" in "".join(pages_of(report[2]))


def test_right_to_left_labels_and_a_row_taller_than_a_page_list_nothing(tmp_path):
    rows = [["שלום עולם 5", 1], ["مرحبا بالعالم", 2], ["word " * 2000 + "end", 3]]
    report = saved(tmp_path, "# T\n\n{{table(t)}}", shop(table("t", "Name", {"orders": ""}, rows)))
    assert listed(*report) == []
    assert "".join(pages_of(report[2])).count("word") == 2000


def rewritten(report, path, blocks):
    """What is listed for a PDF of other blocks."""
    frame, folder, _ = report
    path.write_bytes(build_pdf(blocks, frame.document, frame.state.created))
    return listed(frame, folder, path)


def cells_in(blocks):
    for block in blocks:
        if isinstance(block, PrintedTable):
            yield from (cell for row in block.rows for cell in row)
        else:
            yield block.spans if isinstance(block, Paragraph) else block.caption.spans


@pytest.mark.parametrize("seed", range(6))
def test_a_changed_figure_is_named_and_nothing_else(hard, tmp_path, seed, without_rebuilding):
    rng, blocks = random.Random(seed), deepcopy(hard[0].blocks)
    among = blocks if seed % 2 else [block for block in blocks if isinstance(block, Paragraph)]
    figures = [
        (cell, place)
        for cell in cells_in(among)
        for place, span in enumerate(cell)
        if span.value and span.value.kind == "number"
    ]
    cell, place = rng.choice(figures)
    old = re.search(r"\d[\d,.]*", cell[place].text)[0]
    new = rng.choice([old + "7", "7" + old, old[:-1] + str((int(old[-1]) + 1) % 10)])
    cell[place] = replace(cell[place], text=cell[place].text.replace(old, new))
    without_rebuilding()
    named, _ = rewritten(hard, tmp_path / "report.pdf", blocks)
    assert re.fullmatch(rf"The report says \S*{new}\S* where .+ gives \S*{old}\S*\.", named)


def test_a_missing_row_a_lost_sign_and_an_added_sentence_are_named(hard, tmp_path):
    blocks = deepcopy(hard[0].blocks)
    long = max((block for block in blocks if isinstance(block, PrintedTable)), key=lambda b: len(b.rows))
    lost = long.rows.pop(120)[2][0].text.replace("−", "-")
    for cell in cells_in(blocks):
        cell[:] = [replace(s, text=s.text.replace("−", "")) if s.sources == ("loss",) else s for s in cell]
    blocks.insert(6, Paragraph([Span("Profit was 99 EUR.")]))
    added, removed, unsigned, *reworded = rewritten(hard, tmp_path / "report.pdf", blocks)
    assert "99 was added" in added
    assert "taken out" in removed and lost in removed
    assert re.search(r"says \S?4,322 where loss gives -", unsigned)
    assert len(reworded) == 3


def test_a_digit_that_moves_to_the_next_cell_is_named(tmp_path):
    ledger = shop(table("t", "Name", {"a": "", "b": ""}, [["Tea", 5, 120]]))
    report = saved(tmp_path, "# T\n\n{{table(t)}}", ledger)
    blocks = deepcopy(report[0].blocks)
    row = next(block for block in blocks if isinstance(block, PrintedTable)).rows[1]
    row[1:] = [[Span("51")], [Span("20")]]
    assert "says 51 where t.a gives 5" in rewritten(report, tmp_path / "other.pdf", blocks)[0]


def test_a_figure_typed_over_the_page_is_named(hard, tmp_path):
    file, raw = pypdfium2.PdfDocument(hard[2]), pypdfium2.raw
    page, typed = file[0], (ctypes.c_ushort * 4)(*map(ord, "999"))
    note = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_FREETEXT)
    raw.FPDFAnnot_SetStringValue(note, b"Contents", typed)
    raw.FPDFPage_CloseAnnot(note)
    file.save(tmp_path / "typed.pdf")
    assert "999 was added" in listed(*hard[:2], tmp_path / "typed.pdf")[0]


def test_a_missing_page_is_named_and_saving_again_is_not(hard, tmp_path):
    frame, folder, path = hard
    file = pypdfium2.PdfDocument.new()
    file.import_pages(pypdfium2.PdfDocument(path))
    file.save(tmp_path / "copy.pdf")
    assert listed(frame, folder, tmp_path / "copy.pdf") == []
    file.del_page(0)
    file.save(tmp_path / "short.pdf")
    assert any(
        "taken out" in each and "45.3%" in each for each in listed(frame, folder, tmp_path / "short.pdf")
    )


def test_a_damaged_file_gets_a_clear_error(hard, tmp_path):
    (tmp_path / "report.pdf").write_text("not a PDF")
    with pytest.raises(InputError, match="Export it again"):
        listed(*hard[:2], tmp_path / "report.pdf")


def test_the_libraries_are_imported_only_for_an_export():
    code = (
        "import sys, nbagents.report.verdict; print({'typst', 'pypdfium2', 'xlsxwriter'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_no_line_ends_between_a_sign_and_its_amount(tmp_path):
    losses = [Paragraph([Span("i" * shift + " lost −$27,426 or +€5" * 9)]) for shift in range(1, 30)]
    frame, folder, path = saved(tmp_path, more=losses)
    text = "".join(pages_of(path))
    assert (text.count("−$27,426"), text.count("+€5")) == (9 * 29, 9 * 29)
    assert listed(frame, folder, path) == []


@pytest.mark.parametrize("kind", ["docx", "html", "pptx", "xlsx"])
def test_the_other_formats_join_a_sign_to_its_amount_too(tmp_path, kind):
    frame, folder = framed(tmp_path, "# Sales\n\nThe gap is {{week1 - week2}}.")
    RENDERERS[kind].render(frame, folder, path := tmp_path / f"report.{kind}")
    if kind == "html":
        content = path.read_bytes()
    else:
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    assert "−\u2060₩".encode() in content
    read = RENDERERS[kind].read_back(frame, folder, path)
    assert read.alterations == read.rewordings == []
