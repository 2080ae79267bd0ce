"""What the user sees of a run, before it and while it goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from ..contract.point import Point
from ..core.display import counted, duration_text, table
from ..core.messages import Message, Position, message
from .estimate import seconds_left, slowest
from .forecast import Forecast
from .schedule import interleaved
from .search import Peak
from .state import Run

COLORS = {"valid": None, "suspect": "yellow", "invalid": "red", "failed": "red"}
SCHEDULE = "schedule"  # the subject of the messages that have the table of cases


def overview(forecast: Forecast, fitted: bool = True, by_case: bool = True) -> str:
    """The schedule by case, what its time goes to, and what each server leaves out."""
    steps, repeats = forecast.steps, [step for step in forecast.steps if step.counts]
    count, servers = sum(len(step.servers) for step in repeats), {it for step in steps for it in step.servers}
    most = "At most " if forecast.limits.precision else ""
    profiles = sum(len(step.servers) for step in steps if step.is_profile)
    amounts = [counted(count, "sample")] * bool(count or not profiles) + [counted(profiles, "profile")] * bool(profiles)
    rest = "" if fitted else ", and more for filling and loading data: rehearse counts those"
    lines = [
        f"{most}{' and '.join(amounts)} on {counted(len(servers), 'server')}, "
        f"about {duration_text(forecast.seconds)}{rest}.",
        *([case_table(forecast)] if steps and by_case else []),
    ]
    if fitted and steps:
        parts = (f"{kind} {duration_text(seconds)}" for kind, seconds in forecast.spent.items() if seconds >= 1)
        lines.append(f"The time goes to: {', '.join(parts)}.")
    if not interleaved(step.point for step in steps):
        lines.append("Some variants take a reboot or a rebuild, so their repeats are not interleaved.")
    if forecast.limits.budget and forecast.seconds > forecast.limits.budget:
        lines.append(f"That is over the budget of {duration_text(forecast.limits.budget)}, unless points are left out.")
    elif forecast.limits.budget:
        fits = f"Stages after stage {forecast.last_stage} do not fit" if forecast.last_stage else "All stages fit"
        lines.append(f"{fits} the budget of {duration_text(forecast.limits.budget)}.")
    for server, selection in forecast.selections.items():
        for it in selection.skipped:
            label = Point(it["suite"], it["case"], it["params"], it["variant"]).label
            lines.append(f"{server}: skips {label}: {it['reason']}")
    return "\n".join(lines)


def case_table(forecast: Forecast) -> str:
    return table(("suite", "case", "points", "samples", "time"), _by_case(forecast)) if forecast.steps else ""


def _by_case(forecast: Forecast) -> list[tuple[str, str, int, int, str]]:
    samples: Counter[tuple[str, str]] = Counter()
    seconds: dict[tuple[str, str], float] = {}
    points: dict[tuple[str, str], set[str]] = {}
    for step, spending in zip(forecast.steps, forecast.spending[1:]):
        case = step.point.suite, step.point.case
        samples[case] += len(step.servers) if step.counts else 0
        seconds[case] = seconds.get(case, 0) + slowest(spending).total
        points.setdefault(case, set()).add(step.point.key)
    return [(*case, len(points[case]), samples[case], duration_text(seconds[case])) for case in sorted(samples)]


def position(run: Run, host: str, expected: Sequence[bool], index: int, now: float) -> Position:
    """Of the steps that are `expected`: the host's repeats that are done with this one, and the run's time left."""
    steps = [(step, slowest(spent)) for step, spent in zip(run.steps, run.spending[1:])]
    done, ahead = list(compress(steps[: index + 1], expected)), list(compress(steps, expected))
    ahead = ahead[len(done) :]
    own = [[step for step, _spent in part if host in step.servers] for part in (done, ahead)]
    only_profiles = not any(step.counts for part in own for step in part)
    finished, coming = (sum(step.is_profile if only_profiles else step.counts for step in part) for part in own)
    rest = [*(spent for _step, spent in ahead), slowest(run.spending[-1])]
    left = seconds_left([it for _step, it in done], rest, now - (run.opened or now))
    return Position(host, finished, max(1, finished + coming), left)


def peak_line(point: Point, found: Peak) -> str:
    return f"{point.label}: the repeats get {point.peak}={found.value}. {found.reason}"


def short_label(point: Point, points: Iterable[Point]) -> str:
    """With only the parameters that tell the point from the others of its case."""
    others = [it.params for it in points if (it.suite, it.case) == (point.suite, point.case)]
    telling = {name: value for name, value in point.params.items() if any(it.get(name) != value for it in others)}
    return replace(point, params=telling).label


def line(sample: Mapping[str, Any], point: Point, points: Iterable[Point], at: Position) -> Message:
    """In brief, a sample names the checks that it failed, and what they found is said the first time."""
    metric = sample["metrics"].get(sample["primary"])
    figure = f"{sample['primary']} {_figure(metric['value'], metric['unit'])}, " if metric else ""
    reason = f"\n    {sample['reason']}" if sample["reason"] else ""
    if "profile" in sample and not sample["profile"]["stacks"] and not reason:
        reason = f"\n    No stacks: {sample['profile']['reason']}"
    turn = f"pilot at {sample['pilot']['value']}" if "pilot" in sample else f"#{sample['repeat']}"
    turn = "profile" if "profile" in sample else turn
    head, outcome = f"[{at.done}/{at.total}] {at.host}: ", f" {turn}: {figure}{sample['status']}"
    tail = f"; {duration_text(at.seconds_left)} left"
    checks = ", ".join(it["name"] for it in sample.get("checks", ()) if it["status"] == sample["status"])
    brief = head + short_label(point, points) + outcome + (f" ({checks})" if checks else "") + tail
    whole = head + point.label + outcome + tail + reason
    return message(whole, brief, subject=checks or reason, remark=reason, progress=at)


def _figure(value: float | None, unit: str) -> str:
    if value is None:
        return "unknown"
    prefixes = [(1e9, "G"), (1e6, "M"), (1e3, "k"), (1, "")]
    prefixes += [(1e-3, "m"), (1e-6, "µ"), (1e-9, "n")] if unit == "s" else []
    factor, prefix = next((it for it in prefixes if abs(value) >= it[0]), prefixes[-1])
    shown = f"{value / factor:.4g}"
    return f"{shown}{prefix}{unit[1:]}" if unit.startswith("1") else f"{shown} {prefix}{unit}"
