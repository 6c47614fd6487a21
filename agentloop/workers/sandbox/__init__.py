"""Runs code that nobody has read. Plain workers cannot: they hold keys, are reused, and answer by pickle."""
