"""One order of work for the whole lab."""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import Any, TypeVar

from ..contract.point import Point, digest
from ..core.services import declared_services
from .search import most_pilots

T = TypeVar("T")
COSTLY = ("kernel_boot_args", "storage_pools", *(name for it in declared_services().values() for name in it.costly))
PROFILE = 0  # in place of a repeat's number: the extra sample that records stacks
Stored = tuple[str, str, int, bool]  # a server, a point's key, a repeat, and whether it is a pilot


@dataclass(frozen=True)
class Step:
    """One repeat of one point, on servers that share no client and so can run at the same moment.

    The schedule has room for all the pilots and repeats that a point may need. A server passes over the spare ones.
    """

    point: Point
    repeat: int
    servers: tuple[str, ...]
    remote: bool
    pilot: bool = False

    @property
    def is_profile(self) -> bool:
        return self.repeat == PROFILE

    @property
    def counts(self) -> bool:
        """Whether it is a repeat, which enters the statistics."""
        return not (self.pilot or self.is_profile)


@dataclass(frozen=True)
class Segment:
    """What one task file does: a `switch` for a step, a stretch of `local` steps, or one with clients.

    That is `remote` on one server, and `side_by_side` on several.
    """

    kind: str
    steps: list[int]
    servers: list[str]


def costly_part(variant: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a variant that takes a reboot, a rebuild or a reload of data."""
    return {key: it for key, it in variant.items() if key.startswith(COSTLY) and not key.endswith(".mount_options")}


def interleaved(points: Iterable[Point]) -> bool:
    return not any(costly_part(point.variant) for point in points)


def order(points: Sequence[Point], seed: int) -> Iterator[tuple[Point, int]]:
    """Stage by stage, give each repeat as a block that holds every point once, shuffled.

    Within a block a variant's points stay together, which saves switches. Costly variants run all their
    blocks in one go.
    """
    shuffler = random.Random(seed)

    def shuffled(items: list[T]) -> list[T]:
        return shuffler.sample(items, len(items))

    for stage in _grouped(sorted(points, key=lambda point: point.stage), lambda point: point.stage):
        for batch in shuffled(_grouped(stage, lambda point: digest(costly_part(point.variant)))):
            for repeat in range(1, max(point.repeats for point in batch) + 1):
                block = [point for point in batch if point.repeats >= repeat]
                for variant in shuffled(_grouped(block, lambda point: digest(point.variant))):
                    yield from ((point, repeat) for point in shuffled(variant))


def build(
    plans: Mapping[str, Sequence[Point]],
    clients: Mapping[str, Collection[str]],
    seed: int,
    done: Collection[Stored] = (),
    profiles: bool = False,
) -> list[Step]:
    """Schedule each server's points, less what is `done`.

    A point's pilots come just before its first repeat, and its profile just after its last.
    """
    repeats = {server: {point.key: point.repeats for point in points} for server, points in plans.items()}
    by_repeats = sorted((point for points in plans.values() for point in points), key=lambda point: point.repeats)
    steps = []
    for point, repeat in order(list({point.key: point for point in by_repeats}.values()), seed):
        key, pilots = point.key, range(1, most_pilots(point.peak) + 1) if point.peak and repeat == 1 else ()
        servers = [it for it in plans if repeats[it].get(key, 0) >= repeat and (it, key, repeat, False) not in done]
        turns = [*((it, True, servers) for it in pilots), (repeat, False, servers)]
        if profiles and repeat == point.repeats:
            turns.append((PROFILE, False, [it for it in plans if key in repeats[it]]))
        for number, pilot, wanted in turns:
            due = [it for it in wanted if (it, key, number, pilot) not in done]
            local = tuple(server for server in due if not (point.remote and clients[server]))
            waves = _waves([it for it in due if it not in local], clients)
            steps += [Step(point, number, local, False, pilot)] if local else []
            steps += [Step(point, number, wave, True, pilot) for wave in waves]
    return steps


def under_same_variant(steps: Sequence[Step], index: int, server: str) -> Iterator[Step]:
    """A server's steps from this one up to its next switch."""
    own = (step for step in steps[index:] if server in step.servers)
    return takewhile(lambda step: step.point.variant == steps[index].point.variant, own)


def switches(steps: Sequence[Step]) -> list[list[str]]:
    """For each step, the servers that must first change to its variant."""
    current: dict[str, Mapping[str, Any]] = {}
    changing = []
    for step in steps:
        changing.append([server for server in step.servers if current.get(server, {}) != step.point.variant])
        current.update(dict.fromkeys(step.servers, step.point.variant))
    return changing


def segments(steps: Sequence[Step]) -> list[Segment]:
    found: list[Segment] = []
    for index, (step, changing) in enumerate(zip(steps, switches(steps))):
        if changing:
            found.append(Segment("switch", [index], changing))
        if step.remote or not found or found[-1].kind != "local":
            remote = "remote" if len(step.servers) == 1 else "side_by_side"
            found.append(Segment(remote if step.remote else "local", [], []))
        found[-1].steps.append(index)
        found[-1].servers.extend(server for server in step.servers if server not in found[-1].servers)
    return found


def longest_wait(steps: Sequence[Step], durations: Sequence[float], clients: Mapping[str, Collection[str]]) -> float:
    """The longest time from one sign of life to the next on any host, which its lease has to bridge."""
    ends = list(accumulate(durations, initial=0.0))
    last = dict.fromkeys([*clients, *(client for names in clients.values() for client in names)], 0.0)
    longest = 0.0
    for step, start in zip(steps, ends):
        for host in (*step.servers, *(it for server in step.servers if step.remote for it in clients[server])):
            longest, last[host] = max(longest, start - last[host]), start
    return max([longest, *(ends[-1] - start for start in last.values())])


def _waves(servers: Sequence[str], clients: Mapping[str, Collection[str]]) -> list[tuple[str, ...]]:
    waves: list[tuple[list[str], set[str]]] = []
    for server in servers:
        hosts = {server, *clients[server]}
        wave = next((wave for wave in waves if not wave[1] & hosts), None)
        if wave is None:
            waves.append(([server], hosts))
        else:
            wave[0].append(server)
            wave[1].update(hosts)
    return [tuple(members) for members, _busy in waves]


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())
