"""A finding on a word of free text gives no name to a model or to git."""

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.sources.masking.everyday_words import is_everyday
from nbagents.sources.masking.run_masker import RunMasker
from nbagents.workspace.git_rules import allowed_in


def noted(sentence, word, other, **columns):
    random = np.random.default_rng(3)
    has_word = random.random(300) < 0.2
    notes = [f"{sentence.format(word if has else other)} {day}" for day, has in enumerate(has_word)]
    cost = (random.normal(50, 5, 300) + 20 * has_word).round(2)
    return pd.DataFrame({"cost": cost, "notes": notes} | columns)


def in_git(outcome):
    paths = [outcome.folder.path / name for name in allowed_in(outcome.folder.path)]
    return b" ".join(path.name.encode() + path.read_bytes() for path in paths if path.is_file())


@pytest.mark.parametrize(
    ("sentence", "word", "is_found"),
    [
        ("Spoke to {} about pay on day", "dunmore", False),
        ("Spoke to {} about pay on day", "baker", False),
        ("Review was done by {} on day", "okonkwo", False),
        ("Termin mit {} wegen der Stelle am Tag", "Achterfeld", False),
        ("Termin wegen {} und der Stelle am Tag", "Kündigung", True),
        ("Review ended with {} on the day", "burnout", True),
        ("오늘 상담 내용은 {} 관련 문의", "환불", True),
    ],
)
def test_a_word_that_stands_where_a_person_does_is_no_finding(sentence, word, is_found):
    staff = noted(sentence, word, "the", email=[f"p{n}@example.org" for n in range(300)])
    texts = [found["text"] for found in nbagents.scan({"staff": staff})]
    assert any(word.lower() in text for text in texts) == is_found


def is_found(word, tickets, **others):
    return any(f"“{word.lower()}”" in found["text"] for found in nbagents.scan({"tickets": tickets} | others))


@pytest.mark.parametrize("column", ["notes", "Subject"])
def test_a_name_that_is_a_common_word_does_not_reach_git(analyse, no_charts, column):
    tickets = noted("jam, {} on it, day", "baker", "is").rename(columns={"notes": column})
    outcome = analyse({"tickets": tickets})
    assert "baker" not in outcome.text and b"baker" not in in_git(outcome)
    assert "report.docx" in allowed_in(outcome.folder.path)


def test_the_same_word_is_a_finding_where_it_is_a_thing():
    assert is_found("bill", noted("They say the {} was wrong on day", "bill", "one"))


def test_a_product_keeps_its_words():
    titles = noted("classic {} steel watch size", "rose", "the").rename(columns={"notes": "product"})
    assert is_found("rose", titles)


def test_staff_in_another_table_are_known():
    tickets = noted("printer jam on the floor, {} on day", "price", "the")
    staff = pd.DataFrame({"agent_name": ["Anna Price", "Tom Novak", "Maria Lopez", "John Smith"], "grade": 2})
    assert is_found("price", tickets) and not is_found("price", tickets, staff=staff)


def test_a_name_is_judged_by_its_own_rows_however_few_and_late():
    notes = np.array([f"the printer was jammed again on day {day}" for day in range(40_000)], object)
    cost = np.random.default_rng(1).normal(50, 5, len(notes))
    for word, rows in (("per dunmore", slice(39_001, 39_013)), ("smoking", slice(30_001, 30_013))):
        notes[rows] = [f"{note}, {word}" for note in notes[rows]]
        cost[rows] += 400
    texts = " ".join(f["text"] for f in nbagents.scan({"t": pd.DataFrame({"cost": cost, "notes": notes})}))
    assert "smoking" in texts and "dunmore" not in texts


def test_an_unknown_word_is_for_the_user_alone(analyse, refresh, no_charts):
    first = analyse({"tickets": noted("{} is about the printer on day", "dunmore", "the")})
    later = refresh(first, {"tickets": noted("{} is about the printer on day", "the", "the")})
    assert "“dunmore” in notes" in first.summary
    for outcome in (first, later):
        assert b"dunmore" not in in_git(outcome) and b"overview" in in_git(outcome)
        assert "dunmore" not in RunMasker(outcome.folder, outcome.state).mask("higher for “dunmore” in notes")
        assert "dunmore" not in outcome.state.tables[0].columns[1].words


def test_an_everyday_word_is_shared_and_reads_well(analyse):
    outcome = analyse({"sales_sep": noted("They asked for {} help on day", "refund", "the")})
    assert "report.docx" in allowed_in(outcome.folder.path) and b"for_refund" in in_git(outcome)
    assert "with and without “refund” in notes" in outcome.text
    definitions = " ".join(entry.calculation.definition for entry in outcome.ledger.entries.values())
    assert "for each notes" not in definitions and "rows in sales." in definitions
    assert "sep" not in definitions


def test_everyday_words_are_known_and_names_are_not():
    words = "timeout firmware printer546 remboursement devolución atraso 退款"
    names = "dunmore patel nguyen priya raj tunde kowalczyk dunmore12 민준"
    assert list(filter(is_everyday, f"{words} {names}".split())) == words.split()
