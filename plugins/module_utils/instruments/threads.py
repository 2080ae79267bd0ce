"""Sample where threads spend their time: running, or waiting, and on what."""

from __future__ import annotations

import os
import re
from collections import Counter
from pathlib import Path

from ..system.probe import Probe
from . import tasks
from .model import ThreadRow, ThreadsOptions, ThreadsRecord
from .ticker import Ticker

INTERVAL = 0.23  # seconds; out of step with the timers of the programs watched
ROWS = 40
INSTRUMENTS = ("perf", "cat", "timeout")


class Threads:
    """Watches the load, the units that start with the option `unit`, and the kernel threads that are at work."""

    def __init__(self, options: ThreadsOptions, folder: Path) -> None:
        self._unit, self._probe = options["unit"], Probe()
        self._seen: Counter[tuple[str, str, str | None]] = Counter()
        self._readings = 0
        self._ticker = Ticker(INTERVAL, self._tick)

    def _tick(self) -> None:
        found = tasks.read_tasks(self._probe)
        watched = tasks.ours(self._probe, found, os.getpid(), self._unit) - {os.getpid()}
        for pid, process in found.items():
            if (pid in watched and process.name not in INSTRUMENTS) or (process.kernel and process.state in "RD"):
                for thread in self._probe.names(f"/proc/{pid}/task"):
                    self._count(f"/proc/{pid}/task/{thread}")
        self._readings += 1

    def _count(self, folder: str) -> None:
        task = tasks.parse_task(self._probe.read(f"{folder}/stat"))
        if task:
            channel = None if task.state == "R" else self._probe.read(f"{folder}/wchan")
            self._seen[re.sub(r"\d+", "N", task.name), task.state, None if channel == "0" else channel] += 1

    def start(self) -> None:
        self._ticker.start()

    def stop(self) -> None:
        self._ticker.stop()

    def result(self) -> ThreadsRecord:
        rows: list[ThreadRow] = [
            {"name": name, "state": state, "wait_channel": channel, "threads": round(count / self._readings, 2)}
            for (name, state, channel), count in self._seen.most_common(ROWS)
        ]
        return {"rows": rows, "readings": self._readings, "cpu_seconds": self._ticker.cpu_seconds}

    def close(self) -> None:
        self._ticker.stop()
