"""What a suite is: how to prepare for one tool, build its command, and parse and check its output."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, TypeVar, cast

from ...module_utils.instruments.model import WindowRecord
from ...module_utils.measure.model import GaugeRecord, LoadRecord
from ..core.forms import Form
from ..core.host import Host
from ..core.plan import Lab, WorkloadNeeds
from ..core.user_files import UserFile
from .point import Point

Arguments = TypeVar("Arguments")


@dataclass(frozen=True)
class Call:
    """A call on the target of one of the hooks that the suite's MODULE carries."""

    hook: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, hook: Callable[[Arguments], object], arguments: Arguments) -> Call:
        """Made this way, the arguments are checked against the hook's own type."""
        return cls(hook.__name__, cast(Mapping[str, Any], arguments))


@dataclass(frozen=True)
class Preparation:
    """Work on the server ahead of a sample. Unless `every_time`, an equal call that was just made is not repeated.

    An answer with `progress` (a sentence) is shown to the user, and the call is made again.
    """

    call: Call
    every_time: bool = False


@dataclass(frozen=True)
class Command:
    """A program to run, without a shell, in the sample's own directory, and confined to `cpus` if there are any.

    With `threads`, it can keep no more than so many CPUs busy, and is judged by those.
    """

    name: str
    argv: list[str]
    cpus: tuple[int, ...] = ()
    threads: int | None = None


@dataclass(frozen=True)
class Cost:
    """What a point is expected to cost on its server, in `seconds` outside its samples and in bytes `written`.

    `kind` is a word for the user: filling, preconditioning, loading, resetting. It is paid with each sample, or once
    for all costs of the same `subject`: it then `lasts` until the next switch of variant, or for the run, until a
    reboot or a rebuild. A larger cost of a subject that is paid for adds only the difference, as when a file grows.
    """

    kind: str
    seconds: float
    written: int = 0
    lasts: Literal["sample", "variant", "run"] = "sample"
    subject: str = ""


@dataclass(frozen=True)
class ServerProcess:
    """A program that the load talks to. It runs on the server's measured CPUs for one sample at a time, without root.

    In `argv`, {address} is the server's address in the lab and {NAME} a parameter. The TCP `ports` are opened to the
    clients, and the sample starts once the program listens on all of them. With `cpus`, it runs on those instead.
    """

    argv: tuple[str, ...]
    ports: tuple[int, ...]
    cpus: tuple[int, ...] = ()


@dataclass(frozen=True)
class Load:
    """What one host runs, in this order: `before`, the `warmup` commands together, then `commands` together.

    `files` are written to the sample's directory first; those that match a pattern of `collect` come back.
    `secret_files` are written there too, but reach no log and no result. `before` is called in that directory.
    """

    commands: list[Command]
    warmup: list[Command] = field(default_factory=list)
    before: Call | None = None
    files: Mapping[str, str] = field(default_factory=dict)
    collect: list[str] = field(default_factory=list)
    secret_files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class WorkFolder:
    """Where a host runs a user's own commands and server process. It is made for each sample, and removed after it.

    They run as nobody unless `root`, with `environment` and little else. `files` are among the point's `needs`, and are
    copied in under their names. A load's `collect` then has names of files in this folder.
    """

    path: str
    root: bool = False
    files: tuple[UserFile, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Workload:
    """One sample's work.

    loads     by host name, one for each of the context's loaders.
    seconds   the measured window, which opens `delay` after the commands start. None: until they end (local only).
    warmup    how long the warm-up commands take.
    deadline  seconds after which any command is killed.
    cpus      the server's CPUs that do the measured work, on which `perf stat` counts.
    gauge     called on the server just before the commands start and after they have ended.
    secrets   {name in the sample's directory: path on the server}; they reach no log and no result.
    resolved  what the parameters came to on this host.
    work      what must be equal for two samples to be comparable: engine, seconds, durability.
    folders   by host, where its programs are the user's own.
    """

    loads: Mapping[str, Load]
    seconds: float | None
    deadline: float
    cpus: tuple[int, ...]
    delay: float = 0.0
    warmup: float = 0.0
    gauge: Call | None = None
    secrets: Mapping[str, str] = field(default_factory=dict)
    resolved: Mapping[str, Any] = field(default_factory=dict)
    work: Mapping[str, Any] = field(default_factory=dict)
    folders: Mapping[str, WorkFolder] = field(default_factory=dict)


@dataclass(frozen=True)
class SampleContext:
    """A point on a server. `loaders` are its clients, or the server alone; `prepared` is the preparation's answer."""

    point: Point
    server: Host
    loaders: tuple[Host, ...]
    prepared: Mapping[str, Any] = field(default_factory=dict)

    @property
    def options(self) -> Mapping[str, Any]:
        return self.point.options

    @property
    def local(self) -> bool:
        return self.loaders[0].name == self.server.name


@dataclass(frozen=True)
class Raw:
    """What the hosts sent back: `loads` by loader, `windows` by host, and the server's `gauge`."""

    loads: Mapping[str, LoadRecord]
    windows: Mapping[str, WindowRecord]
    gauge: GaugeRecord


@dataclass(frozen=True)
class Metric:
    """A figure in a base unit: 1/s, B/s, s, B, Hz, 1, or 1/min for tpmC. Unknown is None with a reason, never 0."""

    value: float | None
    unit: str
    better: Literal["higher", "lower"]
    reason: str | None = None


@dataclass(frozen=True)
class Check:
    """One way in which a benchmark can lie, and whether this sample did. The worst one sets its status."""

    name: str
    status: Literal["passed", "suspect", "invalid", "unknown"]
    observed: Any
    limit: Any
    advice: str


@dataclass
class Outcome:
    """A parsed sample. `operations` is how many I/Os, requests or transactions a second the tool finished."""

    primary: str
    metrics: dict[str, Metric]
    tool: dict[str, str | None]  # name and version
    checks: list[Check] = field(default_factory=list)
    series: dict[str, dict[str, Any]] = field(default_factory=dict)  # {name: {unit, values}}, a value a second
    operations: float | None = None
    details: dict[str, Any] = field(default_factory=dict)


class Suite(ABC):
    """Lives in plugins/plugin_utils/suites/NAME/suite.py as `SUITE`, beside suite.yml with its cases and packages.

    PARAMS        the form of each parameter. A form returns plain data that it would accept again.
    LOAD_PARAMS   those that only set how hard the work is pushed. The report names the best result among them,
                  and one of them may be `peak`.
    OFFERS_RATE   whether a point with the parameter `rate` sees its `p99_limit`, with or without a search.
    TOOLS         the commands that the hosts which run the load need; SERVER_TOOLS those that its server needs.
    HELPERS       commands that it calls on both, but does not measure with. A lock does not hold their versions.
    FROM_CLIENTS  whether the load comes from the server's clients, where it has any.
    NEEDS_CLIENTS whether it is of no use without them. A server that has none then gets neither its tools nor ports.
    SERVICE       the role that must be deployed for it; SERVER a program of its own to run instead.
    PORTS         the TCP ports of a suite that has `servers` in place of one SERVER.
    POOL          whether it works on a pool. The option `pool` then names it, and the suite has a folder there.
    POOL_OPTIONAL whether it also runs in a lab without one.
    OWN_PROGRAMS  whether a case names the programs. It then has PARAMS as keys, and makes up its `params`.
    MODULE        the module that measures it. A suite with hooks names one that carries them.
    CAVEAT        what every report with samples of a shipped suite says about them.
    METRICS       the unit of each metric that it may give. `validate` holds thresholds against them, if there are any.
    FITTED_PARAMS those that `fit` may set.
    """

    PARAMS: ClassVar[Mapping[str, Form[Any]]]
    LOAD_PARAMS: ClassVar[tuple[str, ...]] = ()
    OFFERS_RATE: ClassVar[bool] = False
    TOOLS: ClassVar[tuple[str, ...]] = ()
    SERVER_TOOLS: ClassVar[tuple[str, ...]] = ()
    HELPERS: ClassVar[tuple[str, ...]] = ()
    FROM_CLIENTS: ClassVar[bool] = False
    NEEDS_CLIENTS: ClassVar[bool] = False
    SERVICE: ClassVar[str | None] = None
    SERVER: ClassVar[ServerProcess | None] = None
    PORTS: ClassVar[tuple[int, ...]] = ()
    POOL: ClassVar[bool] = False
    POOL_OPTIONAL: ClassVar[bool] = False
    OWN_PROGRAMS: ClassVar[bool] = False
    MODULE: ClassVar[str] = "benchlab.poc.measure"
    CAVEAT: ClassVar[str] = ""
    METRICS: ClassVar[Mapping[str, str]] = {}
    FITTED_PARAMS: ClassVar[tuple[str, ...]] = ()

    def validate(self, point: Point, lab: Lab) -> None:  # noqa: B027
        """Raise LabError for options that contradict each other, or DoesNotFit for those that this lab cannot run."""

    def metric_units(self, point: Point) -> Mapping[str, str]:
        return self.METRICS

    def quick_limits(self, point: Point) -> Mapping[str, Any]:
        """Beside those of its quick length, what a point of the user's own plan is cut to in a quick run."""
        return {}

    def from_clients(self, point: Point) -> bool:
        return self.FROM_CLIENTS

    def needs(self, point: Point, serving: bool, loading: bool) -> WorkloadNeeds:
        """With OWN_PROGRAMS, what the point asks of a host that is its server, runs its load, or both."""
        return WorkloadNeeds()

    def secrets(self, point: Point) -> list[str]:
        """Text among its options that must reach no result."""
        return []

    def user_files(self, point: Point) -> list[UserFile]:
        """The user's own files that the point reads. The run folder stores them, and the lock has their checksums."""
        return []

    def named_params(self, names: Iterable[str]) -> Mapping[str, Form[Any]]:
        """The forms of those of `names` that are parameters too, although the user has chosen what they are called."""
        return {}

    def notes(self, context: SampleContext) -> list[str]:
        """Sentences on what has become of the user's own workload. A run prints them first, and so does a rehearsal."""
        return []

    def servers(self, context: SampleContext) -> list[ServerProcess]:
        """The programs that run on the server for this sample."""
        if self.SERVER is None:
            return []
        return [replace(self.SERVER, argv=tuple(filled(word, context.options) for word in self.SERVER.argv))]

    @abstractmethod
    def seconds(self, point: Point) -> float:
        """How long one sample is expected to take, with its warm-up."""

    def fit(self, context: SampleContext) -> list[Point]:
        """Before anything runs, raise DoesNotFit if the hosts cannot run the point.

        A point that stands for several on this host (every NUMA node) is returned as those.
        """
        return [context.point]

    def method(self, context: SampleContext) -> int:
        """The revision of how this point is measured. Samples of different revisions are never compared as equals."""
        return 1

    def costs(self, context: SampleContext) -> list[Cost]:
        """What the estimate counts beside `seconds`. The bytes that a sample itself writes cost 0 seconds."""
        return []

    def first_load(self, context: SampleContext, parameter: str) -> int:
        """Where the search for `peak` starts. It doubles from there, as far as the parameter's form and `fit` allow."""
        return 1

    def pilot(self, point: Point) -> Point:
        """The point as a pilot sample of that search, which may be shorter."""
        return point

    def preparation(self, context: SampleContext) -> Preparation | None:
        return None

    def expected_preparation(self, context: SampleContext) -> Mapping[str, Any]:
        """What a rehearsal takes for the preparation's answer: as much of it as `workload` reads."""
        return {}

    @abstractmethod
    def workload(self, context: SampleContext) -> Workload: ...

    @abstractmethod
    def parse(self, context: SampleContext, workload: Workload, raw: Raw) -> Outcome:
        """Called once every command has exited with 0. Raise LabError if the tool still did no valid work."""

    def settling(self, context: SampleContext) -> Call | None:
        """What to call on the server after a sample, to wait for the work that it left. It may answer `progress`."""
        return None

    def cleanup(self, context: SampleContext) -> Call | None:
        """What to call on the server when the run is over. Equal calls are made once."""
        return None


def filled(word: str, values: Mapping[str, Any]) -> str:
    """Put in the value for each {NAME} that has one."""
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), word)


def judged(
    name: str, failed: bool, observed: Any, limit: Any, advice: str, status: Literal["suspect", "invalid"] = "suspect"
) -> Check:
    """A check that has `status` if it `failed`. The advice is kept only then."""
    shown = round(observed, 4) if isinstance(observed, float) else observed
    return Check(name, status if failed else "passed", shown, limit, advice if failed else "")


def unknown(name: str, reason: str, limit: Any = None) -> Check:
    """A check that cannot be made here. It leaves the sample's status alone."""
    return Check(name, "unknown", None, limit, reason)
