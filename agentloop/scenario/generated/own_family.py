"""A user's function from a level and a seed to a scenario, named as `mine.py:family`."""

import re
from collections.abc import Iterable
from pathlib import Path

from agentloop.errors import InputError
from agentloop.records import validated
from agentloop.scenario.entries import as_name
from agentloop.scenario.files import Origin
from agentloop.scenario.generated.task import Generated
from agentloop.scenario.schema import Scenario
from agentloop.user_files import definition, faults_of

OWN_FAMILY = re.compile(r"(?P<file>.+\.py):(?P<function>[^\W\d]\w*)(?:@(?P<sample>.*))?")


def own_tasks(file: str, name: str, level: int, seeds: Iterable[int]) -> list[Generated]:
    """The function returns a scenario or the keys of its file, alone or with a solution."""
    file = str(Path(file).expanduser())
    function, folder = definition(file, name), Path(file).absolute().parent
    tasks: list[Generated] = []
    for seed in seeds:
        where = f"{file}:{name}@{level}.{seed}"
        with faults_of(file):
            made, again = function(level, seed), None if tasks else function(level, seed)
        if again is not None and again != made:
            raise InputError(
                f"{where}: two calls gave different tasks; use random.Random(seed) for every choice"
            )
        fields, solution = made if isinstance(made, tuple) and len(made) == 2 else (made, None)
        if not isinstance(fields, dict | Scenario) or not isinstance(solution, str | None):
            raise InputError(
                f"{where}: return a Scenario or a dict of its keys, alone or with a solution's text"
            )
        defaults = {"family": as_name(name), "kind": "unseen" if "unseen" in dict(fields) else "constrained"}
        fields = defaults | dict(fields) | {"level": level, "seed": seed}
        tasks.append(Generated(validated(Scenario, fields, where, Origin(folder)), solution))
    return tasks
