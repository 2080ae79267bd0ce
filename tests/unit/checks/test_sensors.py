"""Power, clock and heat, from traces in the kernel's units."""

import pytest

from plugins.plugin_utils.checks import efficiency, power, thermal
from plugins.plugin_utils.checks.activity import Activity
from plugins.plugin_utils.checks.thermal import Climate
from tests.fixtures.sensors import RAPL_RANGE
from tests.unit.checks.test_evidence import window

CPUS = (0, 1, 2, 3)


def trace(kind, subject, values, source="RAPL", lag=0, wraps_at=None):
    times = list(range(len(values)))
    return {
        "kind": kind,
        "subject": subject,
        "source": source,
        "lag": lag,
        "wraps_at": wraps_at,
        "times": times,
        "values": values,
    }


def counter(scope, watts, start=0):
    return trace(
        "energy", scope, [(start + it * watts * 10**6) % RAPL_RANGE for it in range(1200)], wraps_at=RAPL_RANGE
    )


def record(*traces, events=None):
    return {"traces": list(traces), "throttle_events": events}


def server(container=False, **load):
    return Activity(window(**load)["telemetry"], CPUS, container)


def test_counters_that_wrap_twice_add_up_over_the_sockets():
    drawn = power.draws(record(counter("cpu", 350, RAPL_RANGE - 5), counter("cpu", 300), counter("memory", 40)))
    metrics = {name: it.value for name, it in power.metrics(drawn, 65_000, container=False).items()}
    assert metrics == pytest.approx(
        {
            "cpu_power": 650,
            "memory_power": 40,
            "cpu_and_memory_power": 690,
            "server_power": None,
            "operations_per_cpu_joule": 100,
            "operations_per_cpu_and_memory_joule": 65_000 / 690,
        }
    )


@pytest.mark.parametrize(
    ("traces", "words"),
    [
        ([counter("cpu", 300), trace("energy", "cpu", [])], "RAPL gave no reading"),
        ([trace("energy", "cpu", [9_000_000, 10])], "gave no reading"),
        ([trace("energy", "cpu", [9_000_000, 10], wraps_at=RAPL_RANGE)], "claims 262,134 W"),
        ([trace("power", "cpu", [0xFFFFFFFF * 1000] * 3, "ACPI meter")], "claims 4,294,967 W"),
        ([trace("power", "cpu", [4 * 10**8] * 30, "ACPI meter", lag=301)], "averages over more than the window"),
    ],
)
def test_a_power_that_cannot_be_right_is_null_with_the_reason(traces, words):
    metrics = power.metrics(power.draws(record(*traces)), 1000, container=False)
    assert (metrics["cpu_power"].value, words in metrics["cpu_power"].reason) == (None, True)
    assert "operations_per_cpu_joule" not in metrics


def test_a_meter_counts_once_it_has_forgotten_the_time_before_the_load():
    meter = trace("power", "server", [it * 10**6 for it in (200, 400, 600, 620)], "ACPI meter", lag=2)
    assert power.draws(record(meter))["server"].watts == 610


@pytest.mark.parametrize(("busy", "expected"), [(0.01, 90), (0.5, None)])
def test_idle_power_is_only_that_of_an_idle_server(busy, expected):
    idle = {**window(busy=(busy,) * 4), "sensors": record(counter("cpu", 90))}
    assert power.at_idle(idle, CPUS)["cpu"].watts == expected


@pytest.mark.parametrize(
    ("gigahertz", "degrees", "events", "status"),
    [
        ([3.5] * 4 + [3.1] * 5, range(60, 87, 3), 0, "suspect"),
        ([3.5] * 4 + [3.1] * 5, [], None, "suspect"),
        ([3.5] * 4 + [3.1] * 5, [60] * 9, 0, "passed"),
        ([3.5] * 9, range(60, 87, 3), 2, "passed"),
        ([3.5, 3.5, 3.5, 3.5, 3.5, 3.5, 3.5, 1.0, 3.5], range(60, 87, 3), 0, "passed"),
        ([], [], 400, "suspect"),
        ([3.5] * 3, [60] * 3, None, "unknown"),
    ],
)
def test_warming(gigahertz, degrees, events, status):
    assert thermal.check(Climate([it * 1e9 for it in gigahertz], list(degrees), events)).status == status


def test_only_busy_cpus_tell_the_clock_and_the_hottest_package_the_temperature():
    clocks = [trace("clock", "0", [3_000_000] * 3), trace("clock", "1", [800_000] * 3)]
    heat = [trace("temperature", "cpu", [61_000, 70_500]), trace("temperature", "cpu", [65_000, 66_000])]
    climate = Climate.of(record(*clocks, *heat), server(busy=(1, 0.1, 0, 0)))
    assert climate == ([3e9] * 3, [65, 70.5], None)


@pytest.mark.parametrize(
    ("busy", "cycles", "kernels", "expected"),
    [(1, 12e9, [], 3e9), (0.5, 6e9, [3.1e9], 3e9), (0.5, 12e9, [3e9], None), (0.5, 6e9, [], None)],
    ids=["saturated", "the kernel agrees", "idle CPUs poll", "no witness"],
)
def test_cycles_give_the_clock_unless_idle_cpus_may_have_counted_them(busy, cycles, kernels, expected):
    assert thermal.counted_clock(cycles, server(busy=(busy,) * 4), Climate(kernels, [], None)) == expected


def test_the_time_of_an_operation_by_mode():
    def microseconds(activity, shared=False):
        return [it.value and round(it.value * 1e6) for it in efficiency.times_by_mode(activity, 1000, shared).values()]

    container = server(container=True, cgroup=0.5, cgroup_system_share=0.8)
    assert microseconds(server(softirq=0.4)) == [2000, 0, 400]
    assert (microseconds(container), microseconds(container, shared=True)) == ([100, 400, None], [None] * 3)
