"""What a run folder holds, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

FORMAT = 1
MIN_REPEATS = 5  # for a verdict: the fewest at which trimming removes an outlier
STATUSES = ("valid", "suspect", "invalid", "failed")
# For a sample that does not say which parameters only set its load. Any other one makes it another workload.
USUAL_LOAD_PARAMS = ("iodepth", "numjobs", "connections", "threads", "concurrency", "rate", "rate_iops")
USABLE = ("valid", "suspect")
P99 = "latency_p99"
PEAK = "peak"  # as the value of a load parameter
PEAK_LIMIT = "p99_limit"  # the parameter that bounds its search
SERVER_ENDINGS = ("plateau", "p99_limit")

Record = dict[str, Any]


class StoredMetric(NamedTuple):
    """One measured value. An unknown value is None."""

    value: float | None
    unit: str
    better: str


class StoredCommand(NamedTuple):
    """A command as a shell would take it, and the host that ran it."""

    host: str
    text: str


class StoredPeak(NamedTuple):
    """The load that a search chose, and why the search ended there. It is `reached` if the server ended it."""

    parameter: str
    value: float
    ended: str
    reason: str
    reached: bool

    @property
    def overloaded(self) -> bool:
        """Whether even the lowest load was too high, so that the repeats ran beyond what was asked for."""
        return self.ended in SERVER_ENDINGS and not self.reached


class HarnessLimit(NamedTuple):
    """What gave out before the server did: the `link`, the `client` or the `tool`. `advice` says what to add."""

    resource: str
    advice: str


@dataclass(frozen=True)
class WorkloadKey:
    """What was measured, apart from where. Two workloads are the same when their keys are."""

    key: tuple[str, str, str, str]
    suite: str = field(compare=False)
    case: str = field(compare=False)
    params: Record = field(compare=False)
    variant: Record = field(compare=False)

    def as_record(self) -> Record:
        return {"suite": self.suite, "case": self.case, "params": self.params, "variant": self.variant}


class Sample(NamedTuple):
    """The light part of a line of samples.jsonl. Series and counters stay on disk, at `offset`."""

    line: int
    offset: int
    host: str
    workload: WorkloadKey
    repeat: int
    status: str
    reason: str
    primary: str
    metrics: dict[str, StoredMetric]
    started: str
    work: Record
    cores: float | None
    tool: tuple[str, str] | None
    commands: tuple[StoredCommand, ...]
    load_params: tuple[str, ...] = USUAL_LOAD_PARAMS
    method: int = 1
    peak: StoredPeak | None = None
    held: HarnessLimit | None = None
    reported: bool = False
    resolved: Record | None = None
    operations: float | None = None  # a second
    limit: str | None = None  # the resource that was saturated
    power_sources: Record | None = None

    @property
    def value(self) -> float | None:
        """The primary metric's value."""
        metric = self.metrics.get(self.primary)
        return metric.value if metric else None

    @property
    def usable(self) -> bool:
        """Whether the sample may enter a statistic."""
        return self.status in USABLE and self.value is not None


class StoredPilot(NamedTuple):
    """A line of pilots.jsonl: a sample that tried `parameter` at `load`. It enters no statistic."""

    sample: Sample
    parameter: str
    load: float
    operations: float | None

    @property
    def p99(self) -> float | None:
        metric = self.sample.metrics.get(P99)
        return metric.value if metric and metric.unit == "s" else None


class StoredProfile(NamedTuple):
    """A line of profiles.jsonl. `stacks` is the path of its folded stacks; without one there is a `reason`."""

    sample: Sample
    event: str
    stacks: str
    reason: str


@dataclass
class StoredRun:
    """A run folder. `info` is run.json and `records` is hosts/*.json; either may be empty."""

    folder: Path
    info: Record
    records: dict[str, Record]
    samples: list[Sample]
    warnings: list[str]
    pilots: list[StoredPilot] = field(default_factory=list)
    profiles: list[StoredProfile] = field(default_factory=list)

    @property
    def precision(self) -> float | None:
        """The `benchmark_precision` that decided the numbers of repeats, as a share."""
        share = number(self.info.get("precision"))
        return share if share and share > 0 else None

    @property
    def reported(self) -> bool:
        """Whether `import` made the run from somebody else's output. Its figures enter no score."""
        return self.info.get("reported") is True or any(sample.reported for sample in self.samples)

    @property
    def name(self) -> str:
        return str(self.info.get("run") or self.folder.name)


def mapping(value: Any) -> Record:
    """An optional field that should be a mapping; anything else reads as absent."""
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    """An optional field that should be a list; anything else reads as absent."""
    return value if isinstance(value, list) else []


def mappings(value: Any) -> list[Record]:
    """An optional field that should be a list of mappings."""
    return [item for item in sequence(value) if isinstance(item, dict)]


def number(value: Any) -> float | None:
    """A finite JSON number, or None for anything else."""
    if type(value) in (int, float) and -1e300 < value < 1e300:
        return float(value)
    return None
