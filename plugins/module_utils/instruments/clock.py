"""A clock that never steps, and a watch on the wall clock, by which tools such as wrk time themselves."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from pathlib import Path

from ..system import state
from .ticker import Ticker

INTERVAL = 0.5  # seconds
TRIES = 5


def wall_offset() -> float:
    """The wall clock less the monotonic one. NTP slews both alike, so only a step or a suspend moves this."""
    readings = [(time.monotonic(), time.time(), time.monotonic()) for _try in range(TRIES)]
    before, wall, after = min(readings, key=lambda it: it[2] - it[0])  # the one that was not preempted
    return wall - (before + after) / 2


@dataclass(frozen=True)
class SteadyClock:
    """The monotonic clock, set once to the wall clock's time."""

    offset: float = field(default_factory=wall_offset)

    @classmethod
    def of_run(cls, holder: str, folder: Path = Path(state.RUN_DIR)) -> SteadyClock:
        """The same clock for all of a run's calls until a reboot, so that what the control node knows of it holds."""
        file = folder / "clock.json"
        stored = state.load(file)
        if stored and stored["holder"] == holder:
            return cls(stored["offset"])
        clock = cls()
        state.save(file, {"holder": holder, "offset": clock.offset})
        return clock

    def now(self) -> float:
        return time.monotonic() + self.offset

    def sleep_until(self, moment: float) -> None:
        time.sleep(max(0.0, moment - self.now()))


class ClockWatch:
    """Looks at the wall clock twice a second until it is closed, and so also sees a step that is taken back."""

    def __init__(self) -> None:
        self._origin, self._step = wall_offset(), 0.0
        self._ticker = Ticker(INTERVAL, self._look)
        self._ticker.start()

    def _look(self) -> None:
        self._step = max(self._step, wall_offset() - self._origin, key=abs)

    def step(self) -> float:
        """Stop watching, and give the furthest that the wall clock has been set, in seconds; backwards is negative."""
        self.close()
        self._look()
        return round(self._step, 4) or 0.0

    def close(self) -> None:
        self._ticker.stop()
