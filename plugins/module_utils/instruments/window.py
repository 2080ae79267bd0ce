"""The measured window, and the instruments that record it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, cast

from ..system.probe import Probe
from .clock import SteadyClock
from .drive_watch import DriveWatch
from .model import InstrumentOptions, WindowRecord
from .perf import Perf
from .sensors import Sensors
from .stacks import Stacks
from .telemetry import Telemetry
from .threads import Threads


class Instrument(Protocol):
    """Made ahead of the window, so that it starts and stops quickly. What it cannot read has a reason."""

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def result(self) -> object:
        """Give the record, which `WindowRecord` holds under the instrument's name."""

    def close(self) -> None:
        """End whatever it runs, started or not."""


INSTRUMENTS: dict[str, Callable[[Any, Path], Instrument]] = {
    "telemetry": Telemetry,
    "threads": Threads,
    "sensors": Sensors,
    "perf": Perf,  # these come last, since they visit every CPU to start and to stop
    "stacks": Stacks,
}


class Window:
    def __init__(self, options: InstrumentOptions, folder: Path) -> None:
        self._drives = DriveWatch(Probe())
        self._instruments = {it: make(options.get(it), folder) for it, make in INSTRUMENTS.items() if it in options}

    def record(self, wait: Callable[[], None], clock: SteadyClock) -> WindowRecord:
        """Record for as long as `wait` takes."""
        started = clock.now()
        for instrument in self._instruments.values():
            instrument.start()
        wait()
        seconds = clock.now() - started
        for instrument in self._instruments.values():
            instrument.stop()
        records = {name: instrument.result() for name, instrument in self._instruments.items()}
        return {"started": started, "seconds": seconds, "losses": self._drives.losses(), **cast(WindowRecord, records)}

    def close(self) -> None:
        for instrument in self._instruments.values():
            instrument.close()
