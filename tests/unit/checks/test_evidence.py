"""A web server and its client, both made up, under each thing that can limit or disturb them."""

from dataclasses import replace

import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.contract.suite import Check, Command, Load, Metric, Outcome, Raw, SampleContext, Workload
from plugins.plugin_utils.core.host import Host
from plugins.plugin_utils.run import evidence
from plugins.plugin_utils.suites.cpu.suite import Cpu

QUIET = {"cpu": 0.01, "cpu_by": ["sshd"], "io": 0, "io_by": []}
GIGABIT = 125e6
BLAMED = {"generator_cpu": "suspect"}
NO_PORTS = Check("client_ports", "suspect", 0.8, 0.5, "Add a client.")


@pytest.fixture(autouse=True)
def a_suite_with_a_service(monkeypatch):
    monkeypatch.setattr(catalogue, "suite", lambda _name: type("Web", (), {"SERVICE": "nginx"}))


def window(busy=(0.5,) * 4, steal=0.0, drive=0.1, sent=1e6, packets=1, softirq=0.0, cgroup=None, **more):
    ticks = [
        {
            "time": second,
            "cgroup": None if cgroup is None else cgroup * second,
            "cpus": {
                str(cpu): [
                    round(100 * second * it) for it in (share, 0, 0, 1 - share - steal - soft, 0, 0, soft, steal)
                ]
                for cpu, (share, soft) in enumerate(zip(busy, (softirq, 0, 0, 0)))
            },
            "softirqs": {"NET_RX": 1000 * second},
            "disks": {"nvme0n1": [second, 8 * second, 0, 0, 1000 * drive * second]},
            "nics": {"eth0": [second, second, sent * second, packets * second]},
        }
        for second in (0, 1, 2, 2.01)
    ]
    plain = {"arrays": {}, "quota": None, "links": {"eth0": GIGABIT}, "before": QUIET, "others": QUIET}
    return {"telemetry": {**plain, "drives": ["nvme0n1"], "ticks": ticks, **more}}


def machine(name, container=None, boot=None, quota=None):
    cores = [{"node": 0, "cpus": [cpu]} for cpu in range(4)]
    system = {"container": container, "cores": cores, "identity": f"{boot or name}:1:2", "limits": {"cpu_quota": quota}}
    return Host(name, {"system": system})


def assess(server=None, client=None, generator=0.5, claimed=1e6, container=None, boot=None, second=None, **told):
    """`second` is another client's threads and the CPUs that they use. `told` goes into the suite's outcome."""
    sut = machine("sut1", container, boot)
    clients = {"load1": (None, generator), **({"load2": second} if second else {})}
    loads = {name: Load([Command("wrk", [], threads=threads)]) for name, (threads, _used) in clients.items()}
    records = {name: {"commands": {"wrk": {"cpu_seconds": 2 * it[1], "seconds": 2}}} for name, it in clients.items()}
    windows = dict.fromkeys(clients, window(**{"busy": (0.1,) * 4, **(client or {})}))
    raw = Raw(records, {"sut1": window(**server or {}), **windows}, {})
    outcome = Outcome("requests", {"bandwidth": Metric(claimed, "B/s", "higher")}, {}, operations=1000, **told)
    context = SampleContext(Point("wrk", "keepalive"), sut, tuple(machine(it, container, boot) for it in clients))
    return evidence.assess(context, Workload(loads, 2, 9, sut.cpus, resolved={"threads": 2}), raw, outcome)


def polling(share):
    return {"details": {"polling": {"load1": share}}}


def flagged(found):
    return {check.name: check.status for check in found.checks if check.status in ("suspect", "invalid")}


@pytest.mark.parametrize(
    ("scene", "limit", "flags"),
    [
        ({}, None, {}),
        ({"server": {"busy": (0.97,) * 4}}, "server CPU", {}),
        ({"server": {"busy": (0.2, 0.2, 1, 0.2)}}, "one core", {}),
        ({"server": {"drive": 0.99}}, "drive", {}),
        ({"server": {"sent": 0.94 * GIGABIT}, "claimed": 0.9 * GIGABIT}, "link", {}),
        ({"generator": 1.96}, "client", {"generator_cpu": "suspect"}),
        ({"generator": 0.49, "client": {"quota": 0.5}}, "client", {"generator_cpu": "suspect"}),
        ({"client": {"busy": (0.99,) * 4}}, "client", {"generator_cpu": "suspect"}),
        ({"generator": 1.85, "server": {"busy": (1,) * 4}}, "server CPU", {}),
        ({"second": (1, 0.97)}, "client", BLAMED),  # by its own thread, not by the other client's two
        ({"second": (4, 1.96)}, None, {}),
        ({"client": {"sent": 0.95 * GIGABIT}}, "link", {}),
        ({"client": {"sent": 0.95 * GIGABIT}, "generator": 1.96}, "link", BLAMED),
        ({"server": {"sent": 74 * 1.25e6, "packets": 1.25e6}}, "link", {}),  # small packets fill it with their framing
        ({"client": {"busy": (0.02,) * 4, "softirq": 0.96}}, "client", {}),
        ({"checks": [NO_PORTS]}, "client", {}),
        ({"checks": [NO_PORTS], "server": {"busy": (0.97,) * 4}}, "server CPU", {}),
        ({"generator": 2, **polling(0.02)}, "client", BLAMED),
        ({"generator": 2, **polling(0.8)}, None, {}),
        ({"generator": 2, "server": {"busy": (0.95,) * 4}, **polling(0.3)}, "server CPU", {}),
        ({"generator": 0.2, "client": {"quota": 0.2}, **polling(0.3)}, "client", BLAMED),
        ({"generator": 0.2, "client": {"quota": 0.2, "busy": (0.05,) * 4}, **polling(0.9)}, None, {}),
        ({"claimed": 2 * GIGABIT}, None, {"link_ceiling": "invalid"}),
        ({"server": {"steal": 0.3}}, None, {"stolen_time": "suspect"}),
        ({"server": {"others": {**QUIET, "cpu": 0.9}}}, None, {"neighbours": "suspect"}),
        ({"server": {"before": {**QUIET, "io": 5e7, "io_by": ["mysql"]}}}, None, {"quiet_before": "suspect"}),
    ],
)
def test_the_limit_is_named_and_only_the_lie_is_flagged(scene, limit, flags):
    found = assess(**scene)
    assert (found.limit["resource"], flagged(found)) == (limit, flags)
    assert found.limit["evidence"]
    assert all(check.advice and check.observed is not None for check in found.checks if check.name in flags)


@pytest.mark.parametrize(
    ("busy", "own", "scene", "flags"),
    [
        (0.85, 0.76, {}, {"neighbours": "suspect"}),
        (0.25, 0.76, {}, {}),
        (0.55, 0.76, {"generator": 1.4, "boot": "shared"}, {}),  # the lab's own client is no neighbour
        (0.55, 0.76, {"generator": 1.4}, {"neighbours": "suspect"}),
    ],
)
def test_a_container_sees_its_neighbours_in_the_machines_counters(busy, own, scene, flags):
    found = assess({"busy": (busy,) * 4, "cgroup": own}, {"cgroup": 1.4}, container="docker", **scene)
    assert flagged(found) == flags
    assert all("outside this container" in check.advice for check in found.checks if check.name in flags)


@pytest.mark.parametrize(
    ("threads", "resolved", "quota", "cores"),
    [
        ([None], {}, None, 4),
        ([1], {}, None, 1),
        ([1, 2], {"threads": 64}, None, 3),
        ([None], {"threads": 2}, None, 2),
        ([None], {"threads": "many"}, None, 4),
        ([64], {}, None, 4),
        ([1], {}, 0.5, 0.5),
    ],
)
def test_a_local_tool_has_the_cores_that_its_threads_and_the_quota_allow(monkeypatch, threads, resolved, quota, cores):
    monkeypatch.setattr(catalogue, "suite", lambda _name: Cpu())
    sut = machine("sut1", quota=quota)
    load = Load([Command("tool", [], threads=count) for count in threads])
    workload = Workload({"sut1": load}, 2, 9, sut.cpus, resolved=resolved)
    assert evidence.working_cores(SampleContext(Point("tool", "case"), sut, (sut,)), workload) == cores


def test_a_service_has_the_cores_of_its_own_threads_and_not_of_the_generators():
    sut = machine("sut1")
    context = SampleContext(Point("wrk", "keepalive"), sut, (sut,))
    workload = Workload({"sut1": Load([Command("wrk", [], threads=1)])}, 2, 9, sut.cpus)
    assert evidence.working_cores(context, workload) == 4
    assert evidence.working_cores(context, replace(workload, resolved={"server_threads": 3})) == 3


def test_a_containers_limit_is_not_read_from_the_rest_of_its_machine():
    whole = {"busy": (0.7,) * 4, "steal": 0.3, "drive": 1, "cgroup": 0.4}
    found = assess(whole, {"busy": (1,) * 4, "cgroup": 0.5}, container="docker")
    assert (found.limit["resource"], flagged(found)) == (None, {"neighbours": "suspect"})
    assert found.metrics["operations_per_core"].value == pytest.approx(1000 / 0.4)
    assert found.telemetry["sut1"]["cpu_busy"]["values"] == [0.1, 0.1]
    assert found.telemetry["sut1"]["machine_cpu_user"]["values"] == [0.7, 0.7]


def test_a_slow_first_second_does_not_hide_a_server_at_its_quota():
    used = (0, 0.06, 0.159, 0.259)  # CPU seconds so far
    ticks = [{**window()["telemetry"]["ticks"][0], "time": second, "cgroup": it} for second, it in enumerate(used)]
    found = assess({"ticks": ticks, "quota": 0.1}, {"cgroup": 0.5}, container="docker")
    assert found.limit["resource"] == "server CPU"
    assert found.metrics["busy_cpus"].value == pytest.approx(0.259 / 3)


def test_both_sides_have_a_value_for_each_whole_second():
    series = {name: it["values"] for name, it in assess().telemetry["load1"].items()}
    expected = {"cpu_busy": 0.1, "core.3.busy": 0.1, "softirq.net_rx": 1000, "disk.nvme0n1.read": 4096}
    assert {name: series[name] for name in expected} == {name: [value] * 2 for name, value in expected.items()}
    assert series["net.eth0.sent"] == [1e6, 1e6]


@pytest.mark.parametrize(("busy", "seconds", "rate"), [(0.3, 20, 997), (512, 30, 3.26), (512, 3600, 0.0271)])
def test_a_profile_has_a_bounded_number_of_stacks(busy, seconds, rate):
    sut = machine("sut1")
    choice = {"events": ["cycles"], "spare_events": [], "thread_states": False, "profiled_cpus": busy}
    context, workload = SampleContext(Point("wrk", "keepalive"), sut, (sut,)), Workload({}, seconds, 9, sut.cpus)
    chosen = evidence.instruments(choice, context, workload, "sut1")
    assert (chosen["stacks"]["rate"], "perf" in chosen) == (pytest.approx(rate, rel=0.01), False)
