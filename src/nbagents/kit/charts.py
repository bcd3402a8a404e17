"""Charts that show recorded results, and nothing else."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from nbagents.kit.loading import load, value
from nbagents.kit.running_step import RunningStep, checked_name, current
from nbagents.records.results import Chart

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
    figure: "Figure | None" = None,
) -> None:
    """Draws the recorded table `shows`, or takes a `figure` whose values are those of `shows`.

    `kind` is bar, line, scatter, histogram or heatmap. `y` names the columns to draw (and `x` a scatter's
    other column); a second key becomes the series. `top` keeps the largest rows, `labels` renames columns on
    axes, and `faint` lists keys to draw lighter, such as partial periods. The title becomes the caption.
    """
    # Imported here so that a script without charts doesn't wait for them.
    from nbagents.kit import plots, plotted, rendering

    session = current()
    if checked_name(name) in (drawn.name for drawn in session.output.charts):
        raise ValueError(f"This script already has a chart named {name!r}.")
    names = [shows] if isinstance(shows, str) else list(shows)
    if not names or not all(isinstance(shown, str) for shown in names):
        raise ValueError("`shows` is the name of a recorded table. Call kit.record first, and pass the name.")
    frames = {shown: _frame(session, shown) for shown in names}
    known = _labels(session, frames.values())
    # A column may itself be called "{x}".
    quoted = (re.escape(label) for label in sorted(known, key=len, reverse=True) if "{" in label)
    reference = re.compile("|".join([*quoted, r"\{([a-z][a-z0-9_]*)\}"]))
    _refuse_numerals(reference.sub(" ", title), known)
    title = reference.sub(lambda found: _label(session, found[1]) if found[1] else found[0], title)
    language, checked = session.state.language, True

    if figure is None:
        if len(names) > 1 or _is_source(session, names[0]) or session.calculation(names[0]).kind != "table":
            raise ValueError("Without figure=, `shows` names one table that kit.record has recorded.")
        columns = [y] if isinstance(y, str) else list(y or ())
        request = plots.ChartRequest(kind, columns, x, top, labels or {}, list(faint), language)
        figure, description = plots.draw(session.calculation(names[0]), request)
    else:
        for panel_title in rendering.drop_title(figure):
            _refuse_numerals(panel_title, known)
        checked = plotted.compare(figure, frames)
        description = plots.describe_figure(figure, names, language)

    path = session.folder.charts(session.step.number) / f"{name}.png"
    warning = rendering.save(figure, path, language)
    if warning and warning not in session.output.warnings:
        session.output.warnings.append(warning)
    place = session.folder.relative(path)
    session.output.charts.append(
        Chart(name=name, path=place, title=title, description=description, shows=names, checked=checked)
    )
    session.save()


def _is_source(session: RunningStep, name: str) -> bool:
    return any(table.name == name for table in session.state.tables)


def _frame(session: RunningStep, name: str) -> pd.DataFrame:
    found = load(name) if _is_source(session, name) else value(name)
    return found if isinstance(found, pd.DataFrame) else pd.DataFrame({name: [found]})


def _label(session: RunningStep, name: str) -> str:
    calculation = session.calculation(name)
    if calculation.kind in ("table", "derived"):
        raise ValueError(f"{{{name}}} in a title must be one recorded label or date, not a table.")
    return "–" if calculation.value is None else str(calculation.value)


def _labels(session: RunningStep, frames: Iterable[pd.DataFrame]) -> set[str]:
    """The names and labels in the data that a title may quote."""
    columns = [column for table in session.state.tables for column in table.columns]
    found = {table.name for table in session.state.tables} | {column.name for column in columns}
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
            "data. Say what is plotted without it, or record a label and write {its_name}."
        )
