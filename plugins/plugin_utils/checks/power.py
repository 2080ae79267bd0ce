"""The power that a server drew, by what each figure covers."""

from __future__ import annotations

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from ...module_utils.instruments.model import SensorsRecord, SensorTrace, WindowRecord
from ..contract.suite import Metric
from . import surroundings
from .activity import Activity

MOST_WATTS = {"energy": 5e3, "power": 5e4}  # of one sensor; firmware without a reading answers with all bits set
NO_SENSOR = {
    "cpu": "there is no RAPL or hwmon sensor",
    "server": "there is no ACPI power meter, and no ipmitool or BMC",
}
IN_CONTAINER = "a container shares its machine's power"


class Draw(NamedTuple):
    watts: float | None
    source: str
    reason: str | None = None


def draws(record: SensorsRecord) -> dict[str, Draw]:
    """By scope. It is known only if all its sensors are: one socket of two is not the processors' power."""
    traces: dict[str, list[SensorTrace]] = defaultdict(list)
    for trace in record["traces"]:
        if trace["kind"] in MOST_WATTS:
            traces[trace["subject"]].append(trace)
    found = {scope: _together([_draw(it) for it in own]) for scope, own in traces.items()}
    if "cpu" in found and "memory" in found:
        found.setdefault("cpu_and_memory", _together([found["cpu"], found["memory"]]))
    return found


def _together(parts: list[Draw]) -> Draw:
    unknown = next((part for part in parts if part.watts is None), None)
    return unknown or Draw(sum(part.watts or 0 for part in parts), parts[0].source)


def _draw(trace: SensorTrace) -> Draw:
    source = trace["source"]
    watts = _from_energy(trace) if trace["kind"] == "energy" else _from_readings(trace)
    if watts is None:
        lagging = f", or it averages over more than the window ({trace['lag']:.0f} s)" if trace["lag"] else ""
        return Draw(None, source, f"{source} gave no reading in time{lagging}")
    if not 0 < watts < MOST_WATTS[trace["kind"]]:
        return Draw(None, source, f"{source} claims {watts:,.0f} W")
    return Draw(watts, source)


def _from_energy(trace: SensorTrace) -> float | None:
    times, values, limit = trace["times"], trace["values"], trace["wraps_at"]
    steps = [new - old for old, new in zip(values, values[1:])]
    if not steps or times[-1] == times[0] or (min(steps) < 0 and not limit):
        return None
    return sum(step + (limit or 0) * (step < 0) for step in steps) / 1e6 / (times[-1] - times[0])


def _from_readings(trace: SensorTrace) -> float | None:
    settled = [value for moment, value in zip(trace["times"], trace["values"]) if moment >= trace["lag"]]
    return fmean(settled) / 1e6 if settled else None


def metrics(found: dict[str, Draw], operations: float | None, container: bool) -> dict[str, Metric]:
    """Each name carries its scope, so that no figure is ever held against one that covers something else."""
    absent = {scope: Draw(None, "", IN_CONTAINER if container else reason) for scope, reason in NO_SENSOR.items()}
    known = {f"{scope}_power": Metric(it.watts, "W", "lower", it.reason) for scope, it in {**absent, **found}.items()}
    for scope, draw in found.items():
        if draw.watts and operations and scope != "memory":
            known[f"operations_per_{scope}_joule"] = Metric(operations / draw.watts, "1/J", "higher")
    return known


def at_idle(window: WindowRecord, cpus: tuple[int, ...]) -> dict[str, Draw]:
    """The draws of a window without load, unless the server was at work all the same."""
    if not window:
        return {}
    server = Activity(window["telemetry"], cpus, container=False)
    found, busy = draws(window["sensors"]), server.busy_cpus() or 0
    if server.record["arrays"] or busy > surroundings.tolerated(len(cpus))["cpu"]:
        work = "an array was syncing" if server.record["arrays"] else f"{busy:.1f} CPUs were busy"
        return {scope: Draw(None, it.source, f"the server was not idle: {work}") for scope, it in found.items()}
    return found
