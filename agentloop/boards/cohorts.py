"""Which rows may share a ranking: those with the same tasks, protocol and scorer."""

from collections.abc import Sequence
from typing import Self

from agentloop.boards.scored_run import ScoredRun
from agentloop.models.spec import ModelSpec
from agentloop.plaintext import counted, listed
from agentloop.records import Record, fingerprint
from agentloop.scenario.graded import Credited
from agentloop.trace.arms import DEFAULT_ARM
from agentloop.trace.events import Arm
from agentloop.trace.manifest import Conditions
from agentloop.trace.scores import Scorer


class Cohort(Record):
    id: str
    arm: Arm | None
    """None on the one-shot board. A looped board ranks all of its `arms`, and this is the first of them."""
    scripted: bool
    judge: str | None
    task: dict[str, str]
    protocol: dict[str, str]
    scorer: dict[str, str]
    """The ingredients of the three fingerprints."""
    arms: dict[Arm, int] = {}
    """Each with its turn limit."""
    unseen: bool = False

    @classmethod
    def of(cls, source: ScoredRun, model: str, arm: Arm | None) -> Self:
        manifest = source.manifest
        scenarios = {key.scenario for key in source.planned[model]}
        if manifest.settings.until_decided:  # its models have one plan, and stop at different points of it
            scenarios = set(source.scenarios)
        task = {name: manifest.tasks[name].fingerprint for name in sorted(scenarios)}
        return cls.under(task, manifest.protocol, source.scores.scorer, manifest.settings.model(model), arm)

    @classmethod
    def under(
        cls, task: dict[str, str], conditions: Conditions, scorer: Scorer, drawer: ModelSpec, arm: Arm | None
    ) -> Self:
        """Known before anything is drawn. `task` holds the prompts' fingerprints, by scenario."""
        scenarios, scripted = sorted(task), drawer.origin == "scripted"
        protocol = conditions.picture | (conditions.loop if arm else {})
        scoring = scorer.versions | {
            "judge": scorer.judge_fingerprint or "none",
            "rubric": fingerprint([scorer.rubric_fingerprints[name] for name in scenarios]),
        }
        checks = (item.check for name in scenarios for item in scorer.rubrics[name].items)
        if not any(isinstance(check, Credited) for check in checks):
            scoring.pop("graded", None)  # it belongs to the run's other part
        return cls(
            id=fingerprint(arm and DEFAULT_ARM, scripted, task, protocol, scoring)[:8],
            arm=arm,
            scripted=scripted,
            judge=scorer.judge.title if scorer.judge else None,
            task=task,
            protocol=protocol,
            scorer=scoring,
            unseen=all(scorer.rubrics[name].is_unseen for name in scenarios),
        )

    @property
    def title(self) -> str:
        board = f"Looped board, {listed([*self.arms] or [self.arm], 4)}" if self.arm else "One-shot board"
        board += " on unseen tasks" if self.unseen else ""
        return f"{board} (scripted)" if self.scripted else board

    @property
    def conditions(self) -> str:
        return f"{counted(len(self.task), 'scenario')}, {self.limits_and_judge}"

    @property
    def limits_and_judge(self) -> str:
        turns = self.protocol.get("turns")
        limit = [f"up to {counted(int(turns), 'revision')}"] if turns else []
        limit += [f"{most} for {arm}" for arm, most in self.arms.items() if turns and most != int(turns)]
        judge = f"judged by {self.judge}" if self.judge else "measured only"
        return ", ".join([*limit, judge])

    def differences(self, other: "Cohort") -> list[str]:
        """Why the two cannot be ranked together, apart from their arms."""
        found = ["scripted drawers"] if self.scripted != other.scripted else []
        scorer = _differing(self.scorer, other.scorer)
        if self.task.keys() != other.task.keys():
            found.append("scenarios")
            scorer = [name for name in scorer if name != "rubric"]
        elif prompts := _differing(self.task, other.task):
            found.append(f"task (the prompt of {', '.join(prompts)})")
        for name, parts in (("protocol", _differing(self.protocol, other.protocol)), ("scorer", scorer)):
            if parts:
                found.append(f"{name} ({', '.join(parts)})")
        return found


def why_apart(cohort: Cohort, cohorts: Sequence[Cohort]) -> str | None:
    """What keeps a cohort off the first board of its kind."""
    first = next(
        each for each in cohorts if (bool(each.arm), each.unseen) == (bool(cohort.arm), cohort.unseen)
    )
    differences = cohort.differences(first)
    return (
        f"These rows are ranked separately, because they differ in {'; '.join(differences)}."
        if differences
        else None
    )


def _differing(one: dict[str, str], other: dict[str, str]) -> list[str]:
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))
