"""The jobs of a report that ran together and did the same, and what it was that they did."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ....module_utils.suites.fio_command import SYNC_ENGINES
from ...benchmark import catalogue
from ...core import forms
from ...results.model import number
from ...results.sample import canonical
from ...suites.fio.output import EVERY_WAY, Flow
from ...suites.fio.traits import ways
from ..model import stated
from .asked import Preamble, block_size
from .model import ALL_CLIENTS, MIXED, Entry, Options, Printout

SECTOR = 512
LARGEST_FOR_IOPS = 64 * 1024  # beyond this, bandwidth is what people quote
DEFINING = ("rw", "ioengine", "iodepth", "direct", "rate", "rate_iops", "fsync", "fdatasync")


@dataclass
class JobSet:
    """`sections` are the options of the jobs behind the `entries`. They are `partial` if some jobs' are not known."""

    entries: list[Entry] = field(default_factory=list)
    sections: list[Options] = field(default_factory=list)
    partial: bool = False
    beside_others: bool = False

    def option(self, name: str) -> str | None:
        """Its value, if all the jobs have the same."""
        values = {section.get(name) for section in self.sections}
        return values.pop() or None if len(values) == 1 else None

    @property
    def jobs(self) -> int:
        return sum(entry.jobs for entry in self.entries)

    @property
    def seconds(self) -> float:
        return max(entry.seconds for entry in self.entries)

    @cached_property
    def ways(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(way for entry in self.entries for way in entry.ways))

    @cached_property
    def reports(self) -> list[dict[str, Any]]:
        """The entries' figures for the suite's functions, with rates over the time of the longest job.

        A job that ended early did not keep its rate up, and fio reports a group in the same way.
        """
        return [{**entry.figures, **self._parts(entry), "sync": self._flushes(entry)} for entry in self.entries]

    def _parts(self, entry: Entry) -> dict[str, Any]:
        apart = [way for way in entry.ways if way != MIXED]
        parts: dict[str, Any] = {way: {} for way in EVERY_WAY}
        for way in apart or entry.ways:
            part = entry.figures[way]
            share = part["runtime"] / 1000 / self.seconds
            share = 1 if share > 0.99 else share
            whole, completion = part["lat_ns"], part["clat_ns"]
            tail = {key: whole.get(key) or completion.get(key, {}) for key in ("percentile", "bins")}
            rates = {key: part[key] * share for key in ("iops", "bw_bytes")}
            parts[way if apart else "read"] = {
                **part,
                **rates,
                "lat_ns": {**(whole if whole["N"] else completion), **tail},
            }
        return parts

    def _flushes(self, entry: Entry) -> dict[str, Any]:
        """The text gives their times, but no count that can be trusted."""
        timing = entry.figures["sync"]["lat_ns"]
        interval = number(canonical(self.option("fdatasync") or self.option("fsync")))
        count = timing["N"] or (entry.figures.get("write", {}).get("total_ios", 0) / interval if interval else 0)
        return {"lat_ns": {**timing, "N": count if timing["mean"] else 0}}

    @property
    def flow(self) -> Flow:
        return Flow.of(self.reports)

    @property
    def flushes(self) -> bool:
        asked = any(self.option(name) not in (None, "0") for name in ("fsync", "fdatasync"))
        return (asked and self.ways != ("read",)) or any(it.figures["sync"]["lat_ns"]["mean"] for it in self.entries)

    @cached_property
    def pattern(self) -> str | None:
        """The value of `rw`, if the jobs had one."""
        patterns = {section.get("rw") for section in self.sections} - {None, ""}
        if len(patterns) != 1:
            return MIXED if patterns else None
        beyond = set(self.ways) - {MIXED, *ways({"rw": self.option("rw") or ""})}
        return MIXED if beyond and self.partial else self.option("rw")

    @cached_property
    def block(self) -> int | None:
        """The size that was asked for."""
        sizes = {block_size(section) for section in self.sections}
        size = sizes.pop() if len(sizes) == 1 and not self.partial else None
        if size and self.entries[0].options is not None and self.ways:  # JSON lists one [global] section of several
            return (
                size if math.isclose(size * self.flow.total("iops"), self.flow.total("bw_bytes"), rel_tol=0.1) else None
            )
        return size

    @cached_property
    def typical_block(self) -> int | None:
        """The size that was asked for, or else the mean one. Printed rates have three digits."""
        if self.block or not self.flow.total("iops"):
            return self.block
        mean = self.flow.total("bw_bytes") / self.flow.total("iops")
        power = 1 << max(0, round(mean * 1.5).bit_length() - 1)
        return power if abs(mean - power) < 0.02 * power else max(1, round(mean / SECTOR)) * SECTOR

    @property
    def depth(self) -> int | None:
        found = number(canonical(self.option("iodepth")))
        if found is None and not any(section.get("iodepth") for section in self.sections):
            found = number(self.entries[0].figures.get("latency_depth"))
        return int(found) if found else None

    @property
    def direct(self) -> bool | None:
        return forms.TRUTH.get(self.option("direct") or "")

    @property
    def queues(self) -> bool:
        return self.option("ioengine") not in SYNC_ENGINES

    @cached_property
    def params(self) -> dict[str, Any]:
        files = {name for section in self.sections for name in section.get("filename", "").split(":")}
        on_drives = not self.partial and all(name.startswith("/dev/") for name in files)
        return stated(
            {
                "job": self.entries[0].name,
                "rw": self.pattern,
                "rwmixread": self._read_share(),
                "bs": forms.size_label(self.typical_block) if self.typical_block else None,
                "iodepth": self.depth,
                "numjobs": self.jobs,
                "ioengine": self.option("ioengine"),
                "direct": self.direct,
                "flushes": self.flushes or None,
                **{name: canonical(self.option(name)) for name in ("rate", "rate_iops")},
                "size": self._working_set(),
                "drives": len(files) if on_drives else None,
                "background": "other jobs" if self.beside_others else None,
                "client": self.entries[0].host or None,
            }
        )

    def _read_share(self) -> int | None:
        if set(self.ways) != {"read", "write"} or not self.flow.total("iops"):
            return None
        return round(100 * Flow.of(self.reports, ["read"]).total("iops") / self.flow.total("iops"))

    def _working_set(self) -> str | None:
        """Jobs that name a file share it. Any other job has a file of its own."""
        with suppress(ValueError):
            size, names = forms.size(self.option("size")), {section.get("filename") for section in self.sections}
            if not self.partial and (None not in names or names == {None}):
                return forms.size_label(size * (self.jobs if None in names else len(names)))
        return None

    @property
    def case(self) -> str:
        """A shipped case's name where the work is that case's, or else one made in the same way."""
        name = "_".join(filter(None, (self.pattern or "_".join(self.ways) or "job", self.params.get("bs")))).lower()
        if self.flushes and name == "write_4k":
            return "commit_4k"
        psync = self.option("ioengine") == "psync" and f"{name}_psync" in catalogue.cases("fio")
        return f"{name}_psync" if psync else name

    @property
    def primary(self) -> str:
        return "bandwidth" if (self.typical_block or 0) > LARGEST_FOR_IOPS else "iops"


def _verifies(entry: Entry, sections: list[Options]) -> bool:
    """The reads of jobs that only write check their data afterwards, and are not their workload."""
    writing = all(section.get("rw") in ("write", "randwrite") for section in sections)
    return writing and {"read", "write"} <= set(entry.ways) and (entry.options is None or "verify" in entry.options)


def job_sets(printout: Printout, preamble: Preamble) -> list[JobSet]:
    """The jobs of a group ran at the same time, so the rates of those that did the same add up."""
    sets: dict[tuple[Any, ...], JobSet] = defaultdict(JobSet)
    in_group = Counter((entry.host, entry.group, entry.name == ALL_CLIENTS) for entry in printout.entries)
    for entry in printout.entries:
        place = entry.host, entry.group, entry.name == ALL_CLIENTS
        sections = preamble.sections_of(entry, in_group[place] == 1)
        clones = number(canonical(sections[0].get("numjobs", "1" if entry.options is not None else None)))
        verifies = _verifies(entry, sections)
        if printout.is_json and in_group[place] > 1:
            entry.jobs = 1
        elif printout.is_json and clones:
            entry.jobs = int(clones) if verifies else max(entry.jobs, int(clones))
        if verifies:
            entry = replace(entry, figures={**entry.figures, "read": {}})
        work = tuple(sections[0].get(name) for name in DEFINING), block_size(sections[0]) if sections[0] else entry.ways
        found = sets[place, work]
        found.entries.append(entry)
        found.sections += sections
        found.partial |= bool(clones and entry.jobs > clones and (len(sections) == 1 or not preamble.declared))
    per_group = Counter(place for place, _work in sets)
    for (place, _work), found in sets.items():
        found.beside_others = per_group[place] > 1
    return list(sets.values())
