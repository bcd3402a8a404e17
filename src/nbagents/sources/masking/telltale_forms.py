"""Values that give themselves away in any text: by their form, or by their check digits."""

import re
from collections.abc import Iterator
from importlib import import_module

from nbagents.sources.personal.value_patterns import private_matches

_IBAN = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z]{2}\d\d(?: ?[A-Za-z0-9]{4}){2,7}(?: ?[A-Za-z0-9]{1,3})?(?![A-Za-z0-9])"
)
# Plain runs of under 18 digits are left out: one figure in ten would pass the check.
_NATIONAL_IDS = {
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "cn.ric": r"\d{17}[\dX]",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fr.nir": r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "mx.curp": r"[A-Z]{4}\d{6}[A-Z]{6}[A-Z\d]\d",
    "se.personnummer": r"\d{6}(?:\d\d)?-\d{4}",
    "": r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]",  # British, with no check digit.
}
_NATIONAL_ID = re.compile(
    rf"(?<![A-Za-z0-9.-])(?:{'|'.join(f'({form})' for form in _NATIONAL_IDS.values())})(?![A-Za-z0-9]|[.-]\d)"
)
_PHONE = re.compile(r"(?<![A-Za-z0-9.,+)-])(?:\+[1-9]|\(?0\d)(?:[ ./()-]{0,2}\d){7,14}(?![A-Za-z0-9])")
_DIALLED_WITH_ZERO = ("DE", "GB", "FR", "KR", "JP", "NL", "CH", "AU", "IN")


def telltale_spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Each with the name of its kind of token."""
    for match in private_matches(text):
        yield *match.span(), match.lastgroup or "SECRET"
    for match in _IBAN.finditer(text):
        if end := next(
            (end for end in _possible_ends(match) if _passes("iban", text[match.start() : end])), 0
        ):
            yield match.start(), end, "ACCOUNT"
    for match in _NATIONAL_ID.finditer(text):
        if not (scheme := list(_NATIONAL_IDS)[(match.lastindex or 1) - 1]) or _passes(scheme, match[0]):
            yield *match.span(), "NATIONAL_ID"
    for match in _PHONE.finditer(text):
        if end := next((end for end in _possible_ends(match) if _is_phone(text[match.start() : end])), 0):
            yield match.start(), end, "PHONE"


def _possible_ends(match: re.Match[str]) -> list[int]:
    """The longest first. What follows a space may be the next word or figure."""
    return [
        match.end(),
        *(match.start() + at for at in range(len(match[0]) - 1, 8, -1) if match[0][at] == " "),
    ]


def _passes(scheme: str, text: str) -> bool:
    return bool(import_module(f"stdnum.{scheme}").is_valid(text))


def _is_phone(text: str) -> bool:
    if re.fullmatch(r"\+?\d+\.\d+|\+\d{1,10}|0\d*", text) or "  " in text or len(re.sub(r"\D", "", text)) < 9:
        return False
    import phonenumbers  # Few texts get this far.

    try:
        regions = (None,) if text[0] == "+" else _DIALLED_WITH_ZERO
        return any(phonenumbers.is_valid_number(phonenumbers.parse(text, region)) for region in regions)
    except phonenumbers.NumberParseException:
        return False
