"""The schedule of a whole lab with its estimate, cut to the budget. A run and a rehearsal both start from this."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ..benchmark.expansion import Selection
from ..core import forms
from ..core.display import duration_text
from ..core.errors import LabError
from ..core.variables import Variables
from . import estimate, schedule
from .decisions import Decisions
from .estimate import Spending, Walk
from .schedule import Step

ALL_STAGES = sys.maxsize


@dataclass(frozen=True)
class RunLimits:
    """`budget` is in seconds, and `precision` a share. With `profiles`, each point gets one more sample."""

    budget: float | None = None
    precision: float | None = None
    profiles: bool = False

    @classmethod
    def read(cls, variables: Variables) -> RunLimits:
        return cls(
            variables.get("benchmark_budget", _budget),
            variables.get("benchmark_precision", _precision),
            variables.need("benchmark_flame_graphs", forms.boolean),
        )


def _budget(value: object) -> float:
    if str(value).strip()[-1:].isdigit():
        raise ValueError(f"{forms.shown(value)} lacks its unit. Write it like 6h, 90m or 2d.")
    return forms.seconds(value)


def _precision(value: object) -> float:
    if not forms.share(value):
        raise ValueError("No number of repeats gives a precision of 0. Write it like 2%.")
    return forms.share(value)


@dataclass(frozen=True)
class ServerPlan:
    """`call_seconds` is how long it takes to read the server back once."""

    selection: Selection
    clients: list[str]
    call_seconds: float | None = None
    decisions: Decisions = field(default_factory=Decisions)


@dataclass(frozen=True)
class Forecast:
    """`spending` is by server: for what comes before the steps, for each step, and for what comes after."""

    steps: list[Step]
    spending: list[dict[str, Spending]]
    selections: dict[str, Selection]
    limits: RunLimits
    last_stage: int | None = None  # the last that is measured, if the budget has dropped any

    @property
    def spent(self) -> dict[str, float]:
        """The lab's seconds by kind, the largest first."""
        whole = Spending()
        for step in self.spending:
            whole.seconds.update(estimate.slowest(step).seconds)
        return {kind: seconds for kind, seconds in whole.seconds.most_common() if seconds}

    @property
    def seconds(self) -> float:
        return sum(self.spent.values())

    def seconds_of(self, server: str) -> float:
        """What the server would take alone, without waiting for another or for a client that they share."""
        return sum(step[server].total for step in self.spending if server in step)

    def written_by(self, server: str) -> int:
        return sum(step[server].written for step in self.spending if server in step)


def forecast(
    servers: Mapping[str, ServerPlan],
    limits: RunLimits,
    seed: int,
    done: Collection[schedule.Stored] = (),
    last_stage: int | None = None,
) -> Forecast:
    """Drop the last stages, the same on every server, until the rest fits the budget. `last_stage` overrules that."""
    stages = sorted({point.stage for it in servers.values() for point in it.selection.points}, reverse=True)
    whole = found = _up_to(None, servers, limits, seed, done, "")
    if last_stage not in (None, ALL_STAGES):
        return _up_to(last_stage, servers, limits, seed, done, "It did not fit benchmark_budget when the run began.")
    if last_stage or limits.budget is None or whole.seconds <= limits.budget:
        return whole
    budget, needed = duration_text(limits.budget), duration_text(whole.seconds)
    reason = f"Its stage does not fit the benchmark_budget of {budget}. The whole plan takes {needed}."
    for stage in stages[1:]:
        found = _up_to(stage, servers, limits, seed, done, reason)
        if found.seconds <= limits.budget:
            return found
    raise LabError(
        f"benchmark_budget: {'the first stage alone' if stages[1:] else 'the plan'} takes about "
        f"{duration_text(found.seconds)}, and the budget is {budget}. Raise it, lower benchmark_repeats, "
        "or give the entries that matter less a later stage."
    )


def _up_to(
    stage: int | None,
    servers: Mapping[str, ServerPlan],
    limits: RunLimits,
    seed: int,
    done: Collection[schedule.Stored],
    reason: str,
) -> Forecast:
    selections = {name: _cut(it.selection, stage, reason, name, done) for name, it in servers.items()}
    plans = {name: selection.points for name, selection in selections.items() if selection.points}
    steps = schedule.build(plans, {name: servers[name].clients for name in plans}, seed, done, limits.profiles)
    calls = {name: it.call_seconds or estimate.USUAL_CALL_SECONDS for name, it in servers.items()}
    walks = {name: Walk(selections[name].costs, {it.key: it for it in plans[name]}, calls[name]) for name in plans}
    spending = estimate.spending(steps, walks, lambda server, step: servers[server].decisions.expects(step))
    return Forecast(steps, spending, selections, limits, stage)


def _cut(
    selection: Selection, stage: int | None, reason: str, server: str, done: Collection[schedule.Stored]
) -> Selection:
    if stage is None:
        return selection
    kept = replace(selection, points=[it for it in selection.points if it.stage <= stage], skipped=[*selection.skipped])
    for point in selection.points:
        if point.stage > stage and (server, point.key, point.repeats, False) not in done:
            kept.skip(point, reason)
    return kept
