"""Take a reading at a steady pace, from a thread of its own."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable


class Ticker:
    """Calls `tick` every `interval` seconds from `start` to `stop`, after `first`. `cpu_seconds` is the cost."""

    def __init__(self, interval: float, tick: Callable[[], None], first: Callable[[], None] = lambda: None) -> None:
        self._interval, self._tick, self._first = interval, tick, first
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.cpu_seconds = 0.0

    def _run(self) -> None:
        origin = time.monotonic()
        self._first()
        while not self._stopped.wait(self._interval - (time.monotonic() - origin) % self._interval):
            self._tick()
        self.cpu_seconds = time.thread_time()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()
