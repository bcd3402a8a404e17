"""Which columns hold personal data, judged by their names and values."""
