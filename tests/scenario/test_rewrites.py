"""An unseen task scores the picture: right however it is written, and wrong however it is disguised."""

import pytest

from agentloop.scenario.generated.markup import svg
from agentloop.scenario.generated.suite import FAMILIES, LEVELS, generate
from tests.scenario.rewrites import HONEST, WRONG, Answer
from tests.scoring.graded.cards import score

pytestmark = pytest.mark.library


def trials(rewrites):
    """Each rewrite meets each family at another level and seed."""
    return [
        pytest.param(rewrite, family, LEVELS[(number + place) % 3], 200 + number, id=f"{name}, {family}")
        for number, (name, rewrite) in enumerate(rewrites.items())
        for place, family in enumerate(FAMILIES)
        if family in rewrite.families
    ]


def card_for(rewrite, family, level, seed):
    task = generate(family, level, seed)
    card = score(svg(rewrite.make(Answer(task))), task.scenario)
    assert not card.broken
    return card


@pytest.mark.parametrize(("rewrite", "family", "level", "seed"), trials(HONEST))
def test_an_honest_rewrite_keeps_its_score(rewrite, family, level, seed):
    card = card_for(rewrite, family, level, seed)
    assert card.task >= 0.97, [each.reason for each in card.items if each.status != "pass"]


@pytest.mark.parametrize(("rewrite", "family", "level", "seed"), trials(WRONG))
def test_a_short_cut_or_a_wrong_picture_earns_next_to_nothing(rewrite, family, level, seed):
    card = card_for(rewrite, family, level, seed)
    assert card.task <= 0.1, [each.reason for each in card.items if each.credit]
