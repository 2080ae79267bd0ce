"""A guest of 16 CPUs, eight NUMA nodes and 24 drives is captured, rehearsed, provisioned and measured."""

import json

import pytest

from testlab.guest import Guest
from tests.fixtures.upgrade import samples_in, succeeded

POOL = {"name": "data", "drives": {"transport": "nvme", "count": 24}, "layout": "raid0", "mount": "/data"}
# The drives are sparse files of 92 TB in all, so nothing here may size itself from them.
FIO = {"numjobs": "peak", "iodepth": 4, "size": "64M", "runtime": 2, "ramp_time": 0}
MEMORY = {"cpu_node": "each", "memory_node": "each", "max_pairs": 8, "size": "8M", "stores": "streaming", "duration": 1}
LAB = {
    "storage_pools": [POOL],
    "benchmark_repeats": 1,
    "benchmark_run_name": "wide",
    "benchmark_plan": [
        {"suite": "fio", "case": "randread_4k", "params": FIO},
        {"suite": "memory", "case": "triad", "params": MEMORY},
    ],
}


@pytest.fixture(scope="module")
def lab():
    guest = Guest()
    try:
        yield guest.up(shape="wide")
    finally:
        if guest.shape == "wide":  # the usual guest is refused, and left running
            guest.down()


@pytest.fixture(scope="module")
def rehearsed(playbook):
    succeeded(playbook("capture", {"capture_output": str(playbook.cwd / "portraits")}))
    places = {"lab_portrait": playbook.cwd / "portraits/sut1.portrait.json", "rehearse_output": playbook.cwd / "plan"}
    succeeded(playbook("rehearse", {**LAB, **places}))
    return json.loads((playbook.cwd / "plan/rehearsal.json").read_text())["hosts"]["sut1"]


@pytest.fixture(scope="module")
def run(playbook, rehearsed):
    """After the rehearsal, which is of the host as it was delivered."""
    return succeeded(playbook("site", LAB, timeout=3600)).cwd / "results/wide"


def pilots_in(run):
    return [json.loads(line) for line in (run / "pilots.jsonl").read_text().splitlines()]


def test_all_drives_are_one_pool(run):
    record = json.loads((run / "hosts/sut1.json").read_text())
    assert (record["hardware"]["cpu"]["threads"], len(record["hardware"]["numa"])) == (16, 8)
    assert (record["storage"]["data"]["drives"], record["storage"]["data"]["size"] // 10**12) == (24, 92)


def test_the_peak_is_searched_and_every_node_is_measured(run):
    samples = samples_in(run)
    assert [it["reason"] for it in samples if it["status"] not in ("valid", "suspect")] == []
    assert [it["params"]["numjobs"] for it in samples if it["suite"] == "fio"] == ["peak"]
    assert len(pilots_in(run)) > 1
    nodes = [(it["params"]["cpu_node"], it["params"]["memory_node"]) for it in samples if it["suite"] == "memory"]
    assert sorted(nodes) == [(node, node) for node in range(8)]
    assert (run / "report.html").exists()


def test_the_rehearsal_gave_the_commands_that_ran(rehearsed, run):
    """A peak is rehearsed at the load of its first pilot."""
    ran = [pilots_in(run)[0], *(it for it in samples_in(run) if it["suite"] == "memory")]
    assert (rehearsed["refusals"], rehearsed["skipped"], len(rehearsed["points"])) == ([], [], len(ran))
    for sample in ran:
        (point,) = [it for it in rehearsed["points"] if it["params"] == sample["params"]]
        assert point["commands"] == {"sut1": [command["argv"] for command in sample["commands"]]}
