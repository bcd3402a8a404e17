"""The audit of documents that were saved in an earlier layout."""
