import io
import re
import shutil
import subprocess
from copy import deepcopy

import openpyxl
import pptx
import pytest
from pptx.util import Inches

from jupyter_lab import missing
from nbagents.errors import InputError
from nbagents.report.renderers import RENDERERS
from nbagents.workspace.folder import RunFolder
from slide_samples import chart_blocks, charts, shop_frame

SLIDES = RENDERERS["pptx"]
KINDS = ("bars", "forecast", "waterfall", "days", "scatter", "heatmap")


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    path = tmp_path_factory.mktemp("slides")
    frame = shop_frame(path, more=chart_blocks({kind: charts()[kind] for kind in KINDS}))
    SLIDES.render(frame, RunFolder(path), path / "report.pptx")
    return frame, RunFolder(path)


def edited(published, path, *edits):
    deck = pptx.Presentation(published[1].path / "report.pptx")
    for edit in edits:
        edit(deck)
    deck.save(path)
    return path


def listed(published, path):
    read = SLIDES.read_back(*published, path)
    return "\n".join([*(finding.message for finding in read.alterations), *map(str, read.rewordings)])


def chart_in(deck, kind="bars"):
    shapes = (shape for slide in deck.slides for shape in slide.shapes if shape.has_chart)
    return next(shape.chart for shape in shapes if shape.element.xpath(".//@descr")[0].endswith(kind))


def retyped(old, new, within=lambda deck: [slide.element for slide in deck.slides]):
    def edit(deck):
        nodes = (node for root in within(deck) for node in root.xpath("//a:t | //c:v"))
        node = next(node for node in nodes if old in (node.text or ""))
        node.text = node.text.replace(old, new)

    return edit


def in_notes(deck):
    return [slide.notes_slide.element for slide in deck.slides if slide.has_notes_slide]


def in_chart(kind="bars"):
    return lambda deck: [chart_in(deck, kind)._chartSpace]


def delete_a_slide(deck):
    deck.element.sldIdLst.remove(deck.element.sldIdLst[3])


def edit_the_workbook(deck):
    part = chart_in(deck).part.chart_workbook.xlsx_part
    book, saved = openpyxl.load_workbook(io.BytesIO(part.blob)), io.BytesIO()
    book.active["B3"] = 92_100
    book.save(saved)
    part.blob = saved.getvalue()


def reverse_the_waterfall(deck):
    for point in chart_in(deck, "waterfall")._chartSpace.xpath("//c:cat//c:pt | //c:val//c:pt"):
        point.set("idx", str(5 - int(point.get("idx"))))
    for label in chart_in(deck, "waterfall")._chartSpace.xpath("//c:dLbl/c:idx"):
        label.set("val", str(5 - int(label.get("val"))))


def call_thousands_millions(deck):
    for code in chart_in(deck)._chartSpace.xpath("//c:dLbls//c:numFmt"):
        code.set("formatCode", code.get("formatCode").replace("K", "M"))


def add_a_box(deck):
    group = deck.slides[1].shapes.add_group_shape()
    group.shapes.add_textbox(Inches(1), Inches(5), Inches(3), Inches(1)).text = "Profit is 12% up."


def write_on_the_master(deck):
    box = deck.slides[1].shapes.add_textbox(Inches(1), Inches(5), Inches(3), Inches(1))
    box.text = "Margin 44%"
    deck.slide_master.element.cSld.spTree.append(box.element)


def strike_out(deck):
    deck.slides[1].element.xpath("//a:r[contains(a:t, 'leads')]/a:rPr")[0].set("strike", "sngStrike")


EDITS = {
    "a number in a title": (
        retyped("836", "863", lambda deck: [deck.slides[1].element]),
        "says 863 where orders",
    ),
    "a label": (retyped("Soup leads", "Tea leads"), 'no longer says "Soup"'),
    "a word": (retyped("grew", "shrank"), "“grew” became “shrank”, needs review"),
    "a cell": (retyped("336", "633"), "says 633 where by_category.orders gives 336"),
    "a cell of a heat map": (retyped("924", "429"), "says 429 where the chart's table gives 924"),
    "the notes": (
        retyped("Definition of total", "Guess at total", in_notes),
        "became “Guess at”, needs review",
    ),
    "a deleted slide": (delete_a_slide, "A passage was taken out, and with it"),
    "a chart's value": (
        retyped("82100", "82101", in_chart()),
        "says 82101 where the chart's table gives 82100",
    ),
    "a chart's category": (retyped("South", "East", in_chart()), "no longer says"),
    "a waterfall's label": (retyped("−700", "−70", in_chart("waterfall")), "says -70 where"),
    "a chart's order": (reverse_the_waterfall, "changed places"),
    "a chart's unit": (call_thousands_millions, "“K” became “M”"),
    "a text box": (add_a_box, "12% was added"),
    "a hidden slide": (lambda deck: deck.slides[1].element.set("show", "0"), "A passage was taken out"),
    "the workbook": (edit_the_workbook, "says 92100 where the table behind the chart's workbook gives 82100"),
    "the master": (write_on_the_master, "44% was added"),
    "struck-out words": (strike_out, "taken out"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_named(published, tmp_path, name):
    edit, message = EDITS[name]
    assert message in listed(published, edited(published, tmp_path / "report.pptx", edit))


def test_moving_a_slide_or_restyling_it_lists_nothing(published, tmp_path):
    def rearrange(deck):
        deck.element.sldIdLst.append(deck.element.sldIdLst[3])
        title = deck.slides[1].shapes.title
        title.text_frame.paragraphs[0].runs[0].font.italic = True
        title.element.getparent().append(deepcopy(title.element))
        title.element.getparent().remove(title.element)

    assert listed(published, edited(published, tmp_path / "report.pptx", rearrange)) == ""
    assert SLIDES.read_back(*published, tmp_path / "report.pptx").figures > 30


def test_a_deck_saved_by_libreoffice_lists_nothing_but_what_was_edited(published, tmp_path):
    if not shutil.which("soffice"):
        missing("this test needs LibreOffice on the PATH")
    names = ["a label", "a word", "a cell", "the notes", "a chart's value", "a waterfall's label"]
    files = [edited(published, tmp_path / "same.pptx")]
    files += [edited(published, tmp_path / "other.pptx", *(EDITS[name][0] for name in names))]
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "pptx", "--outdir", tmp_path / "saved", *files]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    if not (tmp_path / "saved/same.pptx").exists() and not shutil.which("loimpress"):
        missing("this test needs LibreOffice Impress")
    assert listed(published, tmp_path / "saved/same.pptx") == ""
    found = listed(published, tmp_path / "saved/other.pptx")
    assert [name for name in names if EDITS[name][1] not in found] == []


def test_a_missing_or_damaged_deck_is_a_clear_error(published, tmp_path):
    with pytest.raises(InputError, match="doesn't exist"):
        SLIDES.read_back(*published, tmp_path / "report.pptx")
    (tmp_path / "report.pptx").write_text("not a deck")
    with pytest.raises(InputError, match="can't be read as slides"):
        SLIDES.read_back(*published, tmp_path / "report.pptx")


def test_an_edit_on_an_axis_of_dates_is_named_by_its_date(published, tmp_path):
    def edit(deck):
        chart_in(deck, "days")._chartSpace.xpath("//c:val//c:v")[0].text = "7777"

    read = SLIDES.read_back(*published, edited(published, tmp_path / "report.pptx", edit))
    assert re.match(r"\d{4}-\d\d-\d\d │ 7777", read.alterations[0].quote)
