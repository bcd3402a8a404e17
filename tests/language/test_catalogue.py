from importlib.resources import files
from string import Formatter

import pytest

from nbagents.language.phrases import phrases_for

CATALOGUE = files("nbagents.language") / "catalogue"
LANGUAGES = sorted(folder.name for folder in CATALOGUE.iterdir())
# Every phrase of a recipe may use these or go without, as its grammar needs.
OPTIONAL_SLOTS = {"recipes": {"metric", "Metric", "heading", "period", "items", "item"}}
IN_THE_PLURAL = {"groups": "by"}


def areas(language):
    return sorted(path.name.removesuffix(".toml") for path in (CATALOGUE / language).iterdir())


def slots_by_key(language, area):
    return {
        key: {IN_THE_PLURAL.get(slot, slot) for _, slot, _, _ in Formatter().parse(text) if slot}
        - OPTIONAL_SLOTS.get(area, set())
        for key, text in phrases_for(language, area).items()
    }


def test_every_language_has_every_area():
    assert LANGUAGES == ["de", "en", "es", "fr", "ja", "ko", "pt", "zh"]
    assert {language: areas(language) for language in LANGUAGES} == dict.fromkeys(LANGUAGES, areas("en"))


@pytest.mark.parametrize("area", areas("en"))
@pytest.mark.parametrize("language", [language for language in LANGUAGES if language != "en"])
def test_every_language_has_every_phrase_with_the_same_slots(language, area):
    assert phrases_for(language, area) != phrases_for("en", area)
    assert slots_by_key(language, area) == slots_by_key("en", area)


@pytest.mark.parametrize("area", areas("en"))
@pytest.mark.parametrize(
    ("locale", "language"), [("pt_BR", "pt"), ("zh-CN", "zh"), ("nl", "en"), ("xx", "en")]
)
def test_a_locale_gets_its_language_or_else_english(locale, language, area):
    assert phrases_for(locale, area) == phrases_for(language, area)
