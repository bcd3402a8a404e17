"""A scatter plot's description: a category for each point, and its place along x as its key."""

from nbagents.charting.chart_grid import Track, empty_chart, measures_of, number_columns
from nbagents.charting.chart_words import ChartWords
from nbagents.charting.colours import ACCENT, GREY, PALETTE
from nbagents.charting.emphasis import extreme_of
from nbagents.records.chart_records import ChartDescription, ChartPanel, ChartRequest, ChartSeries
from nbagents.records.results import Calculation, Field


def describe_scatter(table: Calculation, request: ChartRequest, words: ChartWords) -> ChartDescription:
    if len(table.keys) > 2:
        raise ValueError(f"{table.name} has {len(table.keys)} keys. A scatter plot takes one or two.")
    x, y = _axes(table, request)
    first, *second = table.keys
    rows = [dict(zip(table.fields, row, strict=True)) for row in table.rows]
    rows = [row for row in rows if row[x] is not None and row[y] is not None]
    if not rows:
        raise empty_chart(table)
    heights, named = [float(row[y] or 0) for row in rows], request.highlight or []
    found = {n for n, row in enumerate(rows) if row[first] in named}
    found |= {n for extreme in request.extremes for n in extreme_of(dict(enumerate(heights)), extreme)}

    owners = [row[second[0]] if second else None for row in rows]
    groups = list(dict.fromkeys(owners))
    coloured = [group for group in groups if group in named] or ([] if found else groups)
    names = words.keys(groups, second[0]) if second else [words.name(y)]
    pairs = list(zip(heights, owners, strict=True))
    tracks = [Track(y, [height if owner == group else None for height, owner in pairs]) for group in groups]
    colours = dict(zip(coloured, PALETTE, strict=False))
    series = [
        ChartSeries(
            name, track.values, texts, colours.get(group, GREY), "values", dict.fromkeys(found, ACCENT)
        )
        for group, name, track, texts in zip(groups, names, tracks, words.figures(tracks), strict=True)
    ]
    return ChartDescription(
        "scatter",
        words.keys([row[first] for row in rows], first),
        [row[x] for row in rows],
        words.label(x),
        [ChartPanel(series, words.label(y), y.unit)],
        highlighted=sorted(found),
    )


def _axes(table: Calculation, request: ChartRequest) -> tuple[Field, Field]:
    chosen = number_columns(table, [request.x, *request.y] if request.x else request.y)
    numbers = [*measures_of(table), *(key for key in table.keys if key.kind == "number")]
    others = [column for column in numbers if column not in chosen]
    if not chosen and len(measures_of(table)) == 1:
        others.reverse()
    pair = [*chosen, *others][:2] if request.x or len(chosen) != 1 else [*others[:1], *chosen]
    if len(pair) < 2 or len(chosen) > 2:
        raise ValueError(f"A scatter plot takes two columns of numbers from {table.name}, as x= and y=.")
    return pair[0], pair[1]
