"""Rows such as Gross profit and Net profit, which the lines above them give."""

import re

import numpy as np

from nbagents.sources.files.finding.row_figures import FloatArray, RowFigures, agree
from nbagents.sources.files.finding.row_labels import group_in_total, is_total_label
from nbagents.sources.line_names import RESULT, sign_of_line

LONGEST_STATEMENT = 300


def find_results(statement: RowFigures) -> list[int]:
    """All of a statement's results, if the lines' own signs, their headings or their totals lead to each.

    Otherwise none, since only the results then show that the lines don't add up.
    """
    if len(statement.rows) > LONGEST_STATEMENT:
        return []
    for column in (column for column in statement.typed if column not in statement.numbers):
        labels = [cell or "" for cell in statement.cells(column).to_pylist()]
        results = [place for place, label in enumerate(labels) if re.match(RESULT, label)]
        # A margin in percent goes with the amount that it is of.
        amounts = [place for place in results if "%" not in labels[place]]
        amounts = [place for place in amounts if np.nan_to_num(statement.values[place]).any()]
        if not amounts:
            continue
        is_line = np.array([not is_total_label(label) for label in labels])
        is_line[results] = False
        by_totals = np.array([sign_of_line(group) or np.nan for group in groups_by_totals(labels)])
        for signs in (np.ones(len(labels)), _signs_of_headings(statement, labels), by_totals):
            if all(_is_given(statement.values, place, signs, is_line) for place in amounts):
                rows: list[int] = statement.rows[results].tolist()
                return rows
    return []


def groups_by_totals(labels: list[str]) -> list[str]:
    """For each line, "income" if it stands above "Total income". A line without a total is its own group."""
    groups, group = [], ""
    for label in reversed(labels):
        if re.match(RESULT, label):
            group = ""
        elif is_total_label(label):
            group = group_in_total(label)
        groups.append(group or label)
    return groups[::-1]


def _signs_of_headings(statement: RowFigures, labels: list[str]) -> FloatArray:
    """For each row, that of the heading above it. NaN where none tells."""
    signs, sign = np.empty(len(labels)), np.nan
    for place, label in enumerate(labels):
        if statement.sheet.fill[statement.rows[place]] == 1:
            sign = sign_of_line(label) or np.nan
        signs[place] = sign
    return signs


def _is_given(values: FloatArray, place: int, signs: FloatArray, is_line: np.ndarray) -> bool:
    """Percentages don't add up, and a variance may be written either way, so half of the columns will do."""
    above = np.flatnonzero(is_line[:place] & ~np.isnan(values[:place]).all(axis=1))
    net = signs[above] @ np.nan_to_num(values[above])
    hits = agree(values[place], net, len(above))
    return len(above) > 1 and 2 * hits.sum() >= np.count_nonzero(np.nan_to_num(values[place]))
