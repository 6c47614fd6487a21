import asyncio
from collections import Counter
from itertools import count

import pytest

from agentloop import api
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.order import order_of
from tests.runner.test_admission import InProcess
from tests.stand_ins import RUBRIC

ROUND = RUBRIC | {"items": RUBRIC["items"][:1]}
DRAWER = api.ModelSpec(name="drawer", max_tokens=1000, price=api.Price(input=0, output=100))


def planned(families, levels, samples):
    scenarios = [
        api.Scenario.model_validate(ROUND | {"family": f"f{family}", "level": level, "seed": seed})
        for level in levels
        for seed in range(samples)
        for family in range(families)
    ]
    return [EpisodeKey(model="m", scenario=each.id, repeat=0) for each in scenarios], scenarios


def test_every_beginning_of_the_order_is_balanced_over_families_and_levels():
    keys, scenarios = planned(6, [1, 2, 3], 2)
    by_id = {each.id: each for each in scenarios}
    order = [by_id[name] for name, _ in order_of(keys, scenarios)]

    assert len(set(map(id, order))) == 36 and {each.seed for each in order[:18]} == {0}
    for length in range(6, 37):
        for name in ("family", "level"):
            counts = Counter(getattr(each, name) for each in order[:length]).values()
            assert max(counts) - min(counts) <= 1 and len(counts) == {"family": 6, "level": 3}[name]


def test_what_is_added_comes_after_what_was_planned():
    earlier = order_of(*planned(3, [1], 2))
    order = order_of(*planned(4, [1, 2], 2), earlier)
    assert order[:6] == earlier and len(set(order)) == 16


class HalfAreHard:
    """Every other episode ends at 100 after one turn. The rest stay at 0 for 8, at $0.10 a call."""

    def __init__(self):
        self.shots, self.shades = count(), count()

    async def complete(self, request):
        hard = next(self.shots) % 2 if request.step == "generate" else "HARD" in request.text
        await asyncio.sleep(0.002)
        mended = request.step != "generate" and not hard
        shape = 'circle cx="50" cy="50" r="30"' if mended else 'rect width="90" height="9"'
        fill = f"#{255 - 3 * (next(self.shades) % 20):02x}0000"
        mark = "<desc>HARD</desc>" if hard else ""
        svg = f'<svg viewBox="0 0 100 100"><{shape} id="dot" fill="{fill}"/>{mark}</svg>'
        verdict = "DONE" if "<circle" in request.text else "REVISE"
        text = f"VERDICT: {verdict}" if request.step == "inspect" else svg
        return api.Reply(text=text, usage=api.Usage(calls=1, input_tokens=1, output_tokens=1000))


def capped(out, cap):
    scenario = api.Scenario.model_validate(ROUND)
    config = api.RunConfig(
        models=[DRAWER], scenarios=[scenario], judge="none", turns=8, repeats=12, size=32, max_cost=cap
    )
    hooks = api.Hooks(backends={"drawer": HalfAreHard()}, workers=InProcess())
    return api.run(config, out=out, preflight=False, hooks=hooks)


def test_a_cap_does_not_leave_only_the_quick_episodes(tmp_path):
    assert not capped(tmp_path, 5).complete
    (contrast,) = api.compare(tmp_path).contrasts
    assert (contrast.episodes, contrast.mean) == (5, pytest.approx(0.6))  # the whole run gives 0.5


def test_episodes_that_finished_beyond_a_gap_are_left_out_until_it_is_filled(tmp_path):
    capped(tmp_path, 5)
    run = api.Run.open(tmp_path)
    third = EpisodeKey(model="drawer", scenario=run.manifest.order[2][0], repeat=run.manifest.order[2][1])
    lines = zip(
        run.scores().results_path.read_text().splitlines(True), run.scores().each_result(), strict=True
    )
    run.scores().results_path.write_text("".join([line for line, each in lines if each.key != third]))

    comparison = api.compare(tmp_path)
    assert comparison.contrasts[0].episodes == 2
    assert any("leaves out 2 finished episodes" in note for note in comparison.notes)

    api.resume(tmp_path, hooks=api.Hooks(backends={"drawer": HalfAreHard()}, workers=InProcess()))
    assert api.compare(tmp_path).contrasts[0].episodes == 5
