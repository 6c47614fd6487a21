"""The table of raters' votes."""

from collections.abc import Sequence

from agentloop.boards.figures import percent
from agentloop.compare.votes import Rate, Votes
from agentloop.plaintext import counted, listed
from agentloop.tables.sheet import Lines, Sheet


def vote_sheets(votes: Sequence[Votes]) -> list[Sheet]:
    several_runs = len({each.run for each in votes}) > 1
    return [sheet for each in votes for sheet in _sheet(each, several_runs)]


def _sheet(votes: Votes, several_runs: bool) -> list[Sheet]:
    lines = Lines(votes.win_rates)
    title = "Blind votes on unseen tasks" if votes.unseen else "Blind votes"
    title += f" in {votes.run}" if several_runs else ""
    agreements = {
        "Raters agree with each other": votes.between_raters,
        "The judge's preference agrees with the votes": votes.with_judge,
        "The task score agrees with the votes": votes.with_task,
    }
    sentences = [_sentence(subject, rate) for subject, rate in agreements.items() if rate]
    return lines.sheet(
        title,
        f"{counted(votes.votes, 'vote')} by {listed(votes.raters, 4)}; alike pairs share a vote",
        lines.key("model", lambda each: each.model),
        lines.key("pair", lambda each: each.contrast),
        lines.always("win rate", lambda each: percent(each.rate.value)),
        lines.always("win rate CI", lambda each: _interval(each.rate)),
        lines.always("won-tied-lost", lambda each: f"{each.wins}-{each.ties}-{each.losses}"),
        lines.always("episodes", lambda each: each.rate.episodes),
        lines.telling("identical", lambda each: each.identical),
        lines.telling("one unrenderable", lambda each: each.unrenderable),
        notes=[" ".join(sentences)] if sentences else [],
    )


def _sentence(subject: str, rate: Rate) -> str:
    episodes = counted(rate.episodes, "episode")
    return f"{subject} {percent(rate.value)} of the time ({_interval(rate)}, {episodes})."


def _interval(rate: Rate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}"
