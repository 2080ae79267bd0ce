"""Judges candidates against baselines: a ratio, an interval and a verdict for each pair of points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .points import MeasuredPoint, unlike_work
from .robust import ALPHA, MIN_REPEATS, Interval, Trimmed, projected, ratio_interval, trimmed_logs

VERDICTS = ("better", "worse", "equivalent", "inconclusive")
_REPEATS_TO_SUGGEST = (6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100)


class Comparison(NamedTuple):
    """`ratio` is candidate / baseline. `interval` is None when the two could not be tested."""

    baseline: MeasuredPoint
    candidate: MeasuredPoint
    ratio: float | None
    interval: Interval | None
    verdict: str
    reason: str
    repeats_needed: int | None = None

    @property
    def higher_is_better(self) -> bool:
        return self.baseline.metrics[self.baseline.primary].better == "higher"

    def excludes_loss(self, margin: float) -> bool:
        """Whether the whole interval rules out the candidate being worse by more than the margin."""
        if self.interval is None:
            return False
        return self.interval[0] >= 1 - margin if self.higher_is_better else self.interval[1] <= 1 + margin


def judge(pairs: Sequence[tuple[MeasuredPoint, MeasuredPoint]], margin: float) -> list[Comparison]:
    """Compare each (baseline, candidate). The intervals are widened (Bonferroni) to hold all at once at 95%."""
    refusals = [_refusal(*pair) for pair in pairs]
    alpha = ALPHA / max(1, refusals.count(None))
    return [refusal or _test(*pair, alpha, margin) for pair, refusal in zip(pairs, refusals)]


def _position(interval: Interval, margin: float) -> str | None:
    low, high = interval
    if low > 1 + margin:
        return "above"
    if high < 1 - margin:
        return "below"
    return "within" if low >= 1 - margin and high <= 1 + margin else None


def _test(baseline: MeasuredPoint, candidate: MeasuredPoint, alpha: float, margin: float) -> Comparison:
    sides = trimmed_logs(baseline.values), trimmed_logs(candidate.values)
    interval = ratio_interval(*sides, alpha)
    position, named = _position(interval, margin), f"the {margin * 100:g}% margin"
    needed = None
    if position == "within":
        verdict, reason = "equivalent", f"the whole interval lies within {named}"
    elif position:
        gained = (position == "above") == (baseline.metrics[baseline.primary].better == "higher")
        verdict, reason = "better" if gained else "worse", f"the whole interval lies beyond {named}"
    else:
        needed = _repeats_needed(sides, min(len(baseline.usable), len(candidate.usable)), alpha, margin)
        outlook = f"about {needed} repeats" if needed else f"more than {_REPEATS_TO_SUGGEST[-1]} repeats"
        verdict, reason = "inconclusive", f"the interval crosses {named}; at this noise a new run needs {outlook}"
    return Comparison(baseline, candidate, _ratio(baseline, candidate), interval, verdict, reason, needed)


def _repeats_needed(sides: tuple[Trimmed, Trimmed], have: int, alpha: float, margin: float) -> int | None:
    """The repeats at which the same ratio and spread would give a verdict."""
    for repeats in _REPEATS_TO_SUGGEST:
        if repeats > have:
            interval = ratio_interval(projected(sides[0], repeats), projected(sides[1], repeats), alpha)
            if _position(interval, margin):
                return repeats
    return None


def _ratio(baseline: MeasuredPoint, candidate: MeasuredPoint) -> float | None:
    if baseline.result and candidate.result and baseline.result.centre > 0 and candidate.result.centre >= 0:
        return candidate.result.centre / baseline.result.centre
    return None


def _refusal(baseline: MeasuredPoint, candidate: MeasuredPoint) -> Comparison | None:
    """The inconclusive comparison of two points that must not be tested, or None if they may be."""
    if unlike := _unlike_measure(baseline, candidate):
        return Comparison(baseline, candidate, None, None, "inconclusive", f"unlike work: {unlike}")

    def refuse(reason: str, needed: int | None = None) -> Comparison:
        return Comparison(baseline, candidate, _ratio(baseline, candidate), None, "inconclusive", reason, needed)

    for side, point in (("baseline", baseline), ("candidate", candidate)):
        if point.flaw:
            return refuse(f"{side}: {point.flaw}")
    if unlike := unlike_work(candidate.work, baseline.work):
        return refuse(f"unlike work: {unlike}")
    fewest = min(len(baseline.usable), len(candidate.usable))
    if fewest < MIN_REPEATS:
        return refuse(f"too few repeats: {fewest} usable, and a verdict needs {MIN_REPEATS} a side", MIN_REPEATS)
    if min(baseline.values + candidate.values) <= 0:
        return refuse("a sample's value is zero or negative, so ratios mean nothing")
    return None


def _unlike_measure(baseline: MeasuredPoint, candidate: MeasuredPoint) -> str:
    if not baseline.result or not candidate.result:
        return ""
    ours, theirs = (
        {"the metric": point.primary, "the unit": point.unit, "better": point.metrics[point.primary].better}
        for point in (candidate, baseline)
    )
    return unlike_work(ours, theirs)
