"""Reads runs for the screens. Nothing here knows of a widget."""
