"""Trimmed means, their intervals, and Yuen's interval for a ratio.

Benchmark noise is proportional and has outliers, so everything works on logarithms with a fifth of the
values trimmed from each end.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

ALPHA = 0.05
TRIM = 0.2
MAX_REJECTED = 0.2
_LARGEST_EXPONENT = 700  # keeps a hopelessly wide interval finite

Interval = tuple[float, float]


class Estimate(NamedTuple):
    """A robust centre with its 95% interval (None for a single value), the count and the extremes."""

    centre: float
    interval: Interval | None
    n: int
    minimum: float
    maximum: float


class Trimmed(NamedTuple):
    """A trimmed mean, its squared standard error, and the number of values that trimming kept.

    `known_from` is the number of untrimmed values whose spread also went into the error.
    """

    mean: float
    variance: float
    kept: int
    known_from: int = 0

    @property
    def freedom(self) -> int:
        return max(self.kept, self.known_from) - 1


class LogSummary(Protocol):
    """A mean of logarithms, its squared standard error, and that error's degrees of freedom."""

    @property
    def mean(self) -> float: ...
    @property
    def variance(self) -> float: ...
    @property
    def freedom(self) -> float: ...


def kept_of(count: int) -> int:
    """How many of so many values trimming keeps."""
    return count - 2 * int(TRIM * count)


def trimmed(values: Sequence[float]) -> Trimmed:
    """The trimmed mean, with the error that follows from the winsorised variance."""
    ordered = sorted(values)
    cut = int(TRIM * len(ordered))
    middle = ordered[cut : len(ordered) - cut]
    kept = len(middle)
    if middle[0] == middle[-1]:
        return Trimmed(middle[0], 0.0, kept)
    winsorised = [middle[0]] * cut + middle + [middle[-1]] * cut
    mean = math.fsum(winsorised) / len(winsorised)
    squares = sum((value - mean) * (value - mean) for value in winsorised)
    return Trimmed(math.fsum(middle) / kept, squares / (kept * (kept - 1)), kept)


def deviations(values: Sequence[float]) -> list[float]:
    """Each value's part in the trimmed mean's error, in their order. Their squares add up to its variance."""
    ordered, cut = sorted(values), int(TRIM * len(values))
    low, high, kept = ordered[cut], ordered[-1 - cut], kept_of(len(values))
    if low == high:
        return [0.0] * len(values)
    winsorised = [min(high, max(low, value)) for value in values]
    mean = math.fsum(winsorised) / len(winsorised)
    return [(value - mean) / math.sqrt(kept * (kept - 1)) for value in winsorised]


def trimmed_logs(values: Sequence[float]) -> Trimmed:
    return trimmed([math.log(value) for value in values])


def estimate(values: Sequence[float], logs: Trimmed | None = None) -> Estimate:
    """The geometric trimmed mean; the arithmetic one where a value is zero or negative, as error counts are.

    `logs` takes the place of `trimmed_logs(values)`.
    """
    low, high, n = min(values), max(values), len(values)
    if low == high:
        return Estimate(low, (low, low) if n > 1 else None, n, low, high)
    summary = (logs or trimmed_logs(values)) if low > 0 else trimmed(values)
    reach = _quantile(summary.freedom, ALPHA) * math.sqrt(summary.variance)
    if low > 0:
        return Estimate(_exp(summary.mean), _around(summary.mean, reach), n, low, high)
    floor = 0.0 if low == 0 else -math.inf
    return Estimate(summary.mean, (max(floor, summary.mean - reach), summary.mean + reach), n, low, high)


def ratio_interval(baseline: LogSummary, candidate: LogSummary, alpha: float) -> Interval:
    """Yuen's interval for candidate / baseline at confidence 1 - alpha, from the summaries of their logarithms."""
    variance = baseline.variance + candidate.variance
    reach = 0.0
    if variance > 0:
        freedom = 1 / sum((side.variance / variance) ** 2 / side.freedom for side in (baseline, candidate))
        fewer, more = sorted((baseline.freedom, candidate.freedom))
        if more > 2 * fewer:  # else a few values that agree by chance would borrow the other side's certainty
            freedom = min(freedom, 2 * fewer)
        reach = _quantile(freedom, alpha) * math.sqrt(variance)
    return _around(candidate.mean - baseline.mean, reach)


def projected(summary: Trimmed, repeats: int) -> Trimmed:
    """What to expect of `repeats` repeats with the same centre and spread.

    The variance is doubled, since an interval that only just suffices on average falls short in every other run.
    """
    kept = kept_of(repeats)
    return Trimmed(summary.mean, 2 * summary.variance * summary.kept / kept, kept)


@lru_cache(maxsize=1024)
def _quantile(freedom: float, alpha: float) -> float:
    from scipy.special import stdtrit  # a collection's files must import without its libraries

    return float(stdtrit(freedom, 1 - alpha / 2))


def _around(centre: float, reach: float) -> Interval:
    return _exp(centre - reach), _exp(centre + reach)


def _exp(exponent: float) -> float:
    return math.exp(max(-_LARGEST_EXPONENT, min(exponent, _LARGEST_EXPONENT)))
