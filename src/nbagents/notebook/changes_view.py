"""What a refresh or a revision changed, on a run's card."""

from nbagents.language.phrases import phrases_for
from nbagents.notebook.markup import escape, folded, muted, table, tag
from nbagents.report.changes.comparison import Comparison


def changes_html(comparison: Comparison) -> str:
    phrases = phrases_for(comparison.language, "changes")
    if comparison.is_empty:
        return tag("div", "changes", muted(_nothing(comparison)))
    header = comparison.header
    rows = [(figure.name, figure.then, figure.now, figure.change) for figure in comparison.figures]
    items = "".join(f"<li>{escape(line)}</li>" for line in (*comparison.notes, *comparison.to_look_at))
    parts = [
        muted(comparison.lead),
        *(f"<p>{escape(meaning)}</p>" for meaning in comparison.meanings),
        table(header, rows, header[1:]) if rows else "",
        f"<ul>{items}</ul>" if items else "",
    ]
    return tag("div", "changes", folded(escape(phrases["title"]), "".join(parts), is_open=True))


def changes_text(comparison: Comparison) -> str:
    if comparison.is_empty:
        return _nothing(comparison)
    title = phrases_for(comparison.language, "changes")["title"]
    return "\n".join([title, *(f"- {line}" for line in comparison.lines())])


def _nothing(comparison: Comparison) -> str:
    nothing = phrases_for(comparison.language, "changes")["nothing"]
    return f"{comparison.lead} {nothing}" if comparison.is_news else nothing
