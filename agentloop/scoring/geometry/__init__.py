"""Measures rendered pixels: `find` turns an SVG into a scene of parts, and `evaluate` reads a check off it."""
