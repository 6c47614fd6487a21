"""Whether a drawing can use the assets that a scenario asks for. It parses them, so it runs in a worker."""

import re
from collections.abc import Iterator

from agentloop.render.additions import assets_of
from agentloop.render.assets import ASSET_ID, Assets
from agentloop.render.requirements import additions_of
from agentloop.scenario.graded import Lands, OfParts
from agentloop.scenario.schema import Scenario


def asset_problems(scenario: Scenario) -> list[str]:
    assets = assets_of(additions_of(scenario))
    return list(dict.fromkeys(_problems(scenario, assets))) if assets else []


def _problems(scenario: Scenario, assets: Assets) -> Iterator[str]:
    words = set(re.findall(r"[\w-]+", scenario.prompt))
    for name in re.findall(r"""href=["']#([\w-]+)["']""", scenario.prompt):
        if name not in assets.public:
            yield f'the prompt has href="#{name}", but the assets offer no such id'
    for item in scenario.items:
        for name in item.check.names if isinstance(item.check, OfParts) else ():
            if name not in assets.elements:
                if name not in words:
                    yield f'part "{name}": the assets do not have this id, and the prompt does not ask for it'
                continue
            around = [each.get(ASSET_ID) for each in assets.elements[name].iterancestors()]
            holders = [each for each in around if each in assets.public]
            if name in assets.markers and not (holders and isinstance(item.check, Lands)):
                yield f'part "{name}": it paints nothing, and is no `lands` marker inside another asset'
            elif name not in assets.public | assets.markers and words.isdisjoint(holders):
                yield f'part "{name}": it lies inside another asset, and the prompt names neither'
