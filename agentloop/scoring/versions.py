"""Raise one when a change to that engine can change a verdict. Here they load no numerical library."""

GEOMETRY = "3"
GRADED = "2"
MOTION = "3"
