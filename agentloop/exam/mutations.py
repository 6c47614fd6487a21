"""Breaks a labelled drawing, and keeps only the breaks that geometry confirms. This is a job for a worker."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from agentloop.exam.editor import Editor
from agentloop.exam.facts import Fact, facts_of
from agentloop.render.clean import clean
from agentloop.scenario.checks import Skill
from agentloop.scenario.schema import Scenario
from agentloop.scoring.geometry.find import find_parts

BREAKS: tuple[Skill, ...] = ("contact", "presence")
MOST_QUESTIONS = 5
"""Of each family, so that a batch is the size of a rubric's."""
_MOST_TRIES = 12
_STEP = 0.07
"""Of the canvas's longer side."""
_WAYS = {"up": (0, -1), "left": (-1, 0), "right": (1, 0)}


@dataclass(frozen=True)
class Break:
    edit: str
    source: str
    fact: Fact
    """It held before the edit, and is false after it."""


@dataclass(frozen=True)
class Mutations:
    facts: tuple[Fact, ...]
    """Of the drawing as it is."""
    breaks: tuple[Break, ...]


def break_drawing(source: str, scenario: Scenario, seed: str) -> Mutations:
    chance, found = random.Random(seed), _facts(source, scenario)
    facts: list[Fact] = []
    breaks: list[Break] = []
    for skill in BREAKS:
        batch = [fact for fact in found if fact.check.skill == skill]
        batch = (batch if skill == "contact" else chance.sample(batch, len(batch)))[:MOST_QUESTIONS]
        holding = [fact for fact in batch if fact.truth]
        edits = (
            (fact, *edit)
            for fact in chance.sample(holding, len(holding))
            for edit in _edits(source, scenario, skill, chance.choice(fact.parts))
        )
        confirmed = (
            Break(edit, edited, after)
            for fact, edit, edited in islice(edits, _MOST_TRIES)
            for after in _facts(edited, scenario)
            if after.check == fact.check and not after.truth
        )
        facts += batch
        breaks += islice(confirmed, 1)
    return Mutations(tuple(facts), tuple(breaks))


def _facts(source: str, scenario: Scenario) -> list[Fact]:
    return facts_of(scenario, find_parts(clean(source).root, scenario).scene)


def _edits(source: str, scenario: Scenario, skill: Skill, part: str) -> Iterator[tuple[str, str]]:
    names = [name for name in scenario.part_names if not scenario.part(name).colour]
    if skill == "presence":
        yield f"{part} removed", Editor(source, names).remove(part).source
        return
    for way, (across, down) in _WAYS.items():
        editor = Editor(source, names)
        step = _STEP * max(editor.canvas.width, editor.canvas.height)
        yield f"{part} moved {way}", editor.move(part, across * step, down * step).source
