"""The generated families, and the tasks that a name or an id stands for."""

import io
import re
from importlib import import_module

from agentloop.errors import InputError
from agentloop.scenario import replica
from agentloop.scenario.dice import Dice
from agentloop.scenario.files import InputFile
from agentloop.scenario.generated.own_family import OWN_FAMILY, own_tasks
from agentloop.scenario.generated.task import SUITE, Generated, generated
from agentloop.scenario.schema import Scenario

FAMILIES = (
    "brand-type",
    "circuit-wires",
    "map-pins",
    "paint-match",
    "parcel-labels",
    "pelican-rider",
    "robot-pose",
    "sprite-icons",
)
"""Each is the file of that name beside this one, with a function `design(dice, level)`."""
LEVELS = (1, 2, 3)
SUITES = {SUITE: FAMILIES, "replica": replica.FAMILIES}
SUITE_OF = {family: suite for suite, families in SUITES.items() for family in families}
NAMES = (*SUITES, *SUITE_OF)
_SAMPLE = re.compile(r"([0-9]{1,12})\.([0-9]{1,12})")
SEEDS = 10**9
"""A generated family has this many tasks at each level."""


def check_level(level: int) -> None:
    if level not in LEVELS:
        raise InputError(f"there is no level {level}; choose 1, 2 or 3")


def generate(family: str, level: int, seed: int) -> Generated:
    check_level(level)
    if not 0 <= seed < SEEDS:
        raise InputError(f"a seed is a whole number from 0 to 999,999,999, and {seed} is not")
    dice, file = Dice(f"{family} {level} {seed}"), family.replace("-", "_")
    if SUITE_OF[family] == SUITE:
        return generated(import_module(f"{__package__}.{file}").design(dice, level), family, level, seed)
    picture = import_module(f"{replica.__name__}.{file}").paint(dice, level)
    picture.save(bitmap := io.BytesIO(), "BMP")  # a PNG's bytes, and so a fingerprint, would depend on zlib
    target = InputFile.of("target.bmp", bitmap.getvalue())
    task = {"family": family, "kind": "replica", "level": level, "seed": seed, "suites": ["replica"]}
    return Generated(Scenario.model_validate({**task, "pictures": [target]}), solution=None)


def sampled_families(selector: object) -> tuple[str, ...]:
    """Those of which the selector gives a task for each sample."""
    if not isinstance(selector, str) or "@" in selector:
        return ()
    if OWN_FAMILY.fullmatch(selector):
        return (selector,)
    family = selector.partition("/")[0]
    return SUITES.get(selector, (family,) if family in SUITE_OF else ())


def named(selector: object, *, level: int = 1, samples: int = 1, seed: int = 0) -> list[Generated]:
    """Empty if the selector is not about generated tasks. An id states its own level and seed."""
    if not isinstance(selector, str):
        return []
    if samples < 1:
        raise InputError(f"samples must be 1 or more, not {samples}")
    if own := OWN_FAMILY.fullmatch(selector):
        return _own(own, level, range(seed, seed + samples))
    name, at, sample = selector.partition("@")
    family, slash, kind = name.partition("/")
    suite = name if name in SUITES else SUITE_OF.get(family)
    if suite is None or (slash and kind != suite):
        return []
    families = SUITES.get(name, (family,))
    if at:
        if not slash or not (stated := _SAMPLE.fullmatch(sample)):
            example = f"{families[0]}/{suite}@1.0"
            raise InputError(f'"{selector}" is not FAMILY/{suite}@LEVEL.SEED, such as {example}')
        return [generate(family, int(stated[1]), int(stated[2]))]
    # Every family comes before the next sample, so that a run that is cut short has covered them all.
    return [generate(each, level, seed + number) for number in range(samples) for each in families]


def _own(selector: re.Match[str], level: int, seeds: range) -> list[Generated]:
    file, function = selector["file"], selector["function"]
    if selector["sample"] is not None:
        if not (stated := _SAMPLE.fullmatch(selector["sample"])):
            raise InputError(f'"{selector[0]}" does not end in @LEVEL.SEED, as {file}:{function}@1.0 does')
        level, seeds = int(stated[1]), range(int(stated[2]), int(stated[2]) + 1)
    tasks = own_tasks(file, function, level, seeds)
    if taken := {task.scenario.family for task in tasks} & SUITE_OF.keys():
        raise InputError(f"{file}:{function}: {min(taken)} is a bundled family; choose another name")
    return tasks
