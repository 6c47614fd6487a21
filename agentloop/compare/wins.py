"""Says where a winner won: in which families, at which turn, and how the two workflows behaved."""

from collections.abc import Sequence
from itertools import pairwise

from agentloop.boards.figures import points
from agentloop.compare.contrasts import Contrast
from agentloop.compare.turns import Curve, Stops
from agentloop.plaintext import counted

MOST_FAMILIES = 2


def where_it_won(title: str, win: Contrast, curves: Sequence[Curve], stops: Sequence[Stops]) -> list[str]:
    whose = win.run, win.model, win.unseen
    curves = [each for each in curves if (each.run, each.model, each.unseen) == whose]
    stops = [each for each in stops if (each.run, each.model, each.unseen) == whose]
    said = f"Where {title} won over {win.over or 'the first shot'}: {_families(win)}.{_turn(win, curves)}"
    habits = [_habits(each) for arm in (win.arm, win.over) for each in stops if each.arm == arm]
    return [said, f"{'; '.join(habits)}."] if habits else [said]


def _families(win: Contrast) -> str:
    ahead = sorted((name for name, gap in win.by_family.items() if gap > 0), key=lambda n: -win.by_family[n])
    said = f"in {len(ahead)} of {counted(win.families, 'family', 'families')}"
    if len({points(gap) for gap in win.by_family.values()}) == 1:
        return said
    most = (f"{name} ({points(win.by_family[name], signed=True)})" for name in ahead[:MOST_FAMILIES])
    return f"{said}, most in {' and '.join(most)}"


def _turn(win: Contrast, curves: Sequence[Curve]) -> str:
    """On the whole score if the judge saw every turn, and otherwise on the measured items."""
    for scale in ("task", "measured") if win.metric == "task" else ("measured",):
        scores = {
            each.arm: [step.score for step in each.steps if step.score is not None]
            for each in curves
            if each.scale == scale and all(step.score is not None for step in each.steps)
        }
        ours = scores.get(win.arm, [])
        theirs = scores.get(win.over, []) if win.over else ours[:1]
        if ours and theirs:
            length = max(len(ours), len(theirs))
            leads = [ours[: turn + 1][-1] - theirs[: turn + 1][-1] for turn in range(length)]
            growth, turn = max((b - a, -turn) for turn, (a, b) in enumerate(pairwise([*leads, leads[-1]]), 1))
            judged = any(each.scale == "task" for each in curves)
            lead = "Its measured lead" if scale == "measured" and judged else "Its lead"
            if length > 2 and growth > 0:
                return f" {lead} grew most at turn {-turn} ({points(growth, signed=True)})."
            break
    return ""


def _habits(stops: Stops) -> str:
    worse = f"made a drawing worse in {stops.worse} of {counted(stops.compared, 'revision')} and "
    early = f"stopped early in {stops.early} of {counted(stops.episodes, 'episode')}"
    return f"{stops.arm} {worse if stops.compared else ''}{early}"
