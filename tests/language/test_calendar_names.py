import tomllib
from pathlib import Path

import pytest
from babel.dates import get_day_names, get_month_names

from nbagents.language import calendar_names
from nbagents.language.calendar_names import WIDTHS, month_names, weekday_names

LANGUAGES = tomllib.loads(Path(calendar_names.__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("width", WIDTHS)
def test_the_names_are_babel_s(width):
    for language in LANGUAGES:
        assert month_names(language, width) == dict(get_month_names(width, "format", language))
        assert month_names(language, width, alone=True) == dict(
            get_month_names(width, "stand-alone", language)
        )
        assert weekday_names(language, width) == dict(get_day_names(width, locale=language))
