"""Reports that are hard to lay out, and a description of each kind of chart, for the PDF and the workbook."""

import random

from nbagents.language.units import Unit
from nbagents.language.values import Value
from nbagents.records.chart_records import ChartDescription, ChartPanel, ChartSeries
from nbagents.report.composing import compose
from nbagents.report.document import Paragraph, Picture, PrintedTable, Span
from nbagents.report.framing import ReportFrame
from report_samples import REPORT, run_folder, run_state, scalar, shop, table

BLUE, GREY, ORANGE = "#24608F", "#A9B4BF", "#D9822B"
ODD_LABELS = [
    "=SUM(A1:A9)",
    "+49 30 1234",
    "-5",
    "@home",
    "007",
    "1e5",
    "https://example.com/a",
    "<r>rich</r>",
    "_x0041_",
    '#panic("typed") *bold* $x$ <a> @b \\ ]',
    "O'Neil & “Sons” -- fi ffl",
]
HARD_TEXT = """
## Wide

{{table(wide)}} Every measure by branch.

## Long

{{table(long)}} Sales by day.

{{table(names)}} Results by programme.

{{table(odd)}} Odd labels.

The first of the unshown brought {{unshown["A"].revenue}}, and the rest {{loss}}.
"""


def hard_ledger(**statuses):
    rng = random.Random(1)
    measures = {f"measure_of_kind_{letter}": "USD" for letter in "abcdefghijk"}
    wide = [[f"Branch {c}", *(rng.uniform(-9e8, 9e8) for _ in measures)] for c in "ABCDEF"]
    days = [f"2025-{month:02}-{day:02}" for month in range(1, 9) for day in range(1, 26)]
    long = [[day, round(rng.uniform(-500, 9000), 2), rng.uniform(-30, 30)] for day in days]
    labels = [
        f"Regional customer-retention and win-back programme {'very ' * (n % 9)}{chr(65 + n)}"
        for n in range(26)
    ]
    labels += [
        "Donaudampfschifffahrts" * 7,
        "서울특별시 강남구 테헤란로 본점",
        "東京都千代田区丸の内本店",
        "Ünïcödé Ελλάδα Москва",
    ]
    return shop(
        table("wide", "Branch", measures, wide),
        table("long", "Day", {"sales": "EUR", "growth": "%"}, long, "date"),
        table("names", "Programme", {"profit": "USD"}, [[name, rng.randint(-9999, 9999)] for name in labels]),
        table("odd", "Label", {"orders": "orders"}, [[name, n] for n, name in enumerate(ODD_LABELS)]),
        table("unshown", "Shop", {"revenue": "EUR"}, [["A", 1234.56789012345], ["B", 77.125]]),
        scalar("loss", -4321.5, "EUR"),
        **statuses,
    )


def framed(path, text=REPORT, ledger=None, language="en", more=(), **options):
    """The frame of a text, with `more` blocks after it, and its folder."""
    folder, ledger, state = run_folder(path, text), ledger or shop(), run_state(language)
    document = compose(text, ledger, state, folder=folder)
    document.blocks += more
    return ReportFrame(document, ledger, state, document.findings, **options), folder


def figure(text, number, unit, tone=""):
    value = Value(number, "number", Unit.of(unit), ("total",))
    return [Span(text, role="value", sources=("total",), origin=text, value=value, tone=tone)]


def tiles():
    names = [[Span(name)] for name in ("Revenue", "Orders placed in the web shop", "Return rate")]
    figures = [figure("₩16.4M", 16_431_923, "KRW"), figure("836", 836, "orders"), figure("5.2%", 5.2, "%")]
    changes = [figure("+1.7%", 1.7, "%", "good"), figure("−3.0%", -3.0, "%", "bad"), []]
    return PrintedTable([names, figures, changes], [True] * 3, is_tiles=True)


def variances():
    rows = [[[Span(name)] for name in ("Region", "Actual", "Variance")]]
    for name, actual, gap in (("North", 900, 120), ("South", 400, -45), ("Total", 1300, 75)):
        tone = "good" if gap > 0 else "bad"
        rows.append(
            [[Span(name)], figure(f"{actual:,}", actual, "USD"), figure(f"{gap:+}", gap, "USD", tone)]
        )
    return PrintedTable(rows, [False, True, True], Paragraph([Span("Variances")], "caption"), has_total=True)


def series(name, values, colour=BLUE, **options):
    return ChartSeries(name, values, list(map(str, values)), colour, **options)


def described(kind, categories, *drawn, unit="USD", **options):
    options = {"keys": categories, "panels": [ChartPanel(list(drawn), f"Revenue ({unit})", unit)]} | options
    return ChartDescription(kind, list(map(str, categories)), key_label="Group", **options)


def chart_descriptions():
    regions, months = ["North", "South", "East", "West"], [f"2025-{month:02}" for month in range(1, 7)]
    actual, budget = series("Actual", [900, 400, -150, 620]), [800, 500, 100, 600]
    parts = [series("Web", [5, 3, 2, 4]), series("Shop", [2, 6, 1, 3], ORANGE)]
    many = [f"A rather long name of category {n}" for n in range(30)]
    gap = [None] * 3
    spread = zip(("Minimum", "Q1", "Median", "Q3", "Maximum"), (-4, -1, 1, 3, 8), strict=True)
    panels = [
        ChartPanel([series("Sales", [n, 3, 5, 4, 8, 6])], "Sales", title=r) for n, r in enumerate(regions[:2])
    ]
    return {
        "bars": described("bar", regions, series("Actual", actual.values, GREY, point_colours={0: BLUE})),
        "many": described(
            "bar", many, series("=Sales", [900 - 40 * n for n in range(30)]), is_horizontal=True
        ),
        "target": described("bar", regions, actual, series("Budget", budget, ORANGE, role="target")),
        "band": described(
            "line",
            months,
            series("Actual", [5, 6, 7, *gap]),
            series("Forecast", [None, None, 7, 8, 9, 10], ORANGE),
            series("Low", [*gap, 7, 7.5, 8], GREY, role="band_low"),
            series("High", [*gap, 9, 10.5, 12], GREY, role="band_high"),
            is_dated=True,
        ),
        "stacked": described("stacked", regions, *parts),
        "shares": described("stacked_100", regions, *parts, is_horizontal=True),
        "waterfall": described(
            "waterfall",
            ["April", "Price", "Volume", "Mix", "May"],
            series("Change", [100, 30, -170, 90, 50], point_colours={0: GREY, 2: ORANGE, 4: GREY}),
            totals=[0, 4],
        ),
        "histogram": described("histogram", ["0–10", "10–20", "20–30"], series("Rows", [4, 9, 2]), unit=""),
        "scatter": described("scatter", [1.5, 2.0, 4.25], series("Margin", [12.5, 8.0, 3.1]), unit="%"),
        "box": described("box", regions[:2], *(series(name, [n, n + 6], GREY) for name, n in spread)),
        "overlaid": described(
            "bar",
            regions,
            panels=[
                ChartPanel([actual], "Revenue", "USD"),
                ChartPanel([series("Margin", [12, 8, 3, 9], ORANGE, role="line")], "Margin", "%"),
            ],
            faint=[3],
        ),
        "heatmap": described("heatmap", regions, *parts),
        "multiples": described("line", months, panels=panels, is_dated=True),
    }


def chart_pictures(png):
    return [
        Picture(png, f"A chart: {name}", Paragraph([Span(name)], "caption"), chart)
        for name, chart in chart_descriptions().items()
    ]
