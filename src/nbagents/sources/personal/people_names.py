"""Telling people's names from other words, by Faker's lists of common given names and surnames."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from nbagents.sources.personal.headers import unaccented

_LOCALES = """
    en en_US en_GB en_IN de_DE fr_FR fr_CA es_ES es_MX pt_BR pt_PT it_IT nl_NL pl_PL sv_SE tr_TR ru_RU ko_KR
    ja_JP zh_CN
"""
# Faker has the fifty commonest Japanese surnames, and few Korean ones in Latin letters.
_MORE_SURNAMES = """
    原田 小野 田村 竹内 和田 中山 石田 上田 森田 柴田 酒井 工藤 横山 宮崎 宮本 内田 高木 安藤 島田 谷口 大野
    高田 丸山 今井 河野 藤本 村田 武田 上野 杉山 増田 小山 大塚 平野 菅原 久保 松井 千葉 岩崎 桜井 木下 野口
    松尾 菊地 野村 新井 渡部 佐野 杉本 大西 古川 浜田 市川 小松 高野 水野 吉川 山内 西田 西川 菊池 北村
    五十嵐 安田 中田 choi jung jeong kang cho yoon jang lim shin kwon hwang ahn
"""
# Everyday words that Faker lists as names, or that could be taken for some.
_OFTEN_NAMES = """
    will may june april august mark bill grace hope joy faith summer autumn dawn rose ruby pearl amber jade
    crystal olive ginger cherry berry sunny young rich white black brown green gray grey hall hill wood
    stone lane banks bell king cook baker miller fox wolf bird lamb lee chip max art pat rosa luz paz sol
    georgia virginia carolina dakota jordan chad holland
"""
_SELDOM_NAMES = """
    march winter spring apple rice bean coffee pepper honey rain storm snow price cash case key page post
    mail long short little small best good new early love free strong low blue gold silver north south east
    west park field street bank church ball day weeks fish house sales service power link min van von der
    den del das dos les los las con sin son mar real nova lang klein gross kurz neu gut petit grand blanc
    bon mesa casa campo norte sur sul leite branco blanco login lead manual call close fix bad can end man
    men not one run she the and are for was has had her his china india france montana kenya israel asia
    america
"""
_TITLES = "mr mrs ms miss dr prof herr herrn frau mme mlle monsieur madame sr sra srta senor senora dona"
_PARTICLES = "van von der den de del da das do dos di du la le bin al el y e jr sr ii iii"
_COMPANY = re.compile(
    r"""\b(?:inc|ltd|llc|llp|plc|corp|corporation|co|company|group|holdings?|gmbh|ag|kg|ug|sarl|sas|sa|sl|ltda|bv|ab
    |partners|industries|systems|solutions|services|technologies|tech|labs|bank|foods?|market|markets|stores?|trading
    |traders|logistics|international|enterprises|consulting|associates|sons|university|hospital|hotel|news|team|desk
    |support|department|s\.a|s\.l)\b|&|주식회사|\(주\)|株式会社|有限|公司|集团|商事|상사""",
    re.VERBOSE,
)
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff々"
_PLACE_ENDINGS = tuple("시구군동도점팀부市省区県府都州店部课課")
_NAMED_IN_TEXT = re.compile(
    rf"([가-힣]{{2,4}}) ?(?:님|씨|고객님)|([{_IDEOGRAPHS}]{{1,5}}?)(?:さん|様|先生|女士|小姐)"
)


class _Names(NamedTuple):
    given: frozenset[str]
    family: frozenset[str]


@cache
def _known() -> _Names:
    providers = [import_module(f"faker.providers.person.{name}").Provider for name in _LOCALES.split()]

    def listed(*lists: str) -> set[str]:
        names = {name for provider in providers for each in lists for name in getattr(provider, each, ())}
        return set(unaccented("\n".join(names)).split("\n"))

    return _Names(
        frozenset(listed("first_names", "first_romanized_names")),
        frozenset(
            listed("last_names", "last_romanized_names", "unisex_last_names") | {*_MORE_SURNAMES.split()}
        ),
    )


@cache
def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def is_name_word(word: str) -> bool:
    """Whether a word is a given name or a surname, and no everyday word as well."""
    return is_listed_name(word) and not is_often_a_name(word) and unaccented(word) not in _set(_SELDOM_NAMES)


def is_listed_name(word: str) -> bool:
    word = unaccented(word)
    return len(word) > 1 and (word in _known().given or word in _known().family)


def is_often_a_name(word: str) -> bool:
    """Whether an everyday word is as likely to be a person, as "mark" is and "price" is not."""
    return unaccented(word) in _set(_OFTEN_NAMES)


def is_company(value: str) -> bool:
    return bool(_COMPANY.search(unaccented(value)))


def _parts(value: str) -> list[str]:
    """The words of what could be a name, given name first. None of anything else."""
    text = unaccented(re.sub(r"\(.*?\)", "", value)).strip()
    text = text if " " in text else text.rstrip("0123456789")
    if not re.fullmatch(r"(?:[^\W\d]|[ .,'’\"-]){2,60}", text) or is_company(text):
        return []
    family, _, given = text.partition(",")
    words = re.findall(r"[^\W_]+", f"{given} {family}")
    words = [word for word in words if word not in _set(_TITLES)]
    return words[:1] + [word for word in words[1:] if word not in _set(_PARTICLES)]


def _is_east_asian_name(value: str) -> bool:
    text = "".join(value.split())
    if text.endswith(_PLACE_ENDINGS):
        return False
    if re.fullmatch("[가-힣]{3}", text) or re.fullmatch("[\u4e00-\u9fff]{2,3}", text):
        return any(text[:end] in _known().family for end in (1, 2))
    is_shaped = re.fullmatch(f"[{_IDEOGRAPHS}]{{3,7}}", text)
    return bool(is_shaped) and any(text[:end] in _known().family for end in (2, 3))


def name_likeness(value: str) -> float:
    """1 for a known given name with a known surname, and less for a value that has only one of them."""
    if not (words := _parts(value)) or len(words) > 5:
        return 0
    if words[0] >= "\u2e80":
        if _is_east_asian_name(value):
            return 0.8
        is_spaced = re.fullmatch(rf"[\u4e00-\u9fff々]{{1,3}}\s[{_IDEOGRAPHS}]{{1,4}}", value)
        return 0.4 if is_spaced and not value.endswith(_PLACE_ENDINGS) else 0
    if not (telling := [word for word in words if is_name_word(word)]):
        return 0
    given, family = _known()
    if len(words) == 1:
        return 0.65
    if (words[0] in given and words[-1] in family) or (words[0] in family and words[-1] in given):
        return 1
    if len(words[0]) == 1 or (words[0] in telling and words[0] in given):
        return 0.65
    return 0.4 if words[-1] in telling else 0.2


def mean_likeness(values: Sequence[str]) -> float:
    """How like names the values are. Those that start alike count as one, as a brand's models do."""
    by_start = {value.partition(" ")[0]: value for value in reversed(values)}
    are_titled = any(unaccented(start).strip(".") in _set(_TITLES) for start in by_start)
    judged = values if are_titled else list(by_start.values())
    return sum(map(name_likeness, judged)) / max(len(judged), 0.7 * len(values))


def _capitalised_names(values: Sequence[str]) -> list[list[str]]:
    """The words of each value, if nearly all are written as names are. Otherwise none."""
    names = [
        words
        for value in values
        if 0 < len(words := _parts(value)) <= 5
        if all(word in _set(_PARTICLES) for word in value.split() if word.islower())
    ]
    return names if len(names) >= 0.8 * len(values) else []


def start_with_given_names(values: Sequence[str]) -> bool:
    """Whether they are full names by their first words, however rare the surnames are."""
    names = _capitalised_names(values)
    starts = {words[0] for words in names}
    if len(starts) < 4 or sum(len(words) > 1 for words in names) < 0.8 * len(values):
        return False
    return sum(is_name_word(word) and word in _known().given for word in starts) > len(starts) / 2


def share_names(values: Sequence[str], people: Iterable[str]) -> bool:
    """Whether most of their words are in the names of these people."""
    words = {word for name in _capitalised_names(values) for word in name}
    shared = words & {word for person in people for word in _parts(person)}
    # A column such as `owner` may hold departments, which another column lists too.
    return len(shared) > max(3, len(words) / 2) and any(map(is_name_word, shared))


def people_named_in(texts: Iterable[str]) -> set[str]:
    """The words, in lower case, of the names in running text: those after a title, or after a given name."""
    found: set[str] = set()
    for text in texts:
        for first, second in re.findall(r"\b(?=([^\W\d_]+)\.? ([^\W\d_a-z][^\W\d_A-Z]+))", text):
            plain = unaccented(first)
            if plain in _set(_TITLES):
                found.add(second.lower())
            elif first.istitle() and is_name_word(first) and plain in _known().given:
                found |= {first.lower(), second.lower()}
        found |= {
            name for match in _NAMED_IN_TEXT.finditer(text) for name in (match[0], match[1] or match[2])
        }
    return found - {"고객", "고객님", "お客", "お客様"}


def holds_a_name(word: str) -> bool:
    """Whether a word of running text is a name or, in Korean, Japanese and Chinese, has one in it."""
    if word < "\u2e80":
        return is_name_word(word)
    given, family = _known()
    return any(
        word[start : start + length] in family and (length > 1 or word[start + 1 : start + 3] in given)
        for start in range(len(word) - 1)
        for length in (1, 2)
    )
