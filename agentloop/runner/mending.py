"""Lets a workflow that failed be mended and resumed, without mixing the results of two versions."""

import asyncio
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from agentloop.errors import InputError
from agentloop.models.protocol import CallError, Model, Reply, Request
from agentloop.models.spec import ModelSpec, as_spec, find_spec
from agentloop.runner.episode import EpisodeRunner, for_arm
from agentloop.runner.workflows import UNDER_ANOTHER_NAME, Loaded
from agentloop.trace.arms import ArmSpec
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.manifest import EpisodeKey, Settings
from agentloop.trace.run import Run
from agentloop.workers.local import Workers

_AT_ONCE = 16


class _NoModel:
    async def complete(self, request: Request) -> Reply:
        raise CallError("code", "the log holds no such call")


async def check_mends(run: Run, settings: Settings, workflows: Loaded, workers: Workers) -> None:
    """Changed code must repeat every episode that the old code finished. This calls no model."""
    stored = {arm.name: arm.fingerprint for arm in run.manifest.settings.arm_specs}
    mended = [arm for arm in settings.arm_specs if stored.get(arm.name) not in (None, arm.fingerprint)]
    if not mended:
        return

    def find_model(model: str | ModelSpec) -> tuple[str, Model]:
        return (find_spec(model, settings.askable) or as_spec(model)).title, _NoModel()

    with workflows.running(run):
        drawers = {spec.title: _NoModel() for spec in settings.models}
        scores, places = run.scores(run.manifest.scorer), asyncio.Semaphore(_AT_ONCE)
        runner = EpisodeRunner(run, scores, workers, drawers, None, False, workflows, find_model)

        async def repeats(arm: ArmSpec, key: EpisodeKey) -> bool:
            async with places:
                return await _repeats(runner, arm, key)

        for arm in mended:
            ended = [key for key in run.manifest.episodes if run.episode(key).ending(arm.name)]
            same = await asyncio.gather(*(repeats(arm, key) for key in ended))
            if not all(same):
                raise InputError(
                    f'the changed workflow "{arm.name}" does not repeat {same.count(False)} of the episodes '
                    f"that it had finished, such as {ended[same.index(False)].folder}, so their scores would "
                    f"not be its own; mend only the fault, or {UNDER_ANOTHER_NAME}"
                )


async def _repeats(runner: EpisodeRunner, arm: ArmSpec, key: EpisodeKey) -> bool:
    from agentloop.loop.arms import repeats_its_log  # langgraph takes a second to load

    with TemporaryDirectory(prefix="agentloop-") as scratch:
        copy = shutil.copytree(runner.run.episode_folder(key), Path(scratch, "episode"))
        recorder = for_arm(runner.recorder(key, EpisodeLog(copy)), arm)
        return await repeats_its_log(recorder, runner.workflows.code[arm.name])
