"""The test for a column of typed remarks, which may hold anything."""

import re

from nbagents.sources.personal.column_sample import ColumnSample
from nbagents.sources.personal.people_names import (
    people_named_in,
)
from nbagents.sources.personal.value_patterns import private_matches


def is_free_text(sample: ColumnSample, *, is_of_things: bool) -> bool:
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
        return not sample.recurs or (sample.column.distinct > 30 and words >= 4)
    if sample.recurs or not are_sentences:
        return False
    return words >= (3 if is_described and sample.column.distinct > 30 else 7)
