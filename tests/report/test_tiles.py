"""Headline tiles."""

import json
from types import SimpleNamespace

import pytest

from nbagents.language.stored_claims import take_apart
from nbagents.report.composing import compose
from nbagents.report.document import Paragraph, PrintedTable, text_of
from nbagents.team.proofs import proof_of
from report_samples import composed, run_state, shop
from scripted_auditor import submit_claims

SALES = '{{tile("Sales", week2, before=week1, against="last week", up="good")}}'
RETURNS = '{{tile("Returns", rate1, rate2, "plan", up="bad")}}'
ORDERS = '{{tile("Orders", orders)}}'


def tiles_of(document):
    return [block for block in document.blocks if isinstance(block, PrintedTable) and block.is_tiles]


def texts(tiles):
    return [[text_of(cell).replace("\xa0", " ") for cell in tile] for tile in zip(*tiles.rows, strict=True)]


def test_tiles_in_a_row_are_one_block_with_changes_tones_and_citations():
    document = composed(f"{SALES}\n{RETURNS}\n\n{ORDERS}\nSales came to {{{{total}}}}.")
    [tiles] = tiles_of(document)
    assert document.findings == []
    assert [(name, change) for name, _, change in texts(tiles)] == [
        ("Sales", "+1.7% vs last week"),
        ("Returns", "+3.2 percentage points vs plan"),
        ("Orders", ""),
    ]
    assert [cell[0].tone for cell in tiles.rows[2][:2]] == ["good", "bad"]
    assert [cell[0].value.cell for cell in tiles.rows[1]] == [8_285_203, 41.4, 836]
    assert "".join(span.text for span in tiles.rows[0][0]) == "Sales[1,2]"
    assert document.blocks[-1].text.startswith("Sales came to")


def test_the_writers_proof_shows_each_tile_as_printed():
    proof = proof_of(f"# Title\n\n{SALES}\n{ORDERS}", shop(), run_state(), "").text
    assert "Tile: Sales | ₩8.29M | +1.7% vs last week\nTile: Orders | 836\n" in proof


def test_a_change_has_no_tone_unless_the_writer_says_what_is_good():
    [tiles] = tiles_of(composed('{{tile("매출", week1, week2, peak_day)}}', language="ko"))
    assert texts(tiles)[0][2] == "2025년 5월 2일 대비 −1.7%"
    assert not any(span.tone for span in tiles.rows[2][0])


def test_a_tile_may_name_a_year_that_the_data_covers():
    assert composed('{{tile("Sales in 2025", week2, week1, "early 2025")}}').findings == []
    assert [finding.kind for finding in composed('{{tile("Sales in 2019", week2)}}').findings] == [
        "stray_number"
    ]


def test_tiles_under_the_title_do_not_stand_for_the_summary():
    document = composed(f"# Title\n\n{ORDERS}\n\n## Summary\n\nWords.\n\n## More\n\nOthers.")
    assert document.summary_text() == "Words."


def test_a_row_holds_four_tiles_at_most():
    assert [len(tiles.numeric) for tiles in tiles_of(composed(ORDERS * 5))] == [3, 2]


def test_a_disputed_tile_is_withheld_and_the_others_stay():
    document = composed(f"{SALES}\n{ORDERS}", shop(week1="mismatch"))
    assert [tile[0] for tile in texts(*tiles_of(document))] == ["Orders"]
    assert len(document.withheld) == 1
    assert "8" not in document.withheld[0]


@pytest.mark.parametrize("line", ["{{when(week1 > week2)}} " + SALES, SALES + " {{when(week1 > week2)}}"])
def test_a_condition_on_its_line_decides_on_one_tile(line):
    document = composed(f"{ORDERS}\n{line}\n{RETURNS}")
    assert [tile[0] for tile in texts(*tiles_of(document))] == ["Orders", "Returns"]


@pytest.mark.parametrize(
    ("tile", "kind"),
    [
        ('tile("Sales", week2, before=week1)', "bad_reference"),
        ('tile("Sales", week2, week1, "then", up="great")', "bad_reference"),
        ('tile("Sales", week2, orders, "then")', "bad_reference"),
        ('tile("Sales", 5000)', "bad_reference"),
        ('tile("Sales of 77 shops", week2)', "stray_number"),
    ],
)
def test_a_wrong_tile_is_a_finding(tile, kind):
    document = composed(f"{{{{{tile}}}}}")
    assert {finding.kind for finding in document.findings} == {kind}
    assert isinstance(document.blocks[1], Paragraph | PrintedTable)


def test_the_auditor_ties_a_tile_to_its_name():
    state, text = run_state(), '{{tile("Sales in the first week", week2)}}'
    sentence = compose(text, shop(), state).sentences[-1]
    assert sentence.place == "headline tile"
    state.claims = {sentence.wording: take_apart("v1 == week1", ["v1"], {"v1": "week2"}, ["v1"])}
    assert [finding.kind for finding in compose(text, shop(), state).findings] == ["false_claim"]


def test_the_scripted_auditor_ties_both_figures_of_a_tile():
    asked = "# Sentences\n1. <headline tile> Sales | [v1: ₩8,285,203] | [v2: +1.7%] vs last week"
    reply = submit_claims(SimpleNamespace(messages=[{"role": "user", "content": asked}]), [SALES])
    [answer] = json.loads(reply.arguments)["sentences"]
    assert answer["condition"] == "v1 == (week2) and v2 == (fmt(delta(week2, week1), up='good'))"
