"""Reads back a Word file and a page that today's layout would not reproduce.

A file that is still as it was written says what was published. Without one, the evidence does.
"""

from collections.abc import Collection

from nbagents.records.results import Finding
from nbagents.report.earlier.published_text import PublishedText
from nbagents.report.framing import ReportFrame
from nbagents.report.html.html_reader import read_page
from nbagents.report.passages import plain_passages
from nbagents.report.read_back import ReadBack
from nbagents.report.word.docx_reader import read_word
from nbagents.report.word.word_audit import compare_word
from nbagents.workspace.folder import RunFolder


def read_earlier_layout(
    frame: ReportFrame, folder: RunFolder, as_written: Collection[str]
) -> dict[str, ReadBack]:
    """For "docx" and "html", what differs. Those in `as_written` have their recorded digests."""
    paths = {name: folder.document(name) for name in ("docx", "html")}
    word, page = read_word(paths["docx"]), read_page(paths["html"])
    in_word, in_page = (ReadBack(path.name, frame.ledger, frame.state) for path in paths.values())
    if intact := page.body if "html" in as_written else word.body if "docx" in as_written else None:
        published, title = plain_passages(intact, is_by_code=True), next(filter(None, intact))
        if "html" not in as_written:
            message = "It has changed, and its evidence panel is of an earlier layout. Refresh the run."
            in_page.alterations.append(Finding(kind="outdated", message=message))
    else:
        text = PublishedText(frame, paths["html"], word.body)
        published, title = text.passages, text.title
        in_page.alterations += [*text.unfounded, *text.false_clicks()]
    compare_word(in_word, published, word, [title], folder)
    in_page.compare(published, page.body)
    in_page.count_figures(page.body)
    for finding in in_page.alterations:
        finding.message = f"{in_page.document}: {finding.message}"
    if not intact:
        in_word.alterations += _later_text(in_word, in_page)
    return {"docx": in_word, "html": in_page}


def _later_text(*documents: ReadBack) -> list[Finding]:
    """Words that both files have, but report.md hasn't, are no rewording: report.md has changed since."""
    shared = set.intersection(*({each.as_accepted() for each in found.rewordings} for found in documents))
    stale = [each for each in documents[0].rewordings if each.as_accepted() in shared]
    for found in documents:
        found.rewordings = [each for each in found.rewordings if each.as_accepted() not in shared]
    message = "report.md and the documents differ. Refresh the run."
    return [Finding(kind="outdated", message=message, quote=each.old or each.new) for each in stale[:1]]
