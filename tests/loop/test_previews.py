import json
import re
from itertools import count

from agentloop import api
from agentloop.loop.catalogue import BUNDLED
from agentloop.trace.calls_made import calls_made
from tests.loop.workflows import events, result, run_workflows
from tests.provider import Says, circle
from tests.runs import ending, only_log


def radius(text):
    return int(re.findall(r' r=\\?"(\d+)', text)[-1])


def test_previews_are_no_turns_and_one_can_be_kept_or_rolled_back_from(provider, workers, tmp_path):
    async def flow(ctx):
        small, large = [await ctx.preview(await ctx.ask(word)) for word in ("Small", "Large")]
        edited = await ctx.preview('<<<<<<< SEARCH\n"10"\n=======\n"11"\n>>>>>>> REPLACE', editing=small)
        assert (ctx.turns_left, ctx.previews_left, ctx.latest) == (2, 3, ctx.first) and edited.rendered
        assert (await ctx.draw(large)).png == large.png
        await ctx.draw(ctx.first)

    provider.script = lambda call: circle({"Small": 10, "Large": 90}.get(call.text, 40))
    folder = run_workflows(workers, tmp_path / "run", workflows={"mine": flow}).folder

    assert [(each.turn, each.number) for each in events(folder, "preview", "mine")] == [
        (1, 1),
        (1, 2),
        (1, 3),
    ]
    kept, back = events(folder, "drawing", "mine")
    assert (kept.from_preview, back.from_turn, back.pixels) == (
        2,
        0,
        only_log(folder).drawing(None, 0).pixels,
    )
    assert ending("mine", folder) == ("turn-limit", 2) and not result(folder).arms["mine"].stopped_by_limit
    assert api.audit(folder, hooks=api.Hooks(workers=workers)).verdict == "pass"
    (only_log(folder).folder / "mine/preview-01.svg").write_text(circle(12))
    assert api.audit(folder, repeat=False).verdict != "pass"


def test_a_preview_that_is_returned_is_handed_in_and_previews_have_a_limit(provider, workers, tmp_path):
    async def returns(ctx):
        return await ctx.preview(circle(70))

    async def greedy(ctx):
        for size in count(1):
            await ctx.preview(circle(size))

    flows = {"returns": returns, "greedy": api.Workflow(code=greedy, previews=2)}
    folder = run_workflows(workers, tmp_path / "run", workflows=flows).folder

    assert (ending("returns", folder), ending("greedy", folder)) == (("done", 1), ("preview-limit", 0))
    assert len(events(folder, "preview", "greedy")) == 2 and result(folder).arms["greedy"].stopped_by_limit


def sized_by_its_request(call):
    """Every drawing is different, so each can be traced to its call. It is content after two revisions."""
    size = radius(json.dumps(call.body)) if "<circle" in call.text + str(call.tool_results) else 0
    revised = circle(20 + next(SIZES))
    if call.tools:
        steps = [("zoom", {"x": 0, "y": 0, "width": 9, "height": 9}), ("render", {"svg": revised})] * 2
        return Says(None, calls=[[*steps, ("finish", {})][len(call.tool_results)]])
    if "attempts" in call.text:
        return json.dumps({"reason": "Rounder.", "choice": "2" if call.schema else "B"})
    if call.step == "inspect":
        return '{"critique": "Small.", "zooms": [[0, 0, 50, 50]], "points": [[100, 100]]}\nVERDICT: REVISE'
    if "send no" in call.text and (len(call.body["messages"]) > 5 or "2. Bigger" in call.text):
        return "It is fine."
    if "SEARCH" in call.text:
        return f'FIX: Bigger\n<<<<<<< SEARCH\nr="{size}"\n=======\nr="{radius(revised)}"\n>>>>>>> REPLACE'
    return revised


SIZES = count()


def test_in_every_bundled_workflow_a_calls_turn_is_that_of_the_drawing_it_made_or_inspected(
    provider, workers, tmp_path
):
    provider.script = sized_by_its_request
    outcome = run_workflows(workers, tmp_path / "run", arms=list(BUNDLED), turns=3)
    log = only_log(outcome.folder)

    assert outcome.complete and api.audit(outcome.folder, hooks=api.Hooks(workers=workers)).verdict == "pass"
    for arm in BUNDLED:
        own = [each for each in log.events if each.arm == arm]
        rendered = [each for each in own if each.type in ("preview", "drawing")]
        turn_of = {radius(log.load_drawing(each).source): each.turn for each in reversed(rendered)}
        made = 0
        for call in calls_made(own):
            said = call.outcome.reply.model_dump_json()
            if re.search(r'r=\\"\d', said):
                expected, made = turn_of[int(re.findall(r'r=\\"(\d+)', said)[-1])], made + 1
            else:
                expected = max([0, *(each.turn for each in rendered if each.at < call.request.at)])
            assert call.request.turn == call.outcome.turn == expected, (arm, call.request.step)
        assert made >= 2, arm
    assert [ending(arm, outcome.folder) for arm in ("chat", "tools", "one_fix")] == [("done", 2)] * 3
