"""What a chart shows, before anything is drawn."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbagents.charting.chart_description import describe_chart
from nbagents.charting.colours import GREY, PALETTE
from nbagents.kit import drawing
from nbagents.records.chart_records import ChartRequest
from nbagents.records.results import Chart
from report_samples import composed, shop, table


def picture_of(calculation, request):
    ledger = shop(calculation)
    ledger.charts["drawn"] = Chart(
        name="drawn", path="", title="A chart", description="", shows=["drawn"], request=request
    )
    return composed("{{chart(drawn)}}", ledger).blocks[-1]


def test_a_picture_is_described_from_the_ledger_and_only_when_asked():
    totals = table("drawn", "region", {"amount": "EUR"}, [["North", 5], ["South", None], ["West", -2]])
    picture = picture_of(totals, ChartRequest())
    assert "chart" not in vars(picture)
    assert picture.chart.categories == ["North", "South", "West"]
    assert picture.chart.panels[0].series[0].values == [5, None, -2]
    assert replace(picture, description="Other words").chart == picture.chart
    assert picture_of(totals, None).chart is None


def test_describing_needs_neither_matplotlib_nor_pandas():
    code = "import sys, nbagents.charting.chart_description; print({'matplotlib', 'pandas'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def described(rows, columns=None, language="en", keys=1, **request):
    calculation = table("drawn", "key", columns or {"amount": "USD"}, rows)
    for place in range(1, keys):
        calculation.fields.insert(place, calculation.fields[0].model_copy(update={"name": f"key_{place}"}))
    return describe_chart([calculation], ChartRequest(**request), {}, language)


def lettered(*numbers):
    return [[f"row {place}", number] for place, number in enumerate(numbers)]


@pytest.mark.parametrize(
    ("numbers", "options", "found"),
    [
        ((3, 9, 5), {}, [1]),
        ((1, 4, 9), {}, [0]),
        ((3, -9, 5), {}, [1]),
        ((4, 4, 4), {}, []),
        ((9, None, 9, 2), {}, [0, 2]),
        ((3, 9, 5), {"highlight": []}, []),
        ((3, 9, 5), {"extremes": ["bottom"], "faint": ["row 0"]}, [2]),
    ],
)
def test_what_is_highlighted(numbers, options, found):
    assert described(lettered(*numbers), **options).highlighted == found


@pytest.mark.parametrize(
    ("numbers", "language", "texts"),
    [
        ((16_431_923, 104_854, 523.4), "en", ["16.4M", "105K", "523"]),
        ((104_854, 104_620), "en", ["104.9K", "104.6K"]),
        ((16_431_923, -90_000), "ko", ["1,643만", "−9만"]),
    ],
)
def test_long_figures_are_short_and_the_leader_stays_ahead(numbers, language, texts):
    assert described(lettered(*numbers), {"orders": ""}, language).panels[0].series[0].texts == texts


def test_a_short_figure_keeps_its_currency_sign_and_axes_have_readable_names():
    chart = described(lettered(104_854), {"net_revenue": "$"})
    assert (chart.panels[0].label, chart.panels[0].series[0].texts) == ("Net revenue ($)", ["$105K"])


@given(st.lists(st.integers(-1000, 1000), min_size=1, max_size=40))
def test_a_waterfall_still_adds_up_when_its_small_steps_are_one(steps):
    chart = described(lettered(500, *steps, 500 + sum(steps)), kind="waterfall")
    *before, end = chart.panels[0].series[0].values
    assert sum(before) == end and len(before) <= 12
    assert chart.totals == [0, len(before)]


def test_a_stack_of_many_parts_keeps_its_whole():
    rows = [["all", f"part {n}", n] for n in range(1, 10)]
    (panel,) = described(rows, keys=2, kind="stacked").panels
    assert (panel.series[-1].name, panel.series[-1].values, panel.total_texts) == ("Other (4)", [10], ["45"])
    assert described(rows, keys=2, kind="stacked_100").panels[0].series[0].texts == ["20%"]


def test_a_line_of_another_unit_gets_a_panel_of_its_own():
    chart = described([["a", 5, 20], ["b", 9, 30]], {"amount": "USD", "margin": "%"}, line="margin")
    assert [[series.role for series in panel.series] for panel in chart.panels] == [["values"], ["line"]]


FIVE = dict.fromkeys("abcde", "")


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (lettered(100, 5, 106), {"kind": "waterfall"}, "come to 105, but 'row 2' is 106"),
        (lettered(1, 5, 7, 1, 7), {"kind": "waterfall", "subtotals": ["row 2"]}, "'row 2' is 7"),
        (lettered(None, 5, 5), {"kind": "waterfall"}, "starting total"),
        (lettered(1, 2), {"kind": "box"}, "five columns"),
        ([["x", 1, 2, 9, 4, 5]], {"kind": "box", "columns": FIVE}, "For 'x', c is above d"),
        (lettered(1, 2), {"kind": "stacked"}, "needs parts"),
        ([["x", "y", -1]], {"kind": "stacked_100", "keys": 2}, "negative values"),
        ([["x", 1, 2]], {"target": "b", "columns": {"a": "USD", "b": "%"}}, "units differ"),
        ([["x", "y", "z", 1]], {"keys": 3}, "a third as split="),
        (lettered(1, 2), {"split": "key"}, "split= names one"),
        (lettered(1, 2), {"band": ("a", "b")}, "band= goes with kind 'line'"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(rows, options, message):
    with pytest.raises(ValueError, match=message):
        described(rows, **options)


@settings(max_examples=40)
@given(
    kind=st.sampled_from(["bar", "line", "stacked", "stacked_100", "heatmap"]),
    cells=st.dictionaries(
        st.tuples(
            st.sampled_from(["a", "", "A long name " * 9, None]), st.sampled_from(["x", "미역국", None])
        ),
        st.sampled_from([None, 0, 1e-9, 3, 2.5e12, -7]),
        min_size=1,
    ),
    split=st.sampled_from([None, "key_1"]),
    extremes=st.sampled_from([[], ["top"]]),
)
def test_whatever_is_described_can_be_drawn(kind, cells, split, extremes):
    try:
        rows = [[*keys, value] for keys, value in cells.items()]
        chart = described(rows, keys=2, kind=kind, split=split, extremes=extremes)
    except ValueError as error:
        assert str(error).startswith(("The chart would be empty", "split=", "A stack", "drawn has negative"))
    else:
        assert len(drawing.draw(chart, "en").axes) >= len(chart.panels)


# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def in_lab(colour, vision):
    rgb = np.array([*bytes.fromhex(colour[1:])]) / 255
    seen = (vision @ np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)).clip(0, 1)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    x, y, z = np.cbrt(to_xyz @ seen / [0.9505, 1, 1.089])
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISIONS)
def test_the_palette_stays_apart_for_colour_blind_readers(vision):
    seen = [in_lab(colour, np.array(VISIONS[vision])) for colour in (*PALETTE, GREY)]
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 15
