"""How large a run may be. Each limit is checked by arithmetic, before anything is built."""

from collections.abc import Sequence

from agentloop.errors import InputError
from agentloop.plaintext import counted
from agentloop.scenario.generated.suite import sampled_families
from agentloop.scenario.library import Selector
from agentloop.trace.manifest import Settings

MOST_GENERATED = 5_000
MOST_EPISODES = 100_000
MOST_FINALS = 500_000
"""Episodes times arms."""


def check_samples(selectors: Sequence[Selector], levels: Sequence[int], samples: int) -> None:
    families = len({family for selector in selectors for family in sampled_families(selector)})
    if (tasks := families * len(set(levels)) * samples) > MOST_GENERATED:
        factors = counted(families, "family", "families"), counted(len(set(levels)), "level")
        raise InputError(
            f"--samples: {samples:,} for {' at '.join(factors)} make {tasks:,} tasks, "
            f"and a run can generate at most {MOST_GENERATED:,}"
        )


def check_size(settings: Settings, scenarios: int) -> None:
    sizes = {"model": len(settings.models), "scenario": scenarios, "repeat": settings.repeats}
    episodes, arms = sizes["model"] * scenarios * settings.repeats, len(settings.arms)
    if episodes > MOST_EPISODES:
        factors = " x ".join(counted(number, noun) for noun, number in sizes.items())
        raise InputError(
            f"{factors} make {episodes:,} episodes, and a run holds at most {MOST_EPISODES:,}; "
            "lower --repeats or --samples"
        )
    if episodes * arms > MOST_FINALS:
        raise InputError(
            f"{episodes:,} episodes x {arms:,} arms make {episodes * arms:,} final drawings, and a run holds "
            f"at most {MOST_FINALS:,}; lower --repeats or --samples, or run fewer arms"
        )
