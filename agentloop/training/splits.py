"""Which tasks may be learnt from, and which are held out."""

import warnings
from collections.abc import Sequence

from agentloop.errors import InputError, InputWarning
from agentloop.plaintext import counted
from agentloop.records import fingerprint
from agentloop.scenario.generated.suite import SUITE_OF
from agentloop.scenario.schema import TEST, TRAIN, Scenario

HELD_OUT = ("map-pins", "parcel-labels", "robot-pose", "marbled-paper", "still-life")
"""Of the generated families. Seeds vary numbers more than structure, so a new seed is no real test."""
OWN_SPLIT = 'give your own scenarios `split = "train"` or `split = "test"`'


def split_of(scenario: Scenario) -> str:
    return scenario.split or split_of_family(scenario.family)


def split_of_family(family: str) -> str:
    """By its name alone, so that every command and every selection agree. About a third are held out."""
    held_out = family in HELD_OUT if family in SUITE_OF else int(fingerprint(family), 16) % 3 == 0
    return TEST if held_out else TRAIN


def measured(scenarios: Sequence[Scenario], *, among_others: bool = False) -> list[Scenario]:
    """Those that need no judge. Warns of the rest, or raises `InputError` if no task would be left."""
    kept = [each for each in scenarios if each.measurable]
    if judged := [each.id for each in scenarios if not each.measurable]:
        problem = f"only a judge can score {counted(len(judged), 'scenario')}, such as {judged[0]}"
        if not (kept or among_others):
            raise InputError(f"{problem}; choose measured ones, such as unseen or replica")
        warnings.warn(f"left out, because {problem}", InputWarning, stacklevel=2)
    return kept
