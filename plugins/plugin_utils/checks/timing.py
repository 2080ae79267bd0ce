"""Checks on when a sample's commands ran."""

from __future__ import annotations

from ..contract.suite import Check, Raw, SampleContext, Workload

LATE_SHARE = {"suspect": 0.05, "invalid": 0.2}  # of the window


def checks(context: SampleContext, workload: Workload, raw: Raw) -> list[Check]:
    return [] if context.local else [punctuality(raw, workload.seconds or 0)]


def punctuality(raw: Raw, seconds: float) -> Check:
    """Rates of several clients add up only while they overlap. One late client only shifts the counters' window."""
    late = max(load["late"] for load in raw.loads.values())
    broken = len(raw.loads) > 1 and late > LATE_SHARE["invalid"] * seconds
    return Check(
        "clients_on_time",
        "invalid" if broken else "suspect" if late > LATE_SHARE["suspect"] * seconds else "passed",
        round(late, 3),
        round(LATE_SHARE["suspect"] * seconds, 3),
        "A client started this many seconds after the server's window opened. Raise forks, or measure for longer.",
    )
