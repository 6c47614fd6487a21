import csv
import io
from dataclasses import asdict
from pathlib import Path

import pytest

from agentloop import api
from agentloop.report.records import to_csv
from tests.runner.drawers import balls, config, flow, hooks

SWEEP = """
arms = ["look", "ours"]
[workflows.ours]
views = ["grid"]
[workflows.ours.sweep]
"""


def arms_of(lines, start=SWEEP):
    Path("here").mkdir(exist_ok=True)
    Path("here/sweep.toml").write_text(start + lines)
    return api.RunConfig.from_file("here/sweep.toml").changed(models=["m"]).settings().workflows


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_combination_is_an_arm_with_the_fingerprint_that_it_would_have_if_written_out():
    arms = arms_of('size = [256, 512]\nhistory = ["latest", "full"]')
    assert list(arms) == ["look", "ours_256_latest", "ours_256_full", "ours_512_latest", "ours_512_full"]
    written = api.RunConfig(workflows={"same": {"views": ["grid"], "size": 512, "history": "full"}})
    assert arms["ours_512_full"].fingerprint == written.arm("same").fingerprint
    assert arms["ours_512_full"].swept.values == {"size": 512, "history": "full"}


def test_params_lists_and_files_beside_the_settings_can_be_swept():
    Path("here").mkdir()
    for name in ("Short", "long"):
        Path(f"here/{name}.jinja").write_text(f"{name} {{{{ params.tone }}}}")
    lines = 'inspect = ["Short.jinja", "long.jinja"]\nparams.tone = ["very strict", 0.5]\nviews = [[]]'
    arms = arms_of(lines, SWEEP.replace("views", "params.kept = 1\nviews"))
    assert list(arms)[1] == "ours_short_jinja_very_strict_none"
    assert arms["ours_long_jinja_0_5_none"].settings.params == {"kept": 1, "tone": 0.5}
    assert arms["ours_long_jinja_0_5_none"].sources["inspect"].startswith("long")


def test_values_that_are_long_or_could_hold_a_key_are_numbered():
    assert list(arms_of(f'system = ["{"a" * 50}", "b"]\nsize = [64]'))[1:] == ["ours_1_64", "ours_2_64"]
    agents = arms_of(
        'sweep.env.KEY = ["sk-one", "sk-two"]', 'arms = ["a"]\n[workflows.a]\ncommand = ["env"]\n'
    )
    assert list(agents) == ["a_key1", "a_key2"] and "sk-" not in repr(agents)


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("sise = [256]", "no setting `sise`"),
        ("size = 256", "give a list"),
        ("size = []", "give a list"),
        ("size = [256, 256]", "listed twice"),
        ("size = [256, 1]", "ours: sweep: size: "),
        ("size = [256]\n[workflows.ours_256]", "that name is taken"),
        (
            "\n".join(f"params.p{n} = {list(range(10))}" for n in range(9)),
            "1,000,000,000 arms, and the most is 64",
        ),
    ],
)
def test_a_bad_sweep_is_refused_with_its_file_and_cause(lines, said):
    with pytest.raises(api.InputError, match=r"sweep\.toml") as error:
        arms_of(lines)
    assert said in str(error.value)


def test_records_have_a_column_for_each_setting():
    ours = api.Workflow(code=flow, sweep={"params": {"mean": [0.6, 0.8]}, "turns": [2]})
    settings = config(scenarios=balls(1), workflows={"ours": ours}, arms=["look", "ours_0_6_2"])
    api.run(settings, out="run", preflight=False, hooks=hooks())
    api.extend("run", arms=["ours"], config=settings, preflight=False, hooks=hooks())

    records = api.episode_records("run")
    assert [asdict(each)["params_mean"] for each in records] == [None, 0.6, 0.8]
    assert all(isinstance(each, api.EpisodeRecord) for each in records)
    rows = list(csv.DictReader(io.StringIO(to_csv(api.TurnRecord, api.turn_records("run")))))
    assert (rows[-1]["arm"], rows[-1]["params_mean"], rows[-1]["sweep_turns"]) == ("ours_0_8_2", "0.8", "2")
