"""What generating a `replica` task costs, in plain resvg renders.

    python -m benchmarks.replica

A plain render is one call of resvg, at the target's size, on a stand-in for a tracing: curved shapes over a
gradient, in 5,000 characters. Exits with 1 if a family costs over 10 at any level.
"""

import sys
from functools import partial
from statistics import median

import resvg_py

from agentloop.scenario.dice import Dice
from agentloop.scenario.generated.suite import LEVELS, generate
from agentloop.scenario.replica import FAMILIES
from agentloop.scenario.replica.fields import SIZE
from benchmarks.geometry import seconds

LIMIT = 10
SEEDS = 7
CHARACTERS = 5000


def tracing(seed: int) -> str:
    dice = Dice(f"tracing {seed}")
    source = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIZE} {SIZE}">'
        '<linearGradient id="g" y2="1"><stop stop-color="#347"/><stop offset="1" stop-color="#fc8"/>'
        f'</linearGradient><rect width="{SIZE}" height="{SIZE}" fill="url(#g)"/>'
    )
    while True:
        start = f"{dice.whole(0, SIZE)} {dice.whole(0, SIZE)}"
        curves = " ".join(str(dice.whole(-70, 70)) for _ in range(16))
        fill = dice.pick(("url(#g)", *(f"#{dice.whole(0, 4095):03x}" for _ in range(4))))
        shape = f'<path d="M{start}q{curves}z" fill="{fill}"/>'
        if len(source + shape + "</svg>") > CHARACTERS:
            return source + "</svg>"
        source += shape


def costs(family: str, level: int, seed: int) -> tuple[float, float]:
    """Seconds for a plain render, and for generating."""
    plain = partial(resvg_py.svg_to_bytes, tracing(seed), skip_system_fonts=True, width=SIZE, height=SIZE)
    return seconds(plain), seconds(partial(generate, family, level, seed))


def main() -> int:
    ratios = []
    print(f"{'family':16} {'level':>5} {'render ms':>10} {'generate ms':>12} {'renders':>8}")
    for family in FAMILIES:
        for level in LEVELS:
            rounds = [costs(family, level, seed) for seed in range(SEEDS)]
            render, generating = (1000 * median(column) for column in zip(*rounds, strict=True))
            ratios.append(generating / render)
            print(f"{family:16} {level:5} {render:10.1f} {generating:12.1f} {ratios[-1]:8.1f}")
    print(f"median {median(ratios):.1f} renders, worst {max(ratios):.1f}, limit {LIMIT}")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
