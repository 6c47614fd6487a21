"""Small runs whose right numbers can be worked out by hand.

A drawing earns 50 points for a red ball (judged) and 50 for resting it on the floor (measured).
"""

import io
import json
import re
from dataclasses import dataclass

from PIL import Image

from agentloop import api
from agentloop.models.protocol import CallError, Reply, Usage
from tests.provider import svg


def drawing(colour, lift):
    ball = f'<circle id="ball" cx="100" cy="{120 - lift}" r="50" fill="{colour}"/>'
    return svg(f'{ball}<rect id="floor" y="170" width="200" height="30"/>')


BAD, RED, RESTING, GOOD = drawing("blue", 40), drawing("red", 40), drawing("blue", 0), drawing("red", 0)
NOTHING, DONE, FAILS = "I cannot draw.", object(), object()


def scenario(number, question="Is the ball red?"):
    rests = {"type": "touches", "part": "ball", "to": "floor", "gap": "5%"}
    items = [
        {"id": "red", "dimension": "subject", "quote": "red", "check": {"type": "ask", "question": question}},
        {"id": "rests", "dimension": "relation", "quote": "resting", "check": rests},
    ]
    prompt = f'Draw a red ball (id="ball") resting on a floor (id="floor"), family {number}.'
    return api.Scenario(family=f"ball-{number}", kind="constrained", prompt=prompt, items=items)


@dataclass
class Drawer:
    """Draws `first`, then each of `look` or of `blind` in turn. Any may be a function of the family."""

    first: object = BAD
    look: tuple = (BAD,)
    blind: tuple = (BAD,)
    critique: str = "It could be better."
    cost: float | None = 0.01

    async def complete(self, request):
        family = int(re.search(r"family (\d+)", request.text)[1])
        pictured = request.pictures or "could not be rendered" in request.text
        plan, made = self.look if pictured else self.blind, request.text.count("<critique>")
        if request.step == "pick":
            text = '{"reason": "scripted", "choice": "1"}'
        elif request.step == "inspect":
            done = made >= len(plan) or plan[made] is DONE
            text = f"{self.critique}\nVERDICT: {'DONE' if done else 'REVISE'}"
        else:
            text = self.first if request.step == "generate" else plan[max(0, made - 1)]
            text = text(family) if callable(text) else text
        if text is FAILS:
            raise CallError("bad-request", "scripted failure")
        return Reply(text=text, usage=Usage(calls=1, input_tokens=90, output_tokens=10, cost=self.cost))


@dataclass
class Judge:
    """Says yes if the ball has this colour."""

    colour: tuple = (255, 0, 0)
    evidence: str = "scripted"

    async def complete(self, request):
        picture = Image.open(io.BytesIO(request.pictures[0])).convert("RGB")
        answer = "yes" if picture.getpixel((picture.width // 2, picture.height // 2)) == self.colour else "no"
        entries = {
            key: {"reason": "scripted", "rating": 3}
            if "rating" in entry["properties"]
            else {"evidence": self.evidence, "answer": answer}
            for key, entry in request.schema["properties"].items()
        }
        return Reply(text=json.dumps(entries), usage=Usage(calls=1, cost=1.0))


class _InProcess:
    """Renders and measures each of the few drawings once, whichever family asks."""

    done = {}

    async def run(self, job, /, *arguments):
        key = job, repr([each.items[1:] if isinstance(each, api.Scenario) else each for each in arguments])
        if key not in self.done:
            self.done[key] = job(*arguments)
        return self.done[key]


def hooks(**backends):
    return api.Hooks(backends=backends, workers=_InProcess())


def make_run(folder, drawers, families=1, *, judge=None, vendor="scripted", **settings):
    """`drawers` are by label."""
    specs = [api.ModelSpec(name=f"{vendor}/{n}", label=label) for n, label in enumerate(drawers)]
    backends = {spec.name: drawers[spec.label] for spec in specs} | {"scripted/judge": judge or Judge()}
    scenarios = [scenario(number) for number in range(families)]
    defaults = {"judge": "none" if judge == "none" else "scripted/judge", "turns": 1, "size": 48}
    config = api.RunConfig(models=specs, scenarios=scenarios, **defaults | settings)
    return api.run(config, out=folder, preflight=False, hooks=hooks(**backends)).folder
