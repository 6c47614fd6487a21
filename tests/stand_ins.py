"""A small scenario, a drawer and a judge that run in process, for tests that need a run and no provider."""

from types import SimpleNamespace

from agentloop.api import Hooks, Reply, RunConfig, Scenario, run
from agentloop.models.protocol import Usage
from tests.provider import answers, circle

RUBRIC = {
    "family": "dot",
    "kind": "constrained",
    "prompt": "Draw a round red dot on a plain background.",
    "parts": {"dot": {"colour": "red"}},
    "items": [
        {
            "id": "round",
            "dimension": "subject",
            "quote": "round",
            "check": {"type": "round", "parts": ["dot"]},
        },
        {
            "id": "plain",
            "dimension": "presentation",
            "quote": "a plain background",
            "check": {"type": "ask", "question": "Is the background plain?"},
        },
    ],
}
DOT = Scenario.model_validate(RUBRIC)


class StandIn:
    """Draws a larger circle each time, and as a judge gives `answer`. With None, its reply is unusable."""

    def __init__(self, answer="yes"):
        self.answer = answer
        self.served_by = "snapshot-1"
        self.requests = []

    def steps(self, *names):
        return [request for request in self.requests if request.step in names]

    async def complete(self, request):
        self.requests.append(request)
        if request.step == "judge":
            text = answers(SimpleNamespace(schema=request.schema), self.answer) if self.answer else "Hm."
        elif request.step == "inspect":
            text = "Too small.\nVERDICT: REVISE"
        else:
            text = f"Here:\n{circle(30 + 5 * len(self.steps('generate', 'revise')))}"
        return Reply(text=text, usage=Usage(calls=1), served_by=self.served_by)


class Cast:
    def __init__(self, workers):
        self.drawer, self.judge, self.other = StandIn(), StandIn(), StandIn("no")
        backends = {f"scripted/{name}": getattr(self, name) for name in ("drawer", "judge", "other")}
        self.hooks = Hooks(backends=backends, workers=workers)

    def run(self, out, **settings):
        defaults = {"models": ["scripted/drawer"], "judge": "scripted/judge", "turns": 2, "size": 64}
        config = RunConfig(scenarios=[DOT], **defaults | settings)
        return run(config, out=out, preflight=False, hooks=self.hooks)

    def forget(self):
        for model in (self.drawer, self.judge, self.other):
            model.requests.clear()

    @property
    def calls(self):
        return len(self.drawer.requests + self.judge.requests + self.other.requests)
