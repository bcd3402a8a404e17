"""Swapping personal values for tokens on their way to a model, and back."""
