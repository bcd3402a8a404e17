"""Writes a chart's XML. python-pptx's own writers draw one kind of mark at a time, and so no combinations."""

from collections import Counter
from html import escape

from pptx.enum.chart import XL_CHART_TYPE

from nbagents.charting.colours import INK, PALETTE, is_grey, paler
from nbagents.report.document import Span
from nbagents.report.slides.chart_design import ChartDesign
from nbagents.report.slides.chart_fitting import SMALLEST_LABEL
from nbagents.report.slides.chart_scales import ValueScale
from nbagents.report.slides.chart_series import SheetColumn
from nbagents.report.slides.deck import Box, ChartShape
from nbagents.report.slides.drawingml import (
    HAIRLINE,
    LIGHT,
    NAMESPACES,
    NO_FILL,
    NO_LINE,
    QUIET,
    TEXT,
    fixed,
    lighter,
    lightness,
    solid,
    stroke,
    themed,
)
from nbagents.report.slides.number_formats import axis_code, date_code, format_code, in_locale
from nbagents.report.slides.text_writing import TextWriter

_AXES = '<c:axId val="1"/><c:axId val="2"/>'
_IN_THE_THEME = {INK: ("tx1", 1.0)} | {
    paler(colour, strength): (f"accent{n}", strength)
    for n, colour in enumerate(PALETTE[:6], 1)
    for strength in (1, 0.5, 0.4, 0.2)
}
"""The palette's colours and their paler forms, as accents and strengths."""
_MOST_MARKED_POINTS = 16
_TOO_PALE = 0.68
"""The lightness above which words can't be set in their line's colour."""


class NativeChart:
    """What python-pptx needs for a chart's part: `xml_bytes` and `xlsx_blob`."""

    kind = XL_CHART_TYPE.COLUMN_CLUSTERED

    def __init__(self, shape: ChartShape, text: TextWriter) -> None:
        self.text = text
        self.design = ChartDesign(shape, text.language)
        self.sheet = self.design.sheet

    @property
    def xlsx_blob(self) -> bytes:
        return self.sheet.workbook()

    def xml_bytes(self, _kind: object = None) -> bytes:
        design = self.design
        marks = ("line", "point") if design.is_xy else ("area", "bar", "line")
        drawn = [n for mark in marks for n, column in enumerate(design.columns) if column.mark == mark]
        if design.chart.kind in ("line", "scatter"):  # The finding is drawn last, over the rest.
            drawn.sort(
                key=lambda n: (design.columns[n].mark != "area", not is_grey(design.columns[n].colour))
            )
        groups = [self._xy(drawn)] if design.is_xy else [self._group(mark, drawn) for mark in marks]
        return (
            f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?><c:chartSpace {NAMESPACES}>'
            f"{_settings(date1904=0, lang=self.text.tag(), roundedCorners=0)}<c:chart>"
            f"{self._title(design.heading, _settings(xMode='edge', yMode='edge', x=0, y=0))}"
            f'<c:autoTitleDeleted val="0"/><c:plotArea>{self._layout(design.plot, is_inner=True)}'
            f"{''.join(groups)}{self._key_axis()}{self._value_axis()}<c:spPr>{NO_FILL}</c:spPr></c:plotArea>"
            f"{self._legend(drawn)}{_settings(plotVisOnly=1, dispBlanksAs='gap')}"
            f"</c:chart><c:spPr>{NO_FILL}{NO_LINE}</c:spPr>{self._type(design.face.size)}</c:chartSpace>"
        ).encode()

    def _group(self, mark: str, drawn: list[int]) -> str:
        design, kind = self.design, self.design.chart.kind
        own = [n for n in drawn if design.columns[n].mark == mark]
        if not own:
            return ""
        series = "".join(self._series(n, drawn.index(n)) for n in own)
        grouping = {"area": "stacked", "line": "standard"}.get(
            mark, "stacked" if design.is_stacked else "clustered"
        )
        before, after = "", _settings(marker=1) if mark == "line" else ""
        if mark == "bar":
            grouping = "percentStacked" if kind == "stacked_100" else grouping
            side_by_side = sum(design.columns[n].style != "target" for n in own) > 1 and not design.is_stacked
            before = _settings(barDir="bar" if design.is_horizontal else "col")
            gap = 6 if kind == "histogram" else 50 if len(design.shown) > 3 or design.is_horizontal else 120
            after = _settings(gapWidth=gap, overlap=0 if side_by_side else 100)
        head = before + _settings(grouping=grouping, varyColors=0)
        return f"<c:{mark}Chart>{head}{series}{after}{_AXES}</c:{mark}Chart>"

    def _xy(self, drawn: list[int]) -> str:
        series = "".join(self._series(n, order) for order, n in enumerate(drawn))
        head = _settings(scatterStyle="lineMarker", varyColors=0)
        return f"<c:scatterChart>{head}{series}{_AXES}</c:scatterChart>"

    def _series(self, number: int, order: int) -> str:
        column, sheet = self.design.columns[number], self.sheet
        keys, values = ("xVal", "yVal") if self.design.is_xy else ("cat", "val")
        is_line = column.mark in ("line", "point")
        straight = _settings(smooth=0) if is_line else ""
        return (
            f"<c:ser>{_settings(idx=order, order=order)}<c:tx>{sheet.name_reference(number)}</c:tx>"
            f"{self._line_look(column) if is_line else self._bar_look(column)}{self._labels(column)}"
            f"{self._whisker(column)}<c:{keys}>{sheet.key_reference()}</c:{keys}>"
            f"<c:{values}>{sheet.value_reference(number)}</c:{values}>{straight}</c:ser>"
        )

    def _bar_look(self, column: SheetColumn) -> str:
        def look(colour: str) -> str:
            if column.style == "target":
                return f"<c:spPr>{NO_FILL}{stroke(themed('accent2'), 2)}</c:spPr>"
            if not colour:
                return f"<c:spPr>{NO_FILL}{NO_LINE}</c:spPr>"
            opacity = 1 if column.style != "pale" else 0.2 if column.mark == "area" else 0.55
            return f"<c:spPr>{solid(_colour(colour, opacity))}{NO_LINE}</c:spPr>"

        if column.mark == "area":
            return look(column.colour)
        upright = _settings(invertIfNegative=0)
        points = (f"<c:dPt>{_settings(idx=n)}{upright}{look(own)}</c:dPt>" for n, own in self._marked(column))
        return look(column.colour) + upright + "".join(points)

    def _line_look(self, column: SheetColumn) -> str:
        design, values = self.design, column.values
        is_target = column.style == "target"
        is_stepped = is_target and design.chart.kind not in ("line", "scatter") and len(set(values)) > 1
        is_joined = not is_stepped and (column.mark == "line" or is_target)

        def look(colour: str, *, is_marked: bool) -> tuple[str, str]:
            ink = _colour(colour)
            line = (
                stroke(ink, 1.5 if is_target or is_grey(colour) else 2.5, dash="dash" if is_target else "")
                if is_joined
                else NO_LINE
            )
            size = min(max(int(design.plot.width / len(design.shown) * 0.6), 6), 28) if is_stepped else 7
            mark = _settings(symbol="dash" if is_stepped else "circle", size=size)
            mark = f"{mark}<c:spPr>{solid(ink)}{NO_LINE}</c:spPr>" if is_marked else _settings(symbol="none")
            return f"<c:spPr>{'' if is_joined else solid(ink)}{line}</c:spPr>", f"<c:marker>{mark}</c:marker>"

        is_few = (
            len(design.shown) <= _MOST_MARKED_POINTS
            and len(design.lines) == 1
            and not is_target
            and design.width > 300
        )
        own = dict(self._marked(column))
        for place, n in enumerate(design.shown):
            # A point between two gaps has no line to show it.
            near = values[max(n - 1, 0) : n + 2]
            is_shown = near.count(None) == len(near) - 1 or n in design.chart.highlighted
            if is_joined and not is_target and values[n] is not None and is_shown:
                own.setdefault(place, column.colour)
        points = (
            f"<c:dPt>{_settings(idx=n)}{''.join(reversed(look(colour, is_marked=True)))}</c:dPt>"
            for n, colour in sorted(own.items())
        )
        return "".join([*look(column.colour, is_marked=is_few or not is_joined), *points])

    def _marked(self, column: SheetColumn) -> list[tuple[int, str]]:
        shown = self.design.shown
        return [(n - shown.start, colour) for n, colour in sorted(column.point_colours.items()) if n in shown]

    def _whisker(self, column: SheetColumn) -> str:
        """An error bar from the top of an invisible bar that reaches halfway along the whisker."""
        if column.style != "whisker":
            return ""
        settings = _settings(errBarType="both", errValType="percentage", noEndCap=1, val=100)
        return f"<c:errBars>{settings}<c:spPr>{stroke(QUIET, 1.25)}</c:spPr></c:errBars>"

    def _labels(self, column: SheetColumn) -> str:
        """The commonest label is set for the series, and the others point by point."""
        design = self.design
        if not (places := design.labelled(column)):
            return ""
        labels = {n: self._label(column, n) for n in places}
        usual = Counter(labels.values()).most_common(1)[0][0]
        if 2 * len(places) <= len(design.shown) or usual.startswith(("<c:tx>", "<c:layout>")):
            usual = ""
        others = "".join(
            f"<c:dLbl>{_settings(idx=place)}{labels.get(n, _settings(delete=1))}</c:dLbl>"
            for place, n in enumerate(design.shown)
            if labels.get(n, "") != usual
        )
        return f"<c:dLbls>{others}{usual or _shows()}</c:dLbls>"

    def _label(self, column: SheetColumn, place: int) -> str:
        """A number with a format wherever one gives the printed text, and else that text."""
        design, size = self.design, self.design.label_size or self.design.face.size
        if column in design.named_at_end:
            ink = (
                QUIET
                if is_grey(column.colour) or self._lightness(column.colour) > _TOO_PALE
                else _colour(column.colour)
            )
            rise = design.named_at_end[column]
            moved = _manual(_settings(x=0, y=-rise / design.height)) if abs(rise) > 1 else ""
            return moved + self._type(size, ink, bold=int(not is_grey(column.colour))) + _shows("r", name=1)
        if column.mark == "point":
            return self._rich(Span(design.chart.categories[place]), size, TEXT) + _shows("t", value=1)
        if column.style == "captions":
            return self._rich(Span(column.texts[place]), size, TEXT) + _shows("inBase", value=1)
        position, ink = "outEnd" if column.mark == "bar" else "t", TEXT
        if design.ends_in_value and place == design.shown[-1]:
            position = "r"
        elif column.mark == "line" and _is_a_trough(column.values, place) and design.chart.kind == "line":
            position = (
                "b" if design.scale.share((column.values[place] or 0) - design.scale.low) > 0.07 else "t"
            )
        elif column.mark == "bar" and (design.is_stacked or design.has_label_inside(column, place)):
            position, size = ("ctr", SMALLEST_LABEL) if design.is_stacked else ("inBase", size)
            is_light = self._lightness(column.point_colours.get(place, column.colour)) > LIGHT
            ink = fixed("#000000" if is_light else "#ffffff")
        if code := format_code(column.values[place] or 0, column.texts[place], design.language):
            return self._format(code) + self._type(size, ink) + _shows(position, value=1)
        return self._rich(Span(column.texts[place]), size, ink) + _shows(position, value=1)

    def _lightness(self, colour: str) -> float:
        """As the theme gives this colour."""
        name, strength = _IN_THE_THEME.get(colour.lower(), ("", 1))
        full = lightness(self.text.colours.get(name) or bytes.fromhex(colour.removeprefix("#")))
        return 1 - strength * (1 - full)

    def _key_axis(self) -> str:
        design = self.design
        title = self._title(Span(design.key_title, "quiet")) if design.key_title else ""
        line = f"<c:spPr>{stroke(QUIET, 0.75)}</c:spPr>"
        mark = "out" if design.places else "none"
        ticks = _settings(majorTickMark=mark, minorTickMark="none", tickLblPos="low")
        # LibreOffice leaves labels out only if they are turned, here by a 60,000th of a degree.
        look = (
            ticks
            + line
            + self._type(design.key_size, rotation=int(design.label_step > 1))
            + _settings(crossAx=2)
        )
        look += _settings(crosses="autoZero")
        side = _settings(delete=0, axPos="l" if design.is_horizontal else "b") + title
        if design.is_xy:
            scale = ValueScale.around(min(design.places, default=0), max(design.places, default=1), 6)
            code = self._format(axis_code(scale.step, scale.high, None))
            end = _settings(crossBetween="midCat", majorUnit=scale.step)
            return f"<c:valAx>{_scaling(1, low=scale.low, high=scale.high)}{side}{code}{look}{end}</c:valAx>"
        head = _scaling(1, is_reversed=design.is_horizontal) + side
        if dates := design.dates:
            end = _settings(auto=0, lblOffset=100, baseTimeUnit=dates.unit, majorUnit=dates.step)
            end += _settings(majorTimeUnit=dates.unit)
            code = self._format(date_code(design.language, dates.skeleton))
            return f"<c:dateAx>{head}{code}{look}{end}</c:dateAx>"
        end = _settings(auto=0, lblAlgn="ctr", lblOffset=60, tickLblSkip=design.label_step, noMultiLvlLbl=1)
        return f"<c:catAx>{head}{look}{end}</c:catAx>"

    def _value_axis(self) -> str:
        """A lone chart of plain bars keeps an open end, so that an edited value still fits."""
        design, scale = self.design, self.design.scale
        is_open = (
            not design.has_value_axis and not design.shares_scale and scale.low == 0 and not design.is_stacked
        )
        grid = f"<c:majorGridlines><c:spPr>{stroke(HAIRLINE, 0.5)}</c:spPr></c:majorGridlines>"
        side, labels = ("b", "high") if design.is_horizontal else ("l", "low")
        between = "midCat" if design.is_xy else "between"
        return (
            f"<c:valAx>{_scaling(2, low=scale.low, high=None if is_open else scale.high)}"
            f"{_settings(delete=int(not design.has_value_axis), axPos=side)}"
            f"{grid if design.has_value_axis else ''}{self._format(design.tick_code)}"
            f"{_settings(majorTickMark='none', minorTickMark='none', tickLblPos=labels)}"
            f"<c:spPr>{NO_LINE}</c:spPr>{self._type(design.face.size, QUIET)}"
            f"{_settings(crossAx=1, crosses='autoZero', crossBetween=between)}"
            f"{'' if is_open else _settings(majorUnit=scale.step)}</c:valAx>"
        )

    def _legend(self, drawn: list[int]) -> str:
        design = self.design
        if not design.legend:
            return ""
        hidden = "".join(
            f"<c:legendEntry>{_settings(idx=order, delete=1)}</c:legendEntry>"
            for order, n in enumerate(drawn)
            if design.columns[n] not in design.legend
        )
        wanted = (max(design.face.width(column.name) for column in design.legend) + 44) * len(design.legend)
        top = design.heading_height
        box = Box(0, top, min(wanted, design.width), design.legend_height)
        content = _settings(legendPos="t") + hidden + self._layout(box) + _settings(overlay=0)
        return f"<c:legend>{content}</c:legend>"

    def _layout(self, box: Box, *, is_inner: bool = False) -> str:
        across, down = self.design.width, self.design.height
        shares = _settings(x=box.left / across, y=box.top / down, w=box.width / across, h=box.height / down)
        target = _settings(layoutTarget="inner") if is_inner else ""
        return _manual(target + _settings(xMode="edge", yMode="edge") + shares)

    def _title(self, span: Span, place: str = "") -> str:
        layout = _manual(place) if place else ""
        colour = TEXT if span.look == "bold" else QUIET
        words = self._rich(span, self.design.face.size, colour)
        return f"<c:title>{words}{layout}{_settings(overlay=0)}</c:title>"

    def _rich(self, span: Span, size: float, colour: str) -> str:
        lines = (Span(line, span.look) for line in span.text.split("\n"))
        runs = (self.text.runs([line], size, is_bold=False, colour=colour) for line in lines)
        paragraphs = "".join(f'<a:p><a:pPr algn="l"><a:defRPr/></a:pPr>{each}</a:p>' for each in runs)
        return f'<c:tx><c:rich><a:bodyPr wrap="none"/><a:lstStyle/>{paragraphs}</c:rich></c:tx>'

    def _type(self, size: float, colour: str = TEXT, *, bold: int = 0, rotation: int | None = None) -> str:
        frame = 'wrap="none"' if rotation is None else f'rot="{rotation}" vert="horz"'
        look = f'<a:defRPr sz="{round(size * 100)}" b="{bold}">{solid(colour)}</a:defRPr>'
        return f"<c:txPr><a:bodyPr {frame}/><a:lstStyle/><a:p><a:pPr>{look}</a:pPr></a:p></c:txPr>"

    def _format(self, code: str | None) -> str:
        return f'<c:numFmt formatCode="{escape(in_locale(code or "", self.text.tag()))}" sourceLinked="0"/>'


def _is_a_trough(values: list[float | None], place: int) -> bool:
    near = [value for value in values[max(place - 1, 0) : place + 2] if value is not None]
    return sum(near) / len(near) > (values[place] or 0)


def _settings(**values: object) -> str:
    """An element for each, in this order."""
    rounded = {name: f"{value:.12g}" if isinstance(value, float) else value for name, value in values.items()}
    return "".join(f'<c:{name} val="{value}"/>' for name, value in rounded.items())


def _manual(place: str) -> str:
    return f"<c:layout><c:manualLayout>{place}</c:manualLayout></c:layout>"


def _scaling(
    axis: int, *, low: float | None = None, high: float | None = None, is_reversed: bool = False
) -> str:
    bounds = {name: end for name, end in (("max", high), ("min", low)) if end is not None}
    order = _settings(orientation="maxMin" if is_reversed else "minMax", **bounds)
    return f"{_settings(axId=axis)}<c:scaling>{order}</c:scaling>"


def _shows(position: str = "", *, value: int = 0, name: int = 0) -> str:
    shown = _settings(showLegendKey=0, showVal=value, showCatName=0, showSerName=name, showPercent=0)
    return (_settings(dLblPos=position) if position else "") + shown + _settings(showBubbleSize=0)


def _colour(colour: str, opacity: float = 1) -> str:
    """The palette's colours are the theme's accents, and so become a company's."""
    name, strength = _IN_THE_THEME.get(colour.lower(), ("", 1))
    if not name:
        return fixed(colour, opacity)
    return themed(name, opacity * strength) if opacity < 1 or strength == 1 else lighter(name, strength)
