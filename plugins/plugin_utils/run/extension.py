"""Add points or repeats to a finished run: whether that can be done, and what run.json then says of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..benchmark import catalogue
from ..contract.point import Point
from ..contract.suite import SampleContext
from ..core.display import counted
from ..core.errors import LabError
from .decisions import Decisions, key_of
from .folder import Repeat, RunFolder
from .forecast import Forecast


def check_finished(folder: RunFolder) -> None:
    stored = folder.read_run()
    name = stored["run"]
    if stored.get("state") == "running":
        cause = "it is still going, or was interrupted"
    elif stored.get("lost"):
        cause = f"it lost {', '.join(stored['lost'])}"
    elif (missing := stored["expected"] - len(folder.statuses())) > 0:
        cause = f"it lacks {counted(missing, 'sample')}"
    else:
        return
    raise LabError(
        f'Run "{name}" cannot be extended before it is finished: {cause}. To finish it, pass '
        f"-e benchmark_resume={name} in place of benchmark_extend, with the plan that it last ran."
    )


def check_adds(name: str, forecast: Forecast, decisions: Mapping[str, Decisions]) -> None:
    if any(decisions[server].may_need(step) for step in forecast.steps for server in step.servers):
        return
    if forecast.last_stage:
        raise LabError(f'Nothing that run "{name}" lacks fits benchmark_budget. Raise it, or add less.')
    unfit = sum(len(selection.skipped) for selection in forecast.selections.values())
    raise LabError(
        f'There is nothing to add to run "{name}": it holds all that the plan asks for'
        + (f", apart from {counted(unfit, 'point')} that the hosts cannot run" if unfit else "")
        + ". Add entries or values to the plan, or raise benchmark_repeats."
        + (" Under benchmark_precision, only a noisy point gets more repeats." if forecast.limits.precision else "")
    )


def joining(stored: Mapping[str, Any], hosts: Iterable[str], begins: bool) -> list[str]:
    """The hosts whose samples so far are those of an earlier plan. One that missed the start joins on resuming."""
    if not (begins or stored.get("extensions")):
        return []
    joined = () if begins else stored["extensions"][-1]["hosts"]
    return [name for name in hosts if name in stored["basis"] and name not in joined]


def corrections(
    folder: RunFolder, host: str, points: Iterable[Point], context: Callable[[Point], SampleContext]
) -> Iterator[str]:
    """Warn of each point whose earlier repeats the new ones will supersede."""
    held, measured = Counter(key for name, key, _repeat in folder.statuses() if name == host), folder.measured(host)
    for point in points:
        more = point.repeats - held[point.key]
        earlier = measured.get(point.key)
        if earlier and more > 0 and earlier.method < catalogue.suite(point.suite).method(context(point)):
            yield (
                f"{point.label}: this release corrected how it is measured, so the report will count only the "
                f"{counted(more, 'repeat')} added now, and not the {held[point.key]} before."
            )


def begun(stored: Mapping[str, Any], fresh: Mapping[str, Any], held: Collection[Repeat]) -> dict[str, Any]:
    """`stored` as an extension takes it over. `fresh` is what a new run of the present plan would record."""
    extension = {"started": fresh["started"], "samples_before": len(held), "hosts": [], "versions": fresh["versions"]}
    return {
        **stored,
        "plan": [*stored["plan"], *(entry for entry in fresh["plan"] if entry not in stored["plan"])],
        "repeats": max(stored["repeats"], fresh["repeats"]),
        "extensions": [*stored.get("extensions", []), extension],
    }


def tallied(
    extensions: Sequence[Mapping[str, Any]], held: Sequence[Repeat], coming: Iterable[Repeat], hosts: Iterable[str]
) -> list[Mapping[str, Any]]:
    """With what the last one adds. `held` is in the order in which it was stored."""
    *earlier, last = extensions
    before = set(held[: last["samples_before"]])
    known = {key for _host, key, _repeat in before}
    added = [key for _host, key, _repeat in {*held, *coming} - before]
    tally = {"points_added": len(set(added) - known), "repeats_added": sum(key in known for key in added)}
    return [*earlier, {**last, "hosts": list(dict.fromkeys([*last["hosts"], *hosts])), **tally}]


def still_skipped(skipped: Iterable[Mapping[str, Any]], measured: Iterable[Repeat]) -> list[Mapping[str, Any]]:
    """What any of the run's plans left out and none has measured, with the latest reason."""
    points = {(host, key) for host, key, _repeat in measured}
    latest = {(skip["host"], key_of(skip)): skip for skip in skipped}
    return [skip for point, skip in latest.items() if point not in points]
