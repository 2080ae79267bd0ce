"""What the tasks of one run share. Each task is a fork, so this is kept in files that Ansible removes at exit."""

from __future__ import annotations

import math
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...module_utils.measure.model import Answer
from ...module_utils.system.files import write_atomically
from ..benchmark.expansion import Selection
from ..checks.power import Draw
from ..contract.suite import SampleContext, Workload
from ..core.host import Host
from ..core.user_files import UserFile
from .decisions import Decisions
from .estimate import Spending
from .evidence import InstrumentChoice
from .folder import RunFolder, file_name
from .schedule import Segment, Step

APPROACHES_KEPT = 4
CLOCK_DRIFT = 1e-3  # seconds a second: above what two quartz clocks differ by, or NTP slews


@dataclass
class Run:
    """It is `resumed` if its folder exists already, which is also so where it `extends` a finished run."""

    name: str
    folder: RunFolder
    seed: int
    resumed: bool
    lease_seconds: float
    steps: list[Step] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    spending: list[dict[str, Spending]] = field(default_factory=list)  # as in a Forecast
    opened: float | None = None
    extends: bool = False


@dataclass
class InForce:
    """The variant that a server was switched to. With a `problem`, nothing is measured under it."""

    variant: Mapping[str, Any] = field(default_factory=dict)
    settings: list[dict[str, Any]] = field(default_factory=list)
    problem: str | None = None
    gaps: list[str] = field(default_factory=list)


@dataclass
class Armed:
    """A sample that waits for its clients. `start_at` is by the control node's monotonic clock."""

    context: SampleContext
    workload: Workload
    start_at: float
    lead: float
    instruments: InstrumentChoice
    seal_key: str
    sealed: dict[str, str]


@dataclass
class HostState:
    """A host of the run. `lost` says why it takes no further part."""

    host: Host
    record: dict[str, Any]
    in_force: InForce
    lost: str | None = None
    clock_ahead: float = -math.inf  # of the control node's monotonic one
    clock_read: float = 0.0
    approach: float = 1.0  # seconds from a server's being armed to this client's being ready
    approaches: list[float] = field(default_factory=list)  # what the last ones took
    call_seconds: float | None = None  # how long it takes to read the host back
    varied_files: list[UserFile] = field(default_factory=list)  # of its services under the variants
    selection: Selection | None = None
    decisions: Decisions = field(default_factory=Decisions)
    governed: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # by variant's digest, then variable
    prepared: dict[str, tuple[str, Mapping[str, Any]]] = field(default_factory=dict)  # by suite: the call, its answer
    switching_since: float = 0.0
    timing: dict[str, float] = field(default_factory=lambda: {"switch_seconds": 0.0, "prepare_seconds": 0.0})
    idle_power: dict[str, Draw] = field(default_factory=dict)  # by scope
    pilot_load: int = 0  # of the pilot that is under way
    ready: SampleContext | None = None
    armed: Armed | None = None
    answer: Answer = field(default_factory=lambda: Answer())  # a client's, for the server to collect

    def note_approach(self, taken: float) -> None:
        """The less regular the last approaches were, the more room the next one gets."""
        self.approaches = [*self.approaches, taken][-APPROACHES_KEPT:]
        self.approach = max(2 * max(self.approaches) - min(self.approaches), (self.approach + taken) / 2)

    def note_clock(self, host_time: float, now: float) -> None:
        """Each reading is too low by its answer's way back, so the highest counts, less what clocks drift since."""
        self.clock_ahead = max(host_time - now, self.clock_ahead - CLOCK_DRIFT * (now - self.clock_read))
        self.clock_read = now


@dataclass(frozen=True)
class RunState:
    """One file for the run and one for each host, which only that host's tasks write."""

    path: Path

    def run(self) -> Run:
        run: Run = self._load("run")
        return run

    def keep_run(self, run: Run) -> None:
        self._keep("run", run)

    def host(self, name: str) -> HostState | None:
        state: HostState | None = self._load(f"host-{name}")
        return state

    def hosts(self, names: list[str]) -> dict[str, HostState]:
        return {name: state for name in names if (state := self.host(name))}

    def keep(self, state: HostState) -> None:
        self._keep(f"host-{state.host.name}", state)

    def _load(self, name: str) -> Any:
        try:
            return pickle.loads((self.path / file_name(name)).read_bytes())
        except FileNotFoundError:
            return None

    def _keep(self, name: str, value: object) -> None:
        write_atomically(self.path / file_name(name), pickle.dumps(value), mode=0o600)
