"""Leaderboards, contrasts and their statistics. This package only reads files."""
