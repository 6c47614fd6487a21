"""A sweep's effects, the end of an `--until-decided` run, and what a run could have seen, as text."""

from collections.abc import Callable, Sequence

from agentloop.boards.figures import in_points, interval, points
from agentloop.boards.power import seen_by
from agentloop.compare.contrasts import Contrast
from agentloop.compare.decisions import Decision
from agentloop.compare.effects import Effect, value_in_words
from agentloop.plaintext import counted, listed, one_line
from agentloop.tables.sheet import Lines, Sheet


def effect_sheets(effects: Sequence[Effect]) -> list[Sheet]:
    lines = Lines(effects)
    owners: dict[str, Callable[[Effect], str]] = {
        "run": lambda each: each.run,
        "model": lambda each: each.model,
        "workflow": lambda each: each.workflow,
        "tasks": lambda each: "unseen" if each.unseen else "other",
    }

    def scores(effect: Effect) -> str:
        return ", ".join(f"{value_in_words(value)}: {points(score)}" for value, score in effect.scores)

    return lines.sheet(
        "Effects",
        "each setting, with the others held equal",
        *(lines.key(heading, cell) for heading, cell in owners.items() if len(set(map(cell, effects))) > 1),
        lines.key("setting", lambda each: one_line(each.setting)),
        lines.always("scores", scores, numeric=False),
        lines.always(
            "pair", lambda each: f"{value_in_words(each.value)} - {value_in_words(each.over)}", numeric=False
        ),
        lines.always("effect", lambda each: each.difference.shown),
        lines.telling("95% CI", lambda each: each.difference.shown_interval),
        lines.telling("on these tasks", lambda each: each.difference.shown_on_these_tasks),
        lines.always("finding", lambda each: each.finding, numeric=False),
    )


def decision_lines(decisions: Sequence[Decision]) -> list[str]:
    """One for each contrast."""
    several = len({(each.model, each.unseen) for each in decisions}) > 1
    return [f"{_whose(each)}: {_decided(each)}" if several else _decided(each) for each in decisions]


def how_rounds_ended(decisions: Sequence[Decision]) -> list[str]:
    if not decisions:
        return []
    wider = "The run was tested as it grew, and its intervals allow for that."
    if still_open := list(dict.fromkeys(each.contrast for each in decisions if each.open)):
        return [f"{wider} It ended with {listed(still_open, 3)} undecided."]
    return [wider]


def what_can_be_seen(contrasts: Sequence[Contrast]) -> list[str]:
    """Of the contrasts between two arms, or if there are none, of those with the first shot."""
    between_arms = [each for each in contrasts if each.over]
    sizes = sorted(size for each in between_arms or contrasts if (size := seen_by(each)))
    if not sizes:
        return []
    least, most = (f"{100 * size:.2g}" if size < 0.995 else "100" for size in (sizes[0], sizes[-1]))
    about = least if least == most else f"{least} to {most}"
    return [f"A run of this size can see a difference of about {about} points."]


def _whose(decision: Decision) -> str:
    return f"{decision.model} on unseen tasks" if decision.unseen else decision.model


def _decided(decision: Decision) -> str:
    gap, over = decision.difference, decision.over or "the first shot"
    spread = f", 95% CI {interval(*gap.deciding_interval)}" if gap.is_tested else ""
    seen = f"({gap.shown}{spread}, {counted(decision.episodes, 'episode')})"
    if gap.is_clear:
        return f"{decision.arm} is {gap.finding} than {over} {seen}."
    if gap.finding in ("negligible", "unchanged"):
        return f"{decision.arm} is within {in_points(gap.standard.margin)} of {over} {seen}."
    if decision.lost_to:
        return f"{decision.arm} lost to {decision.lost_to}, so it is left undecided against {over} {seen}."
    return f"{decision.arm} is undecided against {over} {seen}."
