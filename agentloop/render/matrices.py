"""SVG transforms as 3 by 3 matrices."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from agentloop.render.canvas import Canvas, view_box_of
from agentloop.render.css.compute import viewport_inside
from agentloop.render.lengths import length, numbers
from agentloop.render.tree import Element, name_of

Matrix = NDArray[np.float64]


def to_root(element: Element, viewport: Canvas) -> Matrix:
    """From the coordinates inside a lowered element to those of the root's `viewport`."""
    total = np.eye(3)
    for group in [element, *element.iterancestors()][-2::-1]:
        total = total @ _product(group.get("transform", ""))
        if name_of(group) == "svg":
            total = total @ _viewport(group, viewport)
            viewport = viewport_inside(group, viewport)
    return total


def is_identity(transform: str) -> bool:
    return bool(np.allclose(_product(transform), np.eye(3), rtol=0, atol=1e-6))


def _product(transform: str) -> Matrix:
    total = np.eye(3)
    for kind, arguments in re.findall(r"(\w+)\s*\(([^)]*)\)", transform):
        total = total @ matrix(kind, list(numbers(arguments)))
    return total


def _viewport(svg: Element, outside: Canvas) -> Matrix:
    x, width = (length(svg.get(key, ""), outside.width) for key in ("x", "width"))
    y, height = (length(svg.get(key, ""), outside.height) for key in ("y", "height"))
    placed = matrix("translate", [x or 0, y or 0])
    if (box := view_box_of(svg)) is None:
        return placed
    width, height, fit = width or outside.width, height or outside.height, svg.get("preserveAspectRatio", "")
    scales = [width / box.width, height / box.height]
    if "none" not in fit:
        scales = [max(scales) if "slice" in fit else min(scales)] * 2
    across, down = (0 if f"{axis}Min" in fit else 1 if f"{axis}Max" in fit else 0.5 for axis in "xY")
    spare = [across * (width - box.width * scales[0]), down * (height - box.height * scales[1])]
    return (
        placed @ matrix("translate", spare) @ matrix("scale", scales) @ matrix("translate", [-box.x, -box.y])
    )


def about_point(change: Matrix, point: tuple[float, float]) -> Matrix:
    return matrix("translate", list(point)) @ change @ matrix("translate", [-point[0], -point[1]])


def matrix(kind: str, arguments: list[float]) -> Matrix:
    """Of one SVG transform function. One that is malformed does nothing."""
    six: list[float] = [1, 0, 0, 1, 0, 0]
    match kind, arguments:
        case "matrix", [_, _, _, _, _, _]:
            six = arguments
        case "translate", [x, *rest]:
            six[4:] = x, rest[0] if rest else 0
        case "scale", [x, *rest]:
            six[0], six[3] = x, rest[0] if rest else x
        case "rotate", [degrees, x, y]:
            return about_point(matrix("rotate", [degrees]), (x, y))
        case "rotate", [degrees]:
            cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            six[:4] = cos, sin, -sin, cos
        case "skewX" | "skewY", [degrees]:
            six[2 if kind == "skewX" else 1] = math.tan(math.radians(degrees))
    return np.array([six[0::2], six[1::2], [0, 0, 1]], float)
