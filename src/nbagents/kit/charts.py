"""Charts that show recorded results, and nothing else."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from nbagents.kit.chart_keys import ChartKeys
from nbagents.kit.loading import load, value
from nbagents.kit.running_step import RunningStep, checked_name, current
from nbagents.language.formatting import with_period_in_words
from nbagents.records.charts import ChartRequest
from nbagents.records.periods import PERIOD_REFERENCE
from nbagents.records.results import Calculation, Chart
from nbagents.workspace.storage import digest, file_digest

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def chart(
    name: str,
    shows: str | Sequence[str],
    title: str,
    *,
    kind: str = "bar",
    y: str | Sequence[str] | None = None,
    x: str | None = None,
    top: int | None = None,
    labels: Mapping[str, str] | None = None,
    faint: Iterable[Any] = (),
    band: tuple[str, str] | None = None,
    figure: "Figure | None" = None,
) -> None:
    """Draws the recorded table `shows`, or takes a `figure` whose values are those of `shows`.

    Args:
        name: In snake_case. A report shows it with `{{chart(name)}}`.
        shows: A recorded table. With `figure`, any results or source tables that it draws.
        title: The caption. It holds no typed number; `{name}` prints a recorded label,
            and `{period}` the reporting period.
        kind: bar, line, scatter, histogram or heatmap. A second key becomes the series.
        y: The columns to draw.
        x: A scatter plot's other column, or the column to draw a line along in place of the key.
        top: Keeps only this many of the largest rows.
        labels: Other names for columns on the axes.
        faint: Keys to draw lighter, such as partial periods.
        band: Two columns between which a line chart is shaded, such as a forecast's interval.
        figure: A matplotlib figure of your own, whose values are compared with `shows`.
    """
    # Imported here so that a script without charts doesn't wait for them.
    from nbagents.kit import plots, plotted, rendering

    running = current()
    if checked_name(name) in (drawn.name for drawn in running.output.charts):
        raise ValueError(f"This script already has a chart named {name!r}.")
    names = [shows] if isinstance(shows, str) else list(shows)
    if not names or not all(isinstance(shown, str) for shown in names):
        raise ValueError("`shows` is the name of a recorded table. Call kit.record first, and pass the name.")
    frames = {shown: _frame(running, shown) for shown in names}
    known = _labels(running, frames.values())
    # A column may itself be called "{x}".
    quoted = (re.escape(label) for label in sorted(known, key=len, reverse=True) if "{" in label)
    reference = re.compile("|".join([*quoted, r"\{([a-z][a-z0-9_]*(?:\.[a-z_]+)?)\}"]))
    _refuse_numerals(reference.sub(" ", title), known)
    parts = _title_parts(title, reference)
    title = reference.sub(lambda found: _label(running, found[1]) if found[1] else found[0], title)
    stored = None
    language, checked, asked = running.state.language, True, ""

    if figure is None:
        table = None if len(names) > 1 or names[0] in running.scope.tables else running.result(names[0])
        if not isinstance(table, Calculation) or table.kind != "table":
            raise ValueError("Without figure=, `shows` names one table that kit.record has recorded.")
        columns = [y] if isinstance(y, str) else list(y or ())
        request = plots.ChartRequest(kind, columns, x, top, labels or {}, list(faint), language, band)
        figure, description = plots.draw(table, request)
        keys = ChartKeys(running, table)
        stored = ChartRequest.model_validate(
            {"kind": kind, "y": columns, "x": x, "top": top, "band": band}
            | {"faint": keys.among(request.faint), "highlight": []}
        )
        asked = digest(title, repr(request), *names)
    else:
        for panel_title in rendering.drop_title(figure):
            _refuse_numerals(panel_title, known)
        checked = plotted.compare(figure, frames)
        description = plots.describe_figure(figure, names, language)

    path = running.folder.charts(running.number) / f"{name}.png"
    warning = rendering.save(figure, path, language)
    if warning and warning not in running.output.warnings:
        running.output.warnings.append(warning)
    place = running.folder.relative(path)
    running.output.charts.append(
        Chart(
            name=name,
            path=place,
            title=title,
            title_parts=parts,
            description=description,
            labels={str(column): str(text) for column, text in (labels or {}).items()},
            shows=names,
            drawing={file_digest(path): asked} if asked else {},
            checked=checked,
            request=stored,
        )
    )
    running.save()


def _title_parts(title: str, reference: re.Pattern[str]) -> list[str]:
    parts, start = [], 0
    for found in (found for found in reference.finditer(title) if found[1]):
        parts += [title[start : found.start()], found[1]]
        start = found.end()
    return [*parts, title[start:]]


def _frame(running: RunningStep, name: str) -> pd.DataFrame:
    found = load(name) if name in running.scope.tables else value(name)
    return pd.DataFrame(found if isinstance(found, pd.DataFrame) else {name: [found]})


def _label(running: RunningStep, name: str) -> str:
    if PERIOD_REFERENCE.fullmatch(reference := f"{{{name}}}") and "period" not in running.scope.results:
        return with_period_in_words(reference, running.period(), running.state.language)
    calculation = running.result(name)
    if calculation.kind in ("table", "derived"):
        raise ValueError(f"{{{name}}} in a title must be one recorded label or date, not a table.")
    return "–" if calculation.value is None else str(calculation.value)


def _labels(running: RunningStep, frames: Iterable[pd.DataFrame]) -> set[str]:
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


def _refuse_numerals(title: str, labels: set[str]) -> None:
    rest = title
    for label in sorted((label for label in labels if re.search(r"\d", label)), key=len, reverse=True):
        if label in rest:
            rest = re.sub(rf"(?<!\d)(?<!\d[.,]){re.escape(label)}(?![.,]?\d|%)", " ", rest)
    if numeral := re.search(r"\d+(?:[.,]\d+)*", rest):
        raise ValueError(
            f"The chart title {title!r} holds the typed number {numeral[0]}, which would not follow new "
            "data. Say what is plotted without it, or record a label and write {its_name}, or {period}."
        )
