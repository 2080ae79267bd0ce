"""What `provision` declared is in force after a reboot, read without the collection's help."""

import json

import pytest

from testlab.system import wait_until


@pytest.fixture(scope="module", autouse=True)
def rebooted(guest):
    guest.reboot()


def stack(host, pool):
    """The devices under a pool's mount point, from the top down."""
    source = host.check_output("findmnt --noheadings --output SOURCE --mountpoint %s", pool["mount"])
    listing = host.check_output("lsblk --json --list --inverse --output KNAME,TYPE %s", source)
    return json.loads(listing)["blockdevices"]


def drives(host, pool):
    return {device["kname"] for device in stack(host, pool) if device["type"] == "disk"}


def pools(declared, layout):
    found = [pool for pool in declared["storage_pools"] if pool["layout"].startswith(layout)]
    assert found, f"inventories/vm declares no {layout} pool"
    return found


def drive_count(pool):
    return pool["drives"].get("count") or len(pool["drives"]["serials"])


def test_the_array_is_assembled(host, declared):
    for pool in pools(declared, "raid"):
        array = stack(host, pool)[0]

        assert array["type"] == pool["layout"]
        assert int(host.file(f"/sys/block/{array['kname']}/md/raid_disks").content_string) == drive_count(pool)
        assert len(drives(host, pool)) == drive_count(pool)


def test_the_volume_is_striped(host, declared):
    for pool in pools(declared, "lvm_striped"):
        table = host.check_output("dmsetup table /dev/%s", stack(host, pool)[0]["kname"]).split()

        assert table[2:4] == ["striped", str(drive_count(pool))]


def test_pools_are_mounted_by_uuid_with_their_options(host, declared):
    for pool in pools(declared, "raid") + pools(declared, "lvm"):
        live = host.mount_point(pool["mount"])
        entry = host.check_output("findmnt --fstab --noheadings --output SOURCE --mountpoint %s", pool["mount"])

        assert live.filesystem == pool["filesystem"]
        assert set(pool["mount_options"]) <= set(live.options)
        assert entry == "UUID=" + host.check_output("blkid --match-tag UUID --output value %s", live.device)


def test_the_scheduler_is_set_on_every_member(host, declared):
    members = {drive for pool in pools(declared, "raid") + pools(declared, "lvm") for drive in drives(host, pool)}

    assert members
    for drive in members:
        assert f"[{declared['kernel_io_scheduler']}]" in host.file(f"/sys/block/{drive}/queue/scheduler").content_string


def test_the_kernel_booted_with_the_arguments_and_kept_the_images_own(host, declared):
    arguments = host.file("/proc/cmdline").content_string.split()

    assert declared["kernel_boot_args"]
    assert {f"{name}={value}" for name, value in declared["kernel_boot_args"].items()} <= set(arguments)
    assert "console=ttyS0" in arguments


def test_the_profile_is_in_force(host, declared):
    assert declared["kernel_profile"] == "throughput"
    assert (host.sysctl("vm.swappiness"), host.sysctl("kernel.numa_balancing")) == (1, 0)
    assert "[always]" in host.file("/sys/kernel/mm/transparent_hugepage/enabled").content_string


def test_the_nic_has_its_channels_and_its_interrupts_are_on_their_node(host, declared):
    node = declared["network_irq_affinity"]["node"]
    device = host.file("/sys/class/net/enp0s3/device").linked_to.rpartition("/")[2]
    affinities = host.check_output(f"for irq in /proc/irq/*/{device}-*put.*; do cat $irq/../smp_affinity_list; done")

    assert host.check_output("ethtool --show-channels enp0s3").split()[-1] == str(declared["network_channels"])
    assert set(affinities.split()) == {host.file(f"/sys/devices/system/node/node{node}/cpulist").content_string.strip()}
    assert not host.service("irqbalance").is_running


def test_the_services_return_on_their_pool(host, declared):
    mount = next(pool["mount"] for pool in declared["storage_pools"] if pool["name"] == declared["mysql_pool"])
    folder = "readlink /proc/$(systemctl show --value --property=MainPID benchlab-mysql)/cwd"

    assert wait_until(lambda: host.run(folder).stdout.startswith(f"{mount}/"), 120, pause=1)  # it may still be starting
    assert host.check_output("curl --silent http://127.0.0.1:18080/small/1024 | wc --bytes") == "1024"
