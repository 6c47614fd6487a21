"""Errors that a user is expected to meet. The CLI prints each as one line."""


class AgentloopError(Exception):
    """The work could not be completed."""

    exit_status = 1


class InputError(AgentloopError):
    """A file, flag or setting is wrong. The message says what, where, and what to do."""

    exit_status = 2


class InputWarning(UserWarning):
    """Something in a user's file was left unused."""


def install_hint(extra: str) -> str:
    """The package is not published, so its extras are installed from its source."""
    return f"run `pip install '.[{extra}]'` in your clone of agentloop"
