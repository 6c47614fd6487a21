"""The render-look-revise loop as an environment, with Gymnasium's `reset` and `step`."""

import asyncio
import copy
import operator
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, get_args

from agentloop.blocking import wait_for
from agentloop.errors import InputError
from agentloop.loop.drawing import Drawing
from agentloop.loop.workflows import chat
from agentloop.models.protocol import Message
from agentloop.models.wire import wire_message
from agentloop.plaintext import encodable
from agentloop.records import validated
from agentloop.render.rendering import Renderer, RenderOptions
from agentloop.render.requirements import compiler_identity, needs_browser, options_for, require_browser
from agentloop.scenario.generated.suite import SEEDS
from agentloop.scenario.library import Selector
from agentloop.scenario.schema import Scenario
from agentloop.trace.scorecard import Scorecard
from agentloop.training.grading import Grade, grade, says_it_is_done
from agentloop.training.pool import Pool, shared_pool
from agentloop.training.tasks import Tasks
from agentloop.workers.local import Workers

Reward = Literal["change", "final", "shaped"]


@dataclass(frozen=True)
class Observation:
    """What the `chat` workflow would send next. It holds no score, reason or measurement."""

    conversation: tuple[Message, ...]
    """From the task on. Once the model has said that it is done, that is the last message."""

    @property
    def text(self) -> str:
        """Of the newest message to the model, or empty if there is none to send."""
        return self.conversation[-1].text if self.conversation[-1].role == "user" else ""

    @property
    def pictures(self) -> tuple[bytes, ...]:
        """PNG files."""
        return self.conversation[-1].pictures

    def messages(self) -> list[dict[str, Any]]:
        """The whole conversation, in the form of OpenAI's chat API."""
        return list(map(wire_message, self.conversation))


class Info(TypedDict):
    """For the trainer, and never for the model."""

    scenario: str
    """The task's id."""
    score: float | None
    """From 0 to 1, of the last drawing that rendered. None if measuring failed: the episode ends, worth 0."""
    shaped: float | None
    """The same, with a little credit for coming closer from any distance."""
    source: str | None
    """That drawing."""
    card: Scorecard | None
    """Of the latest drawing, rendered or not: each item's credit, reason and measurement."""


Step = tuple[Observation, float, bool, bool, Info]
"""The observation, the reward, `terminated`, `truncated` and `info`."""


@dataclass(frozen=True)
class _Episode:
    scenario: Scenario
    options: RenderOptions
    conversation: tuple[Message, ...]
    grades: tuple[Grade, ...] = ()

    @property
    def info(self) -> Info:
        standing = next((each for each in reversed(self.grades) if each.rendering.png), None)
        return Info(
            scenario=self.scenario.id,
            score=standing.card.task if standing else 0.0,
            shaped=standing.shaped if standing else 0.0,
            source=standing.rendering.source if standing else None,
            card=self.grades[-1].card if self.grades else None,
        )


class Env:
    """One episode at a time: a first drawing, and up to `turns` revisions. `fork` gives another.

    An episode is `terminated` when a reply says that the work is done, and `truncated` when its turns are
    used up. Its rewards add up to its last `info["score"]`: "change" pays each step its gain, and "final"
    pays all at the end. With "shaped" they add up to `info["shaped"]`.
    """

    def __init__(
        self,
        scenarios: Selector | Sequence[Selector] = "unseen",
        *,
        turns: int = 3,
        split: str | None = None,
        levels: Sequence[int] = (1,),
        reward: Reward = "change",
        size: int = 512,
        renderer: Renderer = "resvg",
        workers: Workers | None = None,
    ) -> None:
        if reward not in get_args(Reward):
            raise InputError(f'"{reward}" is not a reward; choose from {", ".join(get_args(Reward))}')
        if turns < 0:
            raise InputError(f"turns must be 0 or more, not {turns}")
        selectors = [scenarios] if isinstance(scenarios, str | Path | Scenario) else scenarios
        self._tasks = Tasks(selectors, levels, split)
        self._options = validated(RenderOptions, {"size": size, "renderer": renderer}, "settings")
        self._turns, self._reward, self._given_workers = turns, reward, workers
        self._seeds = random.Random()
        self._pool: Pool | None = None if workers else shared_pool()
        self._episode: _Episode | None = None

    def fork(self) -> Self:
        """Another on the same tasks, at the same point of the same episode. From here each goes its way."""
        twin = copy.copy(self)
        twin._seeds, twin._pool = random.Random(self._seeds.random()), self._pool
        return twin

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Selector] | None = None
    ) -> tuple[Observation, Info]:
        """The same seed gives the same task. `options={"scenario": id}` names one instead."""
        if unknown := set(options or ()) - {"scenario"}:
            raise InputError(f'"{unknown.pop()}" is not an option of `reset`; there is only "scenario"')
        if seed is None:
            seed = self._seeds.randrange(SEEDS)
        else:
            self._seeds.seed(seed := operator.index(seed))
        scenario = self._tasks.named(options["scenario"]) if options else self._tasks.at(seed)
        compiler_identity([scenario.written_in])
        if needs_browser(self._options, [scenario]):
            require_browser()
        task = Message("user", scenario.request_text, scenario.pictures_at(self._options.size))
        self._episode = episode = _Episode(scenario, options_for(scenario, self._options), (task,))
        return Observation(episode.conversation), episode.info

    async def areset(
        self, *, seed: int | None = None, options: Mapping[str, Selector] | None = None
    ) -> tuple[Observation, Info]:
        return await asyncio.to_thread(self.reset, seed=seed, options=options)

    def step(self, reply: str) -> Step:
        """Takes the model's whole reply, whatever is in it."""
        return wait_for(self.astep(reply))

    async def astep(self, reply: str) -> Step:
        if not isinstance(reply, str):
            raise TypeError(f"`step` takes the text of a reply, not a {type(reply).__name__}")
        if (before := self._episode) is None:
            raise InputError("no episode is under way; call `reset` first")
        after, done = await self._after(before, encodable(reply))
        if self._episode is not before:
            raise InputError("an Env holds one episode at a time; `fork` one for each that runs at once")
        info = after.info
        truncated = not done and (len(after.grades) > self._turns or info["score"] is None)
        self._episode = None if done or truncated else after
        return Observation(after.conversation), self._paid(before.info, info), done, truncated, info

    async def _after(self, episode: _Episode, reply: str) -> tuple[_Episode, bool]:
        """The episode with this reply in it, and whether the model is done."""
        workers, options = self._workers(), episode.options
        renderings = [each.rendering for each in episode.grades]
        said = (*episode.conversation, Message("assistant", reply))
        if renderings and renderings[-1].png and await says_it_is_done(workers, reply, options):
            return replace(episode, conversation=said), True
        previous = next((each.source for each in reversed(renderings) if each.source), None)
        latest = await grade(workers, reply, episode.scenario, options, previous)
        shown = _shown(Drawing(len(renderings), latest.rendering), options)
        return replace(episode, conversation=(*said, shown), grades=(*episode.grades, latest)), False

    def _paid(self, before: Info, after: Info) -> float:
        if self._reward == "final":
            return 0.0 if self._episode else after["score"] or 0.0
        key: Literal["score", "shaped"] = "shaped" if self._reward == "shaped" else "score"
        return (after[key] or 0.0) - (before[key] or 0.0)

    def _workers(self) -> Workers:
        if self._given_workers:
            return self._given_workers
        self._pool = shared_pool()
        return self._pool.workers

    def close(self) -> None:
        """The worker processes end with the last environment that uses them."""
        self._pool = self._episode = None

    def __getstate__(self) -> dict[str, object]:
        """Another process has workers of its own."""
        return vars(self) | {"_pool": None}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _shown(drawing: Drawing, options: RenderOptions) -> Message:
    report = drawing.report + (" The attached picture shows how." if drawing.png else "")
    text = options.language.worded(chat.PROMPT).format(report=report)
    return Message("user", text, (drawing.png,) if drawing.png else ())
