"""How long each step of a schedule takes on each server, and on what the time is spent."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any, NamedTuple

from ..benchmark.costs import RESYNCING, PointCosts, ServerCosts
from ..contract.point import Point, digest
from ..contract.suite import Cost
from .schedule import Step, costly_part

MEASURING, AROUND, SWITCHING = "measuring", "Ansible", "switching"
USUAL_CALL_SECONDS = 0.7
LONGEST_PLAIN_CALL = 1.5  # seconds. What a slow host takes beyond that goes into reading it back
FEW_SAMPLES = 4


class Effort(NamedTuple):
    """A task of Ansible's: so many calls to the host, and `seconds` besides."""

    calls: float
    seconds: float
    reads_back: bool = True


# Fitted to runs on the test labs. docs/performance.md has how close they come.
LOCAL_SAMPLE = Effort(1.0, 0.4)
REMOTE_SAMPLE = Effort(2.5, 2.0)
HOOK = Effort(0.7, 0.1, reads_back=False)
SWITCH = Effort(3.0, 1.5)
REBUILD = Effort(10.0, 2.0)
LEAVING = Effort(2.0, 1.0, reads_back=False)


def time_a_call(
    call: Callable[[], object], points: Sequence[Point], clock: Callable[[], float] = time.monotonic
) -> float:
    """Every sample multiplies this, so one slow call must not decide it. A few samples are not worth the wait."""

    def once() -> float:
        began = clock()
        call()
        return clock() - began

    return median(once() for _ in range(3 if sum(point.repeats for point in points) > FEW_SAMPLES else 1))


@dataclass
class Spending:
    """Seconds by kind, and bytes written."""

    seconds: Counter[str] = field(default_factory=Counter)
    written: int = 0

    @property
    def total(self) -> float:
        return float(sum(self.seconds.values()))

    def add(self, cost: Cost) -> None:
        self.seconds.update({cost.kind: cost.seconds})
        self.written += cost.written


@dataclass
class Walk:
    """One server's way through a schedule. It remembers what is paid for."""

    costs: ServerCosts
    points: Mapping[str, Point]  # by key, as this server has them
    call_seconds: float
    _variant: Mapping[str, Any] = field(default_factory=dict)
    _paid: dict[tuple[str, str, str], Cost] = field(default_factory=dict)
    _prepared: dict[str, str | None] = field(default_factory=dict)

    def start(self) -> Spending:
        return _spent(self._resyncs({}, self.costs.unbuilt))

    def take(self, step: Step) -> Spending:
        return _spent([*self._switch(step.point.variant), *self._sample(step)])

    def end(self) -> Spending:
        """The run does not wait for an array that it has put back."""
        return _spent([*(it for it in self._switch({}) if it.kind != RESYNCING), self._effort(AROUND, LEAVING)])

    def _effort(self, kind: str, effort: Effort) -> Cost:
        call = self.call_seconds if effort.reads_back else min(self.call_seconds, LONGEST_PLAIN_CALL)
        return Cost(kind, effort.calls * call + effort.seconds)

    def _resyncs(self, variant: Mapping[str, Any], pools: Sequence[str]) -> list[Cost]:
        return [cost for pool, cost in self.costs.resyncs.get(digest(variant), {}).items() if pool in pools]

    def _switch(self, variant: Mapping[str, Any]) -> Iterator[Cost]:
        if variant == self._variant:
            return
        old, new, self._variant = costly_part(self._variant), costly_part(variant), variant
        changed = [key for key in {**old, **new} if old.get(key) != new.get(key)]
        self._paid = {key: it for key, it in self._paid.items() if it.lasts == "run" and not changed}
        self._prepared = {}
        yield self._effort(SWITCHING, SWITCH)
        if any(key.startswith("kernel_boot_args") for key in changed):
            yield Cost("rebooting", self.costs.reboot_seconds)
        if pools := [key.partition(".")[2].partition(".")[0] for key in changed if key.startswith("storage_pools")]:
            yield self._effort(SWITCHING, REBUILD)
            yield from self._resyncs(variant, pools)

    def _sample(self, step: Step) -> Iterator[Cost]:
        point = self.points[step.point.key]
        own = self.costs.points.get(point.key) or PointCosts()
        seconds = own.pilot_seconds if step.pilot and own.pilot_seconds else point.seconds
        yield Cost("pilots" if step.pilot else "profiles" if step.is_profile else MEASURING, seconds)
        yield self._effort(AROUND, REMOTE_SAMPLE if step.remote else LOCAL_SAMPLE)
        prepares = bool(own.preparation) and (own.every_time or self._prepared.get(point.suite) != own.preparation)
        self._prepared[point.suite] = own.preparation
        yield from [self._effort(AROUND, HOOK)] * (prepares + own.settles)
        yield from map(self._unpaid, own.costs)

    def _unpaid(self, cost: Cost) -> Cost:
        if cost.lasts == "sample":
            return cost
        key = cost.lasts, cost.kind, cost.subject
        paid = self._paid.get(key, Cost(cost.kind, 0))
        self._paid[key] = max(paid, cost, key=lambda it: it.seconds)
        return Cost(cost.kind, max(0.0, cost.seconds - paid.seconds), max(0, cost.written - paid.written))


def _spent(costs: Sequence[Cost]) -> Spending:
    spending = Spending()
    for cost in costs:
        spending.add(cost)
    return spending


def spending(
    steps: Sequence[Step], walks: Mapping[str, Walk], counts: Callable[[str, Step], bool]
) -> list[dict[str, Spending]]:
    """By server: before the first step, for each step that `counts` on that server, and after the last."""
    return [
        {server: walk.start() for server, walk in walks.items()},
        *({it: walks[it].take(step) for it in step.servers if counts(it, step)} for step in steps),
        {server: walk.end() for server, walk in walks.items()},
    ]


def slowest(by_server: Mapping[str, Spending]) -> Spending:
    """The servers of a step work at the same time, and the next step waits for the last of them."""
    return max(by_server.values(), key=lambda it: it.total, default=Spending())


def seconds_left(done: Sequence[Spending], ahead: Sequence[Spending], elapsed: float) -> float:
    """A tool's own time is known. The rest is scaled by the pace so far, trusting that more as the run goes on."""

    def parts(steps: Sequence[Spending]) -> tuple[float, float]:
        known = sum(it.seconds[kind] for it in steps for kind in (MEASURING, "pilots", "profiles"))
        return known, sum(it.total for it in steps) - known

    (known_done, guessed_done), (known_ahead, guessed_ahead) = parts(done), parts(ahead)
    prior = 0.1 * (guessed_done + guessed_ahead) + 1
    return known_ahead + guessed_ahead * (max(0.0, elapsed - known_done) + prior) / (guessed_done + prior)
