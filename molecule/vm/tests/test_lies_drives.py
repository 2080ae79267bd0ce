"""fio on emulated drives: a raw pool, a linear volume, an array being checked and a missing mount, with their twins."""

import json
import time

import pytest


def pool(name, layout, *serials, **more):
    mounted = {} if layout == "raw" else {"filesystem": "ext4", "mount": f"/{name}"}
    return {"name": name, "layout": layout, "drives": {"serials": serials}, "partition_size": "64M", **mounted, **more}


POOLS = [
    pool("mirror", "raid1", "LABNVME1", "LABNVME2"),
    pool("linear", "lvm_linear", "LABNVME3", "LABNVME4"),
    pool("striped", "lvm_striped", "LABNVME5", "LABNVME6"),
    pool("bare", "raw", "LABMULTI", "LAB4KN"),
]
SCENES = {
    "checked": ("mirror", "randread_4k", {"wait_for_idle": False}),
    "unmounted": ("mirror", "randwrite_4k", {}),
    "linear": ("linear", "randread_4k", {}),
    "striped": ("striped", "randread_4k", {}),
    "idle": ("mirror", "randread_4k", {}),
    "raw": ("bare", "randrw_4k", {}),
    "one_raw": ("bare", "randread_4k", {"drives": 1, "queues": "separate", "numjobs": 2}),
}
BUSY_MACHINE = {"stolen_time", "quiet_before", "neighbours", "littles_law", "tool_cpu"}  # of an emulated guest
SHORT = {"runtime": 2, "ramp_time": 0, "size": "8M", "iodepth": 4}
PLAN = [
    {"suite": "fio", "case": case, "pool": name, "params": {**SHORT, **params}, "stage": stage}
    for stage, (name, case, params) in enumerate(SCENES.values(), 1)
]
VARIABLES = {"storage_pools": POOLS, "benchmark_plan": PLAN, "benchmark_repeats": 1, "benchmark_run_name": "drives"}


def wait_until(condition, running):
    while not condition():
        assert running.process.poll() is None, running.output
        time.sleep(0.1)


@pytest.fixture(scope="module")
def run(lab, playbook):
    lab.blank_drives()
    running = None
    try:
        provisioned = playbook("provision", VARIABLES)
        assert provisioned.rc == 0, provisioned.output
        device = lab.run("findmnt --noheadings --output SOURCE /mirror").stdout.strip()
        array = f"/sys/block/$(basename $(realpath {device}))/md"
        lab.run(f"echo 10 > {array}/sync_speed_min; echo 50 > {array}/sync_speed_max")
        running = playbook.start("benchmark", VARIABLES)
        # A run does not start on a busy array, so the check begins while the first sample's file is filled.
        wait_until(lambda: (running.cwd / "results/drives/run.json").exists(), running)
        lab.run(f"until test -d /mirror/benchlab/fio; do sleep 0.3; done; echo check > {array}/sync_action")
        stored = running.cwd / "results/drives/samples.jsonl"
        wait_until(lambda: "waiting for the check" in running.output, running)
        lab.run(f"umount /mirror; echo idle > {array}/sync_action")
        wait_until(lambda: stored.read_text().count("\n") == 2, running)
        beneath = lab.run("find /mirror -mindepth 1; mount /mirror").stdout
        result = running.wait()
        samples = [json.loads(line) for line in stored.read_text().splitlines()]
        assert len(samples) == len(SCENES), result.output
        yield {**dict(zip(SCENES, samples)), "beneath": beneath, "result": result}
    finally:
        if running:
            running.kill()
        lab.blank_drives()


def flagged(sample):
    assert sample["status"] != "failed", sample["reason"]
    return {it["name"]: it["status"] for it in sample["checks"] if it["status"] in ("suspect", "invalid")}


def check(sample, name):
    return next(it["status"] for it in sample["checks"] if it["name"] == name)


def test_an_array_being_checked_disproves_a_sample(run):
    assert (run["checked"]["status"], flagged(run["checked"])["array_sync"]) == ("invalid", "invalid")
    assert check(run["idle"], "array_sync") == "passed"


def test_a_missing_mount_fails_the_sample_and_spares_the_system_disk(run):
    assert run["unmounted"]["status"] == "failed"
    assert 'not on the drives of pool "mirror"' in run["unmounted"]["reason"]
    assert run["beneath"] == ""
    assert "1 of 7 samples failed" in run["result"].output


def test_a_small_file_on_a_linear_volume_uses_one_drive(run):
    assert flagged(run["linear"])["member_share"] == "suspect"
    assert sorted(run["linear"]["details"]["member_share"].values()) == pytest.approx([0, 1], abs=0.02)
    assert list(run["striped"]["details"]["member_share"].values()) == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize("scene", ["striped", "idle", "raw", "one_raw"])
def test_the_honest_twins_are_not_flagged(run, scene):
    assert flagged(run[scene]).keys() <= BUSY_MACHINE
    assert run[scene]["status"] != "invalid"


def test_a_raw_pool_is_measured_whole_or_by_the_drive_inside_its_partitions(run):
    assert [len(run[scene]["details"]["member_share"]) for scene in ("raw", "one_raw")] == [2, 1]
    argv = run["one_raw"]["commands"][0]["argv"]
    assert "--cpus_allowed=0-1" in argv
    assert [word[-2:] for word in argv if word.startswith("--filename=/dev/nvme")] == ["p1"]


def test_perf_counts_on_the_guest(run):
    assert run["raw"]["counters"]["context-switches"]["value"] > 0
