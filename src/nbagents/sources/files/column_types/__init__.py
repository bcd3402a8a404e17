"""The type of a column of text, from all of its cells."""
