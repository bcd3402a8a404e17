"""Analysis by code, with no model."""
