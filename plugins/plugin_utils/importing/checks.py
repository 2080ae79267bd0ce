"""Checks on any tool's output that matter only when somebody else chose how to run it, and passed it on."""

from __future__ import annotations

from ..checks.throughput import littles_law
from ..contract.suite import Check, Metric, judged, unknown

SHORTEST = 9.5  # seconds; the tools' own default of 10 passes


def long_enough(seconds: float | None) -> Check:
    if not seconds:
        return unknown("run_length", "The output does not say how long it ran.", SHORTEST)
    advice = f"It ran for only {seconds:.3g} s. Caches and boost clocks last longer than that: ask for a longer run."
    return judged("run_length", seconds < SHORTEST, seconds, SHORTEST, advice)


def adds_up(stated: float, derived: float | None, source: str, tolerance: float = 0.02) -> Check:
    """Hold the headline rate against the one that follows from other figures of the same output, its `source`."""
    if not derived:
        return unknown("arithmetic", f"The output lacks {source}.", tolerance)
    gap = max(0.0, abs(stated - derived) - 1) / derived  # a tool may round down to a whole number
    advice = (
        f"It states {stated:,.0f} a second, but {source} come to {derived:,.0f}. "
        "It may have been edited, or put together from several runs: ask for the tool's own file."
    )
    return judged("arithmetic", gap > tolerance, gap, tolerance, advice, "invalid")


def complete(missing: str | None, disproved: bool = False) -> Check:
    """`missing` is what a truncated output lacks. It has `disproved` the figure if that is only a part of the total."""
    advice = f"The output is cut short: {missing}. Ask for all of it."
    return judged("complete", bool(missing), missing, None, advice, "invalid" if disproved else "suspect")


def in_flight(rate: float, metrics: dict[str, Metric], workers: float | None, paced: bool, **bounds: float) -> Check:
    """Little's law for threads or connections, where the output has all that it takes."""
    if paced:
        return unknown("littles_law", "At a fixed rate, the threads or connections are not meant to be busy.")
    if not workers or "latency_mean" not in metrics:
        return unknown("littles_law", "The output lacks the concurrency or the mean latency.")
    return littles_law(rate, metrics["latency_mean"].value, workers, **bounds)
