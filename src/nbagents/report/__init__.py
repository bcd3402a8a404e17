"""From report.md and the ledger to one Document, its saved formats and the run's verdict."""

from nbagents.report.markdown import literal

__all__ = ["literal"]
