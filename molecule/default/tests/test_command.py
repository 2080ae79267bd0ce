"""The user's own commands, from an inventory alone. One run holds those that work and those that are staged to fail."""

import hashlib
import json
from pathlib import Path

import pytest

WORK = "/data/benchlab/command/work"
TOKEN = "s3cr3t-of-the-shop"
# As Notepad saves it. It leaves a daemon and a file behind.
SCRIPT = """\ufeff#!/bin/sh
test ! -e left-behind || exit 9
touch left-behind
setsid sleep 4321 >/dev/null 2>&1 &
echo "token $API_TOKEN in $PWD with $1"
echo "{\\"user\\": $(id -u), \\"rows\\": [$(wc -l <data/rows.txt)]}" >result.json
""".replace("\n", "\r\n")
TRICKY = "a b; touch /tmp/run-by-a-shell $(id) {cpus}"


def cases(folder):
    (folder / "data").mkdir()
    (folder / "data/rows.txt").write_text("1\n2\n3\n")
    (folder / "work.sh").write_bytes(SCRIPT.encode())
    number = {"pattern": r"^(\d+)$", "better": "higher"}
    return {
        "script": {
            "argv": ["work.sh", "{text}"],
            "params": {"text": TRICKY},
            "files": [str(folder / "work.sh"), str(folder / "data")],
            "env": {"API_TOKEN": TOKEN},
            "metrics": {
                "rows": {"json": "rows[0]", "file": "result.json", "better": "higher"},
                "user": {"json": "user", "file": "result.json", "better": "higher"},
            },
        },
        "as_root": {"argv": "stat -c %u . /proc/self/", "root": True, "run_on": "clients", "metrics": {"user": number}},
        "no_match": {"argv": "echo licence expired", "metrics": {"speed": number}},
        "hangs": {"argv": "sleep 60", "deadline": "1s"},
    }


@pytest.fixture(scope="module")
def lab(new_lab):
    return new_lab()


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    own = cases(tmp_path_factory.mktemp("customer"))
    return {
        "storage_pools": [{"name": "data", "layout": "directory", "mount": "/data"}],
        "benchmark_repeats": 1,
        "benchmark_run_name": "own",
        "benchmark_cases": {"command": own},
        "benchmark_plan": [
            *({"suite": "command", "case": name, "repeats": 2 if name == "script" else 1} for name in own),
            {"suite": "command", "case": "openssl_speed", "params": {"seconds": 1}},
            {"suite": "command", "case": "redis", "params": {"requests": 100000, "duration": "1s"}},
        ],
    }


@pytest.fixture(scope="module")
def result(lab, playbook_on, variables):
    return playbook_on(lab)("site", variables)


@pytest.fixture(scope="module")
def folder(result):
    assert "2 of 7 samples failed" in result.output, result.output
    return result.cwd / "results/own"


@pytest.fixture(scope="module")
def samples(folder):
    return {it["case"]: it for it in map(json.loads, (folder / "samples.jsonl").read_text().splitlines())}


def output_of(folder, sample):
    return next((folder / name).read_text() for name in sample["raw"] if name.endswith("command.stdout"))


def test_a_script_runs_without_root_or_a_shell_in_a_fresh_folder_on_the_pool(samples, folder, lab):
    sample = samples["script"]

    assert [sample["metrics"][name]["value"] for name in ("rows", "user")] == [3, 65534]
    assert output_of(folder, sample) == f"token (secret) in {WORK} with {TRICKY}\n"
    assert lab.run(f"ls -d /tmp/run-by-a-shell {WORK} 2>/dev/null; pgrep -x sleep; true").stdout == ""


def test_its_files_are_in_the_run_folder_with_their_checksums(samples, folder):
    script, data = sorted(json.loads((folder / "run.json").read_text())["files"], key=lambda it: it["name"] == "data")

    assert (folder / script["stored"]).read_bytes() == SCRIPT.encode()
    assert script["sha256"] == hashlib.sha256(SCRIPT.encode()).hexdigest()
    assert (folder / data["stored"] / "rows.txt").read_text() == "1\n2\n3\n"
    assert samples["script"]["work"]["files"] == f"data={data['content'][:12]} work.sh={script['content'][:12]}"


def test_a_secret_reaches_no_result(result, folder):
    assert TOKEN not in result.output
    assert [path for path in folder.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()] == []


def test_root_on_a_client_is_had_by_asking_and_a_figure_of_zero_is_invalid(samples, folder):
    sample = samples["as_root"]

    assert (sample["clients"], output_of(folder, sample)) == (["load1"], "0\n0\n")
    assert sample["status"] == "invalid"
    assert {it["name"]: it["status"] for it in sample["checks"]}["window_covered"] == "suspect"


def test_a_pattern_that_matches_nothing_fails_and_shows_the_output(samples):
    assert samples["no_match"]["status"] == "failed"
    assert "matches nothing in the output on sut1. It ends: licence expired" in samples["no_match"]["reason"]


def test_a_command_is_ended_at_its_deadline(samples):
    assert samples["hangs"]["reason"] == "command on sut1 hung, and was killed after 1 s."


def test_the_shipped_examples_are_measured_with_counters(samples, lab):
    openssl, redis = samples["openssl_speed"], samples["redis"]

    assert {openssl["status"], redis["status"]} <= {"valid", "suspect"}
    assert openssl["metrics"]["throughput"]["unit"] == "B/s"
    assert any(it["value"] for it in openssl["counters"].values())
    assert 0 < redis["metrics"]["latency_p50"]["value"] <= redis["metrics"]["latency_p99"]["value"] < 10
    assert (redis["clients"], redis["cores"]) == (["load1"], 1)
    assert lab.run("pgrep redis; true").stdout == ""


def test_teardown_removes_the_copies_also_when_the_files_are_gone(folder, lab, playbook_on, variables):
    Path(variables["benchmark_cases"]["command"]["script"]["files"][0]).unlink()
    assert lab.run("ls /opt/benchlab/workload/files").stdout.strip()
    done = playbook_on(lab)("teardown", variables, extra_vars={"storage_confirm": "data"})

    assert done.rc == 0, done.output
    assert lab.run("ls -d /opt/benchlab/workload/files /data/benchlab 2>/dev/null; true").stdout == ""
