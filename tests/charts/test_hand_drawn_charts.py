import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from nbagents import kit


def recorded(sales):
    days = sales.groupby("day")["amount"].sum()
    tables = {
        "regions": sales.groupby("region")["amount"].sum(),
        "mix": sales.groupby(["region", "size"])["amount"].sum(),
        "wide": sales.groupby(["region", "size"])["amount"].sum().unstack(),
        "days": days,
        "months": days.groupby(days.index.to_period("M")).sum(),
        "counts": sales.groupby("qty")["amount"].sum(),
    }
    return {name: kit.record(name, table, "Made up for the test") for name, table in tables.items()} | {
        "sales": sales
    }


def side_by_side(axes, wide):
    for offset, size in zip((-0.2, 0.2), wide, strict=True):
        axes.bar(np.arange(3) + offset, wide[size], 0.4, label=size)
    axes.set_xticks(range(3), wide.index)


DRAWINGS = {
    "bars": ("regions", lambda axes, t: axes.bar(t.index, t)),
    "horizontal bars": ("regions", lambda axes, t: axes.barh(t.index[::-1], t[::-1])),
    "pandas bars": ("regions", lambda axes, t: t.plot.bar(ax=axes)),
    "bars at numbers": ("counts", lambda axes, t: axes.bar(t.index, t)),
    "pandas bars at numbers": ("counts", lambda axes, t: t.plot.bar(ax=axes)),
    "stacked bars": ("mix", lambda axes, t: t.unstack().plot.bar(stacked=True, ax=axes)),
    "bars side by side": ("wide", side_by_side),
    "bars on dates": ("days", lambda axes, t: axes.bar(t.index, t)),
    "line on dates": ("days", lambda axes, t: axes.plot(t.index, t)),
    "pandas line on dates": ("days", lambda axes, t: t.plot(ax=axes)),
    "pandas line on months": ("months", lambda axes, t: t.plot(ax=axes)),
    "line on labels": ("regions", lambda axes, t: axes.plot(t.index, t)),
}


@pytest.mark.parametrize("drawing", DRAWINGS)
def test_true_values_pass_and_scaled_or_misplaced_ones_do_not(begin, draw, drawing):
    name, plot = DRAWINGS[drawing]
    table = recorded(begin())[name]
    plot((figure := Figure()).subplots(), table)
    assert draw(name, figure=figure)[0].checked
    for wrong in (table * 1.001, table.iloc[::-1].set_axis(table.index)):
        plot((figure := Figure()).subplots(), wrong)
        with pytest.raises(ValueError, match=f"values.* are not what {name} holds"):
            draw(name, figure=figure)


def test_swapped_series_are_caught(begin, draw):
    wide = recorded(begin())["wide"]
    side_by_side((figure := Figure()).subplots(), wide.set_axis(wide.columns[::-1], axis=1))
    for name in ("wide", "mix"):
        with pytest.raises(ValueError, match="are not what"):
            draw(name, figure=figure)


def test_points_must_be_pairs_from_the_table(begin, draw):
    sales = begin()
    (figure := Figure()).subplots().scatter(sales["qty"], sales["amount"])
    assert draw("sales", figure=figure)[0].checked
    (figure := Figure()).subplots().scatter(sales["qty"].sort_values(), sales["amount"])
    with pytest.raises(ValueError, match="point values"):
        draw("sales", figure=figure)


def test_a_histogram_is_counted_again_from_a_derived_table(begin, draw):
    large = kit.derive("large", begin().query("amount > 1500")[["qty"]], "Rows with an amount over 1,500")
    (figure := Figure()).subplots().hist(large["qty"], bins=4)
    assert draw("large", figure=figure)[0].checked
    (figure := Figure()).subplots().hist([*large["qty"], *[2] * 9], bins=4)
    with pytest.raises(ValueError, match="bar values"):
        draw("large", figure=figure)


def test_bars_may_show_single_values(begin, draw):
    begin()
    values = [kit.record(name, value, "Made up") for name, value in (("before", 3.5), ("after", 4.5))]
    (figure := Figure()).subplots().bar(["Then", "Now"], values)
    assert draw(["before", "after"], figure=figure)[0].checked


@pytest.mark.parametrize(
    "plot",
    [
        lambda axes, sales: axes.pie(sales["qty"]),
        lambda axes, sales: axes.boxplot(sales["amount"]),
        lambda axes, sales: axes.imshow(sales[["qty", "amount"]]),
        lambda axes, sales: (axes.scatter(sales["qty"], sales["amount"]), axes.plot([1, 5], [900, 4000])),
        lambda axes, sales: (axes.plot(sales["day"], sales["amount"]), axes.axhline(1234.5)),
        lambda axes, sales: (axes.plot(sales["day"], sales["amount"]), axes.text(0, 0, "Up 37.5%")),
    ],
)
def test_what_code_cannot_compare_is_marked_unchecked(begin, draw, plot):
    plot((figure := Figure()).subplots(), begin())
    assert not draw("sales", figure=figure)[0].checked


def test_labels_on_bars_may_be_rounded(begin, draw):
    regions = recorded(begin())["regions"]
    axes = Figure().subplots()
    axes.bar_label(axes.bar(regions.index, regions), [f"{value / 1000:,.1f}k" for value in regions])
    assert draw("regions", figure=axes.figure)[0].checked


@pytest.mark.parametrize("values", [None, [], [np.nan]])
def test_an_empty_figure_is_refused(begin, draw, values):
    begin()
    axes = Figure().subplots()
    if values is not None:
        axes.plot(pd.Series(values, dtype=float))
    with pytest.raises(ValueError, match="empty"):
        draw("sales", figure=axes.figure)


def test_the_title_goes_to_the_caption_and_a_log_axis_stays_plain(begin, draw):
    regions = recorded(begin("de"))["regions"]
    axes = Figure(figsize=(14, 6)).subplots()
    axes.bar(regions.index, regions)
    axes.set(title="Sales rose 40%", yscale="log", ylim=(10, 1e5))
    draw("regions", figure=axes.figure)
    assert not any(axes.get_title(side) for side in ("left", "center"))
    assert "10.000" in [label.get_text() for label in axes.get_yticklabels()]
    assert axes.figure.get_figwidth() < 9
