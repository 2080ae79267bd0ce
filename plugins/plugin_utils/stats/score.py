"""A weighted mean of points' logarithms, with its error, and the ratio of two such scores."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .points import MeasuredPoint
from .robust import Interval, deviations, ratio_interval

Terms = Sequence[tuple[float, MeasuredPoint]]  # each point's share; negative where lower is better


class LogScore(NamedTuple):
    """`borrowed` tells that a part was measured in one run only, and takes its day-to-day variation from others."""

    mean: float
    variance: float
    freedom: float
    borrowed: bool = False


class Ratio(NamedTuple):
    centre: float
    interval: Interval

    def times(self, factor: float) -> Ratio:
        return Ratio(self.centre * factor, (self.interval[0] * factor, self.interval[1] * factor))


class _Error(NamedTuple):
    variance: float
    freedom: float


def ratio_of(candidate: LogScore, baseline: LogScore, alpha: float) -> Ratio:
    """Candidate / baseline, with its interval at confidence 1 - alpha."""
    centre = math.exp(candidate.mean - baseline.mean)
    if candidate.borrowed or baseline.borrowed:  # both errors then come from the same few runs
        freedom = min(candidate.freedom, baseline.freedom)
        candidate = LogScore(candidate.mean, candidate.variance + baseline.variance, freedom)
        baseline = LogScore(baseline.mean, 0.0, freedom)
    return Ratio(centre, ratio_interval(baseline, candidate, alpha))


def log_scores(sides: Sequence[Terms]) -> list[LogScore]:
    """A side with one run is taken to vary from day to day as much as those with several do."""
    drifts = [_drift(_in_several_runs(terms)) for terms in sides]
    known = [drift for drift in drifts if drift]
    freedom = sum(drift.freedom for drift in known)
    usual = _Error(sum(it.variance * it.freedom for it in known) / freedom, freedom) if known else None
    return [_score(terms, drift or usual) for terms, drift in zip(sides, drifts)]


def _score(terms: Terms, drift: _Error | None) -> LogScore:
    mean = math.fsum(share * point.logs.mean for share, point in terms)
    if drift is None:
        return LogScore(mean, *_within_run(terms))
    once = [(share, point) for share, point in terms if len(point.by_run) == 1]
    variance = max(_spreads(_in_several_runs(terms))) + _within_run(once).variance
    return LogScore(mean, variance + drift.variance * _weight(once) ** 2, drift.freedom, borrowed=bool(once))


def _in_several_runs(terms: Terms) -> Terms:
    return [(share, point) for share, point in terms if len(point.by_run) > 1]


def _weight(terms: Terms) -> float:
    return sum(abs(share) for share, _point in terms)


def _drift(terms: Terms) -> _Error | None:
    """How much the score of one run varies beyond what its repeats explain. None without a second run."""
    if not terms:
        return None
    between, within = _spreads(terms)
    runs = sum(abs(share) * len(point.by_run) for share, point in terms) / _weight(terms)
    return _Error(max(0.0, between - within) * runs / _weight(terms) ** 2, runs - 1)


def _spreads(terms: Terms) -> tuple[float, float]:
    """The score's squared error twice: from how its runs differ, and from the repeats within them."""
    departures: dict[int, float] = defaultdict(float)
    by_run: dict[int, list[tuple[float, MeasuredPoint]]] = defaultdict(list)
    for share, point in terms:
        count = len(point.by_run)
        for place, day in point.by_run.items():
            departures[place] += share * (day.logs.mean - point.logs.mean) / math.sqrt(count * (count - 1))
            by_run[place].append((share / count, day))
    return _squares(departures.values()), sum(_within_run(it).variance for it in by_run.values())


def _within_run(terms: Terms) -> _Error:
    """The points' errors are partly one and the same, since a slow spell hits the same repeat of every point."""
    errors = [_Error(share**2 * point.logs.variance, point.logs.freedom) for share, point in terms]
    common = _correlation(terms)
    parts = [_Error((1 - common) * it.variance, it.freedom) for it in errors]
    together = sum(math.sqrt(it.variance) for it in errors) ** 2
    parts.append(_Error(common * together, max((it.freedom for it in errors), default=1)))
    variance = sum(part.variance for part in parts)
    if not variance:
        return _Error(0.0, math.inf)
    return _Error(variance, 1 / sum((it.variance / variance) ** 2 / it.freedom for it in parts if it.variance))


def _correlation(terms: Terms) -> float:
    """How far the points rise and fall together from repeat to repeat, from 0 to 1."""
    rounds: dict[int, float] = defaultdict(float)
    errors = []
    for share, point in terms:
        parts = [share * it for it in deviations([math.log(value) for value in point.values])]
        errors.append(math.sqrt(_squares(parts)))
        for sample, part in zip(point.usable, parts):
            rounds[sample.repeat] += part
    apart, together = _squares(errors), sum(errors) ** 2
    return min(1.0, max(0.0, (_squares(rounds.values()) - apart) / (together - apart))) if together > apart else 0.0


def _squares(values: Iterable[float]) -> float:
    return sum(value * value for value in values)
