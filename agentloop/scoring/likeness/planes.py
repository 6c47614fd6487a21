"""A picture as the eye splits it, into lightness and two colour differences, and what is done to those."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Planes = NDArray[np.float32]
"""The last two axes are rows and columns."""
_Values = TypeVar("_Values", np.float32, np.uint8)

_OPPONENTS = np.array([[0.30, 0.59, 0.11], [0.60, -0.60, 0.0], [0.25, 0.25, -0.50]], np.float32) / 255
"""Lightness runs from 0 to 1. The others are red against green, and yellow against blue."""


def planes_of(picture: Image.Image) -> Planes:
    channels = np.stack([np.asarray(each) for each in picture.split()]).astype(np.float32)
    planes: Planes = np.einsum("pc,cyx->pyx", _OPPONENTS, channels)
    return planes


def resized(planes: Planes, shape: tuple[int, ...]) -> Planes:
    """To the rows and columns that end `shape`. Shrinking also smooths."""
    size, smooth = (shape[-1], shape[-2]), Image.Resampling.BILINEAR
    return np.stack([np.asarray(Image.fromarray(plane).resize(size, smooth)) for plane in planes])


def pyramid(planes: Planes, levels: int = 5) -> list[Planes]:
    """At full size, half size and so on."""
    sizes = [planes]
    while len(sizes) < levels:
        sizes.append(resized(sizes[-1], tuple((side + 1) // 2 for side in sizes[-1].shape)))
    return sizes


def slopes(planes: Planes) -> Planes:
    """Down and across, on a new first axis, by Sobel's operator."""
    padded = _bordered(planes)
    down, across = padded[:, 2:] - padded[:, :-2], padded[..., 2:] - padded[..., :-2]
    down = down[..., :-2] + 2 * down[..., 1:-1] + down[..., 2:]
    across = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    both: Planes = np.stack((down, across)) / 8
    return both


def highest_near(planes: NDArray[_Values]) -> NDArray[_Values]:
    """Of each pixel and its eight neighbours. scipy's maximum filter takes ten times as long."""
    padded = _bordered(planes)
    rows = np.maximum(np.maximum(padded[:, :-2], padded[:, 2:]), padded[:, 1:-1])
    highest: NDArray[_Values] = np.maximum(np.maximum(rows[..., :-2], rows[..., 2:]), rows[..., 1:-1])
    return highest


def lengths(vectors: Planes) -> Planes:
    """Along the first axis."""
    found: Planes = np.sqrt(np.einsum("c...,c...->...", vectors, vectors))
    return found


def _bordered(planes: NDArray[_Values]) -> NDArray[_Values]:
    return np.pad(planes, ((0, 0), (1, 1), (1, 1)), "edge")
