"""How big a drawing may be. Every limit is far above what models write, and is checked before any drawing."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentloop.render.rendering import DrawingError
from agentloop.render.tree import Element, by_id, remove, tag, target_of

MAX_CHARACTERS = 2_000_000
MAX_ELEMENTS = 50_000
MAX_DEPTH = 100
"""resvg overflows its stack at about 250."""


def too_deep() -> DrawingError:
    return DrawingError("too-deep", f"The SVG nests elements more than {MAX_DEPTH} deep. Flatten its groups.")


@contextmanager
def within_python_limits() -> Iterator[None]:
    """CSS can also pass limits that are not ours: the stack, an integer's digits, the characters of XML."""
    try:
        yield
    except RecursionError:
        raise DrawingError("too-deep", "The SVG's CSS is nested too deeply.") from None
    except (ValueError, OverflowError) as error:
        raise DrawingError("unrenderable", f"The SVG holds a value that cannot be read: {error}") from error


def check_length(source: str, limit: int = MAX_CHARACTERS) -> None:
    if len(source) > limit:
        raise DrawingError("too-large", f"The SVG has {len(source):,} characters; the limit is {limit:,}.")


def check_shape(root: Element) -> bool:
    """Refuse a tree that is too big or deep once each `<use>` is expanded.

    A use that leads back to itself is removed, and the result says whether there was one.
    """
    looped = False
    while loops := _measure(root):
        looped = True
        for use in loops:
            remove(use)
    return looped


def _measure(root: Element) -> list[Element]:
    ids, use = by_id(root), tag("use")
    measured: dict[Element, tuple[int, int]] = {}
    path: list[Element] = []
    loops: list[Element] = []

    def measure(element: Element) -> tuple[int, int]:
        if element in measured:
            return measured[element]
        if len(path) >= MAX_DEPTH:
            raise too_deep()
        path.append(element)
        children = list(element.iterchildren("*"))
        if element.tag == use and (target := target_of(element, ids)) is not None:
            children.append(target)
        if any(child in path for child in children):
            loops.append(next(step for step in reversed(path) if step.tag == use))
        sizes = [measure(child) for child in children if child not in path]
        path.pop()
        count, depth = 1 + sum(n for n, _ in sizes), 1 + max((d for _, d in sizes), default=0)
        if count > MAX_ELEMENTS:
            message = f"The SVG has over {MAX_ELEMENTS:,} elements, counting the copies that <use> makes."
            raise DrawingError("too-large", message)
        if depth > MAX_DEPTH:
            raise too_deep()
        measured[element] = count, depth
        return count, depth

    measure(root)
    return loops
