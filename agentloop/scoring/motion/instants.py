"""When to look. Parts are tracked at every tick, and pictured at uneven ticks and at suspicious ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from agentloop.scoring.motion.tracks import Floats, Track

TICKS = 120
"""In a period. At 2 seconds, that is one for each frame of a 60 Hz screen."""
FIRST, SECOND, LATER = slice(0, TICKS + 1), slice(TICKS, 2 * TICKS + 1), slice(2 * TICKS + 1, 3 * TICKS + 2)
FILMED = slice(0, 2 * TICKS + 1)
_LATER_PERIOD = 499
"""Stands for "forever". It is prime, so that a drift is unlikely to have come full circle."""
_STRIDE = 6
_GOLDEN = (5**0.5 - 1) / 2
_MOST_SUSPECTS = 16


def tick_times(period: float) -> Floats:
    ticks = np.concatenate([np.arange(2 * TICKS + 1), _LATER_PERIOD * TICKS + np.arange(TICKS + 1)])
    return np.round(ticks * period / TICKS, 4)


def regular_ticks() -> list[int]:
    """Forty over two periods, in no rhythm that a motion could share, and three much later."""
    filmed = [
        _STRIDE * number + int(_STRIDE * (number * _GOLDEN % 1)) for number in range(2 * TICKS // _STRIDE)
    ]
    return [*filmed, *(LATER.start + offset for offset in (11, 52, 97))]


def suspicious_ticks(tracks: Mapping[str, Track], chains: Iterable[Sequence[str]], least: float) -> list[int]:
    """Where something happens that the regular ticks would miss by `least` pixels or more.

    `chains` are the parts of each check that is to hold throughout.
    """
    regular = regular_ticks()
    pairs = {pair for chain in chains for pair in pairwise(name for name in chain if name in tracks)}
    suspects = [
        *(each for track in tracks.values() for each in _surprises(track, regular)),
        *(each for one, other in sorted(pairs) for each in _extremes(tracks[one], tracks[other], regular)),
    ]
    ticks = dict.fromkeys(tick for missed, tick in sorted(suspects, reverse=True) if missed >= least)
    return list(ticks)[:_MOST_SUSPECTS]


def jumps(track: Track, least: float) -> list[int]:
    """The ticks after which some point moves at least `least` pixels more than just before and after.

    A few of the largest; a picture on either side must say whether any can be seen.
    """
    found = []
    for window in (FILMED, LATER):
        steps = np.linalg.norm(np.diff(track.points[window], axis=0), axis=-1)
        padded = np.concatenate([steps[1:2], steps, steps[-2:-1]])
        sudden = (steps - 2 * np.maximum(padded[:-2], padded[2:])).max(axis=(1, 2))
        found += [
            (round(sudden[tick]), -window.start - int(tick)) for tick in np.flatnonzero(sudden >= least)
        ]
    return [-tick for _, tick in sorted(found, reverse=True)[:2]]


def _surprises(track: Track, regular: list[int]) -> Iterator[tuple[float, int]]:
    """Where a part is farthest from where its neighbouring pictures put it, and where it is faintest."""
    corners = np.concatenate([track.points.min(axis=(1, 2)), track.points.max(axis=(1, 2))], axis=1)
    known = [tick for tick in regular if tick < FILMED.stop] + [FILMED.stop - 1]
    guessed = np.column_stack([np.interp(np.arange(FILMED.stop), known, side[known]) for side in corners.T])
    missed = np.abs(corners[FILMED] - guessed).max(axis=1)
    span = np.ptp(corners[regular], axis=0).max()
    yield float(missed.max() - span / 4), int(missed.argmax())  # any curve cuts some corners
    paint = track.paint.mean(axis=1)
    yield 100 * float(paint[regular].min() - paint.min()), int(paint.argmin())


def _extremes(one: Track, other: Track, regular: list[int]) -> Iterator[tuple[float, int]]:
    """Where two parts are farthest apart, by their nearest points and by their centres, and nearest."""
    these, those = (
        track.points.reshape(len(track.points), -1, 2) @ np.array([1, 1j]) for track in (one, other)
    )
    nearest = np.abs(these[:, :, None] - those[:, None, :]).min(axis=(1, 2))
    centres = np.linalg.norm(one.centre - other.centre, axis=1)
    for series in (nearest, centres, -centres):
        # The filmed periods come first, since a replay can show them.
        for window in (FILMED, slice(None)):
            sampled = [tick for tick in regular if tick < len(series[window])]
            yield float(series[window].max() - series[sampled].max()), int(series[window].round(1).argmax())
