"""Account, national and phone numbers, known by their check digits and numbering plans."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module

from nbagents.records.tables import PersonalKind

# Each of python-stdnum's modules is imported only for a column of its shape.
_SCHEMES: tuple[tuple[PersonalKind, str, str], ...] = (
    ("account", "iban", r"[A-Z]{2}\d\d[A-Z\d]{11,30}"),
    ("account", "luhn", r"[2-6]\d{13,18}"),
    ("national_id", "br.cpf", r"\d{11}"),
    ("national_id", "ca.sin", r"\d{9}"),
    ("national_id", "cn.ric", r"\d{17}[\dX]"),
    ("national_id", "de.idnr", r"\d{11}"),
    ("national_id", "es.dni", r"\d{8}[A-Z]"),
    ("national_id", "es.nie", r"[XYZ]\d{7}[A-Z]"),
    ("national_id", "fr.nir", r"[12]\d{5}[\dAB]\d{8}"),
    ("national_id", "gb.nhs", r"\d{10}"),
    ("national_id", "in_.aadhaar", r"\d{12}"),
    ("national_id", "it.codicefiscale", r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"),
    ("national_id", "jp.in_", r"\d{12}"),
    ("national_id", "kr.rrn", r"\d{13}"),
    ("national_id", "mx.curp", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),
    ("national_id", "nl.bsn", r"\d{9}"),
    ("national_id", "pl.pesel", r"\d{11}"),
    ("national_id", "pt.nif", r"\d{9}"),
    ("national_id", "eu.vat", r"[A-Z]{2}[A-Z\d]\d{7,10}[A-Z\d]{0,3}"),
)
_WITHOUT_CHECK = (
    r"\d{3}-\d\d-\d{4}|\d{6}-[1-4]\d{6}|\d{3}\.\d{3}\.\d{3}-\d\d|[A-Z]{2} ?(?:\d\d ?){3}[A-D]"
    r"|[A-Z]{3}[PCHFT][A-Z]\d{4}[A-Z]|\d\d ?[0-3]\d[01]\d{3} ?[A-Z] ?\d{3}"
)
"""American, Korean, Brazilian, British, Indian and German numbers, as they are written."""
_LIKE_AN_ACCOUNT = (
    r"(?:GB|IE)\d\d[A-Z]{4}\d{14}|NL\d\d[A-Z]{4}\d{10}|DE\d{20}|ES\d{22}|PT\d{23}|FR\d{12}\w{11}\d\d"
    r"|\d{0,6}[*X•]{6,12}\d{4}"
)
"""IBANs whatever their check digits, and card numbers that are partly hidden."""
_LIKE_A_MOBILE = r"07\d{3} ?\d{3} ?\d{3}|01[5-7]\d[ /-]?\d{7,8}|0[1789]0\d{8}"
"""British, German, Korean and Japanese ones, whether or not their range is in use."""
_REGIONS = ("US", "GB", "DE", "FR", "ES", "BR", "PT", "MX", "KR", "JP", "CN", "IN")
FEWEST = 4
"""One in ten numbers has a right check digit by chance."""


def nearly_all(test: Callable[[str], object], values: Sequence[str]) -> bool:
    """Whether at least three quarters pass. It stops as soon as more have failed."""
    failures = (value for value in values if not test(value))
    return not any(count > len(values) / 4 for count, _ in enumerate(failures, 1))


def checked_kind(values: Sequence[str], *, of_things: bool) -> PersonalKind | None:
    """The kind of the scheme that these numbers follow. Codes `of_things` have forms and check digits too."""
    if not of_things and nearly_all(re.compile(_WITHOUT_CHECK).fullmatch, values):
        return "national_id"
    compact = [re.sub(r"[ ./-]", "", value).upper() for value in values]
    if nearly_all(re.compile(_LIKE_AN_ACCOUNT).fullmatch, compact):
        return "account"
    fewest = 2 * FEWEST if of_things else FEWEST if compact[0].isdigit() else 1
    for kind, module, shape in _SCHEMES:
        is_enough = len(values) >= fewest or module == "iban"
        are_shaped = is_enough and nearly_all(re.compile(shape).fullmatch, compact)
        if are_shaped and nearly_all(import_module(f"stdnum.{module}").is_valid, compact):
            return kind
    return None


def are_phone_numbers(values: Sequence[str]) -> bool:
    """Bare digits count only as mobile numbers with a trunk prefix, or Chinese ones: ids are as long."""
    shape = r"(?=(?:\D*\d){9})(?:\+?[\d ()./-]{9,22})(?: ?(?:x|ext\.?) ?\d{1,6})?"
    other = r"-?\d+\.\d+|\d{4}-\d\d-\d\d.*|\d\d?[./-]\d\d?[./-]\d{4}.*|(?!0|1[3-9]\d{9}$)\d+"
    if not nearly_all(lambda value: re.fullmatch(shape, value) and not re.fullmatch(other, value), values):
        return False
    if nearly_all(re.compile(_LIKE_A_MOBILE).fullmatch, values):
        return True
    # Numbers that were handed out in turn share their start.
    if values[0][0] != "+" and len({re.sub(r"\D", "", value)[:6] for value in values}) <= len(values) / 3:
        return False
    import phonenumbers

    def is_valid(region: str, value: str) -> bool:
        try:
            number = phonenumbers.parse(value, region)
        except phonenumbers.NumberParseException:
            return False
        if value.isdigit():
            return phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE
        national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
        is_as_dialled = value[0] == "+" or re.sub(r"\D", "", national) == re.sub(r"\D", "", value)
        return is_as_dialled and phonenumbers.is_valid_number(number)

    regions = _REGIONS if len(values) >= FEWEST else ("ZZ",)
    return any(nearly_all(partial(is_valid, region), values) for region in regions)
