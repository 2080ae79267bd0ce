"""What each instrument is told, and what it records."""

from __future__ import annotations

from typing import Literal, TypedDict

from ..system.devices import BusyArray

SensorKind = Literal["clock", "temperature", "energy", "power"]
PowerScope = Literal["cpu", "memory", "cpu_and_memory", "server"]


class PerfScope(TypedDict):
    """With `cgroup`, only this container's share of the `cpus` is seen."""

    cpus: list[int]
    cgroup: bool


class PerfOptions(PerfScope):
    """The groups in `spare` are given up, in their order, if the events do not fit the hardware together."""

    events: list[str]
    spare: list[list[str]]


class PerfRecord(PerfOptions):
    """`refused` has perf's words on each event that it would not count, and `reason` says why nothing was counted."""

    argv: list[str]
    output: str
    seconds: float | None
    refused: dict[str, str]
    reason: str | None


class StacksOptions(PerfScope):
    rate: float  # samples in a second of a busy CPU


class StacksRecord(TypedDict):
    """`output` has the folded stacks, and `reason` says why there are none."""

    argv: list[str]
    event: str
    output: str
    reason: str | None


class SensorsOptions(TypedDict):
    cpus: list[int]
    power: bool


class SensorTrace(TypedDict):
    """A sensor's `values` in the kernel's units (kHz, m°C, µJ, µW), at `times` in seconds into the window."""

    kind: SensorKind
    subject: str
    source: str
    lag: float
    wraps_at: int | None
    times: list[float]
    values: list[int]


class SensorsRecord(TypedDict):
    """`throttle_events` are those of the core or the package that had most."""

    traces: list[SensorTrace]
    throttle_events: int | None
    seconds: float
    cpu_seconds: float


class Usage(TypedDict):
    """CPUs, and disk bytes a second."""

    cpu: float
    io: float


class Neighbours(Usage):
    """What other processes used, and the names of those that used most."""

    cpu_by: list[str]
    io_by: list[str]


class ThreadsOptions(TypedDict):
    unit: str | None  # the start of the names of the units under test


class ThreadRow(TypedDict):
    """`threads` is how many were in that state on average."""

    name: str
    state: str
    wait_channel: str | None
    threads: float


class ThreadsRecord(TypedDict):
    rows: list[ThreadRow]
    readings: int
    cpu_seconds: float


class MeasuredCpus(TypedDict, total=False):
    cpus: list[int]  # without them, all


class TelemetryOptions(ThreadsOptions, MeasuredCpus):
    """The sample waits a moment for other processes to fall below `quiet`."""

    container: bool
    quiet: Usage | None


class TickSums(TypedDict, total=False):
    measured: list[int]  # the times of the measured CPUs together


class Tick(TickSums):
    """One reading of the kernel's counters. Only a window's first and last have every CPU."""

    time: float
    cgroup: float | None  # CPU seconds
    cpus: dict[str, list[int]]  # user, nice, system, idle, iowait, irq, softirq and steal, in clock ticks
    softirqs: dict[str, int]  # they wrap at 32 bits
    disks: dict[str, list[int]]  # reads, sectors read, writes, sectors written and milliseconds busy
    nics: dict[str, list[int]]  # bytes and packets received, then sent


class TelemetryRecord(TypedDict):
    arrays: dict[str, BusyArray]
    links: dict[str, float]
    before: Neighbours | None
    others: Neighbours
    cpu_seconds: float
    ticks: list[Tick]
    drives: list[str]
    quota: float | None
    cgroup_system_share: float | None  # of a container's CPU time


class InstrumentOptions(TypedDict, total=False):
    perf: PerfOptions
    stacks: StacksOptions
    sensors: SensorsOptions
    threads: ThreadsOptions
    telemetry: TelemetryOptions


class WindowRecord(TypedDict, total=False):
    """Empty if the window never opened. An instrument's text under `output` is stored as a file of its own.

    `late` is the seconds behind the agreed time at which a recorder opened it, and `clock_step` how far the host's wall
    clock was set between the start of the warm-up and the end of the load. `losses` are the drives that went meanwhile.
    """

    started: float
    seconds: float
    late: float
    clock_step: float
    losses: list[str]
    perf: PerfRecord
    stacks: StacksRecord
    sensors: SensorsRecord
    threads: ThreadsRecord
    telemetry: TelemetryRecord
