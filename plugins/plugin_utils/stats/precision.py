"""How many repeats a point needs for `benchmark_precision`, decided once from its first five.

This runs in every sample's fork, so it must import neither SciPy nor NumPy.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..results.model import MIN_REPEATS
from .robust import MAX_REJECTED, Trimmed, kept_of, trimmed_logs

FIRST_REPEATS = MIN_REPEATS
_TRIMMING_COST = 1.07  # the trimmed mean's standard error over the plain mean's, under normal noise
_STUDENT_SERIES = (1.960, 2.372, 2.822, 2.556, 1.590)  # Fisher's expansion of t at 97.5%, in powers of 1 / freedom


def repeats_needed(values: Sequence[float], precision: float, most: int) -> int:
    """The total of repeats at which the 95% interval should reach no further than `precision` from the centre.

    `values` are the usable ones among the first repeats. Their spread is taken untrimmed: an outlier among five calls
    for more repeats, and three values that agree by chance do not end the point early.
    """
    spread = _spread(values)
    rejected = max(0, FIRST_REPEATS - len(values))
    for repeats in range(FIRST_REPEATS + rejected, most):
        if rejected <= MAX_REJECTED * repeats and _suffices(spread, len(values), repeats - rejected, precision):
            return repeats
    return most


def two_stage_logs(values: Sequence[float], first: Sequence[float], precision: float) -> Trimmed:
    """The summary of a point's logarithms, when its `first` values decided how many there are.

    A point that ends early was picked for its small spread. As in Stein's procedure, its error is then at least what
    the first values gave, and has their degrees of freedom.
    """
    summary, spread = trimmed_logs(values), _spread(first)
    if len(values) < FIRST_REPEATS or not _suffices(spread, len(first), len(values), precision):
        return summary
    least = (_TRIMMING_COST * spread) ** 2 / len(values)
    return summary._replace(variance=max(summary.variance, least), known_from=len(first))


def _spread(values: Sequence[float]) -> float:
    """The standard deviation of the logarithms; infinite where there is none."""
    if len(values) < 2 or min(values) <= 0:
        return math.inf
    logs = [math.log(value) for value in values]
    mean = math.fsum(logs) / len(logs)
    return math.sqrt(sum((log - mean) ** 2 for log in logs) / (len(logs) - 1))


def _suffices(spread: float, first: int, count: int, precision: float) -> bool:
    return spread < math.inf and spread * expected_reach(count, first) <= math.log1p(precision)


def expected_reach(count: int, first: int = FIRST_REPEATS) -> float:
    """Half the width of the report's interval for so many values, in standard deviations of one value."""
    freedom = max(kept_of(count), first) - 1
    student = sum(term / freedom**power for power, term in enumerate(_STUDENT_SERIES))
    return student * _TRIMMING_COST / math.sqrt(count)
