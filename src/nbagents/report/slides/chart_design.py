"""Decides how one panel is drawn in its frame: its scale, its margins, and which labels there is room for."""

import math
import re
from collections import Counter
from functools import cached_property

from nbagents.charting.colours import is_grey
from nbagents.charting.waterfall_axis import cut_at_level
from nbagents.language.phrases import phrases_for
from nbagents.report.document import Span
from nbagents.report.slides.chart_fitting import (
    LABEL_SHARE,
    MOST_LABEL_LINES,
    SMALLEST_LABEL,
    lines_for,
    shared_label,
)
from nbagents.report.slides.chart_scales import ValueScale, kept_apart
from nbagents.report.slides.chart_series import SheetColumn, columns_of, extent_of
from nbagents.report.slides.chart_sheet import DATE_FORMAT, ChartSheet, SheetCell
from nbagents.report.slides.date_axes import date_axis, is_uneven
from nbagents.report.slides.deck import Box, ChartShape
from nbagents.report.slides.number_formats import axis_code, format_code

_STACKED = ("stacked", "stacked_100", "waterfall", "box")
_MOST_NAMED_POINTS = 12
_SHARED_MARGINS = (64, 30)


class ChartDesign:
    def __init__(self, shape: ChartShape, language: str) -> None:
        self.chart, self.shown, self.language = shape.chart, shape.shown, language
        self.panel, self.is_first = shape.chart.panels[shape.panel], shape.panel == 0
        self.width, self.height = shape.region.box.width, shape.region.box.height
        is_sparse = len(self.chart.categories) <= 6 and self.chart.kind in ("bar", "waterfall")
        self.face = shape.region.face.sized(SMALLEST_LABEL if self.width <= 400 else 14 if is_sparse else 12)
        self.is_stacked, self.is_horizontal = self.chart.kind in _STACKED, self.chart.is_horizontal
        self._words = dict(phrases_for(language, "slides"))
        self.columns = columns_of(self.chart, shape.panel, self._words)
        self._floor = cut_at_level(self.chart, self.panel)
        self.lines = [column for column in self.columns if column.mark == "line" and not column.style]
        self.dates = date_axis(self.chart, self.face, self.width - 70)
        self.places = self.dates.days if self.dates else self._numeric_places()
        """Where each category lies along a scale. Empty if they take even steps."""
        self.is_xy = bool(self.places) and not self.dates

    @cached_property
    def sheet(self) -> ChartSheet:
        keys: list[SheetCell] = list(self.places or self._category_labels)
        code = DATE_FORMAT if self.dates else "General"
        return ChartSheet(self.chart.key_label, keys, self.columns, self.shown, code)

    @cached_property
    def heading(self) -> Span:
        """What is measured stands above the plot, where nobody has to turn their head."""
        says_key = self.is_horizontal and self.is_first and "(" in self.chart.key_label
        label = "" if shared_label(self.chart) else self.panel.label
        parts = filter(None, [self.panel.title, label, self.chart.key_label if says_key else ""])
        text = self.face.clipped(" · ".join(parts), self.width * 0.8, 2)
        if self._floor:
            text = " · ".join(filter(None, [text, phrases_for(self.language, "charts")["not_from_zero"]]))
        return Span(self.face.broken(text, self.width * 0.8), "bold" if self.panel.title else "quiet")

    @property
    def heading_height(self) -> float:
        return self.face.height([self.heading], self.width) + 8

    @property
    def key_title(self) -> str:
        """Names and dates say what they are, and numbers don't."""
        is_plain = (
            self.chart.is_dated or self.is_horizontal or all(isinstance(k, str) for k in self.chart.keys)
        )
        is_needed = self.is_xy or not is_plain or ("(" in self.chart.key_label and not self.is_horizontal)
        return self.face.clipped(self.chart.key_label, self.width * 0.8) if is_needed else ""

    @cached_property
    def shares_scale(self) -> bool:
        return len(self._sharing) > 1 or len(self.shown) < len(self.chart.categories)

    @cached_property
    def scale(self) -> ValueScale:
        if self.chart.kind == "stacked_100":
            return ValueScale(0, 1, 0.25)
        panels = (columns_of(self.chart, panel, self._words) for panel in self._sharing)
        ends = [end for columns in panels for end in self._extent(columns)]
        low, high = min(ends), max(ends)
        has_bars = self.chart.kind != "box" and any(column.mark == "bar" for column in self.columns)
        if self._floor:
            low = self._floor
        elif has_bars or 0 < low < high / 2:
            low, high = min(low, 0), max(high, 0)
        if low < 0 and self.chart.kind in ("bar", "waterfall"):
            room = (self._widest_text + 10) / (self.width * 0.5) if self.is_horizontal else 0.08
            low -= (high - low) * room
        scale = ValueScale.around(low, high, 6 if self.height > 220 and self.width > 300 else 3)
        return scale if self.has_value_axis or low == high else ValueScale(low, high, scale.step)

    @cached_property
    def tick_code(self) -> str:
        if self.chart.kind == "stacked_100":
            return "0%"
        pairs = (
            pair for series in self.panel.series for pair in zip(series.values, series.texts, strict=False)
        )
        value, text = max(((v, t) for v, t in pairs if v), key=lambda pair: abs(pair[0]), default=(0, ""))
        return axis_code(self.scale.step, self.scale.high, format_code(value, text, self.language))

    @cached_property
    def label_size(self) -> float:
        """Of the values on bars, or 0 if there is no room for them and an axis must do."""
        if self.chart.kind not in ("bar", "waterfall", "histogram"):
            return 0
        bars = sum(column.mark == "bar" and not column.style for column in self.columns)
        bars = 1 if self.is_stacked else max(bars, 1)
        slot = (self.height - 44 if self.is_horizontal else self.width - 16) / len(self.shown) / bars
        if bars > 1:
            slot *= 0.75
        elif any(column.mark == "line" for column in self.columns):
            slot *= 0.55
        for size in self._sizes:
            if slot >= (size * 1.05 if self.is_horizontal else self._widest_text * size / self.face.size):
                return size
        return 0

    @property
    def has_value_axis(self) -> bool:
        return not self.label_size or any(
            each.mark == "line" or each.style == "target" for each in self.columns
        )

    @cached_property
    def named_at_end(self) -> dict[SheetColumn, float]:
        """The lines that are named where they end, each with how far up its name must move to be clear.

        Every coloured one is, or else a legend names them. A grey one is if there is room.
        """
        if self.chart.kind != "line" or len(self.lines) < 2 or self.width < 320:
            return {}
        gap, height = self.face.size * 1.2, self.height - 80
        levels: dict[SheetColumn, float] = {}
        lines = [column for column in self.columns if column.mark == "line"]
        for column in sorted(lines, key=lambda column: is_grey(column.colour)):
            value = column.values[self.shown[-1]]
            level = self.scale.share((value or 0) - self.scale.low) * height
            if value is not None and self.face.width(column.name) < self.width * 0.22:
                if not is_grey(column.colour) or all(abs(level - other) > gap for other in levels.values()):
                    levels[column] = level
            elif not is_grey(column.colour):
                return {}
        rising = sorted(levels, key=levels.__getitem__)
        places = kept_apart([levels[column] for column in rising], gap)
        return {column: place - levels[column] for column, place in zip(rising, places, strict=True)}

    @cached_property
    def legend(self) -> list[SheetColumn]:
        """Series of one colour can't be told apart, so it leaves those out."""
        drawn = [c for c in self.columns if c.colour and (c.texts or c.mark == "area") and c.style != "found"]
        looks = Counter((column.colour, column.mark, column.style) for column in drawn)
        told = [c for c in drawn if looks[c.colour, c.mark, c.style] == 1 or not is_grey(c.colour)]
        if self.chart.kind not in ("line", "scatter"):
            told = drawn
        return [column for column in told if column not in self.named_at_end] if len(drawn) > 1 else []

    @property
    def ends_in_value(self) -> bool:
        """A lone line has its last value beside it, where the line can't cross it."""
        return (
            self.chart.kind == "line"
            and len(self.lines) == 1
            and self.width > 300
            and not self._is_in_a_column
        )

    def has_label_inside(self, column: SheetColumn, place: int) -> bool:
        """At the foot of its bar, a label is clear of a line or a target."""
        is_overlaid = any(each.mark == "line" or each.style == "target" for each in self.columns)
        room = self._widest_text + 12 if self.is_horizontal else self.face.size * 2
        length = self.plot.width if self.is_horizontal else self.plot.height
        return is_overlaid and self.scale.share(column.values[place] or 0) * length >= room

    def labelled(self, column: SheetColumn) -> list[int]:
        """The places at which a series shows its value."""
        filled = [n for n in self.shown if column.values[n] is not None and column.texts]
        found = [n for n in filled if n in self.chart.highlighted]
        if column.style == "target":
            return []
        if column.mark == "bar" and self.chart.kind in ("stacked", "stacked_100"):
            return [n for n in filled if self._holds_its_label(column, n)]
        if column.mark == "bar":
            without_room = [] if self.legend else found[:1]
            return filled if self.label_size else without_room
        if column.mark == "point":
            return filled if len(self.shown) <= _MOST_NAMED_POINTS else found[:_MOST_NAMED_POINTS]
        if column in self.named_at_end:
            return filled[-1:]
        if len(self.lines) > 1 or any(each.mark == "bar" for each in self.columns):
            return []
        if (self._widest_text + 8) * len(self.shown) < self.width * 0.7 and not self.places:
            return filled
        return found[:3] or [n for n in filled if n not in self.chart.faint][-1:]

    @cached_property
    def key_size(self) -> float:
        """Of the categories' names."""
        return next((size for size in self._sizes if self._holds_names(size)), SMALLEST_LABEL)

    @property
    def _sizes(self) -> range:
        return range(int(self.face.size), SMALLEST_LABEL - 1, -2)

    def _holds_names(self, size: float) -> bool:
        face, names = self.face.sized(size), self.chart.categories
        if self.is_horizontal:
            lines = max(lines_for(name, face, self.width * LABEL_SHARE - 12) for name in names)
            return lines <= MOST_LABEL_LINES and lines * size * 1.25 * len(self.shown) <= self.height - 44
        slot = (self.width - 50) / len(self.shown) - 4
        return self._is_ordered or all(face.extent([Span(name)])[0] <= slot for name in names)

    @cached_property
    def label_step(self) -> int:
        """Every so many categories is named."""
        if self.is_horizontal or self.places:
            return 1
        face, slot = self.face.sized(self.key_size), (self.width - 50 - self._right_margin) / len(self.shown)
        extents = [face.extent([Span(name)]) for name in self._category_labels]
        if max(word for word, _ in extents) + 2 <= slot:
            return 1
        return math.ceil((max(line for _, line in extents) + 14) / slot)

    @cached_property
    def plot(self) -> Box:
        """The area inside the axes."""
        top = self.heading_height + 8
        top += self.legend_height + (self.face.size if self.label_size and not self.is_horizontal else 0)
        face, line = self.face.sized(self.key_size), self.face.size * 1.4
        if self.is_horizontal:
            widest = max(face.extent([Span(name)])[1] for name in self._category_labels)
            left, bottom = min(widest + 16, self.width * LABEL_SHARE), line + 8 if self.has_value_axis else 4
        else:
            left = self._tick_width + 12 if self.has_value_axis else 4
            left = max(left, _SHARED_MARGINS[0]) if self._is_in_a_column else left
            slot = (self.width - left - self._right_margin) / len(self.shown) * self.label_step
            lines = 1 if self.places else max(lines_for(name, face, slot) for name in self._category_labels)
            if self.label_step > 1 or self.dates:
                left = max(left, face.width(self._category_labels[0]) / 2)
            bottom = lines * line + 10 + (line + 4 if self.key_title else 0)
        return Box(left, top, self.width - left - self._right_margin, max(self.height - top - bottom, 20))

    @cached_property
    def legend_height(self) -> float:
        if not self.legend:
            return 0
        widest = max(self.face.width(column.name) for column in self.legend) + 36
        return math.ceil(len(self.legend) / max(self.width // widest, 1)) * self.face.size * 1.5 + 4

    @cached_property
    def _right_margin(self) -> float:
        if self._is_in_a_column:
            return _SHARED_MARGINS[1]
        if self.named_at_end:
            return max(self.face.width(column.name, is_bold=True) for column in self.named_at_end) + 14
        if self.is_horizontal:
            return self._widest_text + 10 if self.label_size else self._tick_width / 2 + 6
        if self.ends_in_value:
            return self._widest_text + 8
        if self.dates:
            return self.face.width(self.chart.categories[-1]) / 2
        return 6 if self.label_size else max(self._widest_text / 2, 24)

    @cached_property
    def _widest_text(self) -> float:
        return max(
            (self.face.width(text) for column in self.columns for text in set(column.texts)), default=0
        )

    @cached_property
    def _tick_width(self) -> float:
        code = self.tick_code.partition(";")[0]
        thousands, decimals = len(re.findall(",(?!#)", code)), len("".join(re.findall(r"\.(0+)", code)))
        ends = (100,) if self.chart.kind == "stacked_100" else (self.scale.low, self.scale.high)
        words = re.sub(r'[#0,."]', "", code)
        return max(self.face.width(f"{end / 1000**thousands:+,.{decimals}f}{words}") for end in ends)

    @cached_property
    def _category_labels(self) -> list[str]:
        if self.is_horizontal:
            face, room = self.face.sized(self.key_size), self.width * LABEL_SHARE - 12
            return [
                face.broken(face.clipped(name, room, MOST_LABEL_LINES), room)
                for name in self.chart.categories
            ]
        return [self.face.clipped(name, self.width / 4, MOST_LABEL_LINES) for name in self.chart.categories]

    @property
    def _is_in_a_column(self) -> bool:
        """Panels of different units stand one above the other, with their categories in line."""
        return len(self.chart.panels) > 1 and not self.panel.title and not self.is_horizontal

    @property
    def _is_ordered(self) -> bool:
        return self.chart.is_dated or self.chart.kind in ("line", "histogram")

    @cached_property
    def _sharing(self) -> list[int]:
        """Small multiples are drawn to one scale."""
        panels = enumerate(self.chart.panels)
        return [
            n for n, each in panels if each is self.panel or (each.title and each.label == self.panel.label)
        ]

    def _extent(self, columns: list[SheetColumn]) -> tuple[float, float]:
        if self.chart.kind == "box":
            columns = [column for column in columns if column.mark != "bar"]
        elif self.chart.kind == "waterfall":
            columns = columns[1:]
        return extent_of(columns, is_stacked=self.is_stacked)

    def _holds_its_label(self, column: SheetColumn, place: int) -> bool:
        value = column.values[place] or 0
        if self.chart.kind == "stacked_100":
            value /= sum(abs(each.values[place] or 0) for each in self.columns if each.mark == "bar") or 1
        across, down = self.face.sized(SMALLEST_LABEL).width(column.texts[place]) + 2, SMALLEST_LABEL * 1.2
        length, breadth = self.scale.share(value), 0.66 / len(self.shown)
        wide, tall = (length, breadth) if self.is_horizontal else (breadth, length)
        return wide * self.plot.width >= across and tall * self.plot.height >= down

    def _numeric_places(self) -> list[float]:
        """For a scatter plot, and for a line that even steps would distort."""
        places = [float(key) for key in self.chart.keys if isinstance(key, int | float)]
        if self.chart.kind == "scatter":
            return places if len(places) == len(self.chart.keys) else list(range(1, len(self.chart.keys) + 1))
        # Office's axis of numbers takes no areas.
        is_plain_line = self.chart.kind == "line" and all(column.mark != "area" for column in self.columns)
        return places if is_plain_line and len(places) == len(self.chart.keys) and is_uneven(places) else []
