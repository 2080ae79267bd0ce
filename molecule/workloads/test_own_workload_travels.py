"""A customer's workload at a vendor without internet: from a bundle, resumed after a kill, and held by a lock.

The tests are steps of one story, and run in this order.
"""

import json
import signal
import time

import pytest

SCRIPT = "#!/bin/sh\necho 42 | pigz | pigz --decompress\n"


def samples_in(folder):
    file = folder / "samples.jsonl"
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    path = tmp_path_factory.mktemp("customer") / "score.sh"
    path.write_text(SCRIPT)
    return path


@pytest.fixture(scope="module")
def at_the_vendor(lab, playbook, script):
    metrics = {"score": {"pattern": r"(\d+)", "better": "higher"}}
    own = {"argv": "score.sh", "files": [str(script)], "packages": ["pigz"], "metrics": metrics}
    variables = {
        "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
        "mysql_buffer_pool": "256M",
        "benchmark_repeats": 1,
        "benchmark_cases": {"command": {"score": own}},
        "benchmark_plan": [
            {"suite": "command", "case": "score"},
            {"suite": "http", "case": "fixed_rate", "params": {"rate": 100, "duration": 2, "warmup": 0}, "stage": 2},
            {"suite": "network", "case": "latency", "params": {"duration": 1}, "stage": 2},
            {
                "suite": "tpcc",
                "case": "standard",
                "params": {"warehouses": 1, "threads": 1, "time": 5, "warmup": 0},
                "stage": 3,
            },
        ],
    }
    gathered = playbook("bundle", {**variables, "bundle_distribution": "debian", "bundle_release": 12})
    assert gathered.rc == 0, gathered.output
    archives = lab.inventory()["all"]["vars"]["benchmark_archives"]
    at_home = {
        tool: {arch: {**it, "path": "/absent"} for arch, it in by_arch.items()} for tool, by_arch in archives.items()
    }
    return {**variables, "lab_bundle": str(playbook.cwd / "bundle"), "benchmark_archives": at_home}


def test_a_killed_run_is_resumed_only_with_the_same_files(playbook, at_the_vendor, script):
    folder, deadline = playbook.cwd / "results/loan", time.monotonic() + 1200
    running = playbook.start("site", {**at_the_vendor, "benchmark_run_name": "loan"})
    while not samples_in(folder):
        assert running.process.poll() is None and time.monotonic() < deadline, running.output
        time.sleep(0.1)
    running.send(signal.SIGKILL)
    running.wait()

    script.write_text(SCRIPT.replace("42", "43"))
    refused = playbook("benchmark", {**at_the_vendor, "benchmark_resume": "loan"})
    script.write_text(SCRIPT.replace("\n", "\r\n"))
    resumed = playbook("benchmark", {**at_the_vendor, "benchmark_resume": "loan"})

    assert "the content of the workload's files changed" in " ".join(refused.output.split()), refused.output
    assert resumed.rc == 0, resumed.output
    found = samples_in(folder)
    assert sorted(it["suite"] for it in found) == ["command", "http", "network", "tpcc"]
    assert found[0]["metrics"]["score"]["value"] == 42


def test_the_lock_holds_the_package_the_tools_and_the_script(playbook, at_the_vendor, script):
    variables = {**at_the_vendor, "lock_file": "lab.lock.yml"}
    locked, same = playbook("lock", variables), playbook("verify", variables)
    script.write_text(SCRIPT.replace("42", "43"))
    other = playbook("verify", variables)

    assert (locked.rc, same.rc) == (0, 0), locked.output + same.output
    text = (playbook.cwd / "lab.lock.yml").read_text()
    assert [word for word in (" pigz: ", " vegeta: 12.13.0", " go-tpc: 1.0.12") if word not in text] == []
    assert other.rc != 0
    assert "files of command score" in other.output
