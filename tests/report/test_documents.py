import re
import shutil
import zipfile
from importlib.resources import files

import docx
import pytest
from docx.shared import Pt
from playwright.sync_api import expect, sync_playwright

from jupyter_lab import CHROMIUM_FLAGS, missing
from nbagents.agent import count_tokens
from nbagents.errors import InputError
from nbagents.records.results import Finding
from nbagents.records.usage import ModelCall
from nbagents.report import office_archives
from nbagents.report.composing import compose
from nbagents.report.html.html_page import summary_html
from nbagents.report.slides.company_template import open_template
from nbagents.report.slides.pptx_reader import read_slides
from nbagents.report.word.docx_reader import read_word
from nbagents.report.word.docx_setup import open_word
from nbagents.report.workbook.xlsx_reader import read_workbook
from nbagents.team.results_index import results_index
from report_samples import REPORT, audit_report, composed, publish, run_folder, run_state, scalar, shop, table


def published(path, markdown=REPORT, ledger=None, state=None, **options):
    folder = run_folder(path, markdown)
    audit = publish(folder, state or run_state(), ledger or shop(), **options)
    return folder, audit, "\n".join(read_word(folder.document("docx")).body)


def test_the_word_file_is_built_from_styles_links_and_fields(tmp_path):
    folder, audit, text = published(tmp_path, state=run_state("ko"))
    word = docx.Document(folder.document("docx"))
    find = word.element.xpath
    assert audit.outcome == "pass"
    assert {child.tag.rpartition("}")[2] for child in find("//w:r/w:rPr/*")} == {"rStyle"}
    assert set(find("//w:pStyle/@w:val | //w:rStyle/@w:val")) <= {style.style_id for style in word.styles}
    assert set(find("//w:hyperlink/@w:anchor")) <= set(find("//w:bookmarkStart/@w:name"))
    assert len(find("//w:tblHeader")) == len(word.tables) == 4
    assert find("//wp:docPr/@descr") == ["Bar chart of revenue by Category"]
    assert [cell.paragraphs[0].style.name for cell in word.tables[0].rows[1].cells][:2] == [
        "Table Text",
        "Table Number",
    ]
    assert not find("//@w:dirty") and "updateFields" not in word.settings.element.xml
    assert word.sections[0].footer._element.xpath("//w:instrText/text()") == [" PAGE "]
    assert word.styles.element.xpath("//@w:eastAsia") == ["Malgun Gothic", "ko-KR"]
    assert "1 │ Definition of total 1단계 │ 16,431,923" in text


def test_the_answer_comes_first_with_one_citation_a_sentence(tmp_path):
    _, _, text = published(tmp_path)
    opening = text.partition("Categories")[0].replace("\xa0", " ")
    assert "15 of 15 calculations were computed twice" in opening
    assert "no model was used" in opening
    assert "Sales came to ₩16.4M from 836 orders.[1,2] Soup leads" in opening
    assert "by category.[4]\nCategory │ Revenue (₩) │ Orders │ Margin\nSoup │ 7,443,661 │ 336" in text
    assert "A1 │ Share of the gap recovered" in text
    assert "Date was read as month/day/year." in text


def test_the_first_page_owns_up_and_the_places_are_marked(tmp_path):
    ledger = shop(scalar("week2", 1, "KRW"), total="mismatch", gap="unchecked")
    ledger.findings = [Finding(kind="mismatch", message="total: the check disagrees.")]
    state = run_state()
    state.calls = [ModelCall(role="reporter", model="any")]
    doubt = Finding(kind="judgement", message="Nothing shows a preference.", quote="prefer the 500ml size")
    folder, audit, text = published(tmp_path, ledger=ledger, state=state, judgements=[doubt])
    opening = text.partition("Summary")[0]
    assert [finding.kind for finding in audit.findings] == ["mismatch", "false_claim", "judgement"]
    assert "13 of 15" in opening and "marked †: 1" in opening and "Needs review" in opening
    assert "no model" not in opening
    assert "second week. [Needs review: this claim does not hold]" in text
    assert "500ml size. [Needs review: questioned in the audit]" in text
    assert "Sales came to […] from […] orders. (in dispute: total)" in text
    assert not any(n in text + folder.document("html").read_text("utf-8") for n in ("16,431,923", "16.4M"))


def test_a_chart_whose_file_is_gone_is_withheld(tmp_path):
    folder = run_folder(tmp_path)
    (tmp_path / "charts/01/revenue.png").unlink()
    assert publish(folder, run_state(), shop()).withheld[0].startswith("Figure: Revenue by category.")


def test_any_characters_give_valid_files(tmp_path):
    label = "<w:t>&\x00\x0b\ud800\ufffe\u202e]]></script>"
    ledger = shop(table("odd", "a<b\x01", {"n": "<&>"}, [[label, 1]]), scalar("name", label, kind="label"))
    folder, audit, text = published(
        tmp_path, "# {{name}}\n\n{{table(odd)}} {{name}}", ledger, run_state(request="\x02<")
    )
    assert audit.findings == []
    assert "<w:t>&" in text
    assert folder.document("html").read_text("utf-8").count("script>") == 0


def test_columns_are_as_wide_as_their_content_needs(tmp_path):
    rows = [["A very long product name " * 6, 1, 1_234_567_890_123]]
    folder, _, _ = published(tmp_path, "{{table(t)}}", shop(table("t", "name", {"n": "", "sum": ""}, rows)))
    word = docx.Document(folder.document("docx"))
    name, small, large = (column.width.cm for column in word.tables[0].columns)
    assert small < 1 < 2.5 < large < name
    assert name + small + large == pytest.approx(16, abs=0.05)


@pytest.mark.parametrize("suffix", ["docx", "dotx"])
def test_a_template_gives_its_styles_header_and_footer_but_not_its_text(tmp_path, suffix):
    folder = run_folder(tmp_path)
    company = docx.Document()
    company.styles["Heading 1"].font.size = Pt(31)
    company.styles["Heading 1"].element.styleId = "berschrift1"
    company.sections[0].header.paragraphs[0].text = "Acme, 12 High Street"
    company.add_comment(company.add_paragraph().add_run("Sample text"), "A private remark")
    company.add_picture(str(tmp_path / "charts/01/revenue.png"))
    company.add_section()
    company.save(tmp_path / "plain.docx")
    template = tmp_path / f"company.{suffix}"
    with zipfile.ZipFile(tmp_path / "plain.docx") as source, zipfile.ZipFile(template, "w") as copy:
        for name in source.namelist():
            kind = b"template.main" if suffix == "dotx" else b"document.main"
            copy.writestr(name, source.read(name).replace(b"document.main", kind))
    (folder.path / "report.md").write_text(REPORT.replace("{{chart(revenue)}}", ""))

    assert publish(folder, run_state(), shop(), template=template).findings == []
    assert audit_report(folder, shop()).findings == []
    word = docx.Document(folder.document("docx"))
    assert next(p for p in word.paragraphs if p.text == "Summary").style.font.size == Pt(31)
    assert word.sections[0].header.paragraphs[0].text == "Acme, 12 High Street"
    assert "Sample text" not in word.element.xml
    assert not [
        name
        for name in zipfile.ZipFile(folder.document("docx")).namelist()
        if re.search("comments|media", name)
    ]


def test_a_bad_template_gets_a_message_and_costs_no_report(tmp_path):
    folder, _, _ = published(tmp_path)
    before = folder.document("docx").read_bytes()
    with pytest.raises(InputError, match="--template"):
        publish(folder, run_state(), shop(), template=(folder.path / "report.md"))
    assert folder.document("docx").read_bytes() == before


@pytest.mark.parametrize(
    "read", [read_word, read_slides, read_workbook, open_template, lambda path: open_word(path, "en", "")]
)
def test_a_damaged_or_huge_office_file_gets_a_message(tmp_path, monkeypatch, read):
    path = tmp_path / "damaged"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "x" * 2000)
    content = path.read_bytes()
    start = content.index(b".xml") + len(".xml")
    path.write_bytes(content[:start] + b"\xff" * 4 + content[start + 4 :])
    with pytest.raises(InputError, match=r"(?i)can't"):
        read(path)
    monkeypatch.setattr(office_archives, "LARGEST_UNPACKED", 1000)
    with pytest.raises(InputError, match="too large"):
        read(path)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("de_CH", "Belege"),
        ("pt_BR", "16.431.923"),
        ("zh_Hant_TW", "依据"),
        ("ja", "根拠"),
        ("fr", "Justificatifs"),
        ("nl", "Evidence"),
    ],
)
def test_other_languages_and_regions(tmp_path, language, words):
    _, audit, text = published(tmp_path, state=run_state(language))
    assert audit.findings == []
    assert words in text


def test_a_click_on_a_number_shows_its_definition_script_and_check(tmp_path):
    folder, _, _ = published(tmp_path / "run")
    alone = folder.document("html").rename(tmp_path / "alone.html")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        missing("this test needs Chromium on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS).new_page(
            java_script_enabled=False
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(alone.as_uri())
        page.locator("main label", has_text="16.4M").first.click()
        for words in ("Definition of total", ".sum()  # </template><b>", "SELECT sum(Amount)"):
            expect(page.locator("aside")).to_contain_text(words, use_inner_text=True)
        expect(page.locator("aside h3:visible")).to_have_count(1)
        page.get_by_text("Close").click()
        expect(page.locator("aside")).to_be_hidden()
        assert page.locator("img").evaluate("image => image.naturalWidth") > 0
    assert requests == [alone.as_uri()]


def test_a_value_changed_in_the_panel_is_named(tmp_path):
    folder, _, _ = published(tmp_path)
    text, panel = folder.document("html").read_text("utf-8").split("<aside")
    assert "<td" in panel
    folder.document("html").write_text(f"{text}<aside{panel.replace('</td>', '0</td>', 1)}", "utf-8")
    [finding] = audit_report(folder, shop()).findings
    assert finding.kind == "altered" and "A click on" in finding.message


def test_the_notebook_summary_is_the_first_section_as_text(tmp_path):
    ledger = shop(
        scalar("top_category", "Soup", kind="label"), scalar("odd", "<img src=x> $a$", kind="label")
    )
    html = summary_html(composed("# T\n\n## Summary\n\n{{odd}} {{total}}\n\n## More\n\nLater.", ledger))
    assert "&lt;img src=x&gt; <span>$</span>a<span>$</span> ₩16.4M" in html
    assert "Later" not in html and "href" not in html
    document = compose(REPORT, shop(), run_state(), folder=run_folder(tmp_path))
    assert "data:image/png" in summary_html(document, whole=True)


def test_the_index_shrinks_to_its_limit_and_opens_on_demand():
    ledger = shop(table("long", "key", {"n": "KRW"}, [[f"key{n}", n] for n in range(1000)]), gap="mismatch")
    index = results_index(ledger)
    assert "total = 16431923 KRW: Definition of total" in index and "key (key)|n (KRW)" in index
    assert "400000" not in index and "key500" not in index
    assert "key500|500" in results_index(ledger, names=["long"])
    for limit in (100, 300, 1000):
        assert count_tokens(results_index(ledger, limit=limit)) <= limit


def test_the_prompt_is_short_and_its_example_works():
    prompt = files("nbagents.team").joinpath("prompts/report_language.md").read_text("utf-8")
    ledger = shop(scalar("week2", 1, "KRW"), table("by_city", "city", {"sales": "KRW"}, [["Seoul", 9]]))
    ledger.charts["sales_by_city"] = ledger.charts["revenue"]
    document = composed(prompt.split("```")[1], ledger)
    assert (document.findings, document.withheld) == ([], [])
    assert count_tokens(prompt) <= 680
