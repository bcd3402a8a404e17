"""A word of free text is told from a name by how the text uses it."""

import pytest

from nbagents.sources.masking.name_filter import NameFilter


def allows(word, *texts, people=()):
    return NameFilter(texts * 10, people, [], is_roster=False).allows(word)


@pytest.mark.parametrize("name", ["mark", "bill", "rose", "will", "young", "baker", "price", "dunmore"])
@pytest.mark.parametrize(
    "text",
    [
        "spoke to {} about it",
        "refund agreed per {}",
        "sorted w/ {}",
        "sorted w/{}",
        "Mr {} was unhappy",
        "mr.{} was unhappy",
        "{} rang twice",
        "{} said it broke",
        "on {}'s desk",
        "{} smith has it",
        "sarah {} has it",
        "j. {} has it",
        "escalated to {}",
        "@{} can you look",
    ],
)
def test_a_cue_shows_a_person(text, name):
    assert not allows(name, text.format(name))


@pytest.mark.parametrize(
    ("word", "texts"),
    [
        ("mark", ["jam - mark"]),
        ("bill", ["the bill was wrong", "the bill came late", "left it for Bill"]),
        ("dunmore", ["left it for Dunmore", "dunmore has it"]),
        ("comfort", ["went through it w/ comfort today"]),
        ("blessing", ["blessing phoned"]),
        ("honey", ["waiting on honey", "left with honey", "honey to follow up"]),
        ("bear", ["bear has it"]),
        ("rosa", ["enviar la factura a rosa"]),
    ],
)
def test_what_may_well_be_a_name_is_left_out(word, texts):
    assert not allows(word, *texts)


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("bill", "the bill was wrong"),
        ("bill", "the bill says 40"),
        ("mark", "a mark on the lid"),
        ("mark", "Mark as paid"),
        ("rose", "prices rose again"),
        ("young", "too young for the plan"),
        ("will", "we will call back"),
        ("price", "price went up"),
        ("login", "login failed"),
        ("refund", "refund approved by finance"),
        ("refund", "closed w/ refund"),
        ("damaged", "arrived w/ damaged box"),
        ("parts", "waiting on parts"),
        ("policy", "declined per policy"),
        ("customer", "customer rang twice"),
        ("chargeback", "closed with chargeback"),
        ("kündigung", "Termin wegen Kündigung und Umzug"),
    ],
)
def test_common_uses_are_allowed(word, text):
    assert allows(word, text)


def test_a_namesake_in_the_table_leaves_a_common_use_alone():
    assert allows("bill", "the bill was wrong", people=["Bill Okonkwo"])
    assert not allows("okonkwo", "the okonkwo order was wrong", people=["Bill Okonkwo"])
