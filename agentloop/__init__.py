"""A benchmark for render-look-revise workflows. Every command is a function in `agentloop.api`."""

__version__ = "0.1.0"
