"""Checks on any tool's own figures: do they agree with each other, and does the mean hide something?"""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean, median

from ..contract.suite import Check, judged, unknown

STALL = 0.1  # of the typical second
CLIFF = 0.6  # of the level before it
SECONDS_FOR_STALLS = 3
SECONDS_OF_A_LEVEL = 4


def littles_law(rate: float, latency: float | None, concurrency: float, low: float = 0.5, high: float = 1.5) -> Check:
    """In a closed loop, operations a second times their mean seconds is the number in flight."""
    if not latency:
        return unknown("littles_law", "The tool gave no mean latency.", [low, high])
    share = rate * latency / concurrency
    advice = f"Throughput times mean latency comes to {rate * latency:.3g} in flight, not the {concurrency:g} stated. "
    if share < low:
        advice += "The generator spent its time outside the timed operations: give it more CPU, or less concurrency."
    else:
        advice += "The latencies and the count do not describe the same operations: do not quote them together."
    return judged("littles_law", not low <= share <= high, share, [low, high], advice)


def steadiness(series: Sequence[float]) -> list[Check]:
    """Look for stalls and a cliff in the operations of each whole second."""
    return [_stalls(series), _cliff(series)]


def _stalls(series: Sequence[float]) -> Check:
    if len(series) < SECONDS_FOR_STALLS or not any(series):
        return unknown("stalls", f"It takes a series of {SECONDS_FOR_STALLS} seconds to see a stall.", STALL)
    typical = median(series) or fmean(series)
    stalled = sum(value < STALL * typical for value in series)
    advice = (
        f"Work all but stopped in {stalled} of {len(series)} seconds, which the mean hides. "
        "Read the series and the tail latency, and look for throttling, flushes or garbage collection."
    )
    return judged("stalls", stalled > 0, min(series) / typical, STALL, advice)


def _cliff(series: Sequence[float]) -> Check:
    """A cliff is a moment after which throughput stays far below what it was, so a passing dip is none."""
    splits = range(SECONDS_OF_A_LEVEL, len(series) - SECONDS_OF_A_LEVEL + 1, max(1, len(series) // 200))
    if not splits or not any(series):
        return unknown("cliff", f"It takes a series of {2 * SECONDS_OF_A_LEVEL} seconds to see a cliff.", CLIFF)

    def kept(split: int) -> float:
        before, after = sorted(series[:split]), sorted(series[split:])
        low, high = before[len(before) // 4], after[len(after) * 3 // 4]
        return max(high, median(series[-SECONDS_OF_A_LEVEL:])) / low if low else 1.0

    share = min(map(kept, splits))
    advice = (
        f"Throughput fell to {share:.0%} of its earlier level and stayed there, so the mean describes neither. "
        "A cache or a burst allowance ran out: warm up for longer, or precondition the drive."
    )
    return judged("cliff", share < CLIFF, share, CLIFF, advice)
