"""Charts that show recorded results, and nothing else."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import pandas as pd

from nbagents.charting.chart_description import alt_text, describe_chart
from nbagents.charting.chart_words import ChartWords
from nbagents.kit.chart_keys import ChartKeys
from nbagents.kit.chart_titles import quotable_labels, read_title, refuse_numerals
from nbagents.kit.loading import load, value
from nbagents.kit.running_step import RunningStep, checked_name, current
from nbagents.records.chart_records import ChartKind, ChartRequest
from nbagents.records.results import Assumption, Calculation, Chart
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
    highlight: Any = None,
    faint: Iterable[Any] = (),
    target: str | None = None,
    line: str | None = None,
    band: tuple[str, str] | None = None,
    split: str | None = None,
    ends: tuple[str, str] | None = None,
    subtotals: Iterable[Any] = (),
    figure: "Figure | None" = None,
) -> None:
    """Draws the recorded table `shows`, or takes a `figure` whose values are those of `shows`.

    Args:
        name: In snake_case. A report shows it with `{{chart(name)}}`.
        shows: A recorded table. With `figure`, any results or source tables that it draws.
        title: The caption. It holds no typed number; `{name}` prints a recorded label,
            and `{period}` the reporting period.
        kind: bar, line, stacked, stacked_100, waterfall, box, histogram, scatter or heatmap. A second key
            becomes the series. A waterfall's first and last rows are its totals.
        y: The columns to draw. A box takes five, from the minimum to the maximum.
        x: A scatter plot's other column, or the column to draw a line along in place of the key.
        top: Keeps only this many of the largest rows.
        labels: Other names for columns on the axes.
        highlight: What keeps its colour while the rest turns grey: a key, a column, "top", "bottom",
            "{period}", "{name}" of a recorded label, or a list of these. False highlights nothing.
        faint: Keys to draw lighter, such as partial periods.
        target: A column, or the name of a recorded or assumed number, to mark across bars or a line.
        line: A column to draw as a line with the bars.
        band: Two columns between which a line chart is shaded, such as a forecast's interval.
        split: A key, each of whose labels gets a small chart on the same scale.
        ends: The names of a waterfall's two recorded totals, if its table holds only the steps.
        subtotals: The keys of a waterfall's totals between its first row and its last.
        figure: A matplotlib figure of your own, whose values are compared with `shows`.
    """
    # Imported here so that a script without charts doesn't wait for them.
    from nbagents.kit import drawing, plotted, rendering

    running = current()
    if checked_name(name) in (drawn.name for drawn in running.output.charts):
        raise ValueError(f"This script already has a chart named {name!r}.")
    names = _shown_names(shows)
    frames = {shown: _frame(running, shown) for shown in names}
    known = quotable_labels(running, frames.values())
    title, parts = read_title(running, title, known)
    language, checked, asked, request = running.state.language, True, "", None
    labels = {str(column): str(text) for column, text in (labels or {}).items()}

    if figure is None:
        table = _table(running, names)
        if kind not in get_args(ChartKind):
            kinds = ", ".join(get_args(ChartKind))
            raise ValueError(f"kind is one of {kinds}. For any other chart, draw it and pass figure=.")
        keys, level = ChartKeys(running, table), _level(running, table, target)
        found, extremes = (
            (keys.named_in(parts) or None, []) if highlight is None else keys.highlighted(highlight)
        )
        totals = _totals(running, ends) if ends else []
        request = ChartRequest(
            kind=cast(ChartKind, kind),
            y=[y] if isinstance(y, str) else [str(column) for column in ([] if y is None else y)],
            x=x,
            top=top or None,
            split=split,
            line=line,
            band=band,
            target=target,
            assumed_target=level.value if isinstance(level, Assumption) else None,
            ends=ends,
            subtotals=keys.among(subtotals),
            faint=keys.among(faint),
            highlight=found,
            extremes=extremes,
        )
        shown = [table, level] if isinstance(level, Calculation) else [table, *totals]
        described = describe_chart(shown, request, labels, language)
        figure, description = drawing.draw(described, language), alt_text(described, language)
        names = [calculation.name for calculation in shown]
        asked = digest(title, request.model_dump_json(), repr(labels), language, *names)
    else:
        for panel_title in rendering.drop_title(figure):
            refuse_numerals(panel_title, known)
        checked = plotted.compare(figure, frames)
        description = _describe_figure(figure, names, language)

    path = _save_picture(running, figure, name)
    running.output.charts.append(
        Chart(
            name=name,
            path=running.folder.relative(path),
            title=title,
            title_parts=parts,
            description=description,
            labels=labels,
            shows=names,
            drawing={file_digest(path): asked} if asked else {},
            checked=checked,
            request=request,
        )
    )
    running.save()


def _shown_names(shows: str | Sequence[str]) -> list[str]:
    names = [shows] if isinstance(shows, str) else list(shows)
    if not names or not all(isinstance(shown, str) for shown in names):
        raise ValueError("`shows` is the name of a recorded table. Call kit.record first, and pass the name.")
    return names


def _table(running: RunningStep, names: list[str]) -> Calculation:
    table = None if len(names) > 1 or names[0] in running.scope.tables else running.result(names[0])
    if not isinstance(table, Calculation) or table.kind != "table":
        raise ValueError("Without figure=, `shows` names one table that kit.record has recorded.")
    return table


def _save_picture(running: RunningStep, figure: "Figure", name: str) -> Path:
    from nbagents.kit import rendering

    path = running.folder.charts(running.number) / f"{name}.png"
    warning = rendering.save(figure, path, running.state.language)
    if warning and warning not in running.output.warnings:
        running.output.warnings.append(warning)
    return path


def _level(running: RunningStep, table: Calculation, target: Any) -> Calculation | Assumption | None:
    """The one number that `target` names, unless it names a column."""
    if target is None or any(column.name == target for column in table.fields):
        return None
    found = running.result(target) if isinstance(target, str) and target in running.scope.results else None
    if found is None or (isinstance(found, Calculation) and found.kind != "number"):
        raise ValueError(
            f"target= is a column of {table.name}, or the name of one number from kit.record or kit.assume."
        )
    return found


def _totals(running: RunningStep, ends: Sequence[Any]) -> list[Calculation]:
    found = [running.result(name) for name in ends if isinstance(name, str) and name in running.scope.results]
    totals = [total for total in found if isinstance(total, Calculation) and total.kind == "number"]
    if not len(totals) == len(ends) == 2:
        raise ValueError("ends= is the names of two recorded numbers: the starting total and the final one.")
    return totals


def _describe_figure(figure: "Figure", shows: list[str], language: str) -> str:
    """Alt text for a figure that a script drew itself."""
    values = dict.fromkeys(axes.get_ylabel() for axes in figure.axes if axes.get_ylabel())
    across = dict.fromkeys(axes.get_xlabel() for axes in figure.axes if axes.get_xlabel())
    if any(getattr(bars, "orientation", "") == "horizontal" for bars in figure.axes[0].containers):
        values, across = across, values
    say = ChartWords({}, language).say
    if values and across:
        return say("description", kind=say("kind.other"), values=", ".join(values), keys=", ".join(across))
    names = ", ".join([*shows, *values, *across]).replace("_", " ")
    return say("description_without_axes", kind=say("kind.other"), names=names)


def _frame(running: RunningStep, name: str) -> pd.DataFrame:
    found = load(name) if name in running.scope.tables else value(name)
    return pd.DataFrame(found if isinstance(found, pd.DataFrame) else {name: [found]})
