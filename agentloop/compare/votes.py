"""What the raters' blind votes say: which drawing wins, and how far the raters and the scores agree."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from statistics import NormalDist, fmean

from agentloop.boards.row_data import Reader, reader
from agentloop.boards.scored_run import ScoredRun
from agentloop.boards.stats import CONFIDENCE, settled
from agentloop.records import Record
from agentloop.trace.events import FIRST, Arm
from agentloop.trace.manifest import EpisodeKey
from agentloop.trace.raters import rater_id
from agentloop.trace.scorecard import Weights
from agentloop.trace.votes import DrawingPair, PairKey, Vote, arms_to_compare, drawing_pair, read_votes

_Cast = Mapping[PairKey, Sequence[Vote]]


class Rate(Record):
    """A mean over episodes, from 0 to 1. More votes on the same episode do not narrow its interval."""

    value: float
    low: float
    high: float
    """Wilson's 95% interval. It holds for these raters and these tasks."""
    episodes: int


class WinRate(Record):
    """An arm's final drawings against the first shots, or against another arm's."""

    model: str
    run: str
    unseen: bool
    contrast: str
    arm: Arm
    over: Arm | None
    rate: Rate
    """A tie counts as half a win."""
    wins: int
    ties: int
    losses: int
    """In votes."""
    identical: int
    unrenderable: int
    """The episodes that no rater is shown, and that `rate` leaves out."""


class Votes(Record):
    """Those on one run. The three agreements leave out votes for a tie."""

    run: str
    unseen: bool
    raters: tuple[str, ...]
    votes: int
    win_rates: tuple[WinRate, ...]
    between_raters: Rate | None
    """How often two raters chose the same winner."""
    with_judge: Rate | None
    """How often the winner has the higher `preference`, which the judge rates. Equal scores count half."""
    with_task: Rate | None
    """The same for `task`."""


def votes_of(sources: Iterable[ScoredRun]) -> tuple[Votes, ...]:
    """Nothing for a run that nobody has voted on."""
    found = (_votes(part, read_votes(source.run.folder)) for source in sources for part in source.parts)
    return tuple(each for each in found if each)


def _votes(source: ScoredRun, votes: Sequence[Vote]) -> Votes | None:
    cast: defaultdict[PairKey, list[Vote]] = defaultdict(list)
    for vote in votes:
        cast[vote.key].append(vote)
    groups = _pairs_by_contrast(source) if votes else {}
    voted = _voted((pair for pairs in groups.values() for pair in pairs), cast)
    if not voted:
        return None
    counted = [vote for _, own in voted for vote in own]

    def agreement_with(read: Reader) -> Rate | None:
        return _rate(voted, lambda pair, own: _agreement(source, read, pair, own))

    return Votes(
        run=source.name,
        unseen=bool(source.unseen),
        raters=tuple(sorted({rater_id(vote.rater): vote.rater for vote in counted}.values())),
        votes=len(counted),
        win_rates=tuple(filter(None, (_win_rate(source, pairs, cast) for pairs in groups.values()))),
        between_raters=_rate(voted, lambda _, own: _between_raters(own)),
        with_judge=agreement_with(reader("preference", Weights())),
        with_task=agreement_with(reader("task", Weights())),
    )


def _pairs_by_contrast(source: ScoredRun) -> dict[object, list[DrawingPair]]:
    contrasts = arms_to_compare(source.manifest)
    groups: dict[object, list[DrawingPair]] = {
        (model, *contrast): [] for model in source.planned for contrast in contrasts
    }
    for key in (key for keys in source.planned.values() for key in keys):
        log = source.run.episode(key)
        for arm, over in contrasts:
            if pair := drawing_pair(key, log, arm, over):
                groups[key.model, arm, over].append(pair)
    return groups


def _voted(pairs: Iterable[DrawingPair], cast: _Cast) -> list[tuple[DrawingPair, Sequence[Vote]]]:
    """Two pictures come once, however many episodes drew them, so that no vote counts twice."""
    distinct = {pair.key: pair for pair in pairs}
    return [(pair, cast[key]) for key, pair in distinct.items() if key and key in cast]


def _win_rate(source: ScoredRun, pairs: Sequence[DrawingPair], cast: _Cast) -> WinRate | None:
    voted = _voted(pairs, cast)
    if (rate := _rate(voted, _wins)) is None:
        return None
    outcomes, first = [won for pair, own in voted for won in _wins(pair, own)], pairs[0]
    return WinRate(
        model=first.episode.model,
        run=source.name,
        unseen=bool(source.unseen),
        contrast=f"{first.arm}-{first.over or FIRST}",
        arm=first.arm,
        over=first.over,
        rate=rate,
        wins=outcomes.count(1),
        ties=outcomes.count(0.5),
        losses=outcomes.count(0),
        identical=sum(pair.rendered and pair.key is None for pair in pairs),
        unrenderable=sum(not pair.rendered for pair in pairs),
    )


def _wins(pair: DrawingPair, votes: Sequence[Vote]) -> list[float]:
    return [float(vote.winner == pair.drawing.pixels) if vote.winner else 0.5 for vote in votes]


def _between_raters(votes: Sequence[Vote]) -> list[float]:
    winners = [vote.winner for vote in votes if vote.winner]
    return [float(one == other) for one, other in combinations(winners, 2)]


def _agreement(source: ScoredRun, read: Reader, pair: DrawingPair, votes: Sequence[Vote]) -> list[float]:
    result = source.results.get(pair.episode)
    scores = (result.score(arm) if result else None for arm in (pair.arm, pair.over))
    own, other = (read(score) if score else None for score in scores)
    if own is None or other is None:
        return []
    lead = settled(own - other)
    return [float((lead > 0) == won) if lead else 0.5 for won in _wins(pair, votes) if won != 0.5]


def _rate(
    voted: Iterable[tuple[DrawingPair, Sequence[Vote]]],
    values: Callable[[DrawingPair, Sequence[Vote]], list[float]],
) -> Rate | None:
    """An episode's mean varies no more than one yes or no would, so the interval errs on the wide side."""
    episodes: defaultdict[EpisodeKey, list[float]] = defaultdict(list)
    for pair, votes in voted:
        episodes[pair.episode] += values(pair, votes)
    if not (means := [fmean(each) for each in episodes.values() if each]):
        return None
    count, share, z = len(means), fmean(means), NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (count * share + z**2 / 2) / (count + z**2)
    reach = z * math.sqrt(count * share * (1 - share) + z**2 / 4) / (count + z**2)
    low, high = settled(centre - reach), 1 - settled(1 - centre - reach)
    return Rate(value=share, low=low, high=high, episodes=count)
