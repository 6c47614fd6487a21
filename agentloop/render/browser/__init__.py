"""Chromium as the clock of animated drawings, and the renderer of those and of pages."""
