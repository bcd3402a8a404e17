"""Tests for columns of codes: secrets, accounts, national ids, contacts and addresses."""

import re

from nbagents.records.tables import PersonalKind
from nbagents.sources.personal.checked_numbers import are_phone_numbers, checked_kind
from nbagents.sources.personal.column_sample import ColumnSample
from nbagents.sources.personal.headers import Header, header_of, unaccented
from nbagents.sources.personal.people_columns import (
    DATE_IN_DIGITS,
)
from nbagents.sources.personal.value_patterns import private_matches

_RANDOM = (
    r"(?=(?:.*?[a-z][A-Z]){3})(?=(?:.*?[A-Za-z]\d){2})[\w+/=$.-]{24,}|\$(?:2[aby]|argon2\w*|[156])\$\S{20,}"
)
_STREET = re.compile(
    r"""\b\d+[a-z]?,?\ (?:[\w.'-]+\ ){1,4}(?:street|st|avenue|ave|road|rd|lane|ln|drive|dr|boulevard|blvd
        |way|court|ct|place|pl|square|sq|terrace|parkway|pkwy|highway|hwy|circle|close|crescent|trail)\b
    | \b(?:apt|suite|flat|p\.?o\.?\ box)\.?\ \d
    | (?:strasse|str\.|weg|gasse|platz|allee|damm|ufer|straat|laan|gatan)\ ?\d
    | \b\d+(?:\ ?bis)?,?\ (?:rue|avenue|av\.|boulevard|bd|chemin|impasse|allee|quai|place|route)\ \w
    | ^(?:calle|c/|avenida|avda\.?|av\.|paseo|plaza|camino|carrer|rua|travessa
        |alameda|praca|estrada|via|viale|piazza)\ \D+\d
    | [가-힣\d](?:로|길)\ ?\d+(?![\d가-힣])|\d번[지길]|\d丁目|\d番地|[市区町村]\D{0,8}\d+-\d+|[路街道巷]\d+号
    | ^\d+-\d+-\d+\ [a-z]{4}""",
    re.VERBOSE,
)
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_IP_ADDRESS = (
    rf"(?=.*\d{{3}}|.{{11}})(?:{_OCTET}\.){{3}}{_OCTET}"
    r"|(?=.*::|(?:.*:){6})(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}"
)
_MOMENT = (
    rf"(?:{DATE_IN_DIGITS})(?:\d{{6}})?|1[2-9]\d{{8}}(?:\d{{3}})?|\d{{1,4}}([./-])\d\d?\1\d{{1,4}}(?: .*)?"
)
_IN_A_CHART = r"\d(?:\.\d+){2,}|\d{2,4}000\d{1,3}"
"""The numbers in a chart of accounts."""
_PLATE = r"(?=.*\d)(?=.*[A-Z].*[A-Z]|.*[^\0-\u2e7f])[^a-z]{5,12}"
_CONTACT_PATTERNS: dict[str | None, PersonalKind] = {
    "EMAIL": "contact",
    "PHONE": "contact",
    "CARD": "account",
}


def kind_by_header(sample: ColumnSample) -> PersonalKind | None:
    """The class that the header gives, if the values bear it out: `Mobile` may count visits."""
    header, is_text = sample.header, sample.column.type == "text"
    if header.is_about("secret") and sample.are_mostly(".{3,}"):
        return "secret"
    is_indian_postcode = header.is_only("pin") and len(header.words[-1]) > 3 and sample.are_mostly(r"\d{6}")
    if header.is_about("pin") and sample.have_digits(3) and not is_indian_postcode:
        return "secret"
    if header.is_about("token") and is_text and sample.are_mostly(r"(?=.*\d)\S{8,}|\S{16,}"):
        return "secret"
    is_numbered = is_text or not header.has("attribute")
    if header.has("national_id") and sample.have_digits(6) and is_numbered:
        return "national_id" if is_text or _is_number_of(sample, "national_id") else None
    if header.is_only("national_id_alone") and sample.have_digits(5):
        return "national_id"
    if header.ends_with("ledger") and sample.are_mostly(_IN_A_CHART):
        return None
    if header.has("account") and sample.have_digits(7) and _is_number_of(sample, "account"):
        return "account"
    if header.has("contact") and (
        sample.are_mostly(".+@.+") or (sample.have_digits(7) and _is_number_of(sample, "contact"))
    ):
        return "contact"
    if is_text and header.is_about("address") and not sample.are_mostly(r"https?:.*|www\..*|.+@.+"):
        is_label = sample.recurs and not sample.have_digits(1) and sample.are_mostly(r"\S+")
        return None if is_label and sample.column.distinct <= 3 else "address"
    return None


def kind_by_values(sample: ColumnSample) -> PersonalKind | None:
    values, header = sample.values, sample.header
    if sample.column.type == "integer" and not sample.have_digits(9):
        return None
    of_things = _is_of_a_thing(header) and not header.has("role") and len(header.words) > 1
    if kind := checked_kind(values, of_things=of_things):
        return kind
    caught = [match.lastgroup for v in values for match in private_matches(v) if 2 * len(match[0]) > len(v)]
    if 2 * len(caught) >= len(values):
        return _CONTACT_PATTERNS.get(max(caught, key=caught.count), "secret")
    if sample.are_mostly(_RANDOM):
        return "secret"
    if not header.has("id", "thing", "event") and are_phone_numbers(values):
        return "contact"
    if sample.are_mostly(_IP_ADDRESS) and not header.has("version"):
        return "address"
    return "address" if sample.share(_is_street) >= 0.4 and not header.has("remarks") else None


def kind_by_plain_header(sample: ColumnSample) -> PersonalKind | None:
    """A header that can mean nothing else needs only values that are no counts and no few labels."""
    header, column = sample.header, sample.column
    if header.has("plate") and sample.are_mostly(_PLATE):
        are_in_turn = len({re.sub(r"\d", "", value) for value in sample.values}) == 1
        return "national_id" if not are_in_turn or header.is_about("plate") else None
    kinds: tuple[PersonalKind, ...] = ("national_id", "account", "contact")
    kind = next(filter(header.is_about, kinds), None)
    if not kind or (header.ends_with("ledger") and not sample.are_mostly(r"[*xX•]{2}.*\d")):
        return None
    is_text, is_numbered = column.type == "text", header.ends_with("numbered", before="numbered")
    if header.has("doubtful") and not is_numbered:
        is_code = is_text and sample.are_mostly(r"(?=(?:\D*\d){4})[A-Z\d*• -]{8,}") and not sample.recurs
        return kind if is_code else None
    if not is_text:
        return kind if sample.have_digits(4) and not header.has("attribute", "figure") else None
    are_labels = sample.recurs or column.distinct <= 3
    return kind if sample.have_digits(3) or not (are_labels or sample.are_mostly(r"\d+")) else None


def are_unknown_identifiers(sample: ColumnSample, people: int) -> bool:
    """Long codes of which each person has their own, and which are no amounts, dates or keys of tables."""
    header, column = sample.header, sample.column
    if column.type not in ("text", "integer") or column.distinct < 3:
        return False
    if column.distinct < 0.8 * min(people, sample.rows - column.missing):
        return False
    is_named = header.has("id", "account")
    fewest = 5 if header.has("account") else 7 if is_named or column.type == "text" else 8
    if not sample.are_mostly(rf"[A-Z]{{0,4}}(?:\d[ ./-]?){{{fewest},}}[A-Z]{{0,2}}"):
        return False
    is_other = header.has("attribute", "figure", "about_a_person", "coordinate") or _is_of_a_thing(header)
    if is_other or is_role_id(header) or sample.are_mostly(rf"{_MOMENT}|\d+\.\d+|.*\.\d{{3}}\.000"):
        return False
    lengths = sorted(map(len, sample.values))
    # Amounts differ in length, or are round.
    are_alike = lengths[len(lengths) // 6] == lengths[-1] and not sample.are_mostly(r"\d+00")
    return column.type == "text" or is_named or are_alike


def is_role_id(header: Header) -> bool:
    return header.ends_with("role", before="id")


def _is_number_of(sample: ColumnSample, kind: str) -> bool:
    """`phone_home` holds phone numbers, and `card_spend` no card numbers: those are all about as long."""
    lengths = [len(re.sub(r"\D", "", value)) for value in sample.values]
    if sample.header.is_about(kind):
        # Short headers such as `tin` and `cif` also stand over amounts.
        is_clear = sample.column.type == "text" or len("".join(sample.header.words)) > 3
        return is_clear or max(lengths) - min(lengths) <= 1 or min(lengths) >= 9
    header = sample.header
    is_other = _is_of_a_thing(header) or header.has("figure") or header.words[-1] in ("id", "date", "time")
    return not is_other and min(lengths) >= 9 and max(lengths) - min(lengths) <= 3


def _is_of_a_thing(header: Header) -> bool:
    """As `order_no` and `product_code` are. `Bank ref` and `Ref number` may be anybody's."""
    rest = header_of(" ".join(word for word in header.words if word not in ("number", "bank")))
    return rest.has("thing", "event")


def _is_street(value: str) -> bool:
    text = unaccented(value) if len(value) < 120 else ""
    if numbered := re.match(r"\d{2,5} (?:[a-z']{3,} ){1,2}([a-z]+)(?:,|$)", text):
        from faker.providers.address.en_US import Provider

        if numbered[1].title() in Provider.street_suffixes:
            return True
    return bool(_STREET.search(text))
