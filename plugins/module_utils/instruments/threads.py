"""Sample where threads spend their time: running, or waiting, and on what."""

from __future__ import annotations

import math
import os
import random
import re
import time
from collections import defaultdict
from pathlib import Path

from ..system.probe import Probe
from . import tasks
from .model import ThreadRow, ThreadsOptions, ThreadsRecord
from .ticker import Ticker

INTERVAL = 0.23  # seconds; out of step with the timers of the programs watched
ROWS = 40
INSTRUMENTS = ("perf", "cat", "timeout")
DRAWN = 100  # threads that a reading looks at, of the watched ones and of the kernel's
LISTING_SHARE = 0.005  # of a CPU, for listing the threads again
TURNOVER = 0.05  # a change in the host's number of threads that has them listed at once


class Threads:
    """Watches the load, the units that start with the option `unit`, and the kernel threads that are at work.

    Among thousands, each reading draws some at random, and each of those stands for its share of the rest.
    """

    def __init__(self, options: ThreadsOptions, folder: Path, probe: Probe | None = None) -> None:
        self._unit, self._probe = options["unit"], probe or Probe()
        self._processes = tasks.Processes(self._probe)
        self._seen: dict[tuple[str, str, str | None], float] = defaultdict(float)
        self._watched: list[str] = []
        self._kernel: list[str] = []
        self._list_at, self._listed_among = -math.inf, 0
        self._readings = 0
        self._ticker = Ticker(INTERVAL, self.read)

    def read(self) -> None:
        present = _threads_of_host(self._probe)
        if time.monotonic() >= self._list_at or abs(present - self._listed_among) > TURNOVER * present:
            spent = time.thread_time()
            self._list()
            self._list_at = time.monotonic() + (time.thread_time() - spent) / LISTING_SHARE
            self._listed_among = present
        for folders in (self._watched, self._kernel):
            drawn = random.sample(folders, min(DRAWN, len(folders)))
            for folder in drawn:
                self._count(folder, len(folders) / len(drawn))
        self._readings += 1

    def _list(self) -> None:
        found = self._processes.of_users()
        own = tasks.ours(self._probe, found, os.getpid(), self._unit) - {os.getpid()}
        folders = (f"/proc/{pid}/task" for pid in own if found[pid].name not in INSTRUMENTS)
        self._watched = [f"{it}/{thread}" for it in folders for thread, _inode in tasks.numbered(self._probe, it)]
        self._kernel = [f"/proc/{pid}/task/{pid}" for pid, _inode in self._processes.kernel]

    def _count(self, folder: str, weight: float) -> None:
        task = tasks.parse_task(tasks.read_short(self._probe, f"{folder}/stat"))
        if task and (task.state in "RD" or not task.kernel):
            channel = None if task.state == "R" else tasks.read_short(self._probe, f"{folder}/wchan")
            self._seen[re.sub(r"\d+", "N", task.name), task.state, None if channel == "0" else channel] += weight

    def start(self) -> None:
        self._ticker.start()

    def stop(self) -> None:
        self._ticker.stop()

    def result(self) -> ThreadsRecord:
        rows: list[ThreadRow] = [
            {"name": name, "state": state, "wait_channel": channel, "threads": round(count / self._readings, 2)}
            for (name, state, channel), count in sorted(self._seen.items(), key=lambda it: -it[1])[:ROWS]
        ]
        return {"rows": rows, "readings": self._readings, "cpu_seconds": self._ticker.cpu_seconds}

    def close(self) -> None:
        self._ticker.stop()


def _threads_of_host(probe: Probe) -> int:
    counted = re.search(r"/(\d+)", tasks.read_short(probe, "/proc/loadavg") or "")
    return int(counted[1]) if counted else 0
