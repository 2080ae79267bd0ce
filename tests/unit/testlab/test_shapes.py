"""What labs are made of, and what is read back from them."""

from pathlib import Path

import pytest

from testlab import docker, hardware
from testlab.guest import content_hash
from testlab.play import Result, parse_recap
from testlab.system import LabError


def test_hosts_are_numbered_by_group():
    assert docker.host_groups(2, 1) == {"sut1": "lab_servers", "sut2": "lab_servers", "load1": "lab_clients"}


@pytest.mark.parametrize(("servers", "clients"), [(0, 1), (1, -1)])
def test_impossible_counts_are_refused(servers, clients):
    with pytest.raises(LabError):
        docker.host_groups(servers, clients)


@pytest.mark.parametrize("name", ["", "..", "a/b", "-x", "Demo"])
def test_a_lab_name_cannot_leave_its_folder(name):
    with pytest.raises(LabError, match="cannot name a lab"):
        docker.DockerLab(name)


def test_limits_apply_to_the_named_host_only():
    options = docker.limit_options({"sut2": {"cpus": "0", "memory": "1g"}}, ["sut1", "sut2"])

    assert options == {"sut1": [], "sut2": ["--cpuset-cpus=0", "--memory=1g"]}


@pytest.mark.parametrize(
    ("limits", "word"),
    [
        ({"sut3": {"cpus": "0"}}, "sut3"),
        ({"sut1": {"cpu": "0"}}, "cpu"),
        ({"sut1": {"capability": "ALL"}}, "only capability"),
    ],
)
def test_a_mistyped_limit_is_refused(limits, word):
    with pytest.raises(LabError, match=word):
        docker.limit_options(limits, ["sut1"])


def test_drives_can_be_reordered_and_left_out():
    names = [drive.name for drive in hardware.arrange(["nvme6", "sata"], without=["nvme1"])]

    assert names[:3] == ["nvme6", "sata", "nvme2"]
    assert sorted(names) == sorted(set(hardware.DRIVES) - {"nvme1"})


def test_an_unknown_drive_is_refused():
    with pytest.raises(LabError, match="no drive nvme9"):
        hardware.arrange(without=["nvme9"])


@pytest.mark.parametrize("without", [[], ["ns1"], ["ns2"]])
def test_namespaces_share_one_controller(without):
    command = hardware.qemu_command(Path("/lab"), "tcg", hardware.arrange(without=without))

    assert sum(word.startswith("nvme,serial=LABTWONS") for word in command) == 1


def test_the_wide_guest_gives_each_cpu_one_node_and_keeps_its_drives_sparse():
    shape = hardware.SHAPES["wide"]
    command = hardware.qemu_command(Path("/lab"), "tcg", hardware.arrange(drives=shape.drives), shape)

    nodes = [word.split(",")[2] for word in command if word.startswith("node,")]
    assert nodes == [f"cpus={cpu}-{cpu + 1}" for cpu in range(0, 16, 2)]
    assert sum("detect-zeroes=unmap" in word for word in command) == 24


def test_a_drive_hash_follows_content_and_not_allocation(tmp_path):
    def image(name, offset=0, data=b""):
        with (tmp_path / name).open("wb") as file:
            file.truncate(4 << 20)
            file.seek(offset)
            file.write(data)
        return content_hash(tmp_path / name)

    assert image("sparse") == image("zeroed", data=bytes(4 << 20))
    assert len({image("blank"), image("a", 0, b"x"), image("b", 1 << 20, b"x"), image("c", (4 << 20) - 1, b"x")}) == 4


def test_the_recap_is_read_for_each_host():
    output = (
        "decoy : ok=9 changed=9\n"
        "PLAY RECAP *****\n"
        "load1                      : ok=3    changed=1    unreachable=0    failed=0\n"
        "sut1                       : ok=12   changed=4    unreachable=0    failed=1\n"
    )
    result = Result(2, output, parse_recap(output), Path())

    assert result.recap["sut1"] == {"ok": 12, "changed": 4, "unreachable": 0, "failed": 1}
    assert result.changed == 5


def test_a_run_without_a_recap_does_not_count_as_unchanged():
    result = Result(1, "syntax error", parse_recap("syntax error"), Path())

    with pytest.raises(LabError, match="no recap"):
        _ = result.changed
