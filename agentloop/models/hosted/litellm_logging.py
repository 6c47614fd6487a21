"""Spares litellm from writing a log record of every call when nobody is there to read it."""

from contextlib import AbstractContextManager, nullcontext

import litellm


def unlogged() -> AbstractContextManager[object]:
    """Building that record is a sixth of a call's CPU time. A caller's own litellm callbacks still get it."""
    try:
        from litellm._internal_context import internal_sub_call
    except ImportError:  # it is private, and only speed depends on it
        return nullcontext()
    return nullcontext() if has_listeners() else internal_sub_call()


def has_listeners() -> bool:
    """After some calls litellm lists "cache" itself, even when it has none."""
    listed = (*litellm.callbacks, *litellm.success_callback, *getattr(litellm, "_async_success_callback", ()))
    return bool(litellm.cache) or any(each != "cache" for each in listed)
