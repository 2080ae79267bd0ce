"""What a role asks of a host, and what it plans from the answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import unified_diff
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

from ...module_utils.observation import SectionRequests
from .host import Distribution, Host, Pool, Service, Tool
from .user_files import UserFile
from .variables import Variables

Work = TypeVar("Work")
Status = Literal["applied", "pending_reboot", "unsupported", "kernel_managed", "drifted"]


@dataclass(frozen=True)
class Setting:
    """One line of the settings record.

    `name` and, unless `origin` is derived (from the hardware), `wanted` read the same on every vendor's
    server. `risk` says what the value gives up, such as durability on power loss.
    """

    name: str
    wanted: Any
    observed: Any
    status: Status
    reason: str | None = None
    origin: Literal["declared", "derived"] = "declared"
    risk: str | None = None

    @classmethod
    def compared(cls, name: str, wanted: Any, observed: Any, **more: Any) -> Setting:
        """A setting that is applied exactly when it reads back as wanted."""
        if wanted == observed:
            return cls(name, wanted, observed, "applied", **more)
        reason = "it is absent" if observed is None else "it reads back differently"
        return cls(name, wanted, observed, "drifted", reason, **more)


@dataclass
class Request:
    """What `observe` should read. `sections` go to the readers of that name.

    `versions` has the option that makes each tool print its version, for when the host's record is taken.
    """

    commands: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    addresses: list[str] = field(default_factory=list)
    sections: SectionRequests = field(default_factory=lambda: SectionRequests())
    versions: dict[str, str] = field(default_factory=dict)


@dataclass
class Plan(Generic[Work]):
    """What one role would do to a host. Nothing in it is secret.

    refusals  stop the host before any role changes it.
    blockers  stop this role unless an earlier one still has work that may clear them (an unbuilt pool).
    actions   say in words what the role's tasks will do with `apply`; without any, they are not run.
    updates   are actions that only bring the collection's own programs up to date. Left undone, they are no drift.
    """

    refusals: list[str] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    updates: list[str] = field(default_factory=list)
    diffs: list[str] = field(default_factory=list)
    apply: Work = field(default_factory=lambda: cast(Work, {}))
    settings: list[Setting] = field(default_factory=list)
    pools: dict[str, Pool] = field(default_factory=dict)
    services: dict[str, Service] = field(default_factory=dict)
    tools: dict[str, Tool] = field(default_factory=dict)

    def want_file(self, host: Host, path: str, content: str | None) -> bool:
        """Plan to write a requested file, or with None to remove it. Tell whether it has to change."""
        return self.replace_file(path, host.observed["files"][path], content)

    def replace_file(self, path: str, current: str | None, content: str | None) -> bool:
        """The same for a file that the role's own reader read."""
        if current == content:
            return False
        self.actions.append(f"remove {path}" if content is None else f"write {path}")
        before, after = ((text or "").splitlines(keepends=True) for text in (current, content))
        self.diffs.append("".join(unified_diff(before, after, path, path)))
        return True


@dataclass(frozen=True)
class WorkloadNeeds:
    """What a user's own workload asks of a host. Each of `packages` is by distribution, and `ports` are opened."""

    packages: tuple[Mapping[str, list[str]], ...] = ()
    programs: tuple[str, ...] = ()
    files: tuple[UserFile, ...] = ()
    ports: tuple[int, ...] = ()

    @classmethod
    def together(cls, parts: Iterable[WorkloadNeeds]) -> WorkloadNeeds:
        every = list(parts)
        return cls(
            tuple({repr(it): it for part in every for it in part.packages}.values()),
            tuple(sorted({it for part in every for it in part.programs})),
            tuple(dict.fromkeys(it for part in every for it in part.files)),
            tuple(sorted({it for part in every for it in part.ports})),
        )

    def packages_on(self, system: Distribution) -> list[str]:
        return sorted({name for by_distribution in self.packages for name in system.pick(by_distribution, [])})


@dataclass(frozen=True)
class Lab:
    """What a role may know of the lab before any host is contacted."""

    name: str
    server: bool = True  # False on a host that only generates load
    needs: frozenset[str] = frozenset()  # services that the benchmark plan, or a role used alone, calls for
    pools: Mapping[str, str] = field(default_factory=dict)  # the layout of each declared pool
    driven: bool = False  # whether clients bring this server's load
    load_suites: frozenset[str] = frozenset()  # the suites whose load this host generates for other hosts
    load_needs: WorkloadNeeds = field(
        default_factory=WorkloadNeeds
    )  # what that load asks of it beyond the suites' tools
    suite_folders: frozenset[str] = frozenset()  # the folders that suites keep on a pool
    under_variant: bool = False
    undoing: bool = False  # then nothing is installed, so nothing needs a source or a file of the user's


class Desired(ABC):
    """The state that one role's variables describe. All of it is pure: no method touches a host."""

    role: ClassVar[str]

    @classmethod
    @abstractmethod
    def resolve(cls, variables: Variables, lab: Lab) -> Desired:
        """Read the role's variables, or raise LabError."""

    @abstractmethod
    def request(self) -> Request:
        """Say what must be observed."""

    @abstractmethod
    def plan(self, host: Host) -> Plan[Any]:
        """Plan the way to this state, for the role's tasks/apply.yml."""

    @abstractmethod
    def undo(self, host: Host) -> Plan[Any]:
        """Plan the removal of what the role made, for its tasks/undo.yml."""
