"""A rehearsal of the captured hosts gives the commands that the real run then runs."""

import json

import pytest

PLAN = [
    {"suite": "fio", "case": "randread_4k", "params": {"runtime": "1s", "ramp_time": 0, "size": "16M", "numjobs": 2}},
    {"suite": "wrk", "case": "keepalive", "params": {"duration": "1s", "warmup": "1s", "connections": 1000}},
    {"suite": "sysbench", "case": "oltp_point_select", "params": {"time": 1, "warmup": 0, "table_size": 1000}},
    {"suite": "memory", "case": "triad", "params": {"duration": 1}},
    {"suite": "cpu", "case": "primes", "params": {"duration": 1}},
]
VARIABLES = {
    "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
    "mysql_buffer_pool": "128M",
    "mysql_redo_capacity": "64M",
    "benchmark_plan": PLAN,
    "benchmark_repeats": 1,
    "benchmark_run_name": "rehearsed",
    "lab_portrait": "portraits/{{ inventory_hostname }}.portrait.json",
}


@pytest.fixture(scope="module")
def lab(new_lab):
    """Captured before anything is provisioned, as a vendor's server would be."""
    return new_lab()


def test_the_run_has_the_commands_of_its_rehearsal(playbook):
    for name in ("capture", "rehearse", "site"):
        done = playbook(name, VARIABLES, mitogen=name == "site")
        assert done.rc == 0, done.output

    server = json.loads((done.cwd / "rehearsal/rehearsal.json").read_text())["hosts"]["sut1"]
    rehearsed = {
        point["suite"]: [
            {"host": host, "argv": argv}
            for host, measured in point["commands"].items()
            for argv in (*point["warmup"].get(host, []), *measured)
        ]
        for point in server["points"]
    }
    samples = map(json.loads, (done.cwd / "results/rehearsed/samples.jsonl").read_text().splitlines())
    assert rehearsed == {sample["suite"]: sample["commands"] for sample in samples}
    assert list(rehearsed) == [entry["suite"] for entry in PLAN]
    assert [rehearsed[suite][0]["argv"][0] for suite in ("wrk", "cpu")] == ["prlimit", "taskset"]
