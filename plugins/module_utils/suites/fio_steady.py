"""Bring a drive to its steady state, as SNIA's Performance Test Specification defines it."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from . import fio_fill
from .fio_command import Options
from .fio_model import Convergence
from .fio_run import Runner

WINDOW = 5  # rounds
MOST_ROUNDS = 25
RANGE = 0.2
SLOPE = 0.1
PASSES = 2  # of which the fill is the first


def convergence(rounds: Sequence[float]) -> Convergence:
    """Steady: the last five rounds span at most 20% of their mean, and their fitted line moves by at most 10%."""
    last = rounds[-WINDOW:]
    if len(last) < WINDOW or not any(last):
        return {"reached": False, "rounds": list(rounds), "range": None, "slope": None}
    steps = [index - (WINDOW - 1) / 2 for index in range(WINDOW)]
    gradient = sum(step * value for step, value in zip(steps, last)) / sum(step * step for step in steps)
    spread, slope = (max(last) - min(last)) / fmean(last), abs(gradient) * (WINDOW - 1) / fmean(last)
    return {"reached": spread <= RANGE and slope <= SLOPE, "rounds": list(rounds), "range": spread, "slope": slope}


def wants_a_round(rounds: Sequence[float], earlier: int) -> bool:
    """Whether to run the workload once more before a sample, given that `earlier` of its rounds came before others.

    One round shows whether an earlier steady state still holds. One that never came is not waited for again.
    """
    if len(rounds) == earlier:
        return True
    given_up = earlier >= MOST_ROUNDS and not convergence(rounds[:earlier])["reached"]
    return not (given_up or convergence(rounds)["reached"] or len(rounds) - earlier >= MOST_ROUNDS)


def run_round(runner: Runner, jobs: Sequence[Options], seconds: float) -> float:
    """Give the IOPS of the measured jobs."""
    timed = [{**job, "time_based": True, "runtime": f"{round(seconds * 1000)}ms"} for job in jobs]
    reports = runner.run(timed, seconds + fio_fill.LONGEST_STRIDE)
    measured = [report for report in reports if not report["jobname"].startswith("background")]
    return float(sum(report[way]["iops"] for report in measured for way in report.keys() & {"read", "write", "trim"}))
