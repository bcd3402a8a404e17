import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.colors import to_hex
from matplotlib.font_manager import FontProperties
from matplotlib.image import imread
from matplotlib.text import Text

from nbagents import kit
from nbagents.charting.chart_description import describe_chart
from nbagents.charting.colours import ACCENT, FALL, GREY
from nbagents.kit import drawing, fonts
from nbagents.kit.running_step import current
from nbagents.language.formatting import format_value
from nbagents.records.chart_records import ChartRequest
from nbagents.records.reporting_period import ReportingPeriod
from nbagents.report.document import text_of
from report_samples import composed, shop, table

needs_cjk = pytest.mark.skipif(
    not any("CJK" in path for path in font_manager.findSystemFonts()), reason="Noto Sans CJK is not installed"
)


def record(values, name="totals", **options):
    return kit.record(name, values, "Made up for the test", **options)


def texts(labels):
    return [label.get_text() for label in labels]


def test_bars_show_the_recorded_values_with_their_unit(begin, draw):
    totals = record(begin().groupby("region")["amount"].sum(), unit="KRW")
    chart, figure = draw("totals")
    (axes,) = figure.axes
    assert [bar.get_height() for bar in axes.patches] == list(totals)
    assert texts(axes.get_xticklabels()) == ["North", "South", "West"]
    assert axes.get_title("left") == "Amount (₩)"
    assert chart.description == "Bar chart: Amount (₩) by Region"
    assert imread(current().folder.path / chart.path).shape[1] == 1260
    assert current().folder.output(1).charts == [chart]


def test_a_bar_rounds_a_half_as_the_text_does(begin, draw):
    begin()
    data = Path(__file__).resolve().parents[2] / "example_notebooks" / "data"
    orders = pd.read_csv(data / "orders.csv").merge(pd.read_csv(data / "customers.csv"), on="customer_id")
    totals = record(orders.groupby("segment")["revenue"].sum(), unit="EUR")
    assert totals["Office"] == 21_584.5
    assert format_value(totals["Office"], "number", "EUR", "en") == "€21,585"
    assert texts(draw("totals")[1].axes[0].texts) == ["25,919", "99,708", "21,585"]


def labels_and_cells(calculation, kind, language):
    """The numbers written on a chart, and those in the report's table, column by column."""
    columns = [field.name for field in calculation.fields if not field.is_key]
    figure = drawing.draw(
        describe_chart([calculation], ChartRequest(kind=kind, y=columns), {}, language), language
    )
    grid = composed("{{table(drawn)}}", shop(calculation), language=language).blocks[-1]
    cells = [text_of(cell) for column in zip(*grid.rows[1:], strict=True) for cell in column]
    labels = [label for label in texts(figure.axes[0].texts) if label not in ("Key", "", "–")]
    return labels, [cell for cell in cells[len(calculation.keys) * len(calculation.rows) :] if cell != "–"]


@given(
    numbers=st.lists(
        st.floats(-9999, 9999) | st.floats(0, 1) | st.integers(-79_999, 79_999).map(lambda n: n / 8),
        min_size=1,
        max_size=4,
    ),
    unit=st.sampled_from(["", "%", "pp", "EUR", "KRW", "orders"]),
    name=st.sampled_from(["amount", "p_value", "year"]),
    language=st.sampled_from(["en", "de", "de_CH", "es", "fr", "ko", "pt", "zh"]),
)
@example(numbers=[2024.0, 1999.0], unit="", name="year", language="en")
@example(numbers=[0.4, 1e-9, 0.0], unit="", name="p_value", language="fr")
@example(numbers=[12.25, None, 0.001], unit="%", name="amount", language="de")
def test_a_short_label_on_a_chart_equals_the_cell_in_the_table(numbers, unit, name, language):
    rows = [[f"A long name for row {row}", number] for row, number in enumerate(numbers)]
    labels, cells = labels_and_cells(table("drawn", "key", {name: unit}, rows), "bar", language)
    assert labels == cells


def test_series_and_heat_map_cells_are_labelled_as_in_the_table():
    rows = [["A long name, first", 233.04, 256.9], ["A long name, second", 1308.2, 339.2]]
    labels, cells = labels_and_cells(table("drawn", "key", {"high": "", "mean": ""}, rows), "bar", "en")
    assert labels == cells == ["233.0", "1,308.2", "256.9", "339.2"]

    rows = [["a", "x", 0.25], ["b", "x", 12.25], ["a", "y", 7], ["a", "z", 1], ["b", "z", 3]]
    grid = table("drawn", "key", {"other": "", "share": "%"}, rows)
    grid.fields[1] = grid.fields[0].model_copy(update={"name": "other"})
    labels, cells = labels_and_cells(grid, "heatmap", "en")
    assert labels == cells == ["0.3%", "12.3%", "7.0%", "1.0%", "3.0%"]


def test_long_labels_get_horizontal_bars_and_a_cut_is_stated(begin, draw):
    begin()
    record(pd.Series({f"A rather long product name {n}": n for n in range(1, 51)}).rename_axis("product"))
    _, figure = draw("totals", top=3)
    assert [bar.get_width() for bar in figure.axes[0].patches] == [50, 49, 48]
    assert "Product (top 3 of 50)" in texts(figure.axes[0].texts)
    assert len(draw("totals")[1].axes[0].patches) == 30


@pytest.mark.parametrize(("language", "expected"), [("en", "20K"), ("de", "20.000"), ("ko", "2만")])
def test_thousands_follow_the_language(begin, draw, language, expected):
    begin(language)
    record(pd.Series({"a": 1000, "b": 40_000}))
    assert expected in texts(draw("totals", kind="line")[1].axes[0].get_yticklabels())


@pytest.mark.parametrize(
    ("language", "first"), [("en", "Jan\n2025"), ("de", "Jan\n2025"), ("ko", "1월\n2025년")]
)
def test_months_lie_on_a_real_date_axis(begin, draw, language, first):
    begin(language)
    record(pd.Series([5, 6, 9], pd.PeriodIndex(["2025-01", "2025-02", "2025-06"], freq="M", name="month")))
    (axes,) = draw("totals", kind="line")[1].axes
    assert list(np.diff(axes.lines[0].get_xdata())) == [31, 120]
    assert texts(axes.get_xticklabels())[0].replace(".", "") == first


def test_years_are_not_grouped(begin, draw):
    begin()
    record(pd.Series([5, 6, 9], pd.Index([2023, 2024, 2025], name="year")))
    assert "2024" in texts(draw("totals", kind="line")[1].axes[0].get_xticklabels())


def test_a_second_key_gives_series_and_a_second_unit_a_panel(begin, draw):
    sales = begin()
    record(sales.groupby(["region", "size"])["amount"].sum())
    assert texts(draw("totals")[1].legends[0].get_texts()) == ["1L", "500ml"]
    assert draw("totals", kind="heatmap")[1].axes[0].images[0].get_array().shape == (3, 2)
    record(sales.groupby("region")[["amount", "qty"]].sum(), "both", unit={"amount": "KRW"})
    assert [axes.get_title("left") for axes in draw("both", y=["amount", "qty"])[1].axes] == [
        "Amount (₩)",
        "Qty",
    ]


def test_scatter_takes_x_and_y(begin, draw):
    table = record(begin().groupby("region")[["amount", "qty"]].sum())
    (axes,) = draw("totals", kind="scatter", x="qty", y="amount")[1].axes
    assert axes.collections[0].get_offsets().tolist() == table[["qty", "amount"]].to_numpy().tolist()


def test_faint_keys_are_lighter(begin, draw):
    begin()
    months = pd.period_range("2025-01", periods=3, freq="M", name="month")
    record(pd.Series([5, 6, 1], months))
    first, second, last = (
        sum(bar.get_facecolor()) for bar in draw("totals", faint=months[-1:])[1].axes[0].patches
    )
    assert first == second < last


def test_text_from_the_data_is_never_typeset(begin, draw):
    begin()
    keys = pd.MultiIndex.from_product([[r"$5 to $10", r"$\frac{$"], ["_hidden", "$x^$"]])
    record(pd.Series([1, 2, 3, 4], keys), unit="$/$")
    _, figure = draw("totals")
    assert not any(text.get_parse_math() for text in figure.findobj(Text) if text.get_text())
    assert texts(figure.legends[0].get_texts()) == ["_hidden", "$x^$"]


@pytest.mark.parametrize("values", [[], [None, None]])
def test_an_empty_chart_is_refused(begin, draw, values):
    begin()
    record(pd.DataFrame({"key": list("ab")[: len(values)], "total": pd.Series(values, dtype=float)}))
    with pytest.raises(ValueError, match="would be empty"):
        draw("totals")


@pytest.mark.parametrize(
    "title", ["Up 12% on the year", "The top 3", "Sales in 2019", "1500ml bottles", "2025%"]
)
def test_a_typed_number_in_a_title_is_refused(begin, draw, title):
    record(begin().groupby("day")["amount"].sum())
    with pytest.raises(ValueError, match="typed number"):
        draw("totals", title)


def test_a_title_may_quote_labels_and_follows_recorded_ones(begin, draw):
    record(begin().groupby("day")["amount"].sum())
    record("Route 66", "best")
    assert draw("totals", "500ml in 2025, for {best}")[0].title == "500ml in 2025, for Route 66"


@needs_cjk
@pytest.mark.parametrize(
    ("language", "label", "font"), [("ko", "미역국", "KR"), ("zh", "绿茶", "SC"), ("ja", "お茶", "JP")]
)
def test_a_font_installed_after_the_cache_was_built_is_found(begin, draw, monkeypatch, language, label, font):
    manager = font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", [entry for entry in manager.ttflist if "DejaVu" in entry.name])
    only_noto = [path for path in font_manager.findSystemFonts() if "NotoSansCJK" in path]
    monkeypatch.setattr(fonts.font_manager, "findSystemFonts", lambda: only_noto)
    begin(language)
    record(pd.Series({label: 1}))
    (tick,) = draw("totals")[1].axes[0].get_yticklabels()
    families, own = tick.get_fontfamily(), f"Noto Sans CJK {font}"
    faces = [font_manager.get_font(font_manager.findfont(FontProperties([name]))) for name in families]
    assert all(any(face.get_char_index(ord(letter)) for face in faces) for letter in label)
    # An old matplotlib lists only the first face of a collection, which is the Japanese one.
    assert (own in families) == any(entry.name == own for entry in manager.ttflist)
    assert current().output.warnings == []


def test_missing_glyphs_name_the_font_to_install(begin, draw, monkeypatch):
    manager = font_manager.fontManager
    monkeypatch.setattr(manager, "ttflist", [entry for entry in manager.ttflist if "DejaVu" in entry.name])
    monkeypatch.setattr(fonts.font_manager, "findSystemFonts", list)
    begin("ko")
    record(pd.Series({"미역국": 1}))
    draw("totals")
    (warning,) = current().output.warnings
    assert "Install Noto Sans CJK" in warning


def test_drawing_leaves_the_backend_alone(begin):
    begin()
    script = f"""
import sys, matplotlib
matplotlib.use("svg")
from nbagents import kit
kit.step({str(current().folder.path)!r}, 1)
kit.record("totals", kit.load("sales").groupby("region")["amount"].sum(), "Sum of amount by region")
kit.chart("totals", "totals", "Amount by region")
print(matplotlib.get_backend(), "matplotlib.pyplot" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["svg", "False"]


def test_a_line_runs_along_another_column_and_a_band_is_shaded(begin, draw):
    begin()
    record(pd.DataFrame({"band": [1, 2], "at": [7.5, 2.0], "mean": [5, 4], "low": [3, 1], "high": [9, 6]}))
    (axes,) = draw("totals", kind="line", x="at", y="mean")[1].axes
    assert axes.lines[0].get_xydata().tolist() == [[2, 4], [7.5, 5]]
    current().output.charts.clear()
    (axes,) = draw("totals", kind="line", y="mean", band=("low", "high"))[1].axes
    assert {tuple(point) for point in axes.collections[0].get_paths()[0].vertices} == {
        (1, 3),
        (1, 9),
        (2, 1),
        (2, 6),
    }
    assert axes.get_ylim()[1] >= 9


def colours(figure):
    return [to_hex(bar.get_facecolor()) for bar in figure.axes[0].patches]


def test_a_highlight_follows_a_recorded_label_and_a_key_that_is_gone_does_no_harm(begin, draw, capsys):
    begin()
    record(pd.Series({"North": 9, "South": 5, "top": 1}))
    record("South", "slowest")
    assert colours(draw("totals", highlight="{slowest}")[1]) == [GREY, ACCENT, GREY]
    assert colours(draw("totals", "Why {slowest} lags")[1]) == [GREY, ACCENT, GREY]
    assert colours(draw("totals", highlight="top")[1]) == [GREY, GREY, ACCENT]
    assert colours(draw("totals", highlight="East")[1]) == [ACCENT] * 3
    assert "'East', which is no key of totals" in capsys.readouterr().out


def test_the_period_is_highlighted_among_months_and_days(begin, draw):
    begin()
    current().state.period = ReportingPeriod(grain="month", start="2025-02-01", end="2025-02-28")
    record(pd.Series([5, 6, 9], pd.period_range("2025-01", periods=3, freq="M", name="month")))
    assert colours(draw("totals", highlight="{period}")[1]) == [GREY, ACCENT, GREY]
    record(pd.Series([5, 6, 9], pd.date_range("2025-01-31", periods=3, name="day")), "days")
    assert colours(draw("days", "Sales up to {period}")[1]) == [GREY, ACCENT, ACCENT]


def test_a_waterfall_floats_its_steps_between_two_recorded_totals(begin, draw):
    begin()
    record(pd.Series({"Price": 30, "Volume": -150}))
    record(100, "last_year"), record(-20, "this_year")
    chart, figure = draw("totals", kind="waterfall", ends=("last_year", "this_year"))
    (axes,) = figure.axes
    assert [(bar.get_y(), bar.get_height()) for bar in axes.patches] == [
        (0, 100),
        (100, 30),
        (130, -150),
        (0, -20),
    ]
    assert texts(axes.texts) == ["100", "+30", "−150", "−20"]
    assert colours(figure)[1:3] == [ACCENT, FALL]
    assert chart.shows == ["totals", "last_year", "this_year"]
    with pytest.raises(ValueError, match="doesn't add up"):
        draw("totals", kind="waterfall", ends=("this_year", "last_year"))


def test_a_target_is_a_recorded_or_assumed_number_and_never_a_typed_one(begin, draw):
    begin()
    record(pd.Series({"a": 3, "b": 9, "c": 5}))
    record(6, "average"), kit.assume("goal", 12, "The goal")
    assert draw("totals", target="average")[0].shows == ["totals", "average"]
    (axes,) = draw("totals", target="goal")[1].axes
    assert "Goal  12" in texts(axes.texts) and axes.get_ylim()[1] > 12
    with pytest.raises(ValueError, match="target= is a column of totals"):
        draw("totals", target=12)


@pytest.mark.parametrize("kind", ["line", "stacked"])
def test_series_are_named_at_their_ends_without_touching(begin, draw, kind):
    begin()
    keys = pd.MultiIndex.from_product([pd.period_range("2025-01", periods=2, freq="M"), [*"ABCDE"]])
    record(pd.Series([900, 1, 2, 3, 4, 900, 5, 5, 5, 6], keys))
    _, figure = draw("totals", kind=kind)
    names = [text for text in figure.axes[0].texts if text.get_text()[0] in "ABCDE"]
    boxes = [Text.get_window_extent(name) for name in names]
    assert len(names) == 5 and not figure.legends
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_small_charts_share_one_scale(begin, draw):
    record(begin().groupby(["region", "size"])["amount"].sum())
    _, figure = draw("totals", split="size", kind="line")
    assert [axes.get_title("left") for axes in figure.axes] == ["1L", "500ml"]
    assert len({axes.get_ylim() for axes in figure.axes}) == 1


def test_a_box_is_drawn_from_what_describe_gives(begin, draw):
    quartiles = record(begin().groupby("region")["amount"].describe())
    (axes,) = draw("totals", kind="box")[1].axes
    assert [bar.get_y() for bar in axes.patches] == list(quartiles["25%"])
    assert [bar.get_y() + bar.get_height() for bar in axes.patches] == pytest.approx(list(quartiles["75%"]))


@pytest.mark.parametrize("language", ["en", "de", "ko"])
def test_the_names_of_days_do_not_touch(begin, draw, language):
    begin(language)
    record(pd.Series(range(14), pd.date_range("2025-05-10", periods=14, name="day")))
    _, figure = draw("totals")
    figure.set_dpi(200)  # as it was saved, and its letters measured
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert len(boxes) >= 7 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))
