import pytest

from agentloop import api
from tests.runner.drawers import Drawer, balls, config, hooks


async def only_the_tone_matters(ctx):
    await ctx.draw(await ctx.ask(f"Aim for {0.8 if ctx.params['tone'] == 'strict' else 0.7}."))


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    sweep = {"size": [32, 48, 64], "params": {"tone": ["kind", "strict"], "verbose": [False, True]}}
    ours = api.Workflow(code=only_the_tone_matters, sweep=sweep)
    settings = config(scenarios=balls(1), repeats=6, workflows={"ours": ours}, arms=["look", "ours"])
    return api.run(
        settings, out=tmp_path_factory.mktemp("swept"), preflight=False, hooks=hooks(Drawer())
    ).folder


def test_twelve_arms_fit_thirty_lines_that_name_the_one_setting_that_matters(cli, swept):
    said = cli("compare", swept).out
    assert len(said.splitlines()) <= 30 and "A run of this size can see a difference of about" in said
    assert said.count(" matters") == 1 and "params.tone matters: strict beat kind by" in said
    assert "ours_32_kind_true" in cli("compare", swept, "--detail").out


def test_an_effect_is_paired_by_episode_and_corrected_for_every_pair_of_values(cli, swept):
    effects = {each.setting: each for each in api.compare(swept).effects}
    assert list(effects) == ["size", "params.tone", "params.verbose"]
    tone, records = effects["params.tone"], api.episode_records(swept)
    kind, strict = (
        sum(r.task for r in records if r.params_tone == value) / 36 for value in ("kind", "strict")
    )
    assert dict(tone.scores) == pytest.approx({"kind": kind, "strict": strict})
    assert (tone.episodes, tone.mean) == (6, pytest.approx(strict - kind))
    assert tone.tasks_p_holm == pytest.approx(5 * tone.tasks_p)

    (shown,) = cli("compare", swept, "--by", "tone", "--format", "json").json["effects"]
    assert (shown["value"], shown["over"], shown["tasks_p_holm"]) == ("strict", "kind", tone.tasks_p_holm)
    assert "size, params.tone, params.verbose" in cli("compare", swept, "--by", "colour", status=2).err
