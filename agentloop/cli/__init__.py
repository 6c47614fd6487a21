"""The command line: one file per command, which parses and prints and does nothing else.

Commands import what they need when they are called, so that `--help` answers at once.
"""
