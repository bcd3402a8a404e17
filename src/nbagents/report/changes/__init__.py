"""What changed between two editions of a report, in words and figures for its reader."""
