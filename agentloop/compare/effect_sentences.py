"""Says which settings of a sweep mattered, in place of a sentence for each of its arms."""

from collections.abc import Iterator, Sequence

from agentloop.boards.figures import in_points, interval, points
from agentloop.boards.row_data import RowData
from agentloop.compare.contrasts import Contrast
from agentloop.compare.effects import Effect, value_in_words
from agentloop.plaintext import listed, one_line


def effect_sentences(title: str, entry: RowData, among: Sequence[Effect]) -> Iterator[str]:
    """One for each sweep of the entry's model."""
    whose = entry.run, entry.model, entry.unseen
    effects = [each for each in among if (each.run, each.model, each.unseen) == whose]
    for workflow in dict.fromkeys(each.workflow for each in effects):
        own = [each for each in effects if each.workflow == workflow and each.mean is not None]
        said = [_mattered(each) for each in own if _verdict(each) == "clear"]
        if small := [each.setting for each in own if _verdict(each) == "small"]:
            said.append(f"{listed(small, 4)} made a difference of under {in_points(own[0].standard.margin)}")
        if unsure := [each.setting for each in own if _verdict(each) == "open"]:
            said.append(f"the data cannot tell the effect of {listed(unsure, 4)}")
        if said:
            yield one_line(f"{title}: in {workflow}, {'; '.join(said)}.")


def one_for_each_sweep(entry: RowData, contrasts: Sequence[Contrast]) -> list[Contrast]:
    """Of each sweep, only the contrasts of the arm that scored most."""
    sweep_of = {arm.name: arm.swept.workflow for arm in entry.source.manifest.settings.arm_specs if arm.swept}
    gains = [each for each in contrasts if each.over is None and each.arm in sweep_of]
    best = {sweep_of[each.arm]: each.arm for each in sorted(gains, key=lambda each: each.after or 0.0)}
    return [each for each in contrasts if each.arm not in sweep_of or each.arm in best.values()]


def _verdict(effect: Effect) -> str:
    finding = effect.difference.tasks_finding if effect.finding == "undecided" else effect.finding
    return {"better": "clear", "worse": "clear", "undecided": "open"}.get(finding, "small")


def _mattered(effect: Effect) -> str:
    gap, ahead = effect.difference, (effect.mean or 0.0) > 0
    here = effect.standard.on_these_tasks or not gap.is_clear
    ends = (gap.tasks_low, gap.tasks_high) if here else (gap.low, gap.high)
    low, high = sorted((end or 0.0) if ahead else -(end or 0.0) for end in ends)
    spread = "no spread" if low == high else f"95% CI {interval(low, high)}"
    winner, loser = (effect.value, effect.over) if ahead else (effect.over, effect.value)
    return (
        f"{effect.setting} matters: {value_in_words(winner)} beat {value_in_words(loser)} by "
        f"{points(abs(effect.mean or 0.0))} points ({f'on these tasks, {spread}' if here else spread})"
    )
