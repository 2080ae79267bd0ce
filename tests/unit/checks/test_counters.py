from pathlib import Path

import pytest

from plugins.plugin_utils.checks import counters

FIXTURES = Path(__file__).parents[2] / "fixtures/perf"
HARDWARE = ["cycles", "instructions", "cache-references", "cache-misses"]


def parsed(name, events, **record):
    output = (FIXTURES / name).read_text() if name else ""
    return counters.parse(
        {"output": output, "events": events, "cgroup": False, "refused": {}, "reason": None, **record}
    )


def test_what_a_virtual_machine_cannot_count_is_null_with_the_reason():
    found = parsed("virtual_machine.csv", ["cycles", "instructions", "cpu-clock", "x"], refused={"x": "parser error"})
    assert found["cpu-clock"] == {"value": pytest.approx(0.404, abs=1e-3), "unit": "s", "running": 1.0, "reason": None}
    assert (found["cycles"]["value"], found["x"]["value"], found["x"]["reason"]) == (None, None, "parser error")
    ipc = counters.ratios(found, 1000)["ipc"]
    assert (ipc.value, ipc.reason) == (None, "instructions: not supported by this CPU or hypervisor")
    assert counters.check(found).status == "unknown"


def test_without_perf_every_counter_has_the_reason():
    assert parsed(None, ["cycles"], reason="perf is not installed")["cycles"]["reason"] == "perf is not installed"


@pytest.mark.parametrize(
    ("cpu", "running", "status"),
    [("intel_hybrid", 0.8, "unknown"), ("amd_multiplexed", 0.833, "unknown"), ("arm_two_clusters", 1, "passed")],
)
def test_rows_of_each_kind_of_core_add_up_and_keep_their_running_share(cpu, running, status):
    found = parsed(f"synthetic/{cpu}.csv", HARDWARE)
    ratios = {name: metric.value for name, metric in counters.ratios(found, 1e6).items()}
    assert ratios == {"ipc": 1.5, "cache_miss_rate": 0.25, "cycles_per_operation": 8000}
    assert (found["instructions"]["running"], counters.check(found).status) == (pytest.approx(running), status)


def test_sets_and_events_mix():
    assert counters.event_list("basic, cycles, r01c2") == [*counters.BASIC, "r01c2"]
    assert counters.event_list(["cpu/event=0x3c,umask=0/"]) == ["cpu/event=0x3c,umask=0/"]
    assert counters.event_list("none") == counters.event_list(False) == []
    with pytest.raises(ValueError, match="is not an event set"):
        counters.event_list("--output x")


def test_each_row_counts_once_for_the_event_that_asked_for_it():
    expected = {
        "instructions": 12000,
        "instructions:u": 800,
        "cycles:k": 70,
        "cpu_core/instructions/": 9000,
        "cpu_core/event=0x12,umask=0xe,name=walks/": 7,
        "sched:sched_switch": 5,
        "branches": 4,
        "cycles:u": None,
    }
    found = parsed("synthetic/intel_hybrid_modifiers.csv", list(expected))
    assert {event: it["value"] for event, it in found.items()} == expected
