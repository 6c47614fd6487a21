"""Runs code that nobody has read. Ordinary workers cannot: they hold keys, are reused, and answer by pickle."""
