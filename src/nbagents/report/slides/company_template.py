"""Opens a company's .pptx or .potx, for its masters and layouts alone."""

from pathlib import Path

import pptx
from pptx.exc import PythonPptxError
from pptx.oxml.ns import qn
from pptx.presentation import Presentation

from nbagents.errors import InputError
from nbagents.report.office_archives import DAMAGED, template_as
from nbagents.report.slides.drawingml import NAMESPACES
from nbagents.report.slides.layouts import DeckLayouts, UnfitTemplate

UNREADABLE = (*DAMAGED, PythonPptxError)
_KEPT_PARTS = ("slideMaster", "notesMaster", "theme", "tableStyles", "font")
_SETTINGS = {"presProps": "presentationPr", "viewProps": "viewPr"}
_LISTS_OF_DROPPED_PARTS = ("sldIdLst", "handoutMasterIdLst", "custShowLst", "custDataLst", "extLst")


def open_template(path: Path) -> tuple[Presentation, DeckLayouts]:
    """The template without its slides, or their notes, comments and sections."""
    try:
        deck = pptx.Presentation(template_as(b"presentation", path))
        layouts = DeckLayouts(deck)
    except UnfitTemplate as error:
        raise InputError(f"Can't build slides on the template {path}: {error}.") from None
    except (*UNREADABLE, AttributeError):
        raise InputError(f"Can't read the template {path}. Give --template a .pptx or .potx file.") from None
    for tag in (*_LISTS_OF_DROPPED_PARTS, "modifyVerifier"):
        for child in deck.element.findall(qn(f"p:{tag}")):
            deck.element.remove(child)
    for key, relation in list(deck.part.rels.items()):
        if root := _SETTINGS.get(relation.reltype.rpartition("/")[2]):
            # PowerPoint wants these parts, but the template's may point to its slides.
            relation.target_part.blob = f"<p:{root} {NAMESPACES}/>".encode()
            for own in list(relation.target_part.rels):
                relation.target_part.rels.pop(own)
        elif not relation.reltype.endswith(_KEPT_PARTS):
            deck.part.rels.pop(key)
    for layout in (each for master in deck.slide_masters for each in (master, *master.slide_layouts)):
        # A button that leads to one of the template's slides would bring that slide along.
        for key, relation in list(layout.part.rels.items()):
            if relation.reltype.endswith("/slide"):
                layout.part.rels.pop(key)
                for link in layout.element.xpath(f'.//*[@r:id="{key}"]'):
                    link.getparent().remove(link)
    return deck, layouts
