"""A scripted run of look, chat and best_of, on a task with a picture, that keeps every request."""

import json
from pathlib import Path

from agentloop import api
from tests.provider import circle

TASK = Path(__file__).parents[1] / "examples/copy-logo/constrained.toml"
CRITIQUE = "The <svg element is fine, but the dot is **too small**."


def talking_run(folder, workers):
    """The critic of best_of gives a reason at turn 1, and no choice at turn 2."""
    requests = []

    def reply(request):
        requests.append(request)
        if request.step == "inspect":
            return f"{CRITIQUE}\nVERDICT: REVISE"
        if request.step == "pick":
            first = sum(each.step == "pick" for each in requests) == 1
            return json.dumps({"reason": 'It is "round".', "choice": "A"}) if first else "Hm."
        return f"I kept the <svg tag.\n```svg\n{circle(20 + len(requests))}\n```\nIt has grown."

    settings = {"arms": ["look", "chat", "best_of"], "judge": "none", "turns": 2, "size": 64}
    config = api.RunConfig(models=["scripted/m"], scenarios=[TASK], **settings)
    hooks = api.Hooks(backends={"scripted/m": api.ScriptedModel(reply)}, workers=workers)
    return api.run(config, out=folder, preflight=False, hooks=hooks).folder, requests
