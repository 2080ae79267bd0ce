"""fio's report, whichever way and by whichever version it was printed."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ...suites.fio.output import EVERY_WAY

Options = dict[str, str]
ALL_CLIENTS = "All clients"  # the name of the sum that fio --client ends with
MIXED = "mixed"  # fio's direction under unified_rw_reporting, and the pattern of unlike jobs that it reports as one


@dataclass
class Entry:
    """A job, or a group that fio reports as one. `figures` has the shape of a job in fio 3's JSON.

    `jobs` is how many it stands for. `options` is None where the report does not list them.
    """

    name: str
    group: int
    jobs: int
    figures: dict[str, Any]
    options: Options | None = None
    error: str | None = None
    host: str = ""
    process: str = ""

    @property
    def ways(self) -> tuple[str, ...]:
        return tuple(way for way in (*EVERY_WAY, MIXED) if self.figures.get(way, {}).get("total_ios"))

    @property
    def seconds(self) -> float:
        return float(max((self.figures[way]["runtime"] for way in self.ways), default=0) / 1000)


@dataclass
class Printout:
    """One report, between `start` and `end` in its text.

    It was printed at `time`, `elapsed` seconds into the run. `disk_ios` is how many requests the drives saw.
    It is `closed` if it has the `totals` that fio ends with: the bytes a second of each group.
    """

    start: int
    end: int
    entries: list[Entry] = field(default_factory=list)
    time: float | None = None
    elapsed: float | None = None
    version: str | None = None
    disk_ios: int | None = None
    closed: bool = True
    totals: dict[int, float] = field(default_factory=dict)
    is_json: bool = False
