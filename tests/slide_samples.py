"""Blocks, charts and a company's template, built directly, for the tests of slides."""

import io
import math
import zipfile
from datetime import date, timedelta

import pptx
from pptx.opc.constants import RELATIONSHIP_TYPE

from nbagents.charting.colours import PALETTE
from nbagents.records.chart_records import ChartDescription, ChartPanel, ChartSeries
from nbagents.report.composing import compose
from nbagents.report.document import Paragraph, Picture, PrintedTable, Span
from nbagents.report.framing import ReportFrame
from report_samples import REPORT, composed, run_folder, run_state, shop

BLUE, ORANGE, GREEN = PALETTE[:3]
GREY, RED = "#b4bcc4", "#b3261e"
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
LONG = "Wholesale customers of the north-western distribution centre with annual contracts, group"


def frame_with(blocks, language="en", findings=(), title="Where the shop can grow"):
    document = composed(f"# {title}\n\nText.", language=language)
    document.blocks[1:] = blocks
    return ReportFrame(document, shop(), run_state(language), findings)


def shop_frame(path, language="en", more=()):
    folder, state = run_folder(path), run_state(language)
    document = compose(REPORT, shop(), state, folder=folder)
    document.blocks += more
    return ReportFrame(document, shop(), state, [])


def value(text, **look):
    return Span(text, role="value", origin="total", sources=("total",), **look)


def words(text, style="body", **options):
    return Paragraph([Span(text)], style, **options)


def series(name, values, colour=BLUE, form="{:,.0f}", **options):
    texts = ["–" if v is None else "−" * (v < 0) + form.format(abs(v)) for v in values]
    return ChartSeries(name, list(values), texts, colour, **options)


def chart(kind, categories, *own, keys=None, panels=None, **options):
    panels = panels or [ChartPanel(list(own), "Revenue (USD)", "USD")]
    return ChartDescription(kind, list(categories), list(keys or categories), "Group", panels, **options)


def monthly(kind, *own, **options):
    keys = [f"2025-{n:02}-01" for n in range(1, 13)]
    return chart(kind, [f"{month} 2025" for month in MONTHS], *own, keys=keys, is_dated=True, **options)


def wave(level, rise=0, count=12):
    return [round(level + rise * n + level * 0.08 * math.sin(n * 1.3 + level)) for n in range(count)]


def charts():
    regions, sales = ["North", "South", "=1+1", "West"], [105_400, 82_100, 61_900, -23_000]
    short = ChartSeries(
        "Revenue", sales, ["$105K", "$82.1K", "$61.9K", "−$23.0K"], GREY, point_colours={0: BLUE}
    )
    thirty = series("Revenue", range(2400, -600, -100), GREY, point_colours={2: BLUE})
    three = [
        series(name, wave(300 * n), PALETTE[n - 1]) for n, name in enumerate(["Tea", "Soup", "Fruit"], 1)
    ]
    days = [date(2025, 1, 1) + timedelta(n) for n in range(200)]
    ahead = [None] * 8
    five = [("Minimum", -20), ("Lower quartile", -5), ("Median", 10), ("Upper quartile", 22), ("Maximum", 60)]
    steps = series(
        "Change", [400, 150, -700, -100, 450, 200], GREEN, point_colours={0: BLUE, 2: RED, 3: RED, 5: BLUE}
    )
    stages = ["Last year", "Price", "Volume", "Mix", "New shops", "This year"]
    multiples = [
        ChartPanel([series("Revenue", wave(200 * n, 9))], "Revenue (USD)", title=f"Shop {n}")
        for n in range(1, 7)
    ]
    target = series("Target", [90_000, 95_000, 50_000, 10_000], ORANGE, role="target")
    return {
        "bars": chart("bar", regions, short),
        "thirty": chart("bar", [f"Category {n}" for n in range(30)], thirty, is_horizontal=True),
        "long labels": chart("bar", [f"{LONG} {n}" for n in range(30)], thirty),
        "grouped": chart("bar", regions, short, series("Before", [90_000, 95_000, 50_000, 10_000], ORANGE)),
        "target": chart("bar", regions, short, target),
        "target beside": chart("bar", regions, short, target, is_horizontal=True),
        "bars and line": monthly(
            "bar", series("Sales", wave(900, 30), GREY), series("Trend", wave(880, 32), role="line")
        ),
        "lines": monthly("line", *three),
        "forecast": monthly(
            "line",
            series("Actual", [*wave(900, 30, 9), None, None, None]),
            series("Forecast", [*ahead, wave(900, 30, 9)[-1], 1200, 1240, 1290], ORANGE, role="line"),
            series("Low", [*ahead, None, 1100, 1090, 1080], ORANGE, role="band_low"),
            series("High", [*ahead, None, 1300, 1390, 1500], ORANGE, role="band_high"),
        ),
        "uneven days": chart(
            "line",
            ["Jan 1, 2025", "Jan 2, 2025", "Mar 1, 2025", "Apr 9, 2025"],
            series("Sales", [5, 9, 7, 12]),
            keys=["2025-01-01", "2025-01-02", "2025-03-01", "2025-04-09"],
            is_dated=True,
        ),
        "days": chart(
            "line",
            [f"{day:%b %d, %Y}" for day in days],
            series("Sales", wave(500, 1, 200)),
            keys=map(str, days),
            is_dated=True,
        ),
        "stacked": monthly("stacked", *three),
        "shares": chart(
            "stacked_100",
            regions,
            *(series(s.name, s.values[:4], s.colour) for s in three),
            is_horizontal=True,
        ),
        "waterfall": chart("waterfall", stages, steps, totals=[0, 5]),
        "histogram": chart(
            "histogram",
            map(str, range(0, 100, 10)),
            series("Orders", [3, 9, 25, 40, 33, 20, 12, 6, 2, 1]),
            keys=range(0, 100, 10),
        ),
        "scatter": chart("scatter", regions, short, keys=[1.5, 2.25, 3, 7]),
        "box": chart("box", regions, *(series(name, [v + 12 * n for n in range(4)]) for name, v in five)),
        "multiples": monthly("line", panels=multiples),
        "heatmap": chart("heatmap", regions, *(series(s.name, s.values[:4]) for s in three)),
    }


def chart_blocks(descriptions):
    blocks = []
    for name, description in descriptions.items():
        blocks += [
            words(f"The North leads in the chart of {name}", "heading"),
            Paragraph([Span("Sales came to "), value("$105K"), Span(". They are ahead of the plan.")]),
            Picture(b"", f"A chart of {name}", words(f"Revenue, as {name}.", "caption"), description),
        ]
    return blocks


def grid(rows, columns, label="Shop", **options):
    header = [[Span("Shop")], *([Span(f"Measure {n} (USD)")] for n in range(1, columns))]
    body = [
        [
            [value(f"{label} {row}")],
            *([value(f"{row * 7919 + n * 100_003:,}", tone="good" * (n == 1))] for n in range(1, columns)),
        ]
        for row in range(1, rows + 1)
    ]
    return PrintedTable(
        [header, *body], [False] + [True] * (columns - 1), words("Sales by shop.", "caption"), **options
    )


def tiles(count=4):
    names = [[Span(f"Net revenue of shop {n}")] for n in range(count)]
    changes = [[value("+4.2% on March", tone="bad" if n % 2 else "good")] for n in range(count)]
    return PrintedTable(
        [names, [[value(f"${n + 1}05K")] for n in range(count)], changes], [True] * count, is_tiles=True
    )


def hard_blocks():
    sentence = "Sales in the north-western region came to a great deal more than anybody had planned for. "
    return [
        words("Summary", "heading"),
        tiles(),
        Paragraph([Span("Sales came to "), value("$105K"), Span(". " + sentence * 3)]),
        words("Nine tiles need a second row", "heading"),
        tiles(9),
        words(sentence * 5, "heading"),
        words(sentence * 2),
        grid(5, 4, has_total=True),
        words("Twelve columns fit across one slide", "heading"),
        words(sentence),
        grid(8, 12),
        words("Long labels wrap in their column", "heading"),
        grid(6, 12, LONG),
        words("A long list goes on to the next slide", "heading"),
        *(words(sentence * 2, "number", group=1) for _ in range(9)),
        words("One sentence may be longer than a slide", "heading"),
        words("and so on " * 260 + "W" * 200 + "売上は前年を上回り、" * 30),
        words("Two hundred rows take many slides", "heading"),
        words(sentence),
        grid(200, 3, has_total=True),
    ]


def company_template(path):
    """A 4:3 .potx with a slide of its own, other colours and fonts, and layouts misnamed and out of order."""
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Secret plans"
    slide.notes_slide.notes_text_frame.text = "Secret notes"
    for number, layout in enumerate(deck.slide_layouts):
        layout.name = f"Vorlage {number}"
    order = deck.slide_master.element.sldLayoutIdLst
    order[:] = order[::-1]
    theme = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme.blob = theme.blob.replace(b"4F81BD", b"7A1F5C").replace(b'"Calibri"', b'"Verdana"')
    saved = io.BytesIO()
    deck.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"ml.presentation.main", b"ml.template.main"))
    return path
