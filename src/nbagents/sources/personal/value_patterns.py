"""The forms by which a private value is known wherever it stands."""

import re
from collections.abc import Iterator

from nbagents.sources.names import words_of

# Only forms that a figure, a date or code never takes. Other spellings are caught by their column.
# None follows a Latin letter or a digit, and each kind names what else it can't follow.
_PATTERNS = r"""
    (?<![A-Za-z0-9])(?=\S)(?:
    (?P<SECRET>(?<![_-])(?:
        (?:sk|pk|rk)[-_](?=[\w-]*\d)(?=[\w-]*[A-Za-z0-9]{16})[\w-]{20,}
        | gh[pousr]_\w{30,} | github_pat_\w{30,}
        | xox[abprs]-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
        | \d{3}-\d\d-\d{4}(?![\d-]) | \d{6}-[1-4]\d{6}(?![\d-])))
    | (?P<EMAIL>(?<![\w.%+-])[\w.%+-]{1,64}@(?:[^\W_][\w-]{0,62}\.){1,8}
        (?:(?!(?:values|params|coef|weights|loc|iloc)\b)[A-Za-z]{2,24}(?![A-Za-z_(])|\.\.))
    | (?P<CARD>(?<![_.,-])(?:
        (?:[3-6]\d{3}|2[2-7]\d\d)(?P<gap>[ -]?)\d{4}(?P=gap)\d{4}(?P=gap)\d{4} | 3[47]\d\d[ -]?\d{6}[ -]?\d{5}
        )(?![0-9A-Za-z_]|[.-]\d))
    | (?P<PHONE>(?<![_.+)\]-])(?:
        \+\d{1,3}[ -](?:\(\d{1,4}\)[ -]?)?\d{1,10}(?:[ -]\d{2,8}){0,4} | \+[1-9]\d{10,13}
        | (?:1[ -])?\(\d{2,4}\)[ ]?\d{3,4}[ -]\d{4} | (?:1-)?\d{3}-\d{3}-\d{4} | \d{3}\.\d{3}\.\d{4}
        | 0\d{1,3}-\d{3,4}-\d{4} | 0\d{1,3}[ ]\d{3,4}[ ]\d{4} | 0\d(?:[ .]\d\d){4}
        )(?![0-9A-Za-z_]|[.-]\d)))
"""
_PRIVATE_NAME = (
    r"(?:\b(?:pass ?words?|passwd|pwd|pass ?phrase|passcode|secrets?|token|credentials?|ssn|iban|cvv|cvc|pin"
    r"|(?:api|access|private|secret|licen[cs]e) ?key|e ?mail|(?:tele|cell|mobile )?phone|mobile|tel|fax"
    r"|(?:credit |debit )card|(?:card|cc|passport|social security) ?(?:number|no|num|nr)"
    r"|passwort|kennwort|telefon(?:nummer)?|t[eé]l[eé]phone|tel[eé]fono|contraseña|mot de passe)"
    r"|비밀번호|전화|휴대폰|연락처|이메일|카드|주민등록|パスワード|電話|メール(?:アドレス)?|密码|电话|手机|邮箱)"
    r"(?: ?(?:number|no|num|nr|address|hash|value|\d|번호|番号|号码?))?$"
)


def has_private_name(name: str) -> bool:
    """Whether long runs of digits under this name are read as text."""
    return bool(re.search(_PRIVATE_NAME, words_of(name)))


def private_matches(text: str) -> Iterator[re.Match[str]]:
    for match in re.finditer(_PATTERNS, text, re.VERBOSE):
        digits = [int(char) for char in match[0] if char.isdecimal()]
        if match["CARD"] and sum(digits[::-2] + [sum(divmod(2 * d, 10)) for d in digits[-2::-2]]) % 10:
            continue
        if match["PHONE"] and not 9 <= len(digits) <= 15:
            continue
        yield match


def without_private(text: str) -> str:
    """The text without e-mail addresses, phone numbers, card numbers and secrets."""
    for match in reversed(list(private_matches(text))):
        text = f"{text[: match.start()]}…{text[match.end() :]}"
    return text
