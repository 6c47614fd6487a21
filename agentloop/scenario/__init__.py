"""Scenarios: their schema, the bundled library, and readers of other formats."""
