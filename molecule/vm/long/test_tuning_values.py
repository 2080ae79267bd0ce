"""Live tunables on the guest, as one story: each test starts where the last one ended."""

import re
from pathlib import Path

import pytest

from tests.fixtures.kernel.guest import snapshot

POOLS = {
    "storage_pools": [
        {
            "name": "data",
            "drives": {"serials": ["LABNVME1", "LABNVME2"]},
            "layout": "lvm_striped",
            "filesystem": "xfs",
            "mount": "/data",
            "mount_options": ["noatime"],
        },
        {"name": "paths", "drives": {"serials": ["LABMULTI"]}, "layout": "raw"},
    ]
}
THROUGHPUT = {
    **POOLS,
    "kernel_profile": "throughput",
    "kernel_sysctl": {"vm.vfs_cache_pressure": 50},
    "kernel_hugepages": {"2M": 8},
    "kernel_io_scheduler": "deadline",
    "kernel_block_queue": {"nr_requests": 64, "nomerges": 2, "max_sectors_kb": "128k", "wbt_lat_usec": 5000},
    "network_nics": ["203.0.113.0/24"],
    "network_channels": 1,
    "network_mtu": 9000,
    "network_irq_affinity": {"node": 1},
}
LATENCY = {
    **POOLS,
    "kernel_profile": "latency",
    "kernel_io_scheduler": "bfq",
    "kernel_block_queue": {"slice_idle": 0, "read_ahead_kb": 512},
    "kernel_pool_queues": {"paths": {"scheduler": "kyber"}},
    "network_channels": "max",
    "network_offloads": {"gro": False, "tso": False},
    "network_mtu": 1400,
    "network_irq_affinity": [1],
    "network_rps": "all",
    "network_rfs": True,
    "network_xps": False,
}


def steady(seen):
    """The values, without those that the kernel sizes from the memory that is free at boot."""
    return {key: it for key, it in seen["values"].items() if not re.search("reserve|min_free|tcp_mem", key)}


def row(output, role, name):
    """The line of the settings table for this setting."""
    found = re.search(rf"^{role} +{re.escape(name)} .*", output, re.MULTILINE)
    assert found, output
    return found[0]


def irq_of(guest, nic):
    """The number and name of the interrupt of a NIC's first receive queue."""
    listing = f"ls -d /proc/irq/*/$(basename $(readlink /sys/class/net/{nic}/device))-input.0"
    return guest.run(listing).stdout.strip().split("/")[-2:]


@pytest.fixture(scope="module")
def found(guest, playbook):
    """The guest with its pools and some swap, before any tuning."""
    guest.blank_drives()
    guest.run("swapoff --all; fallocate -l 16M /swap && chmod 600 /swap && mkswap /swap && swapon /swap")
    guest.run("echo '/swap none swap defaults 0 0' >>/etc/fstab")
    result = playbook("provision", POOLS)
    assert result.rc == 0, result.output
    yield snapshot(guest)
    guest.run("swapoff --all; rm -f /swap")
    guest.blank_drives()


def test_throughput_with_overrides_takes_effect_once(guest, playbook, found):
    first, second = playbook("provision", THROUGHPUT), playbook("provision", THROUGHPUT)

    assert (first.rc, second.rc) == (0, 0), first.output + second.output
    assert second.changed == 0
    now = snapshot(guest)
    expected = {
        "/proc/sys/vm/swappiness": "1",
        "/proc/sys/vm/vfs_cache_pressure": "50",
        "/proc/sys/vm/nr_hugepages": "8",
        "/proc/sys/kernel/numa_balancing": "0",
        "LABNVME2 scheduler": "mq-deadline",
        "LABNVME2 nr_requests": "64",
        "LABNVME2 max_sectors_kb": "128",
        "LABNVME2 wbt_lat_usec": "5000",
        "LABMULTI path scheduler": "mq-deadline",
        "LABNVME3 scheduler": found["values"]["LABNVME3 scheduler"],
        "/sys/class/net/enp0s3/mtu": "1500",
        "/sys/class/net/enp0s4/mtu": "9000",
        "systemctl show --property=DefaultLimitNOFILESoft": "DefaultLimitNOFILESoft=1048576",
    }
    assert {key: now["values"][key] for key in expected} == expected
    assert now["values"]["ethtool -l enp0s4"].endswith("Combined:\t1")
    assert now["interrupts"][irq_of(guest, "enp0s4")[1]] == "1"
    assert "unsupported" in row(second.output, "kernel", "cpu_governor")
    assert "kernel_managed" in row(second.output, "network", "irq_affinity.pool.data")
    write = guest.run("/bin/echo 0 >$(dirname $(ls -d /proc/irq/*/nvme*q1 | head -1))/smp_affinity_list", check=False)
    assert "Input/output error" in write.stderr


def test_latency_replaces_throughput_and_what_was_dropped_returns(guest, playbook, found):
    result = playbook("provision", LATENCY)

    assert result.rc == 0, result.output
    now = snapshot(guest)["values"]
    expected = {
        "/sys/kernel/mm/transparent_hugepage/enabled": "always madvise [never]",
        "/proc/sys/vm/dirty_bytes": "268435456",
        "swapon --show=NAME,PRIO --noheadings": "",
        "LABNVME1 scheduler": "bfq",
        "LABNVME1 iosched/slice_idle": "0",
        "LABNVME1 rq_affinity": "2",
        "dm- read_ahead_kb": "512",
        "LABMULTI path scheduler": "kyber",
        "/sys/class/net/enp0s3/mtu": "1400",
        "/sys/class/net/enp0s3/queues/rx-1/rps_cpus": "3",
        "/sys/class/net/enp0s3/queues/rx-1/rps_flow_cnt": "16384",
        "/sys/class/net/enp0s3/queues/tx-1/xps_cpus": "0",
    }
    assert {key: now[key] for key in expected} == expected
    assert "generic-receive-offload: off" in now["ethtool -k enp0s3"]
    dropped = ("/proc/sys/vm/vfs_cache_pressure", "/proc/sys/vm/nr_hugepages", "LABNVME1 nomerges", "ethtool -l enp0s4")
    assert {key: now[key] for key in dropped} == {key: found["values"][key] for key in dropped}


def test_everything_holds_after_a_reboot_that_renumbers_drives_and_interrupts(guest, playbook, found):
    before, irq = snapshot(guest), irq_of(guest, "enp0s3")[1]

    guest.power_cycle(order=["multipath", "nvme6", "nvme2"])

    after = snapshot(guest)
    assert steady(after) == steady(before)
    assert after["interrupts"][irq] == "1"
    result = playbook("verify", LATENCY)
    assert result.rc == 0, result.output


def test_verify_names_each_change_made_by_hand(guest, playbook, found):
    drive, irq = Path(guest.device("nvme2")).name, irq_of(guest, "enp0s3")[0]
    guest.run(
        f"sysctl vm.swappiness=33 && echo none >/sys/block/{drive}/queue/scheduler"
        f" && echo 0 >/proc/irq/{irq}/smp_affinity_list && mount -o remount,strictatime /data"
    )

    result = playbook("verify", LATENCY)

    assert result.rc != 0
    assert re.search(r" 1 +33 +drifted", row(result.output, "kernel", "sysctl.vm.swappiness"))
    assert f"differently on {drive}" in row(result.output, "kernel", "queue.data.scheduler")
    assert "differently on enp0s3" in row(result.output, "network", "irq_affinity")
    assert re.search(r"^storage .*data.*noatime.*drifted", result.output, re.MULTILINE), result.output
    assert guest.run("sysctl -n vm.swappiness").stdout.strip() == "33"
    guest.run("mount -o remount,noatime /data")


def test_restore_leaves_every_value_and_file_as_first_found(guest, playbook, found):
    result = playbook("restore", LATENCY)

    assert result.rc == 0, result.output
    now = snapshot(guest)
    assert steady(now) == steady(found)
    assert now["files"] == found["files"]
