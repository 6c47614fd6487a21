import json
import random
import shutil

import pytest

from agentloop.api import Hooks, Run, Scorecard, audit, extend, score
from agentloop.records import sha256
from agentloop.scoring import rules
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.files import read_record, write_record
from agentloop.trace.summarise import summarise
from tests.provider import circle
from tests.runs import everything_in, only_log
from tests.stand_ins import Cast


@pytest.fixture(scope="module")
def original(tmp_path_factory, workers):
    """Two scorers, with superseded results, a judge's failures, and turns that were only measured."""
    cast = Cast(workers)
    folder = cast.run(tmp_path_factory.mktemp("audit") / "run").folder
    for cast.other.answer in (None, "no"):
        score(folder, judge="scripted/other", hooks=cast.hooks)
    score(folder, every_turn=True, hooks=cast.hooks)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


@pytest.fixture
def found(workers):
    return lambda folder, repeat=True: [
        (each.kind, folder / each.file)
        for each in audit(folder, repeat=repeat, hooks=Hooks(workers=workers)).findings
    ]


def rewrite_results(folder):
    """What a forger does last, so that every hash is right."""
    run = Run.open(folder)
    (key,) = run.manifest.episodes
    for store in run.scorers():
        store.results_path.write_bytes(b"")
        store.append_result(summarise(key, run.episode(key), store, ["look"]))


def forge_card(folder, change):
    path = next(Run.open(folder).scores().folder.rglob("turn-00.json"))
    write_record(path, change(read_record(Scorecard, path)))
    rewrite_results(folder)
    return path


def with_status(index, status):
    def change(card):
        items = list(card.items)
        items[index] = items[index].model_copy(update={"status": status})
        return card.model_copy(update={"items": tuple(items)})

    return change


def test_an_honest_run_passes_and_is_left_as_it_was(folder, cli):
    before = everything_in(folder)

    result = cli("audit", folder, "--format", "json").json

    assert (result["verdict"], result["findings"], result["unfinished"]) == ("pass", [], [])
    assert result["checked"] == {"files": len(before), "drawings": 3, "scorecards": 7, "rows": 4}
    assert everything_in(folder) == before


def test_one_edited_byte_in_any_file_names_that_file_alone(folder, found):
    chance = random.Random(5)
    for path, data in everything_in(folder).items():
        spaces = [at for at, byte in enumerate(data) if byte in b" \n"]
        anywhere, space = chance.randrange(len(data)), chance.choice(spaces or [0])
        edits = [(at, data[at] ^ 1 << chance.randrange(8)) for at in (anywhere, len(data) - 1)]
        for at, byte in [*edits, (space, ord("\t"))]:
            path.write_bytes(data[:at] + bytes([byte]) + data[at + 1 :])
            assert found(folder, repeat=False) == [("altered", path)], at
        path.write_bytes(data + b" ")
        assert found(folder, repeat=False) == [("altered", path)]
        path.write_bytes(data)


def test_any_lost_file_is_named(folder, found):
    for path, data in everything_in(folder).items():
        if path.name != "failures.jsonl":  # no score rests on it
            path.unlink()
            assert found(folder, repeat=False) == [("lost", path)]
            path.write_bytes(data)


def test_the_command_names_every_file_at_fault_and_exits_with_1(folder, cli):
    episode = only_log(folder).folder
    (episode / "turn-00.svg").write_text(circle(1))
    (episode / "look/turn-01.png").unlink()

    out = cli("audit", folder, "--quick", status=1).out

    name = episode.relative_to(folder)
    assert f"altered: {name}/turn-00.svg" in out and f"lost: {name}/look/turn-01.png" in out
    assert "is not a run" in cli("audit", episode, status=2).err


@pytest.mark.parametrize(
    "change",
    [with_status(0, "fail"), with_status(1, "pass"), lambda card: card.model_copy(update={"task": 1.0})],
    ids=["geometry", "judged", "arithmetic"],
)
def test_a_forged_scorecard_with_right_hashes_does_not_follow(folder, found, change):
    path = forge_card(folder, change)

    assert found(folder, repeat=False) == []
    assert found(folder) == [("differs", path)]


def test_a_forged_result_with_a_right_seal_does_not_follow(folder, found):
    store = Run.open(folder).scores()
    (result,) = store.results().values()
    first = result.first.model_copy(update={"score": result.first.score.model_copy(update={"task": 1.0})})
    store.append_result(result.model_copy(update={"first": first}))

    assert found(folder, repeat=False) == [("differs", store.results_path)]


@pytest.mark.parametrize("name", ["turn-00.svg", "turn-00.png"])
def test_a_swapped_drawing_with_right_hashes_does_not_follow(folder, found, name):
    log = only_log(folder)
    path, other = log.folder / name, (log.folder / "look" / name.replace("00", "01")).read_bytes()
    old, new = (f'"sha256":"{sha256(data)}"' for data in (path.read_bytes(), other))
    log.path.write_text(log.path.read_text().replace(old, new))
    path.write_bytes(other)
    rewrite_results(folder)

    assert ("differs", path) in found(folder)


def test_an_interrupted_run_passes_and_says_what_is_unfinished(tmp_path, workers, monkeypatch):
    cast, append = Cast(workers), EpisodeLog.append
    folder = cast.run(tmp_path / "run", turns=1).folder

    def die_while_writing(log, event):
        if event.arm == "blind" and event.type == "drawing":
            with log.path.open("ab") as file:
                file.write(event.model_dump_json().encode()[:40])
            raise KeyError
        append(log, event)

    monkeypatch.setattr(EpisodeLog, "append", die_while_writing)
    with pytest.raises(KeyError):
        extend(folder, arms=["blind"], repeats=2, preflight=False, hooks=cast.hooks)
    result = audit(folder, hooks=cast.hooks)

    assert (result.verdict, result.findings) == ("pass", ())
    assert any("1 episode: blind not finished" in line for line in result.unfinished)
    assert len(result.unfinished) == 2


def test_an_unscored_run_passes_and_says_so(tmp_path, workers):
    cast = Cast(workers)
    cast.judge.answer = None

    result = audit(cast.run(tmp_path / "run", turns=0).folder, hooks=cast.hooks)

    assert result.verdict == "pass" and "unusable reply" in result.unfinished[0]


def test_another_version_is_reported_as_such(folder, workers, monkeypatch):
    monkeypatch.setattr(rules, "VERSION", "next")
    monkeypatch.setattr("agentloop.runner.plan.__version__", "99.0")
    agreeing = audit(folder, hooks=Hooks(workers=workers))
    forge_card(folder, with_status(0, "fail"))  # as an older check might have left it
    disagreeing = audit(folder, hooks=Hooks(workers=workers))

    assert agreeing.verdict == "pass" and "is 99.0 here" in json.dumps(agreeing.versions)
    assert disagreeing.verdict == "inconclusive"
    assert [each.kind for each in disagreeing.findings] == ["not-repeated"]


def test_it_reports_each_episode_and_keeps_more_workers_busy_than_there_are_episodes(folder, workers):
    class Counting:
        busy = most = 0

        async def run(self, job, *arguments):
            self.busy += 1
            self.most = max(self.most, self.busy)
            try:
                return await workers.run(job, *arguments)
            finally:
                self.busy -= 1

    heard, counting = [], Counting()
    assert audit(folder, hooks=Hooks(heard.append, workers=counting)).verdict == "pass"
    episodes = len(Run.open(folder).manifest.episodes)
    assert [(each.finished, each.total) for each in heard] == [(n, episodes) for n in range(episodes + 1)]
    assert counting.most > episodes
