"""Checks on when a sample's commands ran, and on the clocks that timed them."""

from __future__ import annotations

from ..contract.suite import Check, Raw, SampleContext, Workload, judged, unknown

LATE_SHARE = {"suspect": 0.05, "invalid": 0.2}  # of the window
CLOCK_STEP = 0.01  # seconds; less cannot be told from the delay between reading two clocks


def checks(context: SampleContext, workload: Workload, raw: Raw) -> list[Check]:
    return [steady_clocks(raw), *([] if context.local else [punctuality(raw, workload.seconds or 0)])]


def steady_clocks(raw: Raw) -> Check:
    """Tools and services time their work by the wall clock, so a step on any host spoils rates and latencies."""
    steps = [(window["clock_step"], host) for host, window in raw.windows.items() if "clock_step" in window]
    if not steps:
        return unknown("clock", "The clocks were not watched.", CLOCK_STEP)
    step, host = max(steps, key=lambda it: abs(it[0]))
    advice = (
        f"The clock of {host} stepped by {step:+g} s during the sample. "
        "Let its time service settle before the run (chronyc waitsync), or have it only slew the clock."
    )
    return judged("clock", abs(step) > CLOCK_STEP, step, CLOCK_STEP, advice, "invalid")


def punctuality(raw: Raw, seconds: float) -> Check:
    """Clients' rates add up only while they overlap, and the server's evidence is of the load only while it does."""
    starts = [(load["late"], host) for host, load in raw.loads.items()]
    starts += [(window["late"], host) for host, window in raw.windows.items() if "late" in window]
    late, host = max(starts)
    remedy = "Raise forks" if host in raw.loads else "Find what held the server up"
    advice = f"{host} started {late:.2f} s late, in a window of {seconds:g} s. {remedy}, or measure for longer."
    limit = LATE_SHARE["suspect"] * seconds
    if late > LATE_SHARE["invalid"] * seconds:
        return Check("clients_on_time", "invalid", round(late, 3), round(LATE_SHARE["invalid"] * seconds, 3), advice)
    return judged("clients_on_time", late > limit, round(late, 3), round(limit, 3), advice)
