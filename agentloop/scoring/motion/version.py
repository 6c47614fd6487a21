"""Apart from the engine, so that describing a scorer loads no numerical library."""

VERSION = "1"
"""Raise this when a change to sampling or to a motion check can change a verdict."""
