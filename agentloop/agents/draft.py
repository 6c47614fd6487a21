"""An agent's events wait in a log of their own until its arm has ended.

An agent cannot be resumed half way, and an episode's log only grows. So an attempt that is interrupted must
never have reached that log.
"""

from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import Arm


class Draft(EpisodeLog):
    def __init__(self, episode: EpisodeLog, arm: Arm) -> None:
        super().__init__(episode.folder, f"{arm}/draft.jsonl")
        self._episode = episode
        self.logged[:0] = self.events[:0] = [event for event in episode.events if event.arm is None]

    def publish(self) -> None:
        """Safe to repeat, if it is itself interrupted."""
        for event in self.logged:
            if event not in self._episode.logged:
                self._episode.append(event)
        self.path.unlink()
