"""The manual's examples, and a provider's script that plays along with every workflow."""

import re
from pathlib import Path

from agentloop import api
from agentloop.trace.run import Run
from tests.provider import Says, circle, obliging
from tests.runs import only_log
from tests.stand_ins import DOT

MANUAL = Path(__file__).parents[2] / "docs/workflows.md"


def write_examples(folder):
    for name, text in re.findall(
        r"^```\w+\n# (\S+)\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE
    ):
        (folder / name).write_text(text)
    return folder / "settings.toml"


def playing_along(call):
    if call.tools:
        done = len(call.tool_results)
        return "That will do." if done else Says(None, calls=[("render", {"svg": circle(77)})])
    if "Name the worst fault" in call.text:
        return "It is too small."
    if "Mend these" in call.text:
        return circle(int(re.search(r' r="(\d+)', call.text)[1]) + 7)
    return obliging(call)


def run_workflows(workers, out, model="openai/gpt-4o", hooks=None, **settings):
    settings = {
        "judge": "none",
        "turns": 2,
        "size": 64,
        "scenarios": [DOT],
        "arms": list(settings.get("workflows", ())),
    } | settings
    config = api.RunConfig(models=[model], **settings)
    return api.run(config, out=out, preflight=False, hooks=hooks or api.Hooks(workers=workers))


def events(folder, kind, arm):
    return [each for each in only_log(folder).events if each.type == kind and each.arm == arm]


def result(folder):
    (only,) = Run.open(folder).scores().results().values()
    return only
