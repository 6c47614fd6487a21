"""Geometry over time: what holds throughout an animation, and how its parts move."""
