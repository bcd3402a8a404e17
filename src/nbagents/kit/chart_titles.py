"""A chart's title, which may print recorded labels and holds no typed number."""

import re
from collections.abc import Iterable

import pandas as pd

from nbagents.kit.running_step import RunningStep
from nbagents.language.formatting import with_period_in_words
from nbagents.records.reporting_period import PERIOD_REFERENCE


def read_title(running: RunningStep, title: str, known: set[str]) -> tuple[str, list[str]]:
    """The title as it is printed, and its words and the names that it prints, in turn."""
    # A column may itself be called "{x}".
    quoted = (re.escape(label) for label in sorted(known, key=len, reverse=True) if "{" in label)
    reference = re.compile("|".join([*quoted, r"\{([a-z][a-z0-9_]*(?:\.[a-z_]+)?)\}"]))
    refuse_numerals(reference.sub(" ", title), known)
    printed = reference.sub(lambda found: _label(running, found[1]) if found[1] else found[0], title)
    return printed, _title_parts(title, reference)


def _title_parts(title: str, reference: re.Pattern[str]) -> list[str]:
    parts, start = [], 0
    for found in (found for found in reference.finditer(title) if found[1]):
        parts += [title[start : found.start()], found[1]]
        start = found.end()
    return [*parts, title[start:]]


def _label(running: RunningStep, name: str) -> str:
    if PERIOD_REFERENCE.fullmatch(reference := f"{{{name}}}") and "period" not in running.scope.results:
        return with_period_in_words(reference, running.period(), running.state.language)
    calculation = running.result(name)
    if calculation.kind in ("table", "derived"):
        raise ValueError(f"{{{name}}} in a title must be one recorded label or date, not a table.")
    return "–" if calculation.value is None else str(calculation.value)


def quotable_labels(running: RunningStep, frames: Iterable[pd.DataFrame]) -> set[str]:
    """The names and labels in the data that a title may quote."""
    columns = [column for table in running.state.tables for column in table.columns]
    found = {table.name for table in running.state.tables} | {column.name for column in columns}
    found |= {label for column in columns if column.type == "text" for label in column.labels}
    for frame in frames:
        found.update(map(str, frame.columns))
        for position, (_, cells) in enumerate(frame.head(1000).items()):
            if pd.api.types.is_datetime64_any_dtype(cells):
                found.update(*(cells.dropna().dt.strftime(form) for form in ("%Y", "%Y-%m", "%Y-%m-%d")))
            elif not pd.api.types.is_numeric_dtype(cells) or (position == 0 and len(frame.columns) > 1):
                found.update(map(str, cells))
    return found


def refuse_numerals(title: str, labels: set[str]) -> None:
    rest = title
    for label in sorted((label for label in labels if re.search(r"\d", label)), key=len, reverse=True):
        if label in rest:
            rest = re.sub(rf"(?<!\d)(?<!\d[.,]){re.escape(label)}(?![.,]?\d|%)", " ", rest)
    if numeral := re.search(r"\d+(?:[.,]\d+)*", rest):
        raise ValueError(
            f"The chart title {title!r} holds the typed number {numeral[0]}, which would not follow new "
            "data. Say what is plotted without it, or record a label and write {its_name}, or {period}."
        )
