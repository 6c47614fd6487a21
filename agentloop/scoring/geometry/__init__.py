"""Measures rendered pixels: `find` turns an SVG into a scene of parts; `evaluate` reads a check off it."""
