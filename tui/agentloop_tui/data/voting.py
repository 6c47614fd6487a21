"""The pairs that a rater votes on, in a random order and on random sides."""

import random
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from agentloop.errors import InputError
from agentloop.reading.episode import Turn
from agentloop.scenario.schema import Scenario
from agentloop.trace.events import Arm, DrawingEvent
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.raters import rater_id
from agentloop.trace.run import Run
from agentloop.trace.votes import (
    Choice,
    PairKey,
    Side,
    Vote,
    append_vote,
    arms_to_compare,
    drawing_pair,
    read_votes,
)
from agentloop_tui.data.pictures import Film, film_of
from agentloop_tui.data.question_queue import QuestionQueue

_BATCH = 20
"""All raters get the same batches, each in an order of their own, so those who stop early still overlap."""


@dataclass(frozen=True)
class Ballot:
    key: PairKey
    episode: EpisodeKey
    scenario: Scenario
    sides: tuple[Side, ...]
    films: tuple[Film, ...]
    """Both from left to right."""


class Voting(QuestionQueue[Ballot, Choice]):
    def __init__(self, run: Run, rater: str) -> None:
        self.rater, self._run = rater, run
        self._seed = f"{run.manifest.created.isoformat()} {rater_id(rater)}"
        self.damaged = 0
        """The pairs that were left out because their files cannot be read."""
        self._waiting = self._in_order()
        own = (vote for vote in read_votes(run.folder) if rater_id(vote.rater) == rater_id(rater))
        voted: set[Hashable] = {vote.key for vote in own}
        super().__init__(self._ballots(set(voted)), voted)

    @property
    def most_left(self) -> int:
        """Some of these may turn out to be identical, or the same as an earlier pair."""
        return len(self._waiting) + len(self._put_back) + (self.question is not None)

    def write(self, question: Ballot, answer: Choice | None) -> None:
        left, right = question.sides
        vote = Vote(rater=self.rater, episode=question.episode, left=left, right=right, choice=answer)
        append_vote(self._run.folder, vote)

    def _in_order(self) -> list[tuple[EpisodeKey, Arm, Arm | None]]:
        """The next one is last."""
        manifest, own = self._run.manifest, random.Random(self._seed)
        pairs = [(key, *arms) for arms in arms_to_compare(manifest) for key in manifest.episodes]
        random.Random(manifest.created.isoformat()).shuffle(pairs)
        batches = (pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH))
        return [pair for batch in batches for pair in own.sample(batch, len(batch))][::-1]

    def _ballots(self, asked: set[Hashable]) -> Iterator[Ballot]:
        run = self._run
        while self._waiting:
            episode, arm, over = self._waiting.pop()
            try:
                pair = drawing_pair(episode, run.episode(episode), arm, over)
                if pair is None or pair.key is None or pair.key in asked:
                    continue
                chance = random.Random(f"{self._seed} {sorted(pair.key.pixels)}")
                drawings = chance.sample([pair.drawing, pair.other], 2)
                folder, scenario = run.episode_folder(episode), run.scenario(episode.scenario)
                films = tuple(film_of(Turn(folder, each.turn, (each,))) for each in drawings)
            except InputError:  # one damaged episode should not end the voting
                self.damaged += 1
                continue
            asked.add(pair.key)
            yield Ballot(pair.key, episode, scenario, tuple(map(_side, drawings)), films)


def _side(drawing: DrawingEvent) -> Side:
    assert drawing.pixels
    return Side(arm=drawing.arm, turn=drawing.turn, pixels=drawing.pixels)
