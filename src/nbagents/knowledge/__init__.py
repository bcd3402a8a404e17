"""Skills and long-term memory."""
