"""Reads report.md into blocks and sentences, with each {{reference}} kept whole."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from nbagents.language.expression_syntax import STRING
from nbagents.language.formatting import printable
from nbagents.language.numerals import is_bare_number
from nbagents.report.document import Look

SLOT = "\ufffc"
"""Stands for a reference in a passage's text."""
EXHIBITS = ("chart", "table", "tile")
"""The references that stand for a block."""
# While Markdown is parsed, the n-th reference is this private character plus n.
_FIRST_PLACEHOLDER = 0xF0000
_RESERVED = re.compile(f"[{SLOT}\U000f0000-\U0010ffff]")
_REFERENCE = re.compile(
    rf"""\\.|\{{\{{((?:{STRING}|\{{(?:{STRING}|[^{{}}"'])*+\}}|[^{{}}"'])*+)\}}\}}|(\{{\{{[^\n{{}}]*\}}*)"""
)
_RULES = ["heading", "list", "table", "blockquote", "hr", "emphasis", "escape", "newline", "backticks"]
_SENTENCE_END = re.compile(r"""[.!?]+["'”’)]*(?=\s|\ufffc|$)|[。！？]+[”」）]*""")
SHORT_WORDS = ("vs", "approx", "incl", "excl", "ca", "bzw", "ggü", "inkl", "Est", "Avg", "Amt", "Dept")
"""Their full stop ends no sentence."""
_ABBREVIATION = re.compile(rf"\b(?:{'|'.join(SHORT_WORDS)}|Nr|No|St|Dr|Mr|Ms|[A-Za-z]\.\s?[A-Za-z]|z|d)$")
_SECTION_NUMBER = re.compile(r"^\d{1,2}(?:[.)]|(?:\.\d{1,2})+\.)\s+")


@dataclass(frozen=True)
class Atom:
    """One character, or one reference."""

    text: str
    look: Look = "plain"
    escaped: bool = False
    source: str = ""
    ends_line: bool = False

    def calls(self, *functions: str) -> bool:
        return self.text == SLOT and self.source.partition("(")[0].strip() in functions


@dataclass
class Passage:
    kind: Literal["heading", "body", "bullet", "number"]
    atoms: list[Atom]
    level: int = 1
    group: int = 0


@dataclass
class PipeTable:
    rows: list[list[list[Atom]]]
    caption: list[Atom] = field(default_factory=list)


def literal(text: str) -> str:
    """Makes any text from the data safe to paste into report.md."""
    text = printable(text).strip()
    if is_bare_number(text):
        return f'{{{{label("{text}")}}}}'
    return re.sub(r"[\\`*_{}|#>~:.!?)]|^[-+]", r"\\\g<0>", text)


def typed_atoms(text: str) -> list[Atom]:
    return [Atom(character) for character in printable(text)]


def joined(atoms: list[Atom]) -> str:
    return "".join(atom.text for atom in atoms)


def read_markdown(markdown: str) -> tuple[list[Passage | PipeTable], list[str]]:
    """The blocks, and the source of every reference."""
    sources: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match[0].startswith("\\"):
            return match[0]
        # An unclosed reference keeps its braces, which no expression can hold.
        sources.append(match[2] or match[1].strip())
        return chr(_FIRST_PLACEHOLDER + len(sources) - 1)

    text = _REFERENCE.sub(set_aside, _RESERVED.sub("\ufffd", markdown.removeprefix("\ufeff")))
    parser = MarkdownIt("zero").enable(_RULES).disable("text_join")
    blocks: list[Passage | PipeTable] = []
    for block in _blocks(SyntaxTreeNode(parser.parse(text)), sources):
        earlier = blocks[-1] if blocks else None
        if isinstance(block, PipeTable) and isinstance(earlier, Passage) and _is_caption(earlier):
            block.caption = earlier.atoms[len("Table:") :]
            blocks.pop()
        blocks += _split_at_exhibits(block) if isinstance(block, Passage) else [block]
    return blocks, sources


def references_in(markdown: str) -> list[str]:
    """The source of each closed reference."""
    return [found[1] for found in _REFERENCE.finditer(markdown) if found[1]]


def rewritten(markdown: str, *, words: Callable[[str], str] = str, source: Callable[[str], str] = str) -> str:
    """With a change made to the words between the references, or to each reference's source."""
    parts, start = [], 0
    for found in (found for found in _REFERENCE.finditer(markdown) if found[1]):
        parts += [words(markdown[start : found.start()]), "{{", source(found[1]), "}}"]
        start = found.end()
    return "".join([*parts, words(markdown[start:])])


def _is_caption(passage: Passage) -> bool:
    return passage.kind == "body" and joined(passage.atoms).startswith("Table:")


def _split_at_exhibits(passage: Passage) -> list[Passage]:
    """A chart, table or tile starts a block of its own, even without a blank line before it."""
    starts = [n for n, atom in enumerate(passage.atoms) if n and atom.calls(*EXHIBITS)]
    if passage.kind == "heading" or not starts:
        return [passage]
    parts = [passage.atoms[i:j] for i, j in zip([0, *starts], [*starts, None], strict=True)]
    if all(atom.text.isspace() or atom.calls("when", "check") for atom in parts[0]):
        parts[:2] = [[parts[1][0], *parts[0], *parts[1][1:]]]
    # A when() on a tile's line, and before it, is that tile's.
    for earlier, part in pairwise(parts):
        last_line = earlier[max((n + 1 for n, atom in enumerate(earlier) if atom.ends_line), default=0) :]
        if part[0].calls("tile") and all(atom.text.isspace() or atom.calls("when") for atom in last_line):
            part[1:1] = last_line
            del earlier[len(earlier) - len(last_line) :]
    return [Passage(passage.kind, atoms, passage.level, passage.group) for atoms in parts]


def _blocks(node: SyntaxTreeNode, sources: list[str]) -> Iterator[Passage | PipeTable]:
    for child in node.walk():
        if child.type == "heading":
            atoms = _atoms(child, sources)
            number = _SECTION_NUMBER.match(joined(atoms))
            yield Passage("heading", atoms[number.end() if number else 0 :], int(child.tag[1]))
        elif child.type == "table":
            rows = [row for part in child.children for row in part.children]
            yield PipeTable([[_atoms(cell, sources) for cell in row.children] for row in rows])
        elif child.type == "paragraph":
            yield _paragraph(child, _atoms(child, sources))


def _paragraph(node: SyntaxTreeNode, atoms: list[Atom]) -> Passage:
    lists = []
    ancestor = node.parent
    while ancestor:
        if ancestor.type.endswith("_list"):
            lists.append(ancestor)
        ancestor = ancestor.parent
    if not lists or node.previous_sibling:
        return Passage("body", atoms)
    first_line = (lists[0].map or (0, 0))[0]
    is_numbered = lists[0].type == "ordered_list"
    return Passage("number" if is_numbered else "bullet", atoms, len(lists), first_line + 1)


def _atoms(node: SyntaxTreeNode, sources: list[str]) -> list[Atom]:
    atoms = []
    bold = italic = False
    for token in node.children[0].to_tokens()[0].children or []:
        bold ^= token.type.startswith("strong_")
        italic ^= token.type.startswith("em_")
        is_escaped = token.type in ("text_special", "code_inline")
        is_break = token.type.endswith("break")
        content = " " if is_break else token.content
        # Markdown leaves the stars of **45%**입니다 as text, since a word follows them.
        for position, part in enumerate(content.split("**") if token.type == "text" else [content]):
            bold ^= position > 0
            look: Look = ("bold_italic" if italic else "bold") if bold else "italic" if italic else "plain"
            look = "code" if token.type == "code_inline" else look
            for character in part:
                if (index := ord(character) - _FIRST_PLACEHOLDER) >= 0:
                    atoms.append(Atom(SLOT, look, source=sources[index]))
                else:
                    atoms.append(_letter(character, look, is_escaped, is_break))
    return atoms


@lru_cache(maxsize=4096)
def _letter(character: str, look: Look, is_escaped: bool, ends_line: bool) -> Atom:
    return Atom(printable(character), look, is_escaped, ends_line=ends_line)


def sentences(atoms: list[Atom]) -> Iterator[list[Atom]]:
    """Splits a passage. A check() after a full stop joins the sentence before, and a when() the next."""
    text, start = joined(atoms), 0
    for match in _SENTENCE_END.finditer(text):
        end = match.end()
        if end <= start or atoms[match.start()].escaped or _continues(text, match):
            continue
        for position in range(end, len(atoms)):
            atom = atoms[position]
            is_last = not text[position:].strip(f" {SLOT}")
            if atom.calls("check") or (atom.calls("when") and (is_last or position == end)):
                end = position + 1
            elif atom.text != " ":
                break
        yield atoms[start:end]
        start = end
    if atoms[start:]:
        yield atoms[start:]


def _continues(text: str, stop: re.Match[str]) -> bool:
    if stop[0] != ".":
        return False
    following = text[stop.end() :].lstrip()[:1]
    return following.islower() or bool(_ABBREVIATION.search(text, max(stop.start() - 8, 0), stop.start()))
