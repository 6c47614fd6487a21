"""The `unseen` suite. Each family's file makes a scenario and its solution from a level and a seed.

A new family is one file here, and one name in `suite.FAMILIES`.
"""
