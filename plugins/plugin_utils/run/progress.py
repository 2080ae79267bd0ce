"""What the user sees of a run, before it and while it goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..contract.point import Point
from ..core.display import counted, duration_text, table
from .schedule import Step, durations, interleaved

COLORS = {"valid": None, "suspect": "yellow", "invalid": "red", "failed": "red"}


def overview(steps: Sequence[Step], left_out: Mapping[str, Sequence[Mapping[str, Any]]]) -> str:
    """The schedule by case, with what each server leaves out."""
    samples: Counter[tuple[str, str]] = Counter()
    seconds: dict[tuple[str, str], float] = {}
    points: dict[tuple[str, str], set[str]] = {}
    for step, duration in zip(steps, durations(steps)):
        case = step.point.suite, step.point.case
        samples[case] += len(step.servers)
        seconds[case] = seconds.get(case, 0) + duration
        points.setdefault(case, set()).add(step.point.key)
    rows = [(*case, len(points[case]), samples[case], duration_text(seconds[case])) for case in sorted(samples)]
    servers = {server for step in steps for server in step.servers}
    lines = [
        f"{counted(sum(samples.values()), 'sample')} on {counted(len(servers), 'server')}, "
        f"about {duration_text(sum(seconds.values()))} plus the loading of data.",
        *([table(("suite", "case", "points", "samples", "time"), rows)] if rows else []),
    ]
    if not interleaved(step.point for step in steps):
        lines.append("Some variants take a reboot or a rebuild, so their repeats are not interleaved.")
    for server, skips in left_out.items():
        for it in skips:
            label = Point(it["suite"], it["case"], it["params"], it["variant"]).label
            lines.append(f"{server}: skips {label}: {it['reason']}")
    return "\n".join(lines)


def seconds_left(expected: Sequence[float], finished: int, elapsed: float) -> float:
    """Scale the estimate by the pace so far, trusting that more as the run goes on."""
    prior = 0.1 * sum(expected)
    return sum(expected[finished:]) * (elapsed + prior) / (sum(expected[:finished]) + prior)


def line(sample: Mapping[str, Any], point: Point, position: str, left: float) -> str:
    metric = sample["metrics"].get(sample["primary"])
    figure = f"{sample['primary']} {_figure(metric['value'], metric['unit'])}, " if metric else ""
    reason = f"\n    {sample['reason']}" if sample["reason"] else ""
    return (
        f"[{position}] {sample['host']}: {point.label} #{sample['repeat']}: {figure}{sample['status']}; "
        f"{duration_text(left)} left{reason}"
    )


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return "unknown"
    prefixes = [(1e9, "G"), (1e6, "M"), (1e3, "k"), (1, "")]
    prefixes += [(1e-3, "m"), (1e-6, "µ"), (1e-9, "n")] if unit == "s" else []
    factor, prefix = next((it for it in prefixes if abs(value) >= it[0]), prefixes[-1])
    shown = f"{value / factor:.4g}"
    return f"{shown}{prefix}{unit[1:]}" if unit.startswith("1") else f"{shown} {prefix}{unit}"
