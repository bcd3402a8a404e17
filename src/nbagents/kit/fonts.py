"""Finding fonts that have a chart's characters."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from matplotlib import font_manager

LATIN = ("Helvetica Neue", "Arial", "Liberation Sans")
BUNDLED = "DejaVu Sans"
# The same character is drawn differently in each of these languages, so each has its own fonts.
EAST_ASIAN = {
    "ko": ("Noto Sans CJK KR", "Noto Sans KR", "Malgun Gothic", "Apple SD Gothic Neo", "NanumGothic"),
    "zh": ("Noto Sans CJK SC", "Noto Sans SC", "Microsoft YaHei", "PingFang SC", "WenQuanYi Zen Hei"),
    "ja": ("Noto Sans CJK JP", "Noto Sans JP", "Yu Gothic", "Hiragino Sans", "IPAGothic"),
}


def installed_families(language: str = "") -> list[str]:
    """The fonts to try for each character, in order."""
    installed = {entry.name for entry in font_manager.fontManager.ttflist}
    own = EAST_ASIAN.get(language[:2], ())
    groups = [LATIN, (BUNDLED,), *([own] if own else EAST_ASIAN.values())]
    firsts = (next((name for name in group if name in installed), None) for group in groups)
    return [name for name in firsts if name]


def families_for(text: str, language: str) -> tuple[list[str], set[str]]:
    """Fonts that cover `text`, and the characters that no font on this machine has."""
    wanted = {letter for letter in text if unicodedata.category(letter)[0] not in "CZ"}
    families = installed_families(language)
    # Each further font is looked up for every piece of text.
    western = families if language[:2] in EAST_ASIAN else families[: families.index(BUNDLED) + 1]
    for enough in (western, families):
        if not _lacking(wanted, enough):
            return enough, set()
    _add_new_fonts()
    families = installed_families(language)
    missing = _lacking(wanted, families)
    others = sorted({entry.name for entry in font_manager.fontManager.ttflist}, key=_preference)
    for name in others:
        # Last Resort has a placeholder box for every character.
        if missing and not name.startswith("Last") and (rest := _lacking(missing, [name])) != missing:
            families.append(name)
            missing = rest
    return families, missing


def install_advice(missing: set[str]) -> str:
    scripts = ("CJK", "HANGUL", "HIRAGANA", "KATAKANA")
    east_asian = any(unicodedata.name(letter, "").startswith(scripts) for letter in missing)
    font, package = ("Noto Sans CJK", "fonts-noto-cjk") if east_asian else ("Noto Sans", "fonts-noto-core")
    return (
        f"No installed font has the characters {''.join(sorted(missing)[:8])}, so charts show boxes in their "
        f"place. Install {font} (the package {package} on Debian and Ubuntu), then refresh the run."
    )


def _preference(name: str) -> tuple[bool, bool, str]:
    return "Sans" not in name, "Mono" in name, name


def _lacking(letters: set[str], families: Iterable[str]) -> set[str]:
    for name in families:
        if not letters:
            break
        font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[name])))
        letters = {letter for letter in letters if not font.get_char_index(ord(letter))}
    return letters


def _add_new_fonts() -> None:
    """matplotlib lists the fonts once and never looks again."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError):  # bitmap fonts, such as colour emoji
            font_manager.fontManager.addfont(path)
