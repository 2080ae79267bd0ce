"""The clock that the cores ran at, their temperature, and whether heat slowed them down."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median
from typing import NamedTuple

from ...module_utils.instruments.model import SensorsRecord, SensorTrace
from ..contract.suite import Check, Metric, judged, unknown
from .activity import Activity
from .surroundings import SATURATED

AT_WORK = 0.5  # of the window; the clock of a CPU that was less busy is mostly that of its sleep
CLOCKS = (2e8, 7e9)  # hertz; beyond these, cycles were counted outside the busy time or the other way round
AGREEMENT = 0.2
KEPT_CLOCK = 0.95
WARMER = 2.0  # degrees
THROTTLE_EVENTS = 10  # a healthy processor throttles for a moment now and then
FEWEST_READINGS = 6


class Climate(NamedTuple):
    """The busy cores' clock in hertz and the hottest package in degrees Celsius, each from reading to reading."""

    clock: list[float]
    temperature: list[float]
    throttle_events: int | None

    @classmethod
    def of(cls, record: SensorsRecord, server: Activity) -> Climate:
        clocks = [it for it in record["traces"] if it["kind"] == "clock"]
        busy = [it for it in clocks if (server.whole.share([int(it["subject"])]) or 0) >= AT_WORK]
        temperatures = [it for it in record["traces"] if it["kind"] == "temperature"]
        return cls(_series(busy, 1e3, median), _series(temperatures, 1e-3, max), record["throttle_events"])


def _series(traces: Iterable[SensorTrace], scale: float, join: Callable[[list[float]], float]) -> list[float]:
    by_second: dict[int, list[float]] = defaultdict(list)
    for trace in traces:
        for moment, value in zip(trace["times"], trace["values"]):
            by_second[round(moment)] += [value * scale] if value else []
    return [join(values) for _second, values in sorted(by_second.items()) if values]


def counted_clock(cycles_a_second: float | None, server: Activity, climate: Climate) -> float | None:
    """Cycles for each busy second. An idle CPU that polls counts cycles too, so the figure needs a witness."""
    busy = server.busy_cpus()
    if not cycles_a_second or not busy or not CLOCKS[0] <= (clock := cycles_a_second / busy) <= CLOCKS[1]:
        return None
    if server.container or busy >= SATURATED * len(server.cpus):
        return clock
    return clock if climate.clock and abs(clock / fmean(climate.clock) - 1) <= AGREEMENT else None


def metrics(climate: Climate, counted: float | None) -> dict[str, Metric]:
    figures = (
        ("cpu_clock", counted or (fmean(climate.clock) if climate.clock else None), "Hz", "no busy core's is measured"),
        ("cpu_temperature", max(climate.temperature, default=None), "degC", "no sensor answered"),
        ("throttle_events", climate.throttle_events, "1", "only Intel's processors count them"),
    )
    return {
        name: Metric(value, unit, "higher" if unit == "Hz" else "lower", reason if value is None else None)
        for name, value, unit, reason in figures
    }


def check(climate: Climate) -> Check:
    """A clock that falls while the temperature stays is the load's or the governor's doing, and passes."""
    kept, events = None, climate.throttle_events
    if len(climate.clock) >= FEWEST_READINGS:
        early, late = _ends(climate.clock)
        kept = late / early
    if kept is None and events is None:
        return unknown("warming", f"It takes {FEWEST_READINGS} readings of a busy core's clock.", KEPT_CLOCK)
    cold, warm = _ends(climate.temperature) if len(climate.temperature) > 1 else (None, None)
    heated = bool(events) or cold is None or warm is None or warm - cold >= WARMER
    seen = [f"The clock fell to {kept:.0%} of what it began with"] if kept and kept < KEPT_CLOCK and heated else []
    if seen and cold is not None:
        seen[0] += f", while the processor went from {cold:.0f} to {warm:.0f} degrees"
    if events and events >= THROTTLE_EVENTS:
        seen.append(f"The processor was throttled for heat {events:,} times")
    advice = f"{'. '.join(seen)}. Warm up for longer, and have the cooling and the power limits checked."
    observed = {"clock_kept": kept and round(kept, 3), "throttle_events": events}
    return judged(
        "warming", bool(seen), observed, {"clock_kept": KEPT_CLOCK, "throttle_events": THROTTLE_EVENTS}, advice
    )


def _ends(series: Sequence[float]) -> tuple[float, float]:
    """The first third and the last."""
    third = max(1, len(series) // 3)
    return median(series[:third]), median(series[-third:])
