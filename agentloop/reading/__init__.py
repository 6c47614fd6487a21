"""Reads an episode for display. The report and replay show what this gives them."""
