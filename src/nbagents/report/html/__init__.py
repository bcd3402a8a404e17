"""The HTML renderer."""
