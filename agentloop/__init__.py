"""A benchmark for render-look-revise workflows. Every command is a function in `agentloop.api`."""

from agentloop import old_names

old_names.install()

__version__ = "0.2.0"
