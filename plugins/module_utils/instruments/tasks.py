"""The processes of a host: which belong to the benchmark, and what the others use."""

from __future__ import annotations

import os
from collections import Counter
from typing import NamedTuple

from ..system.probe import Probe
from .model import Neighbours

KERNEL_THREAD = 0x200000  # PF_KTHREAD
HERTZ = os.sysconf("SC_CLK_TCK")


class Task(NamedTuple):
    name: str
    state: str
    parent: int
    kernel: bool
    cpu: float  # seconds, with those of the children that it has waited for


class Use(NamedTuple):
    name: str
    cpu: float
    io: int


def parse_task(stat: str | None) -> Task | None:
    """Read a `stat` file, whose second field may hold spaces and brackets."""
    head, _bracket, tail = (stat or "").rpartition(") ")
    fields = tail.split()
    if not head or len(fields) < 15:
        return None
    cpu = sum(map(int, fields[11:15])) / HERTZ
    return Task(head.partition("(")[2], fields[0], int(fields[1]), bool(int(fields[6]) & KERNEL_THREAD), cpu)


def read_short(probe: Probe, path: str) -> str | None:
    """As `probe.read` for a file of under a page, at a fraction of the cost: there are thousands to read."""
    try:
        descriptor = os.open(f"{probe.root}{path}", os.O_RDONLY)
        try:
            return os.read(descriptor, 4096).decode("utf-8", "replace").strip()
        finally:
            os.close(descriptor)
    except OSError:
        return None


def numbered(probe: Probe, folder: str) -> set[tuple[int, int]]:
    """The processes or threads in a folder, each with its inode, which is another one if the id is used again."""
    try:
        with os.scandir(f"{probe.root}{folder}") as entries:
            return {(int(entry.name), entry.inode()) for entry in entries if entry.name.isdigit()}
    except OSError:
        return set()


def read_tasks(probe: Probe) -> dict[int, Task]:
    tasks = {pid: parse_task(read_short(probe, f"/proc/{pid}/stat")) for pid, _inode in numbered(probe, "/proc")}
    return {pid: task for pid, task in tasks.items() if task}


class Processes:
    """The kernel has about ten threads for each CPU. Those are found once, ahead of the window, and not read again."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.kernel: set[tuple[int, int]] = set()
        self.of_users()

    def of_users(self) -> dict[int, Task]:
        present, found = numbered(self.probe, "/proc"), {}
        self.kernel &= present
        for pid, inode in present - self.kernel:
            task = parse_task(read_short(self.probe, f"/proc/{pid}/stat"))
            if task and task.kernel:
                self.kernel.add((pid, inode))
            elif task:
                found[pid] = task
        return found


def ours(probe: Probe, tasks: dict[int, Task], root: int, unit: str | None) -> set[int]:
    """`root`, everything that descends from it, and the processes of the units whose names start with `unit`."""
    found, generation = {root}, {root}
    while generation:
        generation = {pid for pid, task in tasks.items() if task.parent in generation} - found
        found |= generation
    if unit:
        found |= {pid for pid in tasks.keys() - found if f"/{unit}" in (read_short(probe, f"/proc/{pid}/cgroup") or "")}
    return found


def neighbours(processes: Processes, root: int, unit: str | None) -> dict[int, Use]:
    """What each other process has used so far. Kernel threads work for everybody, so they are left out."""
    probe, tasks = processes.probe, processes.of_users()
    own = ours(probe, tasks, root, unit)
    return {
        pid: Use(task.name, task.cpu, _disk_bytes(read_short(probe, f"/proc/{pid}/io")))
        for pid, task in tasks.items()
        if pid not in own
    }


def _disk_bytes(io: str | None) -> int:
    lines = (line.split(": ") for line in (io or "").splitlines())
    return sum(int(line[1]) for line in lines if line[0] in ("read_bytes", "write_bytes"))


def used_between(before: dict[int, Use], after: dict[int, Use], seconds: float) -> Neighbours:
    """A process that ends hands its totals to its parent, so sums over all processes miss no short-lived one."""

    def used(resource: str) -> tuple[float, list[str]]:
        grown: Counter[str] = Counter()
        for pid, use in after.items():
            grown[use.name] += getattr(use, resource) - getattr(before.get(pid), resource, 0)
        gone = sum(getattr(use, resource) for pid, use in before.items() if pid not in after)
        heaviest = [name for name, amount in grown.most_common(3) if amount > 0]
        return max(0.0, sum(grown.values()) - gone) / seconds, heaviest

    (cpu, cpu_by), (io, io_by) = used("cpu"), used("io")
    return {"cpu": cpu, "cpu_by": cpu_by, "io": io, "io_by": io_by}
