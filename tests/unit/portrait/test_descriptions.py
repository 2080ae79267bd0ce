import json

import pytest

from plugins.module_utils.observation import READERS
from plugins.module_utils.tunables.catalog import BY_NAME
from plugins.plugin_utils.core.errors import LabError
from plugins.plugin_utils.portrait.answers import ANSWERS
from plugins.plugin_utils.portrait.description import installations
from plugins.plugin_utils.portrait.reading import portrait
from plugins.plugin_utils.record.host_file import host_file
from tests.fixtures.portrait.planning import planned

GIB = 1 << 30
BIG = {
    "distribution": "rocky 9",
    "architecture": "x86_64",
    "sockets": 2,
    "cores": 192,
    "threads_per_core": 2,
    "nodes": 8,
    "memory": "1536G",
    "drives": {"count": 10, "size": "3500G"},
    "nic_speed": "100G",
}
EVERYTHING = {
    "storage_pools": [{"name": "data", "layout": "raid0", "drives": {"transport": "nvme"}, "mount": "/data"}],
    "kernel_profile": "latency",
    "kernel_boot_args": ["mitigations=off"],
    "kernel_sysctl": {"net.ipv4.tcp_rmem": "4096 131072 16777216"},
    "nginx_profile": "tuned",
    "mysql_profile": "tuned",
    "mysql_series": "8.4",
    "network_irq_affinity": "nic_node",
    "network_channels": "max",
    "network_offloads": {"gro": False},
}


def test_a_description_gives_the_hardware_that_it_names():
    inspection = planned(portrait(BIG), EVERYTHING, record=True)
    host = inspection.host
    assert (len(host.cores), len(host.cpus), host.memory) == (192, 384, 1536 * GIB)
    assert host.node_memory == dict.fromkeys(range(8), 192 * GIB)
    assert host.cores[191].cpus == (191, 383)
    assert [drive.size for drive in host.pools["data"].drives] == [3500 * GIB] * 10
    assert host.observed["record"]["nics"]["eth0"]["megabits"] == 100_000
    assert json.dumps(host_file(host, inspection.settings, "server"))


@pytest.mark.parametrize(
    "distribution", [f"{name} {it}" for name, all in installations().items() for it in all["releases"]]
)
def test_every_role_plans_on_every_distribution(distribution):
    inspection = planned(portrait({**BIG, "distribution": distribution}), EVERYTHING)
    assert inspection.to_data()["refusals"] == []
    assert set(inspection.host.services) == {"nginx", "mysql"}
    assert "nginx" in inspection.plans["nginx"].packages
    assert "set thp to never" in inspection.plans["kernel"].actions
    assert not [it for it in inspection.settings if it["status"] == "unsupported"]


@pytest.mark.parametrize(("cores", "nodes"), [(1, 1), (3, 2), (17, 16), (97, 6), (512, 16)])
def test_cores_are_dealt_evenly_to_the_nodes(cores, nodes):
    described = portrait({"cores": cores, "nodes": nodes, "architecture": "arm64", "distribution": "alma 9.4"})
    inspection = planned(described, EVERYTHING)
    shares = [len(node["cpus"]) for node in inspection.host.system["nodes"]]
    assert (sum(shares), len(shares), max(shares) - min(shares)) == (cores, nodes, int(cores % nodes > 0))
    assert inspection.to_data()["refusals"] == []


def test_the_system_drive_is_never_offered():
    inspection = planned(
        portrait({"drives": 0}),
        {"storage_pools": [{"name": "data", "layout": "single", "mount": "/data", "drives": {"count": 1}}]},
    )
    assert "holds the system's /" in inspection.plans["storage"].refusals[0]


def test_a_directory_pool_lies_on_the_system_drive():
    pools = [{"name": "data", "layout": "directory", "mount": "/srv/bench"}]
    assert [it.name for it in planned(portrait({}), {"storage_pools": pools}).host.pools["data"].drives] == ["sda"]


def test_a_sysctl_that_kernels_have_dropped_is_refused():
    inspection = planned(portrait({}), {"kernel_sysctl": {"net.ipv4.tcp_tw_recycle": 1}})
    assert "no such sysctl" in inspection.plans["kernel"].refusals[0]


def test_the_scheduler_s_sysctls_are_there_only_on_old_kernels():
    variables = {"kernel_sysctl": {"kernel.sched_migration_cost_ns": 5000000}}
    plans = (planned(portrait({"distribution": f"rocky {it}"}), variables).plans["kernel"] for it in (8, 9))
    assert [bool(plan.refusals) for plan in plans] == [False, True]


def test_names_get_documentation_addresses_and_addresses_stay():
    host = planned(portrait({}), {}, address="sut1", clients={"load1": "load1", "load2": "203.0.113.1"}).host
    assert (host.address, host.clients) == ("203.0.113.3", {"load1": "203.0.113.2", "load2": "203.0.113.1"})


def test_text_reads_like_the_mapping():
    assert portrait(json.dumps(BIG)) == portrait(str(BIG)) == portrait(BIG)


def test_drives_of_several_sizes():
    drives = portrait({"drives": [{"count": 2, "size": "1T"}, {"count": 1, "size": "2T"}]}).seen["record"]["drives"]
    assert [it["size"] >> 40 for it in drives.values() if it["transport"] == "nvme"] == [1, 1, 2]


def test_every_reader_and_tunable_has_an_answer():
    assert ANSWERS.keys() == READERS.keys()
    assert portrait({}).seen["tunables"].keys() >= BY_NAME.keys()


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"core": 4}, 'Did you mean "cores"'),
        ({"cores": 4, "nodes": 8}, "8 nodes cannot share 4 cores"),
        ({"cores": 1, "sockets": 2}, "2 sockets cannot share 1 core"),
        ({"cores": 0}, "out of range"),
        ({"memory": 512}, "with its unit"),
        ({"drives": {"count": 2, "size": 3500}}, "with its unit"),
        ({"drives": {"number": 2}}, '"number" is not a known key'),
        ({"distribution": "ubuntu 20.04"}, 'Did you mean "ubuntu 24.04"'),
        ({"architecture": "riscv"}, "aarch64"),
        ({"nic_speed": 100}, "like 25G"),
        ("{cores: 4", "not valid YAML"),
        (64, "not a portrait"),
    ],
)
def test_a_wrong_description_is_refused_with_advice(description, message):
    with pytest.raises((ValueError, LabError), match=message):
        portrait(description)
