"""Writes the report as a PDF, by giving its words to one fixed Typst template as data."""

import json
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

import typst
from matplotlib import font_manager

from nbagents.errors import InputError
from nbagents.kit.fonts import families_for
from nbagents.language.phrases import locale_of
from nbagents.report import theme
from nbagents.report.document import Block, Document
from nbagents.report.paper_size import is_on_letter_paper
from nbagents.report.pdf.pdf_layout import TEXT_WIDTH, PaperLayout, running_title
from nbagents.workspace.temporary_folders import temporary_folder


def build_pdf(blocks: Sequence[Block], document: Document, created: datetime) -> bytes:
    locale = locale_of(document.language)
    width, height = (612, 792) if is_on_letter_paper(document.language) else (595.28, 841.89)
    layout = PaperLayout(blocks, landscape_width=height - (width - TEXT_WIDTH))
    sections = layout.sections()
    families, missing = families_for(json.dumps(sections, ensure_ascii=False), document.language)
    paper = {
        "title": document.title,
        "running_title": running_title(document.title),
        "language": locale.language,
        "region": locale.territory if (locale.territory or "").isalpha() else None,
        "width": width,
        "height": height,
        "margin": (width - TEXT_WIDTH) / 2,
        "fonts": families,
        "colours": theme.COLOURS,
        "sections": sections,
    }
    with temporary_folder() as root:
        # Typst takes fonts by the folder, and their own may hold thousands, or one that draws only boxes.
        for number, font in enumerate(_font_files(families, with_emoji=bool(missing))):
            shutil.copyfile(font, root / f"{number}{font.suffix}")
        for name, png in layout.pictures.items():
            (root / name).write_bytes(png)
        template = root / "paper.typ"
        template.write_bytes(files(__package__).joinpath(template.name).read_bytes())
        try:
            return typst.compile(
                str(template),
                root=str(root),
                font_paths=typst.Fonts(False, False, [str(root)]),
                sys_inputs={"paper": json.dumps(paper)},
                # PDF/A refuses a character that no font has, where a plain PDF would show a box.
                pdf_standards=["a-2b"] if missing else [],
                timestamp=int(created.replace(tzinfo=created.tzinfo or UTC).timestamp()),
            )
        except typst.TypstError as error:
            raise InputError(_advice(missing) if missing else f"Can't make the PDF: {error}") from None


def _font_files(families: list[str], *, with_emoji: bool) -> list[Path]:
    """matplotlib, which found the families, knows no font that draws in colour."""
    paths = {font.fname for font in font_manager.fontManager.ttflist if font.name in families}
    if with_emoji:
        paths |= {font.path for font in typst.Fonts().fonts() if font.path and "Emoji" in font.family}
    return [path for path in map(Path, sorted(paths)) if path.is_file()]


def _advice(missing: set[str]) -> str:
    return (
        f"Can't make the PDF: no installed font has the characters {''.join(sorted(missing)[:8])}. "
        "Install Noto Sans CJK for Chinese, Japanese or Korean (the package fonts-noto-cjk on Debian and "
        "Ubuntu), Noto Color Emoji for emoji (fonts-noto-color-emoji) or else Noto Sans (fonts-noto-core), "
        "then export again."
    )
