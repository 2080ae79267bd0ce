"""What a fitted plan costs on its server beside the samples themselves."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..contract.point import digest
from ..contract.suite import Cost, SampleContext
from ..core.host import Host, Pool
from . import catalogue

RESYNCING = "resyncing"
SYNCED_MEMBER_RATE = 400e6  # bytes a second that md resyncs on each member, with its speed limit lifted
SYNCED_ARRAY_RATE = 4e9  # and on all together, since one kernel thread does it
SECONDS_TO_REBOOT = 100
SECONDS_TO_TEST_MEMORY = 0.15 / 2**30  # for each byte, in the firmware


@dataclass(frozen=True)
class PointCosts:
    """`preparation` names the call ahead of a sample, which is not made twice in a row unless `every_time`."""

    costs: list[Cost] = field(default_factory=list)
    pilot_seconds: float | None = None
    preparation: str | None = None
    every_time: bool = False
    settles: bool = False

    @classmethod
    def of(cls, context: SampleContext) -> PointCosts:
        point, suite = context.point, catalogue.suite(context.point.suite)
        preparation = suite.preparation(context)
        return cls(
            suite.costs(context),
            suite.seconds(suite.pilot(point)) if point.peak else None,
            digest([preparation.call.hook, preparation.call.arguments]) if preparation else None,
            bool(preparation and preparation.every_time),
            suite.settling(context) is not None,
        )


@dataclass
class ServerCosts:
    """`points` is by key. `resyncs` has, by variant's digest and pool, what a pool costs once it is built anew.

    `unbuilt` are the pools that provisioning has yet to build, which only a rehearsal meets.
    """

    points: dict[str, PointCosts] = field(default_factory=dict)
    resyncs: dict[str, dict[str, Cost]] = field(default_factory=dict)
    unbuilt: list[str] = field(default_factory=list)
    reboot_seconds: float = SECONDS_TO_REBOOT

    @classmethod
    def of(cls, host: Host) -> ServerCosts:
        unbuilt = [name for name, pool in host.pools.items() if not pool.details.get("id")]
        reboot = SECONDS_TO_REBOOT + SECONDS_TO_TEST_MEMORY * host.memory
        return cls({}, {digest({}): resyncs(host)}, unbuilt, reboot)


def resyncs(host: Host) -> dict[str, Cost]:
    return {name: cost for name, pool in host.pools.items() if (cost := _resync(pool))}


def _resync(pool: Pool) -> Cost | None:
    count = len(pool.drives)
    with_data = {"raid1": 1, "raid10": count / 2, "raid5": count - 1, "raid6": count - 2}.get(pool.layout)
    if not with_data or not pool.size:
        return None
    member = pool.size / with_data
    seconds = member / min(SYNCED_MEMBER_RATE, SYNCED_ARRAY_RATE / count)
    return Cost(RESYNCING, seconds, int(member * (count - with_data)))
