"""Tests for columns that say who people are: their names, birth dates and whereabouts."""

import re
from collections.abc import Sequence
from datetime import date

from nbagents.sources.personal.checked_numbers import nearly_all
from nbagents.sources.personal.column_sample import ColumnSample
from nbagents.sources.personal.headers import Header
from nbagents.sources.personal.people_names import (
    is_company,
    mean_likeness,
    start_with_given_names,
)

_KINDS_OF_PEOPLE = (
    r"new|returning|existing|regular|loyal|vip|guest|member|non-?member|retail|wholesale|online|business|consumer"
    r"|corporate|individual|private|public|internal|external|b2b|b2c|smb|enterprise|premium|basic|standard|free|paid"
    r"|gold|silver|bronze|active|inactive|male|female|casual|registered|subscriber|customer|cellular|telephone|phone"
    r"|admin|system|employee|e-?mail|chat|web|(?:full|part)[ -]time"
    r"|(?:first|second|third) owner|neu|bestand|privat|신규|기존|新規|既存"
)
_SURROGATE = r"(?:([^\W\d]+)[ _#-]*)?\d[\d_.-]*|[A-Z\d_@-]*\d[A-Z\d_@-]*|[\da-f-]{16,}"
DATE_IN_DIGITS = r"(?:19|20)\d\d[01]\d[0-3]\d|[0-3]?\d[0-3]\d(?:19|20)\d\d"
_DATE = (
    rf"{DATE_IN_DIGITS}|\d\d[01]\d[0-3]\d|[0-3]\d[01]\d{{3}}"
    r"|\d{1,4}\D{1,2}\d\d?\D{1,2}\d.*|.*[^\W\d]{3}.*\d\d.*|\d\d?[/.-]\d\d?\.?"
)


def holds_people(sample: ColumnSample, *, is_of_things: bool, speaks_of_people: bool) -> bool:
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
    is_hinted = header.has("role", "name") or (speaks_of_people and header.is_meaningless)
    return mean_likeness(values) >= (0.25 if is_hinted else 0.45 if are_single and len(values) < 10 else 0.32)


def _are_labels_of_things(sample: ColumnSample) -> bool:
    """A few offices, teams or brands, however like names they sound. `Gerente oficina` is no office."""
    header = sample.header
    if not (sample.recurs and sample.column.distinct <= 30):
        return False
    is_named = any(header.ends_with(kind, before="name") for kind in ("place", "thing", "attribute"))
    return is_named and (not header.has("role") or sample.are_mostly(r"\S+"))


def _names_a_role(header: Header) -> bool:
    """As `assigned_to`, `Kundenname`, `nom_du_client` and `store_manager` do, and `tipo_cliente` doesn't."""
    if not header.ends_with("role", before="name") and not header.ends_with("role"):
        return False
    return not header.has("attribute", "id") or header.words[0] in ("team", "department", "area", "region")


def _are_full_names(sample: ColumnSample) -> bool:
    """Beyond doubt, whatever the header says. Only some brands and bands are named after people."""
    return sample.share(re.compile(r"\D+ \D+").fullmatch) >= 0.9 and mean_likeness(sample.values) >= 0.9


def _are_surrogates(values: Sequence[str]) -> bool:
    """Such as C0017 or Customer 17. User names such as anna17 differ in their letters too."""
    matches = [match for value in values if (match := re.fullmatch(_SURROGATE, value))]
    stems = {match[1] for match in matches if match[1] and not match[1].isupper()}
    return len(matches) >= 0.8 * len(values) and len(stems) <= max(1, len(values) / 8)


def are_birth_dates(sample: ColumnSample) -> bool:
    """`Births` counts them, and a year of birth is a label."""
    header, kind = sample.header, sample.column.type
    if not header.has("birth", "birth_date"):
        return False
    if kind in ("date", "datetime") or (kind != "number" and sample.are_mostly(_DATE)):
        return True
    is_plain = header.has("birth_date") or (header.is_only("birth") and sample.are_mostly(r"[1-4]\d{4}"))
    return is_plain and sample.have_digits(4) and not sample.are_mostly(r"(?:19|20)\d\d")


def spans_lifetimes(sample: ColumnSample) -> bool:
    """Dates under a header that says nothing, which are spread as adults' birth dates are."""
    if sample.column.type not in ("date", "datetime") or not sample.header.is_meaningless:
        return False
    if len(sample.values) < 4 or not nearly_all(re.compile(r"\d{4}-").match, sample.values):
        return False
    years = sorted(int(value[:4]) for value in sample.values if value[:4].isdigit())
    return years[-1] - years[0] >= 15 and 20 <= date.today().year - years[len(years) // 2] <= 90


def locates_someone(sample: ColumnSample, *, has_people: bool) -> bool:
    """Whether it holds people's coordinates, to a hundred metres or better."""
    header = sample.header
    is_named = header.ends_with("coordinate") or (header.has("coordinate") and len(header.words) <= 2)
    if not is_named or header.has("thing", "attribute"):
        return False
    is_exact = sample.are_mostly(r"\W*\d{1,3}\.\d{3,}(?:[,; ]+-?\d{1,3}\.\d{3,}\W*)?")
    return is_exact and (has_people or header.has("role", "home"))
