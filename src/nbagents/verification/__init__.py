"""Calculations, checks, claims and the audit. Nothing here calls a model."""
