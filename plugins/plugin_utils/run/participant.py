"""One host's part in a run: its lease and clock, its switches of variant, and its leaving."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, cast

from ansible.errors import AnsibleConnectionFailure

from ...module_utils.instruments.idle import record_idle
from ...module_utils.instruments.model import WindowRecord
from ...module_utils.measure.model import HookCall, Reply
from ...module_utils.measure.server import stop_server
from ...module_utils.observation import Observation, ObservationRequest
from ...module_utils.system.model import LeaseRequest
from ..benchmark import catalogue
from ..checks import power
from ..contract import peak
from ..contract.point import Point, assignments, digest
from ..contract.suite import Call, SampleContext, Suite
from ..core.errors import DoesNotFit, LabError
from ..core.holder import this_holder
from ..core.host import Host
from ..core.readback import faults
from . import evidence, jobs, variants
from .evidence import InstrumentChoice
from .schedule import Step, under_same_variant
from .state import HostState, InForce, Run, RunState

LONGEST_SWITCH = 3600  # seconds: a reboot of a large server, or a rebuild


class Lost(LabError):
    """The host takes no further part in the run. What it misses can be resumed."""


class NoClient(LabError):
    """A server's load generator is gone. The samples that need it are left for a resumed run."""


class ReadBack(NamedTuple):
    """What to observe, and how to make the host and its settings out of the answer."""

    request: ObservationRequest
    inspect: Callable[[Observation], tuple[Host, list[dict[str, Any]]]]


class Channel(Protocol):
    """What a run needs of the Ansible task that it runs in."""

    host: str

    def call(self, module: str, **arguments: Any) -> dict[str, Any]: ...

    def say(self, text: str, color: str | None = None) -> None: ...

    def instruments(self) -> InstrumentChoice: ...

    def read_back(self, variant: Mapping[str, Any]) -> ReadBack: ...


def take_part(
    channel: Channel, state: RunState, work: Callable[[Participant], dict[str, Any] | None]
) -> dict[str, Any]:
    """Do `work` unless the host never joined or is lost, and keep its state for the next task."""
    own = state.host(channel.host)
    if own is None or own.lost:
        return {}
    try:
        return work(Participant(channel, state, state.run(), own)) or {}
    except Lost as error:
        own.lost = str(error)
        channel.say(f"{channel.host}: takes no further part: {error}", "red")
        return {}
    finally:
        state.keep(own)


@dataclass
class Participant:
    channel: Channel
    state: RunState
    run: Run
    own: HostState

    def say(self, text: str, color: str | None = None) -> None:
        self.channel.say(f"{self.channel.host}: {text}", color)

    def hold(self, seconds: float = 0) -> LeaseRequest:
        return {"run": self.run.name, "holder": this_holder(), "seconds": self.run.lease_seconds + seconds}

    def reach(self, module: str, **arguments: Any) -> Reply:
        """Run a module that tells the time. A host that does not answer, or was taken over, is lost."""
        try:
            reply = cast(Reply, self.channel.call(module, **arguments))
        except AnsibleConnectionFailure as error:
            raise Lost(f"The connection was lost: {error.message}") from error
        if reply.get("refused"):
            raise Lost(reply["refused"])
        self.own.note_clock(reply["time"], time.monotonic())
        return reply

    def context(self, point: Point, server: Host | None = None) -> SampleContext:
        """The point on this server, as it is or as given, with the hosts that bring its load."""
        server = server or self.own.host
        names = list(server.clients) if point.remote else []
        clients = {name: client for name, client in self.state.hosts(names).items() if not client.lost}
        missing = [name for name in names if name not in clients]
        if missing:
            raise NoClient(
                f"Its load generator {', '.join(missing)} is not in the run. Bring it back, "
                "name it in --limit, or choose others with lab_load_clients."
            )
        return SampleContext(point, server, tuple(client.host for client in clients.values()) or (server,))

    def own_step(self, step: Step) -> Step:
        """As this server's own plan has it: its default pool, or a case of its inventory, may not be another's."""
        return replace(step, point=self._own_points.get(step.point.key, step.point))

    def _needs_variant_of(self, index: int) -> bool:
        steps = under_same_variant(self.run.steps, index, self.channel.host)
        return any(self.own.decisions.may_need(self.own_step(step)) for step in steps)

    @cached_property
    def _own_points(self) -> dict[str, Point]:
        return {point.key: point for point in self.own.selection.points} if self.own.selection else {}

    def take_lease(self) -> None:
        """Take it from whoever was found to hold it. How long that takes is the first guess at a client's approach."""
        began, previous = time.monotonic(), self.own.host.observed["lease"]
        self.reach("lease", hold={**self.hold(), "breaking": previous["holder"] if previous else None})
        self.own.approach = 3 * (time.monotonic() - began) + 1

    def measure_idle_power(self) -> None:
        """Before any data is loaded or any variant applied."""
        job = jobs.hook_call(Call.of(record_idle, evidence.idle_instruments(self.own.host)))
        answer = self.reach(Suite.MODULE, part="hook", job=job, hold=self.hold())["answer"]
        self.own.idle_power = power.at_idle(cast(WindowRecord, answer.get("hook", {})), self.own.host.cpus)

    def announce(self, step: int | None) -> dict[str, Any]:
        """Journal the variant of a step. Without a step, the switch is the last one, back to the declared state."""
        own, variant = self.own, {} if step is None else dict(self.run.steps[step].point.variant)
        if variant == own.in_force.variant and not own.in_force.problem:
            return {}
        if step is not None and not self._needs_variant_of(step):
            return {}
        own.switching_since = time.monotonic()
        if variant:
            self.reach("lease", hold=self.hold(LONGEST_SWITCH), variant=variant)
        own.in_force, own.prepared = InForce(variant, problem="The switch did not finish."), {}
        self.say(f"switching to {assignments(variant) or 'the declared state'}")
        return {"variant": variant}

    def settle(self, plan: Mapping[str, Any] | None, failure: str | None = None) -> None:
        """Tell from the last plan under the variant whether it took effect."""
        own, in_force = self.own, self.own.in_force
        own.timing["switch_seconds"] += time.monotonic() - own.switching_since
        if plan is None:
            in_force.problem = failure or "The switch failed."
            self.reach("lease", hold=self.hold())  # tells a failed switch from a lost host
            return
        host = Host.from_data(plan["host"])
        if host.system["identity"] != own.host.system["identity"]:
            own.clock_ahead = -math.inf  # it has rebooted, and its clock may have been set
            self.reach("lease", hold=self.hold())
        own.host, in_force.settings = host, plan["settings"]
        unable, in_force.gaps = variants.effect(plan["settings"], own.governed.get(digest(in_force.variant), {}))
        in_force.problem = " ".join(faults(plan)) or unable

    def leave(self) -> None:
        """Remove what the suites left on the host, and give up its lease."""
        for module, job in self._cleanups():
            answer = self.reach(module, part="hook", job=job, hold=self.hold())["answer"]
            if "error" in answer:
                self.say(f"could not clean up: {answer['error']}", "yellow")
        try:
            self.reach("lease", release=this_holder())
        except Lost as error:
            self.say(f"its lease is left to expire: {error}", "yellow")

    def _cleanups(self) -> list[tuple[str, HookCall]]:
        """Each call once, with the module that makes it."""
        calls: list[tuple[str, Call | None]] = []
        for point in self.own.selection.points if self.own.selection and self.run.opened else []:
            suite = catalogue.suite(point.suite)
            calls.append(
                (suite.MODULE, Call.of(stop_server, {}) if suite.SERVER or suite.PORTS or suite.OWN_PROGRAMS else None)
            )
            try:
                calls.append((suite.MODULE, suite.cleanup(self.context(peak.at_load(point, suite)))))
            except (NoClient, DoesNotFit):
                continue
        wanted = [(module, jobs.hook_call(call)) for module, call in calls if call]
        return list({digest(call): call for call in wanted}.values())
