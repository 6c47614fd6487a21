"""Chromium as the clock and the renderer of animated drawings."""
