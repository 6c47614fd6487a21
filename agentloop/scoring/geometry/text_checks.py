"""Checks of what text says, and whether it can be read."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from agentloop.plaintext import one_line
from agentloop.scenario.diagrams import Legible, Says
from agentloop.scoring.geometry.result import Mark, Result, reading, refusal, worst
from agentloop.scoring.geometry.scene import Part, Run, Scene

_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")
ROUNDING = 0.01
_WIDEST_LEADING = 1.5
"""Between the lines of one passage, in font sizes."""


def says(check: Says, scene: Scene) -> Result:
    def read(part: Part, wanted: str) -> Result:
        if unread := _unread(part):
            return unread
        said = "".join(run.text for run in part.lettering)
        right = reads_as(said, wanted, check.among)
        reason = f"{part.name} reads {quoted(said)}" + ("" if right else f", not {quoted(wanted)}")
        return reading(reason, float(right), right - 1, [part.name], *map(_box, part.lettering))

    if not check.parts:
        return _says_anywhere(check, scene)
    return worst(
        read(scene.parts[name], wanted) for name, wanted in zip(check.parts, check.text, strict=True)
    )


def _says_anywhere(check: Says, scene: Scene) -> Result:
    clear = list(_passages([run for run in scene.lettering if not run.fault]))
    found = {wanted: _holding(wanted, clear) for wanted in check.text}
    if not (missing := [wanted for wanted, runs in found.items() if not runs]):
        reason = f"the picture says {', '.join(map(quoted, check.text))}"
        return reading(one_line(reason, 200, "..."), 1, 0, [], *map(_box, chain(*found.values())))
    reason = one_line(f"the picture does not say {' or '.join(map(quoted, missing))}", 200, "...")
    spoilt = [run for run in _holding(missing[0], _passages(scene.lettering)) if run.fault]
    if spoilt:
        reason += f": {quoted(spoilt[0].text)} {spoilt[0].fault}"
    return reading(reason, 1 - len(missing) / len(found), -1, [], *map(_box, spoilt))


def _passages(runs: Sequence[Run]) -> Iterator[Sequence[Run]]:
    """Runs that follow closely on each other, like the lines of a label. Two ticks of an axis do not."""
    start = 0
    for end, (one, other) in enumerate(pairwise(runs), start=1):
        if not _follows(other, one):
            yield runs[start:end]
            start = end
    yield runs[start:]


def _follows(run: Run, before: Run) -> bool:
    one, other, size = before.shape, run.shape, max(run.size, before.size)
    across = max(one.left - other.right, other.left - one.right)
    down = max(one.top - other.bottom, other.top - one.bottom)
    wraps = other.top >= one.bottom and other.right < one.left
    return down < _WIDEST_LEADING * size and (across < size or wraps)


def _holding(wanted: str, passages: Iterable[Sequence[Run]]) -> Sequence[Run]:
    """The first run that has the words, or else the first passage."""
    for passage in passages:
        if reads_as("".join(run.text for run in passage), wanted, among=True):
            return [run for run in passage if reads_as(run.text, wanted, among=True)][:1] or passage
    return ()


def legible(check: Legible, scene: Scene) -> Result:
    ruler = scene.ruler

    def read(part: Part, run: Run) -> Result:
        """The margin is a share of the limit, so that size and contrast can be compared."""
        size = run.size / max(ruler.pixels(check.size), 1) - 1 + ROUNDING
        contrast = run.contrast / check.contrast - 1 + ROUNDING
        reason = (
            f"{quoted(run.text)} in {part.name} has a font size of {ruler.say(run.size)} "
            f"and a contrast of {run.contrast:.1f} to 1"
        )
        measurement = ruler.units(run.size) if size <= contrast else run.contrast
        return reading(reason, measurement, min(size, contrast), [part.name], _box(run))

    return worst(
        _unread(part) or worst(read(part, run) for run in part.lettering) for part in scene.named(check.parts)
    )


def reads_as(said: str, wanted: str, among: bool = False) -> bool:
    """Case and spacing are ignored, and so are extra marks, except within a number or as its sign."""
    said, characters = _plain(said), "".join(_plain(wanted).split())
    pattern = re.escape(characters[:1])
    for before, character in pairwise(characters):
        between = r"\s*" if before.isdigit() and character.isdigit() else rf"[^\w{re.escape(character)}]*"
        pattern += between + re.escape(character)
    if characters[:1].isdigit():
        pattern = rf"(?<![-.])(?<!\d,){pattern}"
    pattern = rf"(?<!\w){pattern}(?!\w|[.,]\d)"
    return bool(re.search(pattern, said) if among else re.fullmatch(rf"\W*{pattern}\W*", said))


def _plain(text: str) -> str:
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return unicodedata.normalize("NFKC", visible).casefold().translate(_PLAIN_MARKS)


def _unread(part: Part) -> Result | None:
    if not part.lettering:
        return refusal(f"{part.name} has no <text> that can be seen", [part.name])
    for run in part.lettering:
        if run.fault:
            return reading(f"{quoted(run.text)} in {part.name} {run.fault}", 0, -1, [part.name], _box(run))
    return None


def quoted(text: str) -> str:
    return f'"{one_line(text.strip(), 60, "...")}"'


def _box(run: Run) -> Mark:
    return Mark("box", (run.shape.left, run.shape.top), (run.shape.right, run.shape.bottom))
