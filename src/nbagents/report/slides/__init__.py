"""The report as a deck of slides. Lengths are in points throughout."""
