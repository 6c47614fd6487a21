"""From an animated drawing to its timeline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from agentloop.render.browser.stage import staged
from agentloop.scenario.geometry import Measure
from agentloop.scenario.motion import Loops
from agentloop.scenario.parts import matches
from agentloop.scenario.schema import Scenario
from agentloop.scoring.geometry import ink
from agentloop.scoring.geometry.colours import by_colour
from agentloop.scoring.geometry.masks import Mask, grow
from agentloop.scoring.geometry.scene import SIZE, Part, Ruler, Scene
from agentloop.scoring.geometry.seeing import Layer, Setting, see
from agentloop.scoring.geometry.shape import Shape
from agentloop.scoring.motion.instants import jumps, regular_ticks, suspicious_ticks, tick_times
from agentloop.scoring.motion.looks import Look
from agentloop.scoring.motion.owners import BEHIND, IN_FRONT, OwnedPage
from agentloop.scoring.motion.sheets import Photo, Subject, photograph
from agentloop.scoring.motion.timeline import Moment, Timeline
from agentloop.scoring.motion.tracks import Track, follow

SHRINK = 2
"""There are some fifty pictures to measure, so they are this many times smaller than a still's one."""
_ZOOM = 1 / SHRINK
_COVERED = 0.8


def record(owned: OwnedPage, scenario: Scenario) -> Timeline:
    names, times = [name for name, order in owned.order.items() if order], tick_times(scenario.period)
    coloured = any(scenario.part(name).colour for name in scenario.part_names)
    with staged(owned.page, owned.canvas, SIZE // SHRINK) as stage:
        ruler = Ruler(stage.width, stage.height, scenario.span)
        tracks = follow(stage, names, times)
        ticks = _ticks(scenario, tracks, ruler) if names or coloured else [0]
        subjects = [
            Subject([*names, BEHIND, IN_FRONT], opaque=True),
            Subject([BEHIND, IN_FRONT], opaque=True),
            Subject([IN_FRONT]),
            *(Subject([name], cropped=True) for name in names),
        ]
        photos = photograph(stage, subjects, times[ticks].tolist())
    develop = _Darkroom(owned, scenario, ruler, names).develop
    moments = [develop(tick, float(times[tick]), *taken) for tick, *taken in zip(ticks, *photos, strict=True)]
    seen = {name: kept for name, track in tracks.items() if (kept := _where_seen(name, track, moments))}
    return Timeline(scenario.period, times, moments, seen)


def _ticks(scenario: Scenario, tracks: Mapping[str, Track], ruler: Ruler) -> list[int]:
    def tracked(check: Measure) -> list[str]:
        return [name for pattern in check.names for name in sorted(tracks) if matches(pattern, name)]

    checks = [item.check for item in scenario.items if isinstance(item.check, Measure)]
    chains = [tracked(check) for check in checks if check.throughout]
    ticks = {*regular_ticks(), *suspicious_ticks(tracks, chains, least=ruler.pixels("0.25%"))}
    for check in (each for each in checks if isinstance(each, Loops)):
        for name in tracked(check):
            ticks.update(
                tick + side for tick in jumps(tracks[name], ruler.pixels(check.jump)) for side in (0, 1)
            )
    return sorted(ticks)


class _Darkroom:
    """Turns one instant's photos into a scene. What stays the same is worked out once."""

    def __init__(self, owned: OwnedPage, scenario: Scenario, ruler: Ruler, names: Sequence[str]) -> None:
        self._owned, self._scenario, self._ruler, self._names = owned, scenario, ruler, names
        self._coloured = {name: spec for name in scenario.part_names if (spec := scenario.part(name)).colour}
        self._layer, self._things = cache(self._make_layer), cache(_things)
        self._shapes: dict[str, Shape] = {}

    def develop(
        self, tick: int, time: float, picture: Photo, back: Photo, front: Photo, *own: Photo
    ) -> Moment:
        foreground = front.pixels[..., 3] >= 128
        setting = Setting(picture.pixels, back.pixels, foreground)
        vars(setting)["things"] = self._things(back, front)
        layers = [layer for each in zip(self._names, own, strict=True) if (layer := self._layer(*each))]
        parts = {name: Part(name, None, self._scenario.part(name), in_view=0) for name in self._owned.order}
        for layer, part in zip(layers, see(layers, setting, _ZOOM), strict=True):
            found = part if part.shape else _hidden(layer, layers, setting, foreground) or part
            parts[part.name] = self._reusing_shape(found)
        if self._coloured:
            parts |= {part.name: part for part in by_colour(self._coloured, picture.pixels)}
        looks = {layer.name: Look(layer, back.pixels) for layer in layers}
        return Moment(tick, time, Scene(self._ruler, parts), picture.pixels, looks)

    def _make_layer(self, name: str, photo: Photo) -> Layer | None:
        inked, order = Shape.of(grow(photo.pixels[..., 3] > 0)), self._owned.order[name]
        if inked is None or order is None:
            return None
        paint = photo.pixels[inked.top : inked.bottom, inked.left : inked.right]
        spec = self._scenario.part(name)
        if name in self._owned.lettering:
            spec = spec.model_copy(update={"scattered": True})
        return Layer(name, spec, paint, photo.left + inked.left, photo.top + inked.top, order)

    def _reusing_shape(self, part: Part) -> Part:
        """A shape remembers its measurements, so a part that has not moved keeps the one that it had."""
        before, now = self._shapes.get(part.name), part.shape
        if before and now and (before.left, before.top) == (now.left, now.top):
            now = before if np.array_equal(before.mask, now.mask) else now
        if now:
            self._shapes[part.name] = now
        return replace(part, shape=now)


def _things(back: Photo, front: Photo) -> Mask:
    return Setting(back.pixels, back.pixels, front.pixels[..., 3] >= 128).things


def _hidden(layer: Layer, layers: Sequence[Layer], setting: Setting, foreground: Mask) -> Part | None:
    """A part that is passing behind others is still there. One that has faded or blended in is not."""
    covered = setting.under(layer, foreground)
    for other in layers:
        if other is not layer and other.order[1] > layer.order[0] and layer.meets(other):
            covered |= layer.take(other.opaque, other)
    mask = ink.without_hairlines(layer.painted, layer.alpha, _ZOOM)
    if not mask.any() or grow(covered)[mask].mean() < _COVERED:
        return None
    return replace(ink.assemble(layer.name, layer.spec, mask, mask, layer.left, layer.top, _ZOOM), in_view=0)


def _where_seen(name: str, track: Track, moments: Sequence[Moment]) -> Track | None:
    """Drops the shapes that do not travel with the part's pixels, such as a decoy in the colour of the sky."""

    def hits() -> Iterator[Mask]:
        for moment in moments[::3]:
            if shape := moment.scene.parts[name].shape:
                near = grow(grow(np.pad(shape.filled.mask, 3)))
                x, y = np.moveaxis(track.points[moment.tick] - (shape.left - 3, shape.top - 3), -1, 0).astype(
                    int
                )
                yield near[y.clip(0, near.shape[0] - 1), x.clip(0, near.shape[1] - 1)]

    found = list(hits())
    return track.only(np.mean(found, axis=(0, 2)) >= 0.6) if found else None
