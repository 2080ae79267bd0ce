"""How many repeats a point needs for `benchmark_precision`, decided once from its first five.

This runs in every sample's fork, so it must import neither SciPy nor NumPy.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence

from .points import MAX_REJECTED
from .robust import MIN_REPEATS, kept_of

FIRST_REPEATS = MIN_REPEATS
_TRIMMING_COST = 1.07  # the trimmed mean's standard error over the plain mean's, under normal noise
_STUDENT_SERIES = (1.960, 2.372, 2.822, 2.556, 1.590)  # Fisher's expansion of t at 97.5%, in powers of 1 / freedom


def repeats_needed(values: Sequence[float], precision: float, most: int) -> int:
    """The total of repeats at which the 95% interval should reach no further than `precision` from the centre.

    `values` are the usable ones among the first repeats. Their spread is taken untrimmed: an outlier among five calls
    for more repeats, and three values that agree by chance do not end the point early.
    """
    if len(values) < 2 or min(values) <= 0:
        return most
    spread = statistics.stdev(map(math.log, values))
    rejected = max(0, FIRST_REPEATS - len(values))
    for repeats in range(FIRST_REPEATS + rejected, most):
        if rejected <= MAX_REJECTED * repeats and spread * expected_reach(repeats - rejected) <= math.log1p(precision):
            return repeats
    return most


def expected_reach(count: int) -> float:
    """Half the width of the report's interval for so many values, in standard deviations of one value."""
    freedom = kept_of(count) - 1
    student = sum(term / freedom**power for power, term in enumerate(_STUDENT_SERIES))
    return student * _TRIMMING_COST / math.sqrt(count)
