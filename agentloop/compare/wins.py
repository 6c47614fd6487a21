"""Says where a winner won: in which families, at which turn, and how the two workflows behaved."""

from collections.abc import Sequence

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
    return [said, *_habits([each for arm in (win.arm, win.over) for each in stops if each.arm == arm])]


def _families(win: Contrast) -> str:
    """Of families that tie, all are named or none is."""
    ahead = sorted((name for name, gap in win.by_family.items() if gap > 0), key=lambda n: -win.by_family[n])
    said = f"in {len(ahead)} of {counted(win.families, 'family', 'families')}"
    leads = {name: points(gap, signed=True) for name, gap in win.by_family.items()}
    rest = {lead for name, lead in leads.items() if name not in ahead[:MOST_FAMILIES]}
    most = [f"{name} ({leads[name]})" for name in ahead[:MOST_FAMILIES] if leads[name] not in rest]
    return f"{said}, most in {' and '.join(most)}" if most and len(set(leads.values())) > 1 else said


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
            turns = range(max(len(ours), len(theirs)))
            leads = [ours[min(turn, len(ours) - 1)] - theirs[min(turn, len(theirs) - 1)] for turn in turns]
            growth = {turn: leads[turn] - leads[turn - 1] for turn in turns[1:]}
            if len(growth) > 1 and growth[turn := max(growth, key=growth.__getitem__)] > 0:
                partly = scale == "measured" and any(each.scale == "task" for each in curves)
                lead = "Its measured lead" if partly else "Its lead"
                return f" {lead} grew most at turn {turn} ({points(growth[turn], signed=True)})."
            break
    return ""


def _habits(stops: Sequence[Stops]) -> list[str]:
    said = []
    if any(each.worse for each in stops):
        counts = (f"{each.arm} {each.worse} of {each.compared}" for each in stops if each.compared)
        said.append(f"Revisions that made a drawing worse: {', '.join(counts)}.")
    if any(each.early for each in stops):
        counts = (f"{each.arm} {each.early} of {each.episodes}" for each in stops)
        said.append(f"Episodes that stopped early: {', '.join(counts)}.")
    return said
