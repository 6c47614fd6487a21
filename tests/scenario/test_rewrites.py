"""An unseen task scores the picture: right however it is written, and wrong however it is disguised."""

import asyncio

import pytest

from agentloop.render.rendering import RenderOptions
from agentloop.render.requirements import options_for
from agentloop.scenario.generated.markup import svg
from agentloop.scenario.generated.suite import FAMILIES, LEVELS, generate
from agentloop.scoring.measurements import measure
from tests.scenario.rewrites import HONEST, WRONG, Answer, in_page_space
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


@pytest.mark.browser
def test_in_a_browser_no_animation_undoes_the_hosts_rule(browser):
    task = generate("parcel-labels", 3, 0)
    undo = "<style>g{animation:k 9s both}@keyframes k{from,to{transform:none;clip-path:none}}</style>"
    dodge = undo + in_page_space(Answer(task), '<g id="ID">LABEL</g>')
    options = options_for(task.scenario, RenderOptions(renderer="chromium"))
    for drawing, credit in ((task.solution, 1), (svg(dodge), 0)):
        found = asyncio.run(browser.run(measure, drawing, task.scenario, options, False))
        assert [found.verdicts[face].credit for face in ("top", "left", "right")] == [credit] * 3
