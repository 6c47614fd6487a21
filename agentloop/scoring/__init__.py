"""Turns a drawing into a scorecard, by rules, geometry and a judge."""
