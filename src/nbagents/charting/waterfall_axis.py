"""Where a waterfall's axis starts, in the picture and in native charts alike."""

from nbagents.records.chart_records import ChartDescription, ChartPanel

SMALL_STEPS = 0.2
"""A waterfall whose levels lie within this part of its totals starts above zero, with its totals cut."""


def levels_of(chart: ChartDescription, panel: ChartPanel) -> list[float]:
    """Where each bar ends."""
    ends: list[float] = []
    for place, step in enumerate(panel.series[0].values):
        ends.append((step or 0) + (ends[-1] if ends and place not in chart.totals else 0))
    return ends


def cut_at_level(chart: ChartDescription, panel: ChartPanel) -> float:
    """0 for any chart but a waterfall whose steps would be hairlines."""
    ends = levels_of(chart, panel) if chart.kind == "waterfall" else []
    low, high = min(ends, default=0), max(ends, default=0)
    return low - 0.6 * (high - low) if low > 0 and 0 < high - low < SMALL_STEPS * high else 0
