"""Chooses among a presentation's layouts by their placeholders, since their names could be anything."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.presentation import Presentation

from nbagents.report.slides.deck import Box, Region, Role
from nbagents.report.slides.drawingml import EMU_PER_POINT
from nbagents.report.slides.text_metrics import Face

_GAP = 20
_TITLES = ("title", "ctrTitle")
_MARGINS: dict[str, Role] = {"ftr": "footer", "sldNum": "number"}
_TEXT_WIDTHS = (230, 268)
"""Beside an exhibit: the least, and that on a wide slide."""
_USUAL_HEIGHT = 540
_UNKNOWN_SIZE = "40000"
"""Programs differ on the size of text that has none, so such text is always given one."""
_SMALLEST_BODY = (400, 200)


class UnfitTemplate(Exception):
    """The message completes a sentence about the template."""


@dataclass
class Arrangement:
    """A layout, and what each of its placeholders is used for."""

    layout: Any
    regions: dict[Role, Region]

    def __getitem__(self, role: Role) -> Region:
        return self.regions[role]


class DeckLayouts:
    """The five arrangements that a deck needs. Where a template lacks one, the nearest stands in."""

    def __init__(self, deck: Presentation) -> None:
        width, height = ((length or 0) / EMU_PER_POINT for length in (deck.slide_width, deck.slide_height))
        self.zoom = height / _USUAL_HEIGHT if height > _USUAL_HEIGHT * 1.15 else 1
        """An oversized slide, such as Keynote's, is planned at the usual size and then enlarged."""
        self.page = Box(0, 0, width / self.zoom, height / self.zoom)
        layouts = [
            _Layout(each, self.page, self.zoom)
            for master in deck.slide_masters
            for each in master.slide_layouts
        ]
        layouts = [layout for layout in layouts if layout.title]
        if not layouts:
            raise UnfitTemplate("none of its layouts has a title placeholder")
        inner = [layout for layout in layouts if not layout.is_cover] or layouts
        plain = min(inner, key=lambda layout: layout.unfitness(1))
        self.body = plain.body()
        if plain.is_cramped():
            raise UnfitTemplate("none of its layouts leaves room for a chart below the title")
        self.face = plain.face_of_text()
        # Layouts that put the title elsewhere, or have another master, are for dividers and special slides.
        alike = [layout for layout in inner if layout.is_like(plain)]

        def best(count: int, is_suited: Callable[[_Layout], object]) -> _Layout | None:
            suited = [layout for layout in alike if len(layout.content) == count and is_suited(layout)]
            return min(suited, key=lambda layout: layout.unfitness(count), default=None)

        side = best(2, lambda layout: layout.content[0].box.right <= layout.content[1].box.left + 1)
        stack = best(2, lambda layout: layout.content[0].box.bottom <= layout.content[1].box.top + 1)
        whole = best(1, lambda layout: layout.caption()) or plain
        self.text = plain.arranged(text=self.body)
        self.alone = whole.arranged(exhibit=self.body)
        self.above = (stack or side or plain).arranged(exhibit=self.body, text=self.body)
        beside = min(max(self.body.width / 3, _TEXT_WIDTHS[0]), max(self.body.width * 0.31, _TEXT_WIDTHS[1]))
        left = self.body._replace(width=self.body.width - beside - _GAP)
        right = self.body._replace(left=left.right + _GAP, width=self.body.width - left.width - _GAP)
        self.beside = (side or plain).arranged(exhibit=left, text=right)
        self.cover = next((layout for layout in layouts if layout.is_cover), plain).as_cover(self.body)
        self.colours = plain.colours()


class _Layout:
    def __init__(self, layout: Any, page: Box, zoom: float) -> None:
        self.layout, self.page, self.zoom = layout, page, zoom
        self.master = layout.slide_master.element
        self.theme = parse_xml(layout.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
        found = list(self._placeholders(layout.element))
        self.title = next((region for kind, region in found if kind in _TITLES), None)
        self.subtitle = next((region for kind, region in found if kind == "subTitle"), None)
        self.is_cover = layout.element.get("type") == "title" or any(kind == "ctrTitle" for kind, _ in found)
        texts = [region for kind, region in found if kind in ("obj", "body")]
        large = [region for region in texts if region.box.height > page.height * 0.15]
        self.content = sorted(large, key=lambda region: region.box.left + region.box.top)
        self.strips = [region for region in texts if region not in large]
        self.others = sum(kind not in (*_TITLES, "obj", "body", "dt", *_MARGINS) for kind, _ in found)
        self.margins = {_MARGINS[kind]: region for kind, region in found if kind in _MARGINS}

    def unfitness(self, count: int) -> tuple[float, ...]:
        """Least for a layout with this many large placeholders under its title, and little else."""
        assert self.title
        area = sum(region.box.width * region.box.height for region in self.content)
        is_under = all(region.box.top >= self.title.box.bottom - 12 for region in self.content)
        return (
            self.is_cramped(),
            not is_under or self.title.box.top > self.page.height / 4,
            len(self.content) != count or area < self.page.width * self.page.height / 4,
            self.others + len(self.content),
            sum(region.placeholder.get("type") == "body" for region in self.content),
            len(self.strips),
            round(self.title.box.top / 20),
        )

    def is_cramped(self) -> bool:
        return self.body().width < _SMALLEST_BODY[0] or self.body().height < _SMALLEST_BODY[1]

    def is_like(self, other: "_Layout") -> bool:
        assert self.title and other.title
        is_near = all(abs(a - b) < 12 for a, b in zip(self.title.box, other.title.box, strict=True))
        return is_near and self.master is other.master and self.others <= other.others

    def body(self) -> Box:
        """The room between the title and the footer."""
        assert self.title
        title, boxes = self.title.box, [region.box for region in self.content]
        boxes = boxes or [
            Box(title.left, title.bottom + 12, title.width, self.page.height * 0.9 - title.bottom - 12)
        ]
        left, top = min(box.left for box in boxes), min(box.top for box in boxes)
        footers = [each.box.top for each in self.margins.values() if each.box.top > self.page.height * 0.7]
        bottom = min([max(box.bottom for box in boxes), *footers])
        return Box(left, top, max(box.right for box in boxes) - left, bottom - top)

    def face_of_text(self) -> Face:
        return Face(18, self._family("+mn-lt"))

    def caption(self) -> Region | None:
        """A strip directly above the first large placeholder, and below the title."""
        assert self.title
        for strip in self.strips if self.content else ():
            under = self.content[0].box
            if strip.box.top >= self.title.box.bottom and abs(strip.box.left - under.left) < 6:
                return strip if -1 < under.top - strip.box.bottom < 12 else None
        return None

    def arranged(self, *, exhibit: Box | None = None, text: Box | None = None) -> Arrangement:
        assert self.title
        regions: dict[Role, Region] = {"title": self.title, **self.margins}
        if "number" not in regions:
            corner = Box(self.page.width - 72, self.page.height - 28, 54, 20)
            masters = (region.box for kind, region in self._placeholders(self.master) if kind == "sldNum")
            regions["number"] = Region("number", next(masters, corner), self.face_of_text().sized(10))
        for strip in self.strips:
            if strip.box.bottom <= self.title.box.top + 1 and abs(strip.box.left - self.title.box.left) < 6:
                regions["kicker"] = strip
        free = list(self.content)
        if text:
            regions["text"] = free.pop().at(text) if free else Region("text", text, self.face_of_text())
        if exhibit:
            own = Region("exhibit", exhibit, self.face_of_text())
            is_for_objects = free and free[0].placeholder.get("type", "obj") == "obj"
            regions["exhibit"] = replace(own, placeholder=free[0].placeholder) if is_for_objects else own
            bold = replace(self.face_of_text(), size=14, is_bold=True)
            insets = free[0].insets if free else (0, 0)
            regions["caption"] = self.caption() or Region("caption", exhibit, bold, insets=(insets[0], 0))
        return Arrangement(self.layout, {role: replace(each, role=role) for role, each in regions.items()})

    def as_cover(self, body: Box) -> Arrangement:
        assert self.title
        title, free = self.title.box, list(self.content)
        under = Box(title.left, title.bottom + 6, title.width, max(body.bottom - title.bottom - 6, 40))
        subtitle = self.subtitle or (free.pop(0) if free else Region("text", under, self.face_of_text()))
        regions: dict[Role, Region] = {"title": self.title, "subtitle": subtitle}
        if free:
            regions["text"] = free[0]
        return Arrangement(self.layout, {role: replace(each, role=role) for role, each in regions.items()})

    def colours(self) -> dict[str, bytes]:
        """The red, green and blue of its text's colour and of its accents, by their names in the theme."""
        mapping = self.layout.element.xpath(".//a:overrideClrMapping") or self.master.xpath("p:clrMap")
        found = {}
        for name, entry in mapping[0].items():
            colour = self.theme.find(f".//{qn('a:clrScheme')}/{qn(f'a:{entry}')}")[0]
            rgb = colour.get("lastClr") or colour.get("val", "")
            found[name] = bytes.fromhex(rgb if re.fullmatch("[0-9a-fA-F]{6}", rgb) else "000000")
        return found

    def _placeholders(self, owner: Any) -> Iterator[tuple[str, Region]]:
        """Those with a place and upright text, each with all that it inherits from the master."""
        for shape in owner.xpath("p:cSld/p:spTree/p:sp[p:nvSpPr/p:nvPr/p:ph]"):
            kind = shape.ph.get("type", "obj")
            base = "title" if kind in _TITLES else kind if kind in (*_MARGINS, "dt") else "body"
            chain = [shape, *self.master.xpath(f'.//p:sp[p:nvSpPr/p:nvPr/p:ph/@type="{base}"]')[:1]]
            frames = [frame for each in chain for frame in each.xpath("p:txBody/a:bodyPr")]
            levels = [level for each in chain for level in each.xpath("p:txBody/a:lstStyle/a:lvl1pPr")]
            levels += self.master.xpath(f"p:txStyles/p:{base}Style/a:lvl1pPr")
            sized = next((each for each in chain if each.cx and each.x is not None), None)
            if sized is None or _first(frames, ".", "vert", "horz") != "horz":
                continue
            box = Box(
                *(length / EMU_PER_POINT / self.zoom for length in (sized.x, sized.y, sized.cx, sized.cy))
            )
            face = Face(
                int(_first(levels, "a:defRPr", "sz", _UNKNOWN_SIZE)) / 100 / self.zoom,
                self._family(_first(levels, "a:defRPr/a:latin", "typeface", "+mn-lt")),
                _first(levels, "a:defRPr", "b", "0") in ("1", "true"),
                _first(levels, "a:defRPr", "cap", "none") != "none",
                max(int(_first(levels, "a:lnSpc/a:spcPct", "val", "100000")) / 100_000, 0.9),
            )
            across, down = (
                sum(int(_first(frames, ".", f"{side}Ins", default)) for side in sides)
                / EMU_PER_POINT
                / self.zoom
                for sides, default in (("lr", "91440"), ("tb", "45720"))
            )
            marks = (child.tag for level in levels for child in level)
            bullet = next((tag for tag in marks if tag in (qn("a:buChar"), qn("a:buNone"))), None)
            text = "".join(shape.xpath(".//a:r/a:t/text()")).strip() if kind == "ftr" else ""
            yield (
                kind,
                Region("text", box, face, shape.ph, False, (across, down), bullet == qn("a:buChar"), text),
            )

    def _family(self, typeface: str) -> str:
        if not typeface.startswith("+"):
            return typeface
        group = "a:majorFont" if typeface.startswith("+mj") else "a:minorFont"
        return str(self.theme.find(f".//{qn(group)}/{qn('a:latin')}").get("typeface"))


def _first(elements: Sequence[Any], path: str, attribute: str, default: str) -> str:
    """The value that the nearest of these elements gives."""
    steps = "/".join(step if step == "." else qn(step) for step in path.split("/"))
    found = (node.get(attribute) for element in elements for node in element.findall(steps))
    return next(filter(None, found), default)
