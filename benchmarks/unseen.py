"""What generating a task and scoring its solution cost, evidence included, in plain resvg renders.

    python -m benchmarks.unseen

A plain render is one call of resvg, at the loop's picture size, on the task's page and solution together.
Exits with 1 if the median is over 6, or a family costs over 15 at any level.
"""

import sys
from functools import partial
from statistics import median

import resvg_py

from agentloop.font_names import SANS
from agentloop.render.additions import clean_with, fonts_of, with_additions
from agentloop.render.clean import clean
from agentloop.render.rendering import RenderOptions
from agentloop.render.requirements import options_for
from agentloop.render.resvg_compat import lower
from agentloop.render.tree import may_have_text, serialise
from agentloop.render.typefaces import font_files
from agentloop.scenario.generated.suite import FAMILIES, LEVELS, generate
from agentloop.scoring.measurements import measure
from benchmarks.geometry import seconds

MEDIAN_LIMIT, LIMIT = 6, 15
SEEDS = 7


def costs(family: str, level: int, seed: int) -> tuple[float, float, float]:
    """Seconds for a plain render, for generating and for scoring. Each seed is new to every cache."""
    generating = seconds(partial(generate, family, level, seed))
    task = generate(family, level, seed)
    options = options_for(task.scenario)
    scoring = seconds(partial(measure, task.solution, task.scenario, options, judged=False))
    return plain_render(task.solution, options), generating, scoring


def plain_render(source: str, options: RenderOptions) -> float:
    """In seconds."""
    with fonts_of(added := options.additions):
        whole = with_additions(clean_with(source, added).root, added)
        whole.insert(0, clean(added.under).root)
        lower(whole)
        fonts = {"font_files": font_files() if may_have_text(whole) else None, "sans_serif_family": SANS}
        size = {"width": options.size, "height": options.size * 3 // 4}
        plain = partial(resvg_py.svg_to_bytes, serialise(whole), skip_system_fonts=True, **fonts, **size)
        return seconds(plain)


def main() -> int:
    ratios = []
    print(f"{'family':16} {'level':>5} {'render ms':>10} {'generate ms':>12} {'score ms':>9} {'renders':>8}")
    for family in FAMILIES:
        for level in LEVELS:
            rounds = [costs(family, level, seed) for seed in range(SEEDS)]
            render, generating, scoring = (1000 * median(column) for column in zip(*rounds, strict=True))
            ratios.append((generating + scoring) / render)
            print(f"{family:16} {level:5} {render:10.1f} {generating:12.1f} {scoring:9.1f} {ratios[-1]:8.1f}")
    print(f"median {median(ratios):.1f} renders, worst {max(ratios):.1f}, limits {MEDIAN_LIMIT} and {LIMIT}")
    return int(median(ratios) > MEDIAN_LIMIT or max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
