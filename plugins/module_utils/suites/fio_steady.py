"""Bring a drive to its steady state, as SNIA's Performance Test Specification defines it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import fmean

from . import fio_fill
from .fio_command import Options
from .fio_model import Convergence
from .fio_run import Runner

WINDOW = 5  # rounds
MOST_ROUNDS = 25
RANGE = 0.2
SLOPE = 0.1
PASSES = 2


def convergence(rounds: Sequence[float]) -> Convergence:
    """Steady: the last five rounds span at most 20% of their mean, and their fitted line moves by at most 10%."""
    last = rounds[-WINDOW:]
    if len(last) < WINDOW or not any(last):
        return {"reached": False, "rounds": list(rounds), "range": None, "slope": None}
    steps = [index - (WINDOW - 1) / 2 for index in range(WINDOW)]
    gradient = sum(step * value for step, value in zip(steps, last)) / sum(step * step for step in steps)
    spread, slope = (max(last) - min(last)) / fmean(last), abs(gradient) * (WINDOW - 1) / fmean(last)
    return {"reached": spread <= RANGE and slope <= SLOPE, "rounds": list(rounds), "range": spread, "slope": slope}


def precondition(runner: Runner, needs: Mapping[str, int], written: dict[str, int]) -> str | None:
    """Write the next stride of two passes over every target. Give the progress until done."""
    starts = {it: written.get(it, 0) % size for it, size in needs.items() if written.get(it, 0) < PASSES * size}
    spans = {target: (start, min(needs[target], start + fio_fill.STRIDE)) for target, start in starts.items()}
    if not spans:
        return None
    fio_fill.write(runner, spans)
    for target, (start, end) in spans.items():
        written[target] = written.get(target, 0) + end - start
    return f"preconditioning: {sum(written.values()) / (PASSES * sum(needs.values())):.0%}"


def next_round(runner: Runner, jobs: Sequence[Options], seconds: float, rounds: list[float]) -> str | None:
    """Run the workload once more, unless it is steady or has had its rounds. Give the progress until then."""
    if convergence(rounds)["reached"] or len(rounds) >= MOST_ROUNDS:
        return None
    timed = [{**job, "time_based": True, "runtime": f"{round(seconds * 1000)}ms"} for job in jobs]
    reports = runner.run(timed, seconds + fio_fill.SECONDS_FOR_A_STRIDE)
    measured = [report for report in reports if not report["jobname"].startswith("background")]
    rounds.append(sum(report[way]["iops"] for report in measured for way in ("read", "write")))
    return f"towards steady state: round {len(rounds)} gave {rounds[-1]:,.0f} IOPS"
