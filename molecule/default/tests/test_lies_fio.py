"""Things done to a sample while it runs: a neighbour, a hang, a crash, a full disk, a control node that vanishes."""

import json
import signal
import time

import pytest

POOLS = [
    {"name": "data", "layout": "directory", "mount": "/data"},
    {"name": "small", "layout": "directory", "mount": "/small"},
]
# Each sample is known by its iodepth. The neighbour writes, since a busy machine may have no CPU to give it.
NEIGHBOUR = "while :; do dd if=/dev/zero of=/data/import bs=1M count=32 conv=fsync; done"
# With the writer paused, its file's blocks go to another file.
TAKE_THE_SPACE = """writers=$(pgrep -x fio); kill -STOP $writers; sleep 0.5
for file in /small/benchlab/fio/*.fio-data; do fallocate --punch-hole --length 8M $file; done
cat /dev/zero >> /small/ballast; kill -CONT $writers"""


def entry(iodepth, pool="data", case="randread_4k", **params):
    params = {"runtime": 2, "ramp_time": 0, "size": "32M", "iodepth": iodepth, **params}
    return {"suite": "fio", "case": case, "pool": pool, "params": params, "stage": iodepth}


def variables(name, *plan):
    return {"storage_pools": POOLS, "benchmark_plan": plan, "benchmark_repeats": 1, "benchmark_run_name": name}


def fio_at_work(lab, iodepth):
    """The id of the fio that the playbook has started at this depth, once its window is open."""
    wait = f"until pgrep -f '^fio .*iodepth={iodepth} .*prerun'; do sleep 0.05; done"
    cue = "until ls /run/benchlab/*/*.prerun.txt >/dev/null 2>&1; do sleep 0.05; done"
    return int(lab.run(f"{wait}; {cue}", timeout=300).stdout.split()[0])


@pytest.fixture(scope="module")
def pools(lab, playbook):
    lab.run("mkdir -p /data /small && mount -t tmpfs -o size=64m small /small")
    assert playbook("provision", variables("none", entry(1)), clients=False).rc == 0
    lab.run("fallocate -l 48M /small/ballast")
    yield
    lab.run("umount /small && rmdir /small; rm -f /data/import")


@pytest.fixture(scope="module")
def vanished(lab, playbook, pools):
    """The processes that are left just after the control node died, and those left after the deadline."""
    running = playbook.start("benchmark", variables("vanished", entry(9, runtime=4, grace_time=2)), clients=False)
    lab.run(f"kill -STOP {fio_at_work(lab, 9)}")
    running.send(signal.SIGKILL)
    running.wait()

    def left():
        return lab.run("ps -C fio,perf,timeout -o comm=", check=False).stdout.split()

    first, until = left(), time.monotonic() + 4 + 2 + 5 + 10
    while left() and time.monotonic() < until:
        time.sleep(0.5)
    return first, left()


@pytest.fixture(scope="module")
def run(lab, playbook, vanished):
    """It follows the killed run, whose files it must take over and remove."""
    writer = entry(6, "small", "randwrite_4k", size="8M", direct=False, runtime=20)
    plan = entry(1), entry(2, grace_time=3), entry(3), entry(4, "small"), entry(5), writer
    lab.run(f"systemd-run --collect --unit=neighbour sh -c '{NEIGHBOUR}'")
    try:
        running = playbook.start("benchmark", variables("disturbed", *plan), clients=False)
        lab.run(f"kill -STOP {fio_at_work(lab, 2)}")
    finally:
        lab.run("systemctl stop neighbour")
    lab.run(f"kill -KILL {fio_at_work(lab, 3)}")
    fio_at_work(lab, 6)
    lab.run(TAKE_THE_SPACE)
    result = running.wait()
    lines = (result.cwd / "results/disturbed/samples.jsonl").read_text().splitlines()
    return result, {it["params"]["iodepth"]: it for it in map(json.loads, lines)}


def test_no_load_outlives_its_deadline_when_the_control_node_vanishes(vanished):
    assert "fio" in vanished[0]
    assert vanished[1] == []


def test_a_noisy_neighbour_is_named_and_a_quiet_host_is_not_flagged(run):
    noisy, quiet = run[1][1], run[1][5]
    flagged = {check["name"] for check in noisy["checks"] if check["status"] == "suspect"}
    assert (noisy["status"], "neighbours" in flagged) == ("suspect", True)
    assert "Other processes used" in noisy["reason"]
    assert quiet["status"] in ("valid", "suspect"), quiet["reason"]
    assert "Other processes" not in next(it["advice"] for it in quiet["checks"] if it["name"] == "neighbours")


@pytest.mark.parametrize(("iodepth", "words"), [(2, "hung"), (3, "exited with"), (4, "MiB free"), (6, "No space left")])
def test_a_hang_a_crash_and_a_full_disk_each_fail_one_sample(run, iodepth, words):
    sample = run[1][iodepth]
    assert (sample["status"], sample["metrics"]) == ("failed", {})
    assert words in sample["reason"]


def test_the_run_goes_on_and_ends_non_zero_with_a_count(run, host):
    result, samples = run
    assert result.rc != 0
    assert "4 of 6 samples failed" in result.output
    assert any(path.endswith("fio.stdout") for path in samples[2]["raw"])
    assert not host.file("/data/benchlab/fio").exists
