"""Unseen tasks are read apart from the others, with their pace, and can be added to a run."""

import pytest

from agentloop import api
from agentloop.models.protocol import Reply, Usage
from agentloop.scenario.generated.suite import generate
from tests.boards.drawers import BAD, GOOD, scenario

FAMILY = "sprite-icons"


class SolvesOnItsSecondLook:
    def __init__(self):
        self.solutions, self.calls = [generate(FAMILY, 1, 0).solution], 0

    async def complete(self, request):
        self.calls += 1
        looks = request.text.count("<critique>")
        if request.step == "inspect":
            text = "VERDICT: DONE" if looks == 2 else "Not yet.\nVERDICT: REVISE"
        elif "family 0" in request.text:
            text = GOOD
        else:
            text = BAD.replace("blue", f"#00000{looks}") if looks < 2 else self.solutions.pop()
        return Reply(text=text, usage=Usage(calls=1, cost=0.01))


@pytest.fixture
def mixed(tmp_path, workers):
    """One ordinary task, and one unseen one."""
    drawer = SolvesOnItsSecondLook()
    hooks = api.Hooks(backends={"scripted/m": drawer}, workers=workers)
    config = api.RunConfig(models=["scripted/m"], scenarios=[scenario(0), FAMILY], judge="none", turns=4)
    return api.run(config, out=tmp_path / "mixed", hooks=hooks).folder, drawer, hooks


def test_unseen_tasks_have_boards_a_pace_and_a_sentence_of_their_own(cli, mixed):
    folder, *_ = mixed
    unseen, other = api.board(folder).looped

    assert (unseen.unseen, unseen.task, unseen.gain, other.unseen, other.gain) == (True, 1, 1, False, 0)
    assert unseen.pace == 3 / 4  # 0, then 100, and carried forward twice
    assert (unseen.reached_90, unseen.turns_to_90, unseen.cost_to_90) == (1, 2, pytest.approx(0.05))
    assert (other.pace, other.reached_90) == (1, 1)
    assert "Looped board, look on unseen tasks" in cli("board", folder).out
    assert "was 75.0, and 1 of 1 episodes reached 90, after 2.0 revisions on average" in (
        cli("compare", folder).out
    )
    gates = api.gate(folder, api.Gates(fail_under=0.5, baseline=folder, on="first"))
    assert [(each.unseen, each.passed) for each in gates] == [
        (True, False),
        (True, True),
        (False, True),
        (False, True),
    ]


def test_a_runs_other_tasks_share_a_ranking_with_a_run_that_has_only_those(mixed, tmp_path):
    folder, _, hooks = mixed
    config = api.RunConfig(models=["scripted/m"], scenarios=[scenario(0)], judge="none", turns=4)
    plain = api.run(config, out=tmp_path / "plain", hooks=hooks).folder

    assert len({row.cohort for row in api.board([folder, plain]).looped if not row.unseen}) == 1


def test_extend_adds_samples_and_scenarios_and_draws_nothing_twice(cli, mixed):
    folder, drawer, hooks = mixed
    older, drawer.solutions, drawer.calls = api.board(folder), [BAD, BAD], 0
    old_scorer = api.Run.open(folder).manifest.scorer

    assert api.estimate_extension(folder, samples=2).calls == 1 + 2 * 4
    assert (
        cli("extend", folder, "--arms", "blind", "--dry-run", "--format", "json").json["calls"] == 2 * 2 * 4
    )
    assert api.extend(folder, samples=2, hooks=hooks).complete
    assert drawer.calls == 6
    api.extend(folder, scenarios=["map-pins"], levels=[2], samples=1, hooks=hooks)

    assert list(api.Run.open(folder).manifest.tasks)[1:] == [
        f"{FAMILY}/unseen@1.0",
        f"{FAMILY}/unseen@1.1",
        "map-pins/unseen@2.0",
    ]
    boards = api.board(folder)
    assert (boards.looped[0].task, boards.notes) == (0.25, ())
    assert api.board(folder, scorer=old_scorer).looped == older.looped
    cli("audit", folder)
    cli("compare", folder, "--scorers", old_scorer, api.Run.open(folder).manifest.scorer)
    cli("report", folder, "--scorer", old_scorer, "-o", "site")
    with pytest.raises(api.InputError, match="already has another scenario called ball-0"):
        api.extend(
            folder,
            scenarios=[scenario(0).model_copy(update={"prompt": scenario(0).prompt + "!"})],
            hooks=hooks,
        )


def test_run_plans_every_family_at_each_level_and_sample(cli):
    flags = "-s", "map-pins", "-s", FAMILY, "--level", 1, "--level", 3, "--samples", 2, "--seed", 5
    assert cli("run", "-m", "openai/gpt-4o", *flags, "--dry-run", "--format", "json").json["episodes"] == 8
