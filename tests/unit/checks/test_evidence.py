"""A web server and its client, both made up, under each thing that can limit or disturb them."""

import pytest

from plugins.plugin_utils.benchmark import catalogue
from plugins.plugin_utils.contract.point import Point
from plugins.plugin_utils.contract.suite import Command, Load, Metric, Outcome, Raw, SampleContext, Workload
from plugins.plugin_utils.core.host import Host
from plugins.plugin_utils.run import evidence

QUIET = {"cpu": 0.01, "cpu_by": ["sshd"], "io": 0, "io_by": []}
GIGABIT = 125e6


@pytest.fixture(autouse=True)
def a_suite_with_a_service(monkeypatch):
    monkeypatch.setattr(catalogue, "suite", lambda _name: type("Web", (), {"SERVICE": "nginx"}))


def window(busy=(0.5,) * 4, steal=0.0, drive=0.1, sent=1e6, cgroup=None, **more):
    ticks = [
        {
            "time": second,
            "cgroup": None if cgroup is None else cgroup * second,
            "cpus": {
                str(cpu): [round(100 * second * it) for it in (share, 0, 0, 1 - share - steal, 0, 0, 0, steal)]
                for cpu, share in enumerate(busy)
            },
            "softirqs": {"NET_RX": 1000 * second},
            "disks": {"nvme0n1": [second, 8 * second, 0, 0, 1000 * drive * second]},
            "nics": {"eth0": [second, second, sent * second, second]},
        }
        for second in (0, 1, 2, 2.01)
    ]
    plain = {"arrays": {}, "quota": None, "links": {"eth0": GIGABIT}, "before": QUIET, "others": QUIET}
    return {"telemetry": {**plain, "drives": ["nvme0n1"], "ticks": ticks, **more}}


def assess(server=None, client=None, generator=0.5, claimed=1e6, container=None):
    system = {"container": container, "cores": [{"node": 0, "cpus": [cpu]} for cpu in range(4)]}
    sut, loader = (Host(name, {"system": system}) for name in ("sut1", "load1"))
    workload = Workload({"load1": Load([Command("wrk", [])])}, 2, 9, sut.cpus, resolved={"threads": 2})
    loads = {"load1": {"commands": {"wrk": {"cpu_seconds": 2 * generator, "seconds": 2}}}}
    raw = Raw(loads, {"sut1": window(**server or {}), "load1": window(**{"busy": (0.1,) * 4, **(client or {})})}, {})
    outcome = Outcome("requests", {"bandwidth": Metric(claimed, "B/s", "higher")}, {}, operations=1000)
    return evidence.assess(SampleContext(Point("wrk", "keepalive"), sut, (loader,)), workload, raw, outcome)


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


def test_a_container_is_not_blamed_for_the_rest_of_its_machine():
    machine = {"busy": (0.7,) * 4, "steal": 0.3, "drive": 1, "cgroup": 0.4}
    found = assess(machine, {"busy": (1,) * 4, "cgroup": 0.5}, container="docker")
    assert (found.limit["resource"], flagged(found)) == (None, {})
    assert found.metrics["operations_per_core"].value == pytest.approx(1000 / 0.4)
    assert found.telemetry["sut1"]["cpu_busy"]["values"] == [0.1, 0.1]
    assert found.telemetry["sut1"]["machine_cpu_user"]["values"] == [0.7, 0.7]


def test_both_sides_have_a_value_for_each_whole_second():
    series = {name: it["values"] for name, it in assess().telemetry["load1"].items()}
    expected = {"cpu_busy": 0.1, "core.3.busy": 0.1, "softirq.net_rx": 1000, "disk.nvme0n1.read": 4096}
    assert {name: series[name] for name in expected} == {name: [value] * 2 for name, value in expected.items()}
    assert series["net.eth0.sent"] == [1e6, 1e6]
