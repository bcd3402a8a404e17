"""The roles, and the order in which they work."""
