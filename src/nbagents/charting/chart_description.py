"""Makes a chart's description from what a script asked for and the recorded table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nbagents.charting.chart_grid import ChartGrid, Track, grid_of
from nbagents.charting.chart_words import LETTERS_ACROSS, ChartWords
from nbagents.charting.emphasis import Emphasis
from nbagents.charting.kind_rules import amounts, cut_down, refuse_misfit_options, refuse_misfit_table, summed
from nbagents.charting.scatter_description import describe_scatter
from nbagents.language.formatting import letters_in
from nbagents.language.units import canonical
from nbagents.records.chart_records import ChartDescription, ChartPanel, ChartRequest, ChartSeries
from nbagents.records.results import Calculation, Field

MOST_PANELS = 3
WIDEST_RATIO = 25
"""A column that is this many times the size of another would flatten it."""


def describe_chart(
    shown: Sequence[Calculation], request: ChartRequest, labels: Mapping[str, str], language: str
) -> ChartDescription:
    """`shown` is the table, and then any recorded target or totals. A misfit raises a ValueError."""
    words = ChartWords(labels, language)
    refuse_misfit_options(request)
    if request.kind == "scatter":
        return describe_scatter(shown[0], request, words)
    whole = _with_level_target(grid_of(shown[0], request), request, shown[1:])
    whole = _between_totals(whole, shown[1:], words) if request.ends else whole
    refuse_misfit_table(whole, request)
    grid = cut_down(whole, request)
    emphasis = Emphasis(grid, request)

    categories = words.keys(grid.keys[1:-1] if request.ends else grid.keys, grid.key, is_dated=grid.is_dated)
    if request.ends:
        categories = [str(grid.keys[0]), *categories, str(grid.keys[-1])]
    for place, count in grid.folded.items():
        categories[place] = words.say("rest", count=count)
    key_label = words.label(grid.key)
    if len(grid.keys) < len(whole.keys) and not grid.folded:
        key_label += f" ({words.say('cut', shown=len(grid.keys), all=len(whole.keys))})"
    if grid.split_key and len(grid.parts) < len(whole.parts):
        cut = words.say("cut", shown=len(grid.parts), all=len(whole.parts))
        key_label += f" ({words.name(grid.split_key)}: {cut})"
    return ChartDescription(
        request.kind,
        categories,
        grid.keys,
        key_label,
        _panels(grid, emphasis, words),
        is_dated=grid.is_dated and not grid.folded,
        is_horizontal=_lies_on_its_side(grid, request, categories),
        totals=emphasis.totals,
        faint=emphasis.faint,
        highlighted=sorted(set(emphasis.places)),
        series_label=", ".join(words.label(key) for key in (grid.series_key, grid.split_key) if key),
    )


def alt_text(chart: ChartDescription, language: str) -> str:
    """What is plotted against what."""
    words = ChartWords({}, language)
    values = ", ".join(dict.fromkeys(panel.label for panel in chart.panels))
    keys = ", ".join(filter(None, [chart.key_label, chart.series_label]))
    return words.say("description", kind=words.say(f"kind.{chart.kind}"), values=values, keys=keys)


def _with_level_target(grid: ChartGrid, request: ChartRequest, recorded: Sequence[Calculation]) -> ChartGrid:
    if not request.target or any(track.role == "target" for track in grid.tracks):
        return grid
    level = recorded[0].value if recorded else request.assumed_target
    unit = recorded[0].unit if recorded else grid.main[-1].column.unit
    column = Field(name=request.target, kind="number", unit=unit)
    values = [None if level is None else float(level)] * len(grid.keys)
    targets = [Track(column, values, "target", column.name, part) for part in grid.parts]
    return replace(grid, tracks=grid.tracks + targets)


def _between_totals(grid: ChartGrid, totals: Sequence[Calculation], words: ChartWords) -> ChartGrid:
    first, last = (words.name(total.as_field) for total in totals)
    start, end = (None if total.value is None else float(total.value) for total in totals)
    tracks = [replace(track, values=[start, *track.values, end]) for track in grid.tracks]
    return replace(grid, keys=[first, *grid.keys, last], tracks=tracks, is_dated=False)


def _panels(grid: ChartGrid, emphasis: Emphasis, words: ChartWords) -> list[ChartPanel]:
    kind, panels = emphasis.kind, []
    second = list(dict.fromkeys(track.key for track in grid.main if not track.folded))
    names = dict(zip(second, words.keys(second, grid.series_key), strict=True)) if grid.series_key else {}
    titles = words.keys(grid.parts, grid.split_key) if grid.split_key else [""]

    def name(track: Track) -> str:
        if track.folded:
            return words.say("rest", count=track.folded)
        return names[track.key] if names and track.role == "values" else words.name(track.column)

    for tracks in _sharing_an_axis(grid, kind):
        columns = list(dict.fromkeys(track.column for track in tracks if track.role in ("values", "line")))
        # A box's columns are named for their quartiles, so its table says what they measure.
        label = words.label(
            *([columns[0].model_copy(update={"name": grid.name})] if kind == "box" else columns)
        )
        if kind == "stacked_100":
            label = words.say("share", values=", ".join(map(words.name, columns)))
        series = [
            ChartSeries(name(t), t.values, texts, emphasis.colour(t), t.role, emphasis.point_colours(t))
            for t, texts in zip(tracks, _figures(tracks, emphasis, words), strict=True)
        ]
        for part, title in zip(grid.parts, titles, strict=True):
            own = [each for each, track in zip(series, tracks, strict=True) if track.part == part]
            stack = [track for track in grid.main if track.part == part and kind == "stacked"]
            panels.append(ChartPanel(own, label, columns[0].unit, title, _total_texts(stack, words)))
    return panels


def _total_texts(stack: list[Track], words: ChartWords) -> list[str]:
    if not stack or any(value < 0 for track in stack for value in track.numbers):
        return []
    return words.figures([Track(stack[0].column, summed(stack)), *stack])[0]


def _figures(tracks: list[Track], emphasis: Emphasis, words: ChartWords) -> list[list[str]]:
    if emphasis.kind == "stacked_100":
        return [_share_texts(track, tracks, words) for track in tracks]
    figures = words.figures(tracks)
    if emphasis.kind == "waterfall":
        rises = [
            n for n, value in enumerate(tracks[0].values) if n not in emphasis.totals and (value or 0) > 0
        ]
        return [["+" + text if n in rises and text[0] != "<" else text for n, text in enumerate(figures[0])]]
    return figures


def _share_texts(track: Track, among: list[Track], words: ChartWords) -> list[str]:
    wholes = summed([other for other in among if other.part == track.part])
    pairs = zip(track.values, wholes, strict=True)
    return [words.share(100 * value / whole) if value is not None and whole else "" for value, whole in pairs]


def _sharing_an_axis(grid: ChartGrid, kind: str) -> list[list[Track]]:
    """Columns share an axis only if they share a unit and a rough size. There is never a second axis."""

    def are_alike(tracks: list[Track]) -> bool:
        columns = {track.column for track in tracks}
        sizes = [
            max((abs(v) for t in tracks if t.column == c for v in t.numbers), default=0) for c in columns
        ]
        is_flattened = max(sizes) > WIDEST_RATIO * min(filter(None, sizes), default=0)
        return len({canonical(column.unit) for column in columns}) == 1 and not is_flattened

    groups = [grid.main]
    if kind in ("bar", "line", "histogram") and not grid.split_key and not are_alike(grid.main):
        groups = [[track] for track in grid.main]
        if len(groups) > MOST_PANELS:
            raise ValueError(
                f"Columns of different units or sizes each get a panel: give y= {MOST_PANELS} at most."
            )
    lines = [track for track in grid.tracks if track.role == "line"]
    has_own_axis = bool(lines) and not are_alike(groups[-1] + lines)
    if has_own_axis and grid.split_key:
        raise ValueError("With split=, line= needs the unit and the rough size of the bars.")
    groups[-1] += [t for t in grid.tracks if t.role != "values" and not (has_own_axis and t.role == "line")]
    return [*groups, lines] if has_own_axis else groups


def _lies_on_its_side(grid: ChartGrid, request: ChartRequest, names: list[str]) -> bool:
    """A ranking does, and so does a chart whose names wouldn't fit under their bars."""
    if grid.is_dated or request.kind in ("line", "histogram", "heatmap"):
        return False
    room = LETTERS_ACROSS / len(names) / min(len(grid.parts), 3)
    if request.kind == "waterfall":  # Its names take two lines.
        longest_word = max(letters_in(word) for name in names for word in name.split())
        return longest_word + 1 > room or max(map(letters_in, names)) > 1.5 * room
    widest = max(map(letters_in, names))
    sizes = [abs(size) for size in amounts(grid, request).values()]
    is_ranking = sizes == sorted(sizes, reverse=True) and not all(name[:1].isdigit() for name in names)
    return widest + 2 > room or widest > 14 or (is_ranking and not request.line)
