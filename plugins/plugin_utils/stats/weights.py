"""How the weight of a score is shared out: among suites, then a suite's cases, then evenly among a case's points."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..results.model import WorkloadKey

Weights = Mapping[str, float]  # by `suite` or `suite.case`


def weight_of(weights: Weights, *names: str) -> float:
    """The weight of a suite, or of a case within its suite. What the user did not name weighs 1."""
    return weights.get(".".join(names), 1.0)


def shares(workloads: Iterable[WorkloadKey], weights: Weights) -> dict[WorkloadKey, float]:
    """The share of each workload that has any weight. Together they make 1."""
    weighed = [it for it in workloads if weight_of(weights, it.suite) and weight_of(weights, it.suite, it.case)]
    sizes = Counter((it.suite, it.case) for it in weighed)
    in_suite: dict[str, float] = defaultdict(float)
    for suite, case in sizes:
        in_suite[suite] += weight_of(weights, suite, case)
    total = sum(weight_of(weights, suite) for suite in in_suite)
    of_case = {
        (suite, case): weight_of(weights, suite) / total * weight_of(weights, suite, case) / in_suite[suite]
        for suite, case in sizes
    }
    return {it: of_case[it.suite, it.case] / sizes[it.suite, it.case] for it in weighed}
