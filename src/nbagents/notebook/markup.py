"""HTML in which text from data or a model stays text."""

import html
import re
from collections.abc import Collection, Iterable, Sequence
from importlib.resources import files


def escape(text: object) -> str:
    """Escaped for an element's content. MathJax can't pair delimiters that are in elements of their own."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(str(text)))


def tag(name: str, kind: str, *parts: str) -> str:
    """An element of class nba-KIND around parts that are HTML already. Nothing if they are empty."""
    return f'<{name} class="nba-{kind}">{"".join(parts)}</{name}>' if any(parts) else ""


def muted(text: str) -> str:
    return tag("div", "muted", escape(text))


def heading(status: str, tone: str, title: str = "", as_of: str = "") -> str:
    badge = tag("span", f"status nba-{tone}", escape(status))
    return tag(
        "div", "heading", badge, tag("span", "as-of", escape(as_of)), tag("span", "title", escape(title))
    )


def folded(summary: str, content: str, *, is_open: bool = False) -> str:
    return f"<details{' open' if is_open else ''}><summary>{summary}</summary>{content}</details>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], numeric: Collection[str] = ()) -> str:
    def row(cell: str, values: Sequence[object]) -> str:
        kinds = ("number" if name in numeric else "text" for name in header)
        cells = (f'<{cell} class="nba-{k}">{escape(v)}</{cell}>' for k, v in zip(kinds, values, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(row("td", values) for values in rows)
    return f"<table><thead>{row('th', header)}</thead><tbody>{body}</tbody></table>"


def stylesheet() -> str:
    return f"<style>{files(__package__).joinpath('style.css').read_text(encoding='utf-8')}</style>"


def card(*parts: str) -> str:
    return stylesheet() + tag("div", "card", *parts)


def message_bundle(text: str, kind: str = "muted") -> dict[str, str]:
    """An output that is one message, on a card and as plain text."""
    return {"text/html": card(tag("div", kind, escape(text))), "text/plain": text}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
