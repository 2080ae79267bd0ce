"""Could the load generator have pushed harder?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...module_utils.measure.model import CommandRecord
from ..contract.suite import Check, judged
from .surroundings import SATURATED

MOSTLY_POLLING = 0.75


class GeneratorUse(NamedTuple):
    """`share` is what the load on `host` used of the CPU time open to it, and `polling` the part of that spent waiting.

    A generator is `throttled` if that time is set by a quota, which stops it for a part of each period.
    """

    host: str
    share: float
    polling: float = 0.0
    throttled: bool = False

    def needed(self, server: float) -> float:
        """Polling is time to spare, unless it burns a quota and the server then waits for the stopped generator."""
        holds_back = self.throttled and self.polling < MOSTLY_POLLING and server < SATURATED
        return self.share if holds_back else self.share * (1 - self.polling)


def cpus_used(commands: Sequence[CommandRecord]) -> float:
    return float(sum(command["cpu_seconds"] / command["seconds"] for command in commands))


def busiest(uses: Sequence[GeneratorUse], server: float | None) -> tuple[float, str]:
    """`server` is the share of the server's measured CPUs in use."""
    return max((use.needed(server or 0), use.host) for use in uses)


def check(share: float, host: str, server: float | None) -> Check:
    advice = (
        f"The load generator on {host} used {share:.0%} of the CPU time open to it, more than the server did, "
        "so the server may be faster than this. Give it more threads or CPUs, or add a client."
    )
    return judged("generator_cpu", share >= SATURATED and min(share, 1) > (server or 0), share, SATURATED, advice)
