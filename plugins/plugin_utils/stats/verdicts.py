"""Judges candidates against baselines: a ratio, an interval and a verdict for each pair of points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..results.model import MIN_REPEATS
from .points import MeasuredPoint, unlike_work
from .robust import ALPHA, Interval, Trimmed, projected, ratio_interval
from .score import log_scores, ratio_of

VERDICTS = ("better", "worse", "equivalent", "inconclusive")
_REPEATS_TO_SUGGEST = (6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100)


class Comparison(NamedTuple):
    """`ratio` is candidate / baseline. `interval` is None when the two could not be tested.

    `obstacle` is `method` or `harness` when that, which no number of repeats would mend, stands in a verdict's way.
    """

    baseline: MeasuredPoint
    candidate: MeasuredPoint
    ratio: float | None
    interval: Interval | None
    verdict: str
    reason: str
    repeats_needed: int | None = None
    obstacle: str = ""

    @property
    def bounded(self) -> bool:
        """Whether the winner was held by the harness, so that the true gap may be wider."""
        return self.verdict in ("better", "worse") and bool(self.baseline.held or self.candidate.held)

    @property
    def higher_is_better(self) -> bool:
        return self.baseline.metrics[self.baseline.primary].better == "higher"

    @property
    def gain(self) -> float | None:
        """The ratio, turned so that above 1 is better."""
        if self.ratio is None or self.higher_is_better:
            return self.ratio
        return 1 / self.ratio if self.ratio else None

    @property
    def gain_interval(self) -> Interval | None:
        if self.interval is None or self.higher_is_better:
            return self.interval
        return 1 / self.interval[1], 1 / self.interval[0]

    def excludes_loss(self, margin: float) -> bool:
        """Whether the whole interval rules out the candidate being worse by more than the margin."""
        if self.interval is None or self.baseline.held:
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
    sides = baseline.logs, candidate.logs
    several_runs = len(baseline.by_run) > 1 or len(candidate.by_run) > 1
    if several_runs:
        theirs, ours = log_scores([[(1.0, baseline)], [(1.0, candidate)]])
        interval = ratio_of(ours, theirs, alpha).interval
    else:
        interval = ratio_interval(*sides, alpha)
    position, named = _position(interval, margin), f"the {margin * 100:g}% margin"
    needed = None
    if position == "within":
        verdict, reason = "equivalent", f"the whole interval lies within {named}"
    elif position:
        gained = (position == "above") == (baseline.metrics[baseline.primary].better == "higher")
        verdict, reason = "better" if gained else "worse", f"the whole interval lies beyond {named}"
    elif several_runs:
        verdict, reason = "inconclusive", f"the interval crosses {named}; more runs would narrow it"
    else:
        needed = _repeats_needed(sides, min(len(baseline.usable), len(candidate.usable)), alpha, margin)
        outlook = f"about {needed} repeats" if needed else f"more than {_REPEATS_TO_SUGGEST[-1]} repeats"
        outlook += ", without benchmark_precision" if baseline.precision or candidate.precision else ""
        verdict, reason = "inconclusive", f"the interval crosses {named}; at this noise a new run needs {outlook}"
    comparison = Comparison(baseline, candidate, _ratio(baseline, candidate), interval, verdict, reason, needed)
    return _with_one_side_held(comparison)


def _with_one_side_held(comparison: Comparison) -> Comparison:
    """A side that the harness held can do at least as well as it did. So its win stands, and nothing else does."""
    sides = ("baseline", comparison.baseline, "worse"), ("candidate", comparison.candidate, "better")
    for side, point, win in sides:
        if point.held:
            held = f"the {side} was held by the {point.held.resource}"
            if comparison.verdict == win:
                return comparison._replace(reason=f"{comparison.reason}, and the true gap may be wider: {held}")
            reason = f"{held}, so its server may do better than this"
            return comparison._replace(verdict="inconclusive", reason=reason, repeats_needed=None, obstacle="harness")
    return comparison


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
    if baseline.usable and candidate.usable and baseline.method != candidate.method:
        reason = _corrected(baseline, candidate)
        return Comparison(baseline, candidate, None, None, "inconclusive", reason, obstacle="method")
    if unlike := _unlike_measure(baseline, candidate):
        return Comparison(baseline, candidate, None, None, "inconclusive", f"unlike work: {unlike}")

    def refuse(reason: str, needed: int | None = None) -> Comparison:
        return Comparison(baseline, candidate, _ratio(baseline, candidate), None, "inconclusive", reason, needed)

    for side, point in (("baseline", baseline), ("candidate", candidate)):
        if point.flaw:
            return refuse(f"{side}: {point.flaw}")
    if unlike := unlike_work(candidate.work, baseline.work):
        return refuse(f"unlike work: {unlike}")
    if baseline.held and candidate.held:
        limits = " and the ".join(dict.fromkeys((baseline.held.resource, candidate.held.resource)))
        reason = f"both sides were held by the {limits}, so this does not compare the servers"
        return refuse(reason)._replace(obstacle="harness")
    fewest = min(len(baseline.usable), len(candidate.usable))
    if fewest < MIN_REPEATS:
        older = " since the method was corrected" if baseline.superseded or candidate.superseded else ""
        return refuse(f"too few repeats: {fewest} usable{older}, and a verdict needs {MIN_REPEATS} a side", MIN_REPEATS)
    if min(baseline.values + candidate.values) <= 0:
        return refuse("a sample's value is zero or negative, so ratios mean nothing")
    return None


def _corrected(baseline: MeasuredPoint, candidate: MeasuredPoint) -> str:
    older = "baseline" if baseline.method < candidate.method else "candidate"
    return (
        f"the method of measuring this was corrected between releases (the baseline has method {baseline.method}, "
        f"the candidate {candidate.method}); measure the {older} again with the newer release"
    )


def _unlike_measure(baseline: MeasuredPoint, candidate: MeasuredPoint) -> str:
    if not baseline.result or not candidate.result:
        return ""
    ours, theirs = (
        {"the metric": point.primary, "the unit": point.unit, "better": point.metrics[point.primary].better}
        for point in (candidate, baseline)
    )
    return unlike_work(ours, theirs)
