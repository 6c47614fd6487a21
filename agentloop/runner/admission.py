"""Under a cap, starts an episode only if that leaves enough money for those before it.

Only the finished stretch of the order counts, so an early episode must never be cut off by a later one's
spending. As the money runs out, fewer run at once, and the last one runs alone.
"""

import asyncio
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from agentloop.boards.stats import ROUNDING
from agentloop.runner.budget import Ledger, Tab
from agentloop.trace.manifest import EpisodeKey

_REASONING = 4
"""A first episode is expected to cost this many times its estimate, which leaves out reasoning."""
_SURPRISE = 64
"""After n episodes, the next is feared to cost 1 + this / n times the dearest of them."""


class Forecast(NamedTuple):
    """Dollars for one episode, with its judging."""

    likely: float
    most: float


@dataclass
class _Account:
    """One model's episodes."""

    forecast: Forecast
    waiting: deque[EpisodeKey]
    started: int = 0
    running: dict[int, Tab] = field(default_factory=dict)
    """By how many were started before each."""
    dearest: float = 0.0
    reservation: float = 0.0
    """An episode's last call must still be able to reserve this."""
    least_needed: float | None = None
    """By any that was finished whole."""

    def cost_of(self, count: int) -> float:
        """Of this many more at once. Cheap ones finish first, so only those before a running one reassure."""
        seen = min(self.running, default=self.started)
        if not count:
            return 0.0
        if not seen or not self.dearest:
            return (
                min(self.forecast.most, _REASONING * self.forecast.likely) + (count - 1) * self.forecast.most
            )
        dearest = max([self.dearest, *(tab.spent for tab in self.running.values())])
        return count * max(dearest, min(self.forecast.most, dearest * (1 + _SURPRISE / seen)))

    def to_come(self, more: int) -> float:
        each = self.cost_of(len(self.running) + more) / max(1, len(self.running) + more)
        return more * each + sum(max(0.0, each - tab.spent) for tab in self.running.values())


class Admission:
    def __init__(
        self, ledger: Ledger, pending: Sequence[EpisodeKey], forecasts: Mapping[str, Forecast]
    ) -> None:
        self._ledger = ledger
        models = dict.fromkeys(key.model for key in pending)
        self._accounts = {
            model: _Account(
                forecasts.get(model, Forecast(0, 0)), deque(key for key in pending if key.model == model)
            )
            for model in models
        }
        self._changed = asyncio.Event()
        self._out_of_money = False

    @property
    def not_started(self) -> int:
        return sum(len(account.waiting) for account in self._accounts.values())

    async def next(self, model: str) -> tuple[EpisodeKey, Tab] | None:
        """This model's next episode, once there is money for it. None if there never will be."""
        account = self._accounts.get(model)
        while account and account.waiting:
            if not account.forecast.most or (not self._out_of_money and self._may_start(account)):
                account.running[account.started] = tab = Tab()
                account.started += 1
                self._changed.set()
                return account.waiting.popleft(), tab
            if self._out_of_money:
                break
            self._changed.clear()
            await self._changed.wait()
        return None

    def _may_start(self, own: _Account) -> bool:
        paid = [each for each in self._accounts.values() if each.forecast.most]
        # Money is kept for the models that are behind, so that all cover the same scenarios.
        behind = (max(0, min(len(each.waiting), own.started - each.started + (each is own))) for each in paid)
        needed = sum(map(_Account.to_come, paid, behind)) + max(each.reservation for each in paid)
        if needed <= self._ledger.left:
            return True
        if any(each.running for each in paid) or own.started > min(e.started for e in paid if e.waiting):
            return False
        # Nothing is running, so waiting frees no money. It starts if it has a chance: to stop at the usual
        # cost would end runs after a dear episode more often than after a cheap one, which is a bias too.
        if (own.least_needed or 0.0) <= self._ledger.left + ROUNDING:
            return True
        self._out_of_money = True
        self._changed.set()
        return False

    def finished(self, key: EpisodeKey, tab: Tab, *, whole: bool, ran_dry: bool) -> None:
        account = self._accounts[key.model]
        account.running = {place: each for place, each in account.running.items() if each is not tab}
        account.reservation = max(account.reservation, tab.needed - tab.spent)
        if whole and tab.spent:
            account.dearest = max(account.dearest, tab.spent)
            account.least_needed = min(account.least_needed or tab.needed, tab.needed)
        self._out_of_money |= ran_dry and tab.spent > 0
        self._changed.set()
