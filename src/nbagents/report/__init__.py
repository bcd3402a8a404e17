"""From report.md and the ledger to the Word report, the web page and their audit."""

from nbagents.report.composing import compose
from nbagents.report.document import Document
from nbagents.report.html.html_writer import summary_html
from nbagents.report.index import results_index
from nbagents.report.markdown import literal
from nbagents.report.publishing import audit_report, publish

__all__ = ["Document", "audit_report", "compose", "literal", "publish", "results_index", "summary_html"]
