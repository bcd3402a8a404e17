"""The class of personal data in each column of a table, from the names and a few values of each."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from nbagents.records.tables import Column, ColumnType, PersonalKind
from nbagents.sources.personal.checked_numbers import are_phone_numbers, checked_kind, nearly_all
from nbagents.sources.personal.headers import Header, header_of, unaccented
from nbagents.sources.personal.people_names import (
    is_company,
    mean_likeness,
    people_named_in,
    share_names,
    start_with_given_names,
)
from nbagents.sources.personal.value_patterns import private_matches

_NO_VALUE = (
    r"|-+|\?+|n/?a|none|null|nan|unknown|unassigned|other|yes|no|y|n|true|false|ja|nein|oui|non|si|sim|nao"
)
_KINDS_OF_PEOPLE = (
    r"new|returning|existing|regular|loyal|vip|guest|member|non-?member|retail|wholesale|online|business|consumer"
    r"|corporate|individual|private|public|internal|external|b2b|b2c|smb|enterprise|premium|basic|standard|free|paid"
    r"|gold|silver|bronze|active|inactive|male|female|casual|registered|subscriber|customer|cellular|telephone|phone"
    r"|admin|system|employee|e-?mail|chat|web|(?:full|part)[ -]time"
    r"|(?:first|second|third) owner|neu|bestand|privat|신규|기존|新規|既存"
)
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
_DATE_IN_DIGITS = r"(?:19|20)\d\d[01]\d[0-3]\d|[0-3]?\d[0-3]\d(?:19|20)\d\d"
_DATE = (
    rf"{_DATE_IN_DIGITS}|\d\d[01]\d[0-3]\d|[0-3]\d[01]\d{{3}}"
    r"|\d{1,4}\D{1,2}\d\d?\D{1,2}\d.*|.*[^\W\d]{3}.*\d\d.*|\d\d?[/.-]\d\d?\.?"
)
_MOMENT = (
    rf"(?:{_DATE_IN_DIGITS})(?:\d{{6}})?|1[2-9]\d{{8}}(?:\d{{3}})?|\d{{1,4}}([./-])\d\d?\1\d{{1,4}}(?: .*)?"
)
_IN_A_CHART = r"\d(?:\.\d+){2,}|\d{2,4}000\d{1,3}"
"""The numbers in a chart of accounts."""
_PLATE = r"(?=.*\d)(?=.*[A-Z].*[A-Z]|.*[^\0-\u2e7f])[^a-z]{5,12}"
_SURROGATE = r"(?:([^\W\d]+)[ _#-]*)?\d[\d_.-]*|[A-Z\d_@-]*\d[A-Z\d_@-]*|[\da-f-]{16,}"
_FIELD_VALUES = 30
_OF_ONE_PERSON = ("person", "contact", "national_id", "birth_date")
_CONTACT_PATTERNS: dict[str | None, PersonalKind] = {
    "EMAIL": "contact",
    "PHONE": "contact",
    "CARD": "account",
}


@dataclass(frozen=True)
class _Sample:
    """A column, with some of its distinct values."""

    column: Column
    values: Sequence[str]
    rows: int

    @property
    def header(self) -> Header:
        return header_of(self.column.name)

    def share(self, test: Callable[[str], object]) -> float:
        return sum(map(bool, map(test, self.values))) / len(self.values)

    def are_mostly(self, pattern: str) -> bool:
        return self.share(re.compile(pattern).fullmatch) >= 0.5

    def have_digits(self, fewest: int) -> bool:
        return self.are_mostly(rf"(?:\D*\d){{{fewest}}}.*")


def classify(
    table: str, rows: int, columns: Sequence[Column], values: Mapping[str, Sequence[str]]
) -> dict[str, PersonalKind]:
    """The personal columns of a table. `values` has some distinct values of each column, as text."""
    samples = [sample for c in columns if (sample := _sample(c, values.get(c.name, ()), rows)).values]
    found = {s.column.name: kind for s in samples if (kind := _by_itself(s))}
    subject, headers = header_of(table), [header_of(column.name) for column in columns]
    is_intimate = "birth_date" in found.values() or any(header.has("about_a_person") for header in headers)
    is_of_things = subject.has("thing") and not (is_intimate or subject.has("role", "remarks", "event"))
    speaks_of_people = (
        is_intimate
        or subject.has("role")
        or bool({"contact", "national_id"} & {*found.values()})
        or any(header.is_about("own_name") for header in headers)
    )
    for sample in (s for s in samples if s.column.type == "text" and s.column.name not in found):
        if _holds_people(sample, is_of_things=is_of_things, speaks_of_people=speaks_of_people):
            found[sample.column.name] = "person"
        elif _is_free_text(sample, is_of_things=is_of_things):
            found[sample.column.name] = "free_text"
    named = [value for s in samples if found.get(s.column.name) == "person" for value in s.values]
    for sample in (s for s in samples if named and s.column.type == "text" and s.column.name not in found):
        if not sample.header.has("thing", "attribute", "place") and share_names(sample.values, named):
            found[sample.column.name] = "person"
    has_people = subject.ends_with("role") or bool({"person", "contact"} & {*found.values()})
    for sample in (s for s in samples if s.column.name not in found):
        if _locates_someone(sample, has_people=has_people and not is_of_things):
            found[sample.column.name] = "address"
        elif has_people and _spans_lifetimes(sample):
            found[sample.column.name] = "birth_date"
    people = max((c.distinct for c in columns if found.get(c.name) in _OF_ONE_PERSON), default=0)
    if not is_of_things and (is_intimate or subject.ends_with("role") or people >= 0.8 * rows):
        key = _key_of(columns)
        for sample in (s for s in samples if s.column.name not in (*found, key)):
            if _are_unknown_identifiers(sample, people or rows):
                found[sample.column.name] = "account" if sample.header.has("account") else "national_id"
    return {column.name: found[column.name] for column in columns if column.name in found}


def class_of(name: str, kind: ColumnType, values: Sequence[str]) -> PersonalKind | None:
    """The class of a column that stands alone, by some of its distinct values."""
    length = sum(map(len, values)) / max(len(values), 1)
    column = Column(name=name, type=kind, distinct=len(values), mean_length=length)
    return classify("", len(values), [column], {name: values}).get(name)


def _sample(column: Column, values: Sequence[str], rows: int) -> _Sample:
    if column.type == "number" and all(value.endswith(".0") for value in values):
        # pandas turns whole numbers with a gap among them into floats.
        column, values = column.model_copy(update={"type": "integer"}), [value[:-2] for value in values]
    if column.type == "text":
        values = [value.strip() for value in values if not re.fullmatch(_NO_VALUE, unaccented(value.strip()))]
    return _Sample(column, values, rows)


def _by_itself(sample: _Sample) -> PersonalKind | None:
    if sample.column.type == "other":
        return _by_fields(sample)
    if sample.column.type == "boolean":
        return None
    if _are_birth_dates(sample):
        return "birth_date"
    is_code = sample.column.type in ("text", "integer")
    return ((_by_header(sample) or _by_values(sample)) if is_code else None) or _by_plain_header(sample)


def _are_birth_dates(sample: _Sample) -> bool:
    """`Births` counts them, and a year of birth is a label."""
    header, kind = sample.header, sample.column.type
    if not header.has("birth", "birth_date"):
        return False
    if kind in ("date", "datetime") or (kind != "number" and sample.are_mostly(_DATE)):
        return True
    is_plain = header.has("birth_date") or (header.is_only("birth") and sample.are_mostly(r"[1-4]\d{4}"))
    return is_plain and sample.have_digits(4) and not sample.are_mostly(r"(?:19|20)\d\d")


def _by_plain_header(sample: _Sample) -> PersonalKind | None:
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
        is_code = is_text and sample.are_mostly(r"(?=(?:\D*\d){4})[A-Z\d*• -]{8,}") and not _recurs(sample)
        return kind if is_code else None
    if not is_text:
        return kind if sample.have_digits(4) and not header.has("attribute", "figure") else None
    are_labels = _recurs(sample) or column.distinct <= 3
    return kind if sample.have_digits(3) or not (are_labels or sample.are_mostly(r"\d+")) else None


def _by_fields(sample: _Sample) -> PersonalKind | None:
    """The class of the first personal field in lists and records, which come as `[a, b]` or `{'k': a}`."""
    fields: dict[str, dict[str, None]] = {}
    for value in (value for value in sample.values if value.startswith(("[", "{"))):
        for piece in re.split(r"[\[\]{}]|, ", value):
            key, _, cell = piece.rpartition("': ")
            fields.setdefault(f"{sample.column.name} {key}", {})[cell.strip("'")] = None
    kinds = (class_of(name, "text", list(cells)[:_FIELD_VALUES]) for name, cells in fields.items())
    return next((kind for kind in kinds if kind not in (None, "free_text")), None)


def _by_header(sample: _Sample) -> PersonalKind | None:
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
        is_label = _recurs(sample) and not sample.have_digits(1) and sample.are_mostly(r"\S+")
        return None if is_label and sample.column.distinct <= 3 else "address"
    return None


def _is_number_of(sample: _Sample, kind: str) -> bool:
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


def _by_values(sample: _Sample) -> PersonalKind | None:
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


def _is_street(value: str) -> bool:
    text = unaccented(value) if len(value) < 120 else ""
    if numbered := re.match(r"\d{2,5} (?:[a-z']{3,} ){1,2}([a-z]+)(?:,|$)", text):
        from faker.providers.address.en_US import Provider

        if numbered[1].title() in Provider.street_suffixes:
            return True
    return bool(_STREET.search(text))


def _holds_people(sample: _Sample, *, is_of_things: bool, speaks_of_people: bool) -> bool:
    header, values = sample.header, sample.values
    if header.is_about("own_name") and not sample.are_mostly(r"[\d\W]+"):
        return True
    if _are_surrogates(values) or sample.are_mostly(f"(?i){_KINDS_OF_PEOPLE}"):
        return False
    if _names_a_role(header):
        are_companies = sample.share(is_company) >= 0.4 and mean_likeness(values) < 0.2
        return not are_companies and (sample.column.mean_length <= 60 or mean_likeness(values) > 0.2)
    if header.is_only("surname_or_sex") and len(values) > 3:
        return True
    if header.is_only("name") or header.is_only("name_part"):
        if is_of_things:
            return mean_likeness(values) >= 0.6
        is_likely = speaks_of_people and header.is_only("name") and sample.share(is_company) < 0.3
        return is_likely or mean_likeness(values) >= 0.3
    if _are_labels_of_things(sample):
        return False
    if header.has("thing", "attribute") or (header.has("place") and not header.has("role")):
        return _are_full_names(sample)
    if sample.share(is_company) >= 0.3:
        return False
    if not is_of_things and start_with_given_names(values):
        return True
    # Of a few single words, each may be a surname by chance.
    are_single = sample.are_mostly(r"[^\W\d_]+")
    if len(values) < (4 if are_single else 2) and not header.has("role", "name"):
        return _are_full_names(sample)
    is_hinted = header.has("role", "name") or (speaks_of_people and _is_meaningless(header))
    return mean_likeness(values) >= (0.25 if is_hinted else 0.45 if are_single and len(values) < 10 else 0.32)


def _are_labels_of_things(sample: _Sample) -> bool:
    """A few offices, teams or brands, however like names they sound. `Gerente oficina` is no office."""
    header = sample.header
    if not (_recurs(sample) and sample.column.distinct <= 30):
        return False
    is_named = any(header.ends_with(kind, before="name") for kind in ("place", "thing", "attribute"))
    return is_named and (not header.has("role") or sample.are_mostly(r"\S+"))


def _names_a_role(header: Header) -> bool:
    """As `assigned_to`, `Kundenname`, `nom_du_client` and `store_manager` do, and `tipo_cliente` doesn't."""
    if not header.ends_with("role", before="name") and not header.ends_with("role"):
        return False
    return not header.has("attribute", "id") or header.words[0] in ("team", "department", "area", "region")


def _are_full_names(sample: _Sample) -> bool:
    """Beyond doubt, whatever the header says. Only some brands and bands are named after people."""
    return sample.share(re.compile(r"\D+ \D+").fullmatch) >= 0.9 and mean_likeness(sample.values) >= 0.9


def _are_surrogates(values: Sequence[str]) -> bool:
    """Such as C0017 or Customer 17. User names such as anna17 differ in their letters too."""
    matches = [match for value in values if (match := re.fullmatch(_SURROGATE, value))]
    stems = {match[1] for match in matches if match[1] and not match[1].isupper()}
    return len(matches) >= 0.8 * len(values) and len(stems) <= max(1, len(values) / 8)


def _is_meaningless(header: Header) -> bool:
    return not header.words or header.is_only("meaningless")


def _recurs(sample: _Sample) -> bool:
    """Whether the values are picked from a list, and not typed anew."""
    filled, distinct = sample.rows - sample.column.missing, sample.column.distinct
    return filled >= (3 if distinct <= 30 else 10) * distinct


def _is_free_text(sample: _Sample, *, is_of_things: bool) -> bool:
    header, values = sample.header, sample.values
    lengths = [len(v.split()) + len(re.findall("[\u3040-\u9fff]", v)) / 2 for v in values]
    if (words := sum(lengths) / len(values)) < 2 and max(lengths) < 5:
        return False
    if sample.share(lambda value: next(private_matches(value), None)) >= 0.1:
        return True
    are_remarks = header.has("remarks") and not header.has("attribute")
    if not are_remarks and (header.has("thing", "name", "attribute") or is_of_things):
        return False
    # Names and titles capitalise their words, and sentences don't.
    are_sentences = sample.share(lambda value: re.search(r" [a-zà-ÿ]+ [a-zà-ÿ]|[^\0-\u2e7f]", value)) >= 0.4
    is_described = header.has("description")
    if (are_remarks or is_described or are_sentences) and sample.share(lambda v: people_named_in([v])) >= 0.2:
        return are_remarks or words >= 4
    if are_remarks:
        return not _recurs(sample) or (sample.column.distinct > 30 and words >= 4)
    if _recurs(sample) or not are_sentences:
        return False
    return words >= (3 if is_described and sample.column.distinct > 30 else 7)


def _locates_someone(sample: _Sample, *, has_people: bool) -> bool:
    """Whether it holds people's coordinates, to a hundred metres or better."""
    header = sample.header
    is_named = header.ends_with("coordinate") or (header.has("coordinate") and len(header.words) <= 2)
    if not is_named or header.has("thing", "attribute"):
        return False
    is_exact = sample.are_mostly(r"\W*\d{1,3}\.\d{3,}(?:[,; ]+-?\d{1,3}\.\d{3,}\W*)?")
    return is_exact and (has_people or header.has("role", "home"))


def _key_of(columns: Sequence[Column]) -> str:
    """The column by which a table of people knows its rows: one that is named so, or else the first."""
    ids = (c for c in columns if header_of(c.name).is_only("id") or _is_role_id(header_of(c.name)))
    return next(ids, columns[0]).name if columns else ""


def _is_role_id(header: Header) -> bool:
    return header.ends_with("role", before="id")


def _are_unknown_identifiers(sample: _Sample, people: int) -> bool:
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
    if is_other or _is_role_id(header) or sample.are_mostly(rf"{_MOMENT}|\d+\.\d+|.*\.\d{{3}}\.000"):
        return False
    lengths = sorted(map(len, sample.values))
    # Amounts differ in length, or are round.
    are_alike = lengths[len(lengths) // 6] == lengths[-1] and not sample.are_mostly(r"\d+00")
    return column.type == "text" or is_named or are_alike


def _spans_lifetimes(sample: _Sample) -> bool:
    """Dates under a header that says nothing, which are spread as adults' birth dates are."""
    if sample.column.type not in ("date", "datetime") or not _is_meaningless(sample.header):
        return False
    if len(sample.values) < 4 or not nearly_all(re.compile(r"\d{4}-").match, sample.values):
        return False
    years = sorted(int(value[:4]) for value in sample.values if value[:4].isdigit())
    return years[-1] - years[0] >= 15 and 20 <= date.today().year - years[len(years) // 2] <= 90
