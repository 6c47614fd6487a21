"""Scripted runs whose scores are known: a ball that lands as far from its mark as the score says."""

import pickle
import random
import re

from agentloop import api

PROMPT = 'Draw a ball with id="ball" centred at (256, 256), with viewBox="0 0 512 512".'
BOX = {"type": "view-box", "box": [0, 0, 512, 512]}
PLACE = {"type": "lands", "points": {"ball": [256, 256]}, "within": 1, "zero": 201}
DRAWER = api.ModelSpec(name="drawer", max_tokens=1000, price=api.Price(input=0, output=10))
"""A call costs a cent."""


def balls(families):
    item = {"id": "place", "dimension": "structure", "quote": "centred at (256, 256)", "check": PLACE}
    box = {"id": "box", "dimension": "structure", "quote": 'viewBox="0 0 512 512"', "check": BOX}
    task = {"kind": "constrained", "prompt": PROMPT, "items": [item, box]}
    return [api.Scenario.model_validate(task | {"family": f"ball-{number}"}) for number in range(families)]


def ball(score):
    x = 257 + 200 * (1 - min(0.94, max(0.06, round(score, 2))))
    return f'<svg viewBox="0 0 512 512"><circle id="ball" cx="{x:.1f}" cy="256" r="40"/></svg>'


async def flow(ctx):
    """One revision, which is asked to score `params.mean`."""
    await ctx.draw(await ctx.ask(f"Aim for {ctx.params['mean']}."))


def aiming_for(mean, **settings):
    return api.Workflow(code=flow, params={"mean": mean}, **settings)


class Drawer:
    """First shots and `look` score about 70. It notes what each call aimed for."""

    def __init__(self, deviation=0.02, seed=0):
        self.deviation, self.chance, self.aims = deviation, random.Random(seed), []

    async def complete(self, request):
        aim = float(found[1]) if (found := re.search(r"Aim for ([\d.]+)\.", request.text)) else 0.7
        self.aims.append(aim)
        text = (
            "VERDICT: REVISE" if request.step == "inspect" else ball(self.chance.gauss(aim, self.deviation))
        )
        return api.Reply(text=text, usage=api.Usage(calls=1, input_tokens=1, output_tokens=1000))


class Remembering:
    """Workers in this process that do no job twice, since the same few balls come again and again."""

    done = {}

    async def run(self, job, *args, **kwargs):
        if (key := pickle.dumps((job, args, kwargs))) not in self.done:
            self.done[key] = job(*args, **kwargs)
        return self.done[key]


def hooks(drawer=None, watcher=None):
    return api.Hooks(watcher, {"drawer": drawer or Drawer(), "other": Drawer(seed=1)}, Remembering())


def config(**settings):
    usual = {"models": [DRAWER], "scenarios": balls(2), "judge": "none", "turns": 1, "size": 32}
    return api.RunConfig(**usual | settings)
