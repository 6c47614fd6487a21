from agentloop import api
from tests.loop.workflows import run_workflows
from tests.provider import circle, svg

GOOD, BAD = circle(), svg('<rect width="90" height="30" fill="red"/>')


def test_pace_and_reaching_90_follow_the_drawing_that_stands(workers, tmp_path):
    def drawing(*sources, then=lambda ctx: None, rolls_back=False):
        async def flow(ctx):
            for source in sources:
                await ctx.draw(source)
            if rolls_back:
                await ctx.draw(ctx.drawings[1])
            return then(ctx)

        return flow

    flows = {
        "keeps": drawing(GOOD, BAD, BAD, BAD, then=lambda ctx: ctx.drawings[1]),
        "rolls_back": drawing(GOOD, BAD, BAD, rolls_back=True),
        "throws_away": drawing(GOOD, BAD, then=lambda ctx: ctx.first),
        "spoils": drawing(GOOD, BAD),
        "late": drawing(BAD, GOOD),
    }
    hooks = api.Hooks(workers=workers, backends={"scripted/m": api.ScriptedModel(lambda _: BAD)})
    folder = run_workflows(workers, tmp_path / "run", "scripted/m", hooks, workflows=flows, turns=4).folder

    assert {row.arm: (row.pace, row.reached_90, row.turns_to_90) for row in api.board(folder).looped} == {
        "keeps": (1, 1, 1),
        "rolls_back": (1, 1, 1),
        "throws_away": (0, 0, None),
        "spoils": (0.25, 0, None),
        "late": (0.75, 1, 2),
    }
