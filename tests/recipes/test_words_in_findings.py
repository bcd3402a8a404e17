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


def test_an_unknown_word_is_for_the_user_alone(analyse, refresh, no_charts):
    first = analyse({"tickets": noted("{} rang about the printer on day", "dunmore", "the")})
    later = refresh(first, {"tickets": noted("{} rang about the printer on day", "the", "the")})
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
