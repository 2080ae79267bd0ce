"""Hardware and software counters: which to ask `perf stat` for, and what its answer means."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ...module_utils.instruments.model import PerfRecord
from ...module_utils.instruments.perf import TOPDOWN
from ..contract.suite import Check, Metric, judged, unknown
from ..core import forms
from ..core.spelling import one_slip_apart

BASIC = ("cycles", "instructions", "context-switches", "cpu-migrations", "page-faults")
SPARE = (("cache-references", "cache-misses"), ("branches", "branch-misses"))  # of the default set, the least use first
EVENT_SETS = {
    "none": (),
    "basic": BASIC,
    "default": (*BASIC, *SPARE[0], *SPARE[1]),
    TOPDOWN: (*BASIC, TOPDOWN),
    "cache": (*BASIC, "L1-dcache-loads", "L1-dcache-load-misses", "LLC-loads", "LLC-load-misses"),
    "tlb": (*BASIC, "dTLB-loads", "dTLB-load-misses", "iTLB-load-misses"),
    # AMD and Arm have the two generic events. Intel names its own, and each host refuses what it lacks.
    "stalls": (*BASIC, "stalled-cycles-frontend", "stalled-cycles-backend", "cycle_activity.stalls_total"),
}
# Events that are one slip from those above: perf's generic cache events, and Arm's `stall`.
PERFS_ALIASES = ("iTLB-loads", "L1-icache-loads", "L1-icache-load-misses", "stall")
RATIOS = {  # name: numerator, denominator
    "ipc": ("instructions", "cycles"),
    "cache_miss_rate": ("cache-misses", "cache-references"),
    "branch_miss_rate": ("branch-misses", "branches"),
    "l1d_miss_rate": ("L1-dcache-load-misses", "L1-dcache-loads"),
    "llc_miss_rate": ("LLC-load-misses", "LLC-loads"),
    "dtlb_miss_rate": ("dTLB-load-misses", "dTLB-loads"),
    "frontend_stall_share": ("stalled-cycles-frontend", "cycles"),
    "backend_stall_share": ("stalled-cycles-backend", "cycles"),
    "stall_share": ("cycle_activity.stalls_total", "cycles"),
}
UNAVAILABLE = {
    "<not supported>": "not supported by this CPU or hypervisor",
    "<not counted>": "not counted: it never got a hardware counter",
}
SECONDS_IN = {"msec": 1e-3, "ns": 1e-9}
Counters = dict[str, dict[str, Any]]
Row = list[str]


class EventName(NamedTuple):
    pmu: str | None
    event: str
    modifiers: frozenset[str]

    @classmethod
    def of(cls, text: str) -> EventName:
        """For `cycles:u`, a kind of core answers `cpu_core/cycles:u/` or `cpu_core/cycles/u`, by perf's version."""
        if renamed := re.search(r"[/,]name=([^/,]+)", text):
            return cls(None, renamed[1], frozenset())
        within = re.fullmatch(r"([\w.-]+)/([^/]+)/:?(\w*)", text)
        pmu, event, after = within.groups() if within else (None, text, "")
        modified = re.fullmatch(r"(.+):([ukhIGHpPSDWebR]+)", event)
        event, inside = modified.groups() if modified else (event, "")
        return cls(pmu, event, frozenset(inside + after))


def event_list(value: Any) -> list[str]:
    """The form: names of event sets and of perf's events, in any mix."""
    return list(dict.fromkeys(event for name in _names(value) for event in EVENT_SETS.get(name, (name,))))


def spare_events(value: Any) -> list[list[str]]:
    """Of the same form, the groups of events that only the default set asks for."""
    names = _names(value)
    named = {event for name in names if name != "default" for event in EVENT_SETS.get(name, (name,))}
    return [list(group) for group in SPARE if "default" in names and named.isdisjoint(group)]


def _names(value: Any) -> tuple[str, ...]:
    named = forms.listing(forms.matching(r"\w[\w.:/=,+-]*", "an event set, or an event as `perf list` names it"))
    names = named("none" if value is False else value)
    usual = [*EVENT_SETS, *(event for events in EVENT_SETS.values() for event in events)]
    for name in (
        name for name in names if name not in (*usual, *PERFS_ALIASES) and name.partition(":")[0] not in usual
    ):
        if meant := [
            it for it in usual if one_slip_apart(name, it) and (it in EVENT_SETS or name.lower() != it.lower())
        ]:
            raise ValueError(
                f'"{name}" is no event set, and no event that perf is known to have. Did you mean "{meant[0]}"?'
            )
    return names


def parse(record: PerfRecord) -> Counters:
    """Each requested event's `value`, `unit`, `running` share and, if it has no value, `reason`."""
    rows = [line.split(";") for line in record["output"].splitlines() if line.count(";") >= 4]
    counters = {}
    for event, own in _rows_by_event([it for it in record["events"] if it != TOPDOWN], rows).items():
        counted = [row for row in own if row[0] not in UNAVAILABLE]
        if counted:
            counters[event] = _summed(counted, 5 if record["cgroup"] else 4)
        else:
            reason = UNAVAILABLE[own[0][0]] if own else record["refused"].get(event) or record["reason"]
            counters[event] = {"value": None, "unit": "1", "running": None, "reason": reason or "perf left it out"}
    return counters


def _rows_by_event(events: list[str], rows: list[Row]) -> dict[str, list[Row]]:
    """Give each row to one event. One that names no PMU gets a row from each kind of core, but none twice."""
    wanted = {event: EventName.of(event) for event in events}
    found: dict[str, list[Row]] = {event: [] for event in events}
    for row in rows:
        name = EventName.of(row[2])
        fitting = [
            event
            for event, it in wanted.items()
            if it.event == name.event
            and it.modifiers <= name.modifiers  # perf adds `u` where it may not count the kernel
            and (it.pmu is None or (it.pmu == name.pmu and not found[event]))
            and all(row[2] != known[2] for known in found[event])  # a metric of perf's may count it once more
        ]
        if fitting:
            closest = max(fitting, key=lambda event: (len(wanted[event].modifiers), wanted[event].pmu is not None))
            found[closest].append(row)
    return found


def _summed(rows: list[Row], share_column: int) -> dict[str, Any]:
    unit = rows[0][1]
    return {
        "value": sum(float(row[0]) for row in rows) * SECONDS_IN.get(unit, 1),
        "unit": "s" if unit in SECONDS_IN else unit or "1",
        "running": min(float(row[share_column]) for row in rows) / 100,
        "reason": None,
    }


def ratios(counters: Counters, operations: float | None) -> dict[str, Metric]:
    """The ratios whose events were asked for. `operations` is how many the tool finished while perf counted."""
    metrics = {}
    for name, (above, below) in RATIOS.items():
        if above in counters and below in counters:
            value, reason = _quotient(counters, above, counters[below]["value"], counters[below]["reason"])
            metrics[name] = Metric(value, "1", "higher" if name == "ipc" else "lower", reason)
    if "cycles" in counters:
        value, reason = _quotient(counters, "cycles", operations, "the operations of the window are not known")
        metrics["cycles_per_operation"] = Metric(value, "1", "lower", reason)
    return metrics


def _quotient(counters: Counters, event: str, divisor: float | None, why: str | None) -> tuple[Any, str | None]:
    if counters[event]["value"] is None:
        return None, f"{event}: {counters[event]['reason']}"
    return (counters[event]["value"] / divisor, None) if divisor else (None, why or "its divisor counted nothing")


def check(counters: Counters) -> Check:
    """Missing or shared counters never cost a sample its standing: the tool's figures do not rest on them."""
    missing = [event for event, counter in counters.items() if counter["value"] is None]
    if missing:
        return unknown("counters", f"No count of {', '.join(missing)}. Each is null, with its reason.", 1.0)
    share = min(counter["running"] for counter in counters.values())
    if share < 0.99:
        advice = "Events took turns on the hardware, so counts are scaled estimates. Use fewer benchmark_perf_events."
        return Check("counters", "unknown", share, 1.0, advice)
    return judged("counters", False, share, 1.0, "")
