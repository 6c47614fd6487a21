"""Raise one when a change to that engine can change a verdict. Here they load no numerical library."""

GEOMETRY = "4"
GRADED = "3"
MOTION = "3"
