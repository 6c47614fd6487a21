"""Calls the function of a `python` check. This runs in a worker, like every measurement."""

from collections.abc import Callable

from agentloop.plaintext import one_line
from agentloop.scenario.graded import Python
from agentloop.user_files import module_of


class CheckFailed(Exception):
    """The check gave no credit. That is no fault of the drawing's, which is left unscored."""


def call(check: Python, svg: str, png: bytes) -> tuple[float, str]:
    """The credit and the reason."""
    if check.code.frozen:
        raise CheckFailed(
            f"{check.function} was not run, because a stored run never runs code. Name the scenario's own "
            "file, as in `agentloop score RUN -s FILE` or `agentloop audit RUN -s FILE`"
        )
    try:
        module = module_of(check.code.name, check.code.text)
        function: Callable[[str, bytes], object] = getattr(module, check.function.split(":")[-1])
        result = function(svg, png)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - it is the user's code
        raise CheckFailed(one_line(f"{check.function} raised {type(error).__name__}: {error}", 300)) from None
    credit, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
    if not hasattr(credit, "__float__") or not 0 <= float(credit) <= 1:
        raise CheckFailed(one_line(f"{check.function} must return 0 to 1, but returned {result!r}", 300))
    return float(credit), one_line(str(reason or f"{check.function} gave {float(credit):.3g}"), 300)
