import json
import re

import pytest

from plugins.module_utils.portrait.masking import masked
from plugins.module_utils.portrait.model import PortraitFile
from plugins.module_utils.portrait.redaction import without_secrets
from plugins.plugin_utils.portrait.reading import portrait
from plugins.plugin_utils.portrait.shape import flaw
from tests.fixtures.portrait.hosts import HOSTNAME
from tests.fixtures.portrait.planning import planned
from tests.fixtures.report.schemas import violations
from tests.fixtures.storage.synthetic import Machine, resolve

POOL = {"name": "data", "layout": "raid0", "mount": "/srv/data", "drives": {"transport": "nvme", "count": 3}}
TUNED = {
    "kernel_profile": "latency",
    "kernel_boot_args": ["mitigations=auto", "isolcpus=1"],
    "kernel_sysctl": {"net.ipv4.tcp_syncookies": 0},
    "network_nics": ["enp0s4"],
    "network_channels": 1,
    "network_offloads": {"tso": False},
    "network_rps": "all",
}
INVENTORIES = [
    {},
    {"storage_pools": [POOL], **TUNED, "kernel_io_scheduler": "bfq", "nginx_profile": "tuned"},
    {"storage_pools": [{"name": "data", "layout": "directory", "mount": "/var/lib/deep/down"}], "mysql_enabled": True},
    {"storage_pools": [{**POOL, "drives": {"count": 40}}]},
    {"kernel_sysctl": {"vm.swapiness": 1}},
    {"network_offloads": {"imaginary": True}, "network_nics": ["enp0s3"]},
]


def outcome(source, variables):
    inspection = planned(source, variables, "127.0.0.1", {})
    plans = {role: vars(plan) for role, plan in inspection.plans.items()}
    return re.sub(r"(free'?[=:] ?)\d+", r"\1", repr(plans))  # it moves between two readings


def test_a_portrait_plans_as_its_host_for_inventories_that_it_never_saw(server):
    taken = server.portrait()
    assert "build pool data" in outcome(taken, INVENTORIES[1])
    for variables in INVENTORIES:
        assert outcome(taken, variables) == outcome(server, variables)


def test_so_does_that_of_a_tuned_host(server):
    server.provision("kernel", kernel_reboot=True, **TUNED)
    server.provision("network", **TUNED)
    taken = server.portrait()
    assert planned(taken, TUNED).plans["kernel"].actions == planned(taken, TUNED).plans["network"].actions == []
    for variables in (TUNED, {}):
        assert outcome(taken, variables) == outcome(server, variables)


def test_a_capture_writes_nothing_and_only_asks(server):
    before = {path: path.lstat().st_mtime_ns for path in server.root.rglob("*")}
    server.capture()
    assert {path: path.lstat().st_mtime_ns for path in server.root.rglob("*")} == before
    assert {argv[1] for argv in server.ran if argv[0] == "systemctl"} == {"show"}
    assert all(argv[1].startswith(("--show", "--driver", "-i")) for argv in server.ran if argv[0] == "ethtool")


def test_captured_and_described_portraits_have_the_published_shape(captured):
    for seen in (json.loads(captured), json.loads(json.dumps(portrait({"cores": 3}).seen))):
        assert (violations("portrait", seen), flaw(seen, PortraitFile, "")) == ([], None)
        assert list(seen) == list(PortraitFile.__annotations__)


def test_a_directory_behind_a_link_is_found_where_it_leads(server):
    server.link("/fast", "/mnt/big")
    request = {"drives": False, "paths": [], "directories": ["/fast/a", "/mnt/b"], "look_inside": []}
    asked = {
        **dict.fromkeys(("commands", "files", "units", "packages", "addresses"), ()),
        "sections": {"storage": request},
    }
    found = server.portrait().observe(asked)["storage"]["directories"]
    assert [(it["real"], it["exists"]) for it in found.values()] == [("/mnt/big/a", False), ("/mnt/b", False)]


def test_network_filesystems_are_not_touched(server):
    server.put("/mnt/nas/file", "")
    mounts = server.read("/proc/self/mountinfo")
    server.put("/proc/self/mountinfo", f"{mounts}\n40 22 0:50 / /mnt/nas rw - nfs4 nas:/export rw")
    assert {"/mnt", "/mnt/nas"} & server.portrait().seen["storage"]["directories"].keys() == {"/mnt"}


@pytest.mark.parametrize("name", [HOSTNAME, "debian", "kernel", "nvme", "data"])
def test_a_masked_portrait_plans_the_same_drives(server, name):
    server.put("/proc/sys/kernel/hostname", name)
    plain, hidden = (planned(server.portrait(mask), INVENTORIES[1]) for mask in (False, True))
    assert hidden.to_data()["refusals"] == []
    assert [it.name for it in hidden.host.pools["data"].drives] == [it.name for it in plain.host.pools["data"].drives]
    assert [it["status"] for it in hidden.settings] == [it["status"] for it in plain.settings]


def test_a_masked_portrait_holds_no_name_address_or_serial(server):
    server.provision("kernel", **TUNED)
    server.provision("network", **TUNED)
    server.link("/dev/disk/by-id/wwn-0x5002538e40a1b2c3", "/dev/sdz")
    server.put("/sys/block/sdz/size", 0)
    server.put("/sys/class/dmi/id/product_serial", "CZJ1234ABC")
    telling = ["db7", "acme", "labnvme", "labsata", "198.51.100.2", "52:54:00", "5002538e40a1b2c3", "czj1234abc"]
    plain, hidden = (server.capture(mask).read_text().lower() for mask in (False, True))
    assert [word for word in telling if word in plain] == telling
    assert [word for word in telling if word in hidden] == []
    assert planned(server.portrait(mask=True), TUNED).plans["network"].actions == []


@pytest.mark.parametrize("layout", ["raid10", "lvm_striped", "raw"])
def test_a_built_pool_is_still_whole_in_a_masked_file(tmp_path, captured, layout):
    pools = [{"name": "data", "layout": layout, "drives": {"count": 4}} | ({} if layout == "raw" else {"mount": "/d"})]
    machine, seen = Machine(), json.loads(captured)
    for serial in ("S5P2NG0R1", "PHAB 77_2", "x8k2a0001", "Z9", "S5P2NG0R10"):
        machine.drive(serial)
    built = machine.provision(pools).host(resolve(pools)).observed["storage"]
    directories = {path: {**it, "exists": True} for path, it in built["directories"].items()}
    seen["storage"] = {**built, "directories": {**seen["storage"]["directories"], **directories}}
    path = tmp_path / "masked.json"
    path.write_text(json.dumps(masked(without_secrets(seen))))
    plan, expected = planned(portrait(path), {"storage_pools": pools}).plans["storage"], machine.plan(pools)
    assert (plan.refusals, plan.actions, plan.settings) == ([], [], expected.settings)
    assert [it.name for it in plan.pools["data"].drives] == [it.name for it in expected.pools["data"].drives]
    assert not re.search("S5P2|PHAB|x8k2|Z9", path.read_text())
