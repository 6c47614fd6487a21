"""Carries a cancellation from the event loop to the thread that computes."""

import threading
from concurrent.futures import CancelledError


class Stop(threading.Event):
    def check(self) -> None:
        if self.is_set():
            raise CancelledError
